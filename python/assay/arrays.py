"""assay.bench of NumPy's arrays, with no PyTorch: a workload with the patterns and the tolerance of a model."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from assay._worker import api, sources
from assay._worker.api import Checked, Evidence, Failed, Json, Tensor, Wrong
from assay._worker.tensors import long_strides
from assay.models.patterns import TRIED_SEED, Answers, Pattern, choose, defined, is_whole, passes_zeros
from assay.models.tolerance import PRECISIONS, Array, Expected

DTYPES = {
    "float64": "f64",
    "float32": "f32",
    "float16": "f16",
    "bfloat16": "bf16",
    "int64": "i64",
    "int32": "i32",
    "int8": "i8",
    "uint64": "u64",
    "uint32": "u32",
    "uint8": "u8",
}
WHO = "the reference"
MORE_TRIALS = 8


class Problem(api.Problem):
    """The caller makes it, and the workload's process gets a copy."""

    def __init__(self, reference: Callable[..., Any], inputs: Sequence[Any]) -> None:
        places = [place for place, each in enumerate(inputs) if isinstance(each, np.ndarray)]
        if not places:
            raise ValueError("no input is a tensor or an array, so a function's answer could be a constant")
        self.arrays = [inputs[place] for place in places]
        if not all(each.flags.c_contiguous for each in self.arrays):
            raise ValueError("an array must be in C order. Transpose or slice it in the functions, or pass a copy")
        self._places = places
        self._arguments = [None if place in places else each for place, each in enumerate(inputs)]
        self._reference = self.bound(reference)
        self._inputs = [_tensor(f"input{index}", "in", each) for index, each in enumerate(self.arrays)]
        self.arrays = [each.astype(each.dtype.newbyteorder("="), copy=False) for each in self.arrays]
        results = self._call(self.arrays)
        names = ["output"] if len(results) == 1 else [f"output{index}" for index in range(len(results))]
        self._outputs = [_tensor(name, "out", each) for name, each in zip(names, results, strict=True)]
        self._terms = max(max(each.shape, default=1) for each in self.arrays)
        is_narrow = any(each.dtype in ("f32", "f16", "bf16") for each in self._inputs)
        self._precisions = ["f32" if each.dtype == "f64" and is_narrow else each.dtype for each in self._outputs]
        self._latest: tuple[list[Array], Answers] | None = None
        self._filled: tuple[tuple[int, int, int], Array] | None = None

        floats = {index: _widened(each) for index, each in enumerate(self.arrays) if _is_float(each)}
        try:
            self._require_one_answer([_widened(each) for each in results])
            self.choice = choose(floats, True, lambda each: self._expect(self._changed(each)), WHO)
        except Failed as fault:
            raise ValueError(str(fault)) from None
        self.tensors = [*self._inputs, *self._outputs]
        self.patterns = len(self.choice.patterns)
        self.unmixed = [each.name for each in self._inputs]
        self.read_bytes, self.write_bytes = (sum(each.nbytes for each in side) for side in (self.arrays, results))
        self.context = {"layouts": dict(zip(names, self._layouts(results), strict=True))}

    def bound(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, of the arrays alone."""
        places, arguments = self._places, list(self._arguments)
        if len(places) == len(arguments):
            return function

        def of_arrays(*arrays: Array, **knobs: Any) -> Any:
            for index, place in enumerate(places):
                arguments[place] = arrays[index]
            return function(*arguments, **knobs)

        return of_arrays

    def solution(self, source: str) -> dict[str, Any]:
        args, returns = ([each.name for each in side] for side in (self._inputs, self._outputs))
        return {"source": source, "entry": "given", "args": args, "returns": returns}

    def fill(self, pattern: int, seed: int, tensor: Tensor, first: int, count: int) -> Array:
        key = pattern, seed, self._inputs.index(tensor)
        if self._filled is None or self._filled[0] != key:
            self._filled = key, self._input(self.choice.patterns[pattern], seed, key[2]).reshape(-1)
        return self._filled[1][first : first + count]

    def check(self, evidence: Evidence) -> Checked:
        if evidence.rms_tolerance and self.choice.zeros_pass_timed:
            raise Failed("the answer to the timed inputs is zero, so a solution with a `tolerance` cannot be checked")
        inputs = [evidence.inputs[each.name].numpy().copy() for each in self._inputs]
        if self._latest is None or not all(map(np.array_equal, inputs, self._latest[0])):
            self._latest = inputs, defined(self._expect(inputs), WHO)
        try:
            return self._compare(self._latest[1], evidence)
        except Wrong:
            # With few elements, two runs may have small errors by chance.
            surer = self._expect(inputs, MORE_TRIALS)
            if passes_zeros(surer) and not passes_zeros(self._latest[1]):
                raise
            return self._compare(surer, evidence)

    def _compare(self, answers: Answers, evidence: Evidence) -> Checked:
        agreements = [
            expected.compare(each.name, _widened(evidence.outputs[each.name].numpy()), evidence.rms_tolerance)
            for each, expected in zip(self._outputs, answers, strict=True)
        ]
        return Checked(
            f"every element on {self.choice.patterns[evidence.pattern].name} inputs",
            max(each.error_of_bound for each in agreements),
            max((each.rms_error for each in agreements if each.rms_error is not None), default=None),
        )

    def _input(self, pattern: Pattern, seed: int, index: int) -> Array:
        array = self.arrays[index]
        if index not in pattern.changes:
            return array
        with np.errstate(all="ignore"):
            return pattern.changed(index, _widened(array), seed).astype(array.dtype, order="C")

    def _changed(self, pattern: Pattern) -> list[Array]:
        return [self._input(pattern, TRIED_SEED, index) for index in range(len(self.arrays))]

    def _expect(self, inputs: list[Array], trials: int = 1) -> Answers:
        """One honest run is on the inputs, and each trial on inputs that are moved by a rounding."""
        runs = [self._answer(inputs)]
        for seed in range(trials if any(each in PRECISIONS for each in self._precisions) else 0):
            with contextlib.suppress(Exception):  # A moved input may have left the domain.
                moved = zip(self._answer([_moved(each, seed) for each in inputs]), runs[0], strict=True)
                runs.append([np.where(np.isfinite(each) & np.isfinite(plain), each, plain) for each, plain in moved])
        return [
            Expected(exact, [run[index] for run in runs], self._precisions[index], self._terms)
            for index, exact in enumerate(self._answer([_widened(each) for each in inputs]))
        ]

    def _require_one_answer(self, first: list[Array]) -> None:
        for _ in range(2):
            for once, again, precision in zip(first, self._answer(self.arrays), self._precisions, strict=True):
                expected = Expected(once, [], precision, self._terms)
                if expected.is_defined and not expected.passes(again):
                    raise Failed("the reference's answer changes from call to call, so it has no one right answer")

    def _layouts(self, results: list[Array]) -> list[list[list[int]]]:
        """For each result, the strides that will do, or none if any will.

        A layout is part of the work if the reference moves each element of its largest input to one place, and
        keeps that layout when the inputs have another.
        """
        layouts: list[list[list[int]]] = [[] for _ in results]
        largest = max(self.arrays, key=np.size)
        with contextlib.suppress(Exception):
            reach = np.zeros(len(results), int)
            for place in (largest.size // 7, largest.size // 2, largest.size - 1):
                probe = largest.copy()
                probe.flat[place] = probe.flat[place] / 2 if probe.flat[place] else 1
                probed = self._call([probe if each is largest else each for each in self.arrays])
                reach = np.maximum(reach, [np.count_nonzero(a != b) for a, b in zip(probed, results, strict=True)])
            reordered = self._as_returned([each.copy(order="F") for each in self.arrays])
            for index, result in enumerate(self._as_returned(self.arrays)):
                strides, in_rows = _strides(result), _strides(result.copy())
                is_dense = strides == _strides(result.copy(order="K"))
                is_moved = reach[index] == 1 and result.size >= largest.size
                if is_dense and is_moved and strides == _strides(reordered[index]):
                    # NumPy chooses an order for x[:, indices] by itself, but not for a plain copy.
                    layouts[index] = [strides] if np.array_equal(result, largest) else [strides, in_rows]
        return layouts

    def _answer(self, arrays: list[Array]) -> list[Array]:
        results = self._call(arrays)
        if [list(each.shape) for each in results] != [each.shape for each in self._outputs]:
            raise Failed("the shape of the reference's answer changes from call to call")
        return [_widened(each) for each in results]

    def _call(self, arrays: list[Array]) -> list[Array]:
        """On copies. The results are copied too, as the reference may reuse its memory."""
        return [each.copy() for each in self._as_returned(arrays)]

    def _as_returned(self, arrays: list[Array]) -> list[Array]:
        with np.errstate(all="ignore"):
            results = self._reference(*(each.copy(order="K") for each in arrays))
        return [np.asarray(each) for each in (results if isinstance(results, (tuple, list)) else [results])]


def pose(_: Json, options: Json) -> Problem:
    problem: Problem = sources.load(options["file"]).given
    for warning in problem.choice.warnings:
        api.warn(warning)
    return problem


def _tensor(name: str, role: api.Role, array: Array) -> Tensor:
    if array.dtype.name not in DTYPES:
        raise ValueError(f"an input or a result has the type {array.dtype}; NumPy's must be {', '.join(DTYPES)}")
    if not array.size:
        raise ValueError(f"an input or a result has the shape {list(array.shape)}, which is empty")
    return Tensor(name, role, DTYPES[array.dtype.name], list(array.shape))


def _strides(array: Array) -> list[int]:
    return long_strides(array.shape, [stride // array.itemsize for stride in array.strides])


def _is_float(array: Array) -> bool:
    return array.dtype.kind not in "iu"


def _widened(array: Array) -> Array:
    return array.astype(np.float64) if _is_float(array) else array


def _moved(array: Array, seed: int) -> Array:
    """Each element becomes the next number up or down, or stays. Zeros and arrays of whole numbers stay."""
    if not _is_float(array) or is_whole(array):
        return array
    steps = np.random.default_rng(seed).integers(-1, 2, array.shape)
    moved = np.nextafter(array, np.where(steps > 0, np.inf, -np.inf).astype(array.dtype))
    return np.where((steps != 0) & (array != 0) & np.isfinite(array), moved, array)
