"""assay.bench: it writes the caller's functions and inputs as a suite, and runs that."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assay import program, suites
from assay.program import AssayError
from assay.results import Results

Function = Callable[..., Any]

# The files of the suite. Each loads the pickle beside it, after imports that tell assay what to import once.
_LOAD = """
from assay import pickling

given = pickling.load(__file__ + ".pickle")
"""
_MODEL = """
import torch

reference, inputs = given

class Model(torch.nn.Module):
    def forward(self, *arguments):
        return reference(*arguments)

def get_inputs():
    return inputs

def get_init_inputs():
    return []
"""
# A torch.nn.Module around the function would add microseconds to its time.
_MODEL_NEW = """
import functools

def ModelNew(**knobs):
    return functools.partial(given, **knobs)
"""


@dataclass(frozen=True)
class Solution:
    """A function with the keys that a suite may give a solution."""

    function: Function
    knobs: Mapping[str, Any] = field(default_factory=dict)
    """The values to search for each keyword argument."""
    constraints: Sequence[str] = ()
    """Expressions over the knobs, which a combination must meet."""
    tolerance: Mapping[str, str | float] | None = None
    """Such as {"rms": "1%"}, for a function that is approximate on purpose."""


def bench(
    solutions: Mapping[str, Function | Solution],
    inputs: Sequence[Any],
    reference: Function,
    *,
    baseline: str | None = None,
    expect: Mapping[str, Any] | None = None,
    budget: int | str | None = None,
    name: str | None = None,
    out: suites.File | None = None,
    **settings: Any,
) -> Results:
    """Checks each `function(*inputs)` against `reference(*inputs)`, and times those that are right.

    The inputs are PyTorch's tensors or NumPy's arrays, and any other arguments. The functions run in other
    processes, on copies, on the inputs' device. If any has knobs, they are searched within `budget`, as by tune.
    Other keywords are a suite's settings: `threads=1`, `measure={"rounds": 10}`.
    """
    from assay import pickling

    given = _as_solutions(solutions)
    if not isinstance(inputs, (tuple, list)):
        raise TypeError(f"inputs must be a tuple of arguments, such as (x,), and not a {type(inputs).__name__}")
    if not callable(reference):
        raise TypeError(f"reference must be a function that returns the right answer, not a {type(reference).__name__}")
    searches = any(each.knobs for each in given.values())
    if budget is not None and not searches:
        raise ValueError("there is a budget but nothing to search; give a function knobs with assay.Solution")
    if expect and searches:
        raise ValueError("a search ignores `expect`; bench the winning knobs with it, bound by functools.partial")
    tensors = [each for each in _leaves(inputs) if pickling.is_tensor(each)]

    with tempfile.TemporaryDirectory(prefix="assay-") as scratch:
        folder = Path(scratch)
        if tensors:
            described, placement = tensors, _placement(tensors)
            workload: dict[str, Any] = {
                "model": _write(folder / "problem.py", _MODEL, (reference, list(inputs)), "the reference")
            }
            defined: list[dict[str, Any]] = [
                {"model": _write(folder / f"solution{index}.py", _MODEL_NEW, each.function, repr(key))}
                for index, (key, each) in enumerate(given.items())
            ]
        else:
            from assay import arrays

            problem = arrays.Problem(reference, inputs)
            described, placement = problem.arrays, {}
            workload = {"model": _write(folder / "problem.py", "", problem, "the reference"), "_arrays": True}
            defined = [
                problem.solution(_write(folder / f"solution{index}.py", "", problem.bound(each.function), repr(key)))
                for index, (key, each) in enumerate(given.items())
            ]

        name = name or _name_for(reference, described)
        for keys, (key, each) in zip(defined, given.items(), strict=True):
            keys |= {"name": key, "folder": scratch}
            keys |= _set(knobs=each.knobs, constraints=each.constraints, tolerance=each.tolerance)
        defaults = {"name": "bench", "ceilings": False, "skip_unavailable": False, **placement}
        suite = {
            **defaults,
            **settings,
            "workloads": [{"name": name, "folder": scratch, **workload}],
            "benchmarks": [{"workload": name, "solutions": defined, **_set(baseline=baseline, expect=expect)}],
        }
        command, arguments = "tune" if searches else "run", [*suites.flags(budget=budget, out=out), "-"]
        try:
            # Only this Python can read the pickles.
            return program.results_of(command, arguments, suites.as_json(suite), ASSAY_PYTHON=sys.executable)
        except AssayError as error:
            # The caller has never seen the suite, so places in it would mean nothing.
            raise AssayError(re.sub(r"(?m)^[^:\n]*:\d+:\d+: ", "", str(error))) from None


def _as_solutions(solutions: Mapping[str, Function | Solution]) -> dict[str, Solution]:
    if not isinstance(solutions, Mapping) or not solutions:
        raise TypeError('solutions must be a dict of names and functions, such as {"mine": mine}')
    given = {key: each if isinstance(each, Solution) else Solution(each) for key, each in solutions.items()}
    for key, each in given.items():
        if not callable(each.function):
            raise TypeError(f"{key!r} is a {type(each.function).__name__}; give the function, and not its result")
    return given


def _set(**keys: Any) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value}


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (tuple, list, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value


def _placement(tensors: list[Any]) -> dict[str, Any]:
    """The settings that choose the inputs' device."""
    for tensor in tensors:
        by_stride = sorted(range(tensor.ndim), key=tensor.stride, reverse=True)
        if not tensor.permute(by_stride).is_contiguous():
            raise ValueError(
                f"the input of shape {list(tensor.shape)} has gaps or repeats in memory, which its copy would lack. "
                "Pass the whole tensor and slice it in the functions, or call .contiguous()"
            )
    devices = {tensor.device for tensor in tensors}
    if len(devices) > 1:
        raise ValueError(f"the inputs must be on one device, and they are on {' and '.join(sorted(map(str, devices)))}")
    device = devices.pop()
    if device.type == "cpu":
        return {}
    if device.type != "cuda":
        raise ValueError(f"the inputs are on {device}, and assay runs Python on cpu, cuda and hip")
    return {"backends": "hip" if sys.modules["torch"].version.hip else "cuda", "devices": device.index}


def _name_for(reference: Function, tensors: list[Any]) -> str:
    """Such as softmax_float32_64x1000, so that the ids of different problems differ."""
    called = getattr(reference, "__name__", type(reference).__name__)
    types = dict.fromkeys(getattr(each.dtype, "name", str(each.dtype)).removeprefix("torch.") for each in tensors)
    shapes = dict.fromkeys("x".join(map(str, each.shape)) or "1" for each in tensors)
    return "_".join([called if called.isidentifier() and called.isascii() else "bench", *types, *shapes])


def _write(file: Path, text: str, value: Any, what: str) -> str:
    """Writes a module in which `given` is a copy of the value, and returns its name."""
    from assay import pickling

    try:
        pickled = pickling.dumps(value, on_cpu=file.stem == "problem")
    except Exception as error:
        raise AssayError(
            f"{what} uses a value that cannot be copied to another process: {error}. Make that value inside the "
            "function, or in a module that the function imports"
        ) from error
    imports = ""
    if text == _MODEL_NEW and ("triton" in sys.modules or b"triton" in pickled):
        imports += "import triton\n"
    if text in (_MODEL, _MODEL_NEW) and b"torch._dynamo" in pickled:
        imports += "import torch\n\ntorch.compile\n"
    file.with_suffix(".py.pickle").write_bytes(pickled)
    file.write_text(imports + _LOAD + text)
    return file.name
