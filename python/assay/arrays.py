"""assay.bench of NumPy's arrays, with no PyTorch: a suite's own workload, whose check has the tolerance of a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from assay._worker.api import Failed, Wrong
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
VARY = 0.1


class Problem:
    """The caller makes it, and the workload's process calls its copy to check an answer."""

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
        self._inputs = {f"input{index}": _keys(each) for index, each in enumerate(self.arrays)}
        results = self._call([each.copy() for each in self.arrays])
        names = ["output"] if len(results) == 1 else [f"output{index}" for index in range(len(results))]
        self._outputs = dict(zip(names, map(_keys, results), strict=True))
        self._varies = self._inputs_that_may_vary()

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

    def workload(self, folder: Path, source: str) -> dict[str, Any]:
        tensors = {name: {"role": "out", **keys} for name, keys in self._outputs.items()}
        for index, ((name, keys), array) in enumerate(zip(self._inputs.items(), self.arrays, strict=True)):
            np.save(folder / name, array)
            vary = {"vary": VARY} if index in self._varies else {}
            tensors[name] = {"role": "in", **keys, "fill": {"file": f"{name}.npy", **vary}}
        check = {"source": source, "entry": "given.check", "args": [*self._inputs, *self._outputs]}
        return {"tensors": tensors, "check": check}

    def solution(self, source: str) -> dict[str, Any]:
        return {"source": source, "entry": "given", "args": list(self._inputs), "returns": list(self._outputs)}

    def check(self, *tensors: Array) -> None:
        """Floating-point tensors arrive as float64."""
        wide, found = tensors[: len(self.arrays)], tensors[len(self.arrays) :]
        narrow = [each.astype(like.dtype) for each, like in zip(wide, self.arrays, strict=True)]
        exact = self._call([each.copy() for each in wide])
        runs = [self._call([_moved(each, seed) for each in narrow]) for seed in range(4)]
        terms = max(max(each.shape, default=1) for each in narrow)
        is_narrow = any(_keys(each)["dtype"] in PRECISIONS and each.itemsize < 8 for each in narrow)
        for index, (name, keys) in enumerate(self._outputs.items()):
            precision = "f32" if keys["dtype"] == "f64" and is_narrow else keys["dtype"]
            honest = [_widened(run[index]) for run in runs]
            expected = Expected(_widened(exact[index]), honest[:1], precision, terms)
            if not expected.is_defined:
                raise Failed("the reference itself gives NaN, or overflows its type, on these inputs")
            if expected.passes(found[index]):
                continue
            try:  # With few elements, one run may have small errors by chance.
                Expected(_widened(exact[index]), honest, precision, terms).compare(name, found[index])
            except Wrong as wrong:
                raise Wrong(f"finds that {wrong}", wrong.tensor, wrong.index, wrong.expected) from None

    def _inputs_that_may_vary(self) -> set[int]:
        """Not those that would leave the reference's domain, as cosines or a positive definite matrix may."""
        continuous = {index for index, each in enumerate(self.arrays) if _is_continuous(each)}
        if self._bears_varying(continuous):
            return continuous
        return {index for index in continuous if len(continuous) > 1 and self._bears_varying({index})}

    def _bears_varying(self, indices: set[int]) -> bool:
        chance = np.random.default_rng(0)
        for low, high in ((VARY, VARY), (-VARY, -VARY), (-VARY, VARY)):
            arrays = [
                (each * (1 + chance.uniform(low, high, each.shape)) if index in indices else each).astype(each.dtype)
                for index, each in enumerate(self.arrays)
            ]
            try:
                with np.errstate(all="ignore"):
                    results = self._call(arrays)
            except Exception:
                return False
            if [_keys(each) for each in results] != list(self._outputs.values()):
                return False
            if any(np.isnan(each).any() for each in results):
                return False
        return True

    def _call(self, arrays: list[Array]) -> list[Array]:
        results = self._reference(*arrays)
        return [np.asarray(each) for each in (results if isinstance(results, (tuple, list)) else [results])]


def _keys(array: Array) -> dict[str, Any]:
    if array.dtype.name not in DTYPES:
        raise ValueError(f"an input or a result has the type {array.dtype}; NumPy's must be {', '.join(DTYPES)}")
    return {"dtype": DTYPES[array.dtype.name], "shape": list(array.shape)}


def _widened(array: Array) -> Array:
    return array if array.dtype.kind in "iu" else array.astype(np.float64)


def _is_continuous(array: Array) -> bool:
    """Whole numbers may be labels or a mask, even in a floating-point type."""
    return array.dtype.kind not in "iu" and not np.array_equal(array, np.rint(array))


def _moved(array: Array, seed: int) -> Array:
    """A copy. With a seed other than 0, half of its elements are the next number towards zero."""
    if not seed or not _is_continuous(array):
        return array.copy()
    moves = np.isfinite(array) & (np.random.default_rng(seed).random(array.shape) < 0.5)
    return np.where(moves, np.nextafter(array, np.zeros_like(array)), array)
