"""Calls the `reference`, the `check` or a generator of a suite's workload. Floating-point tensors are f64."""

import random
import sys
from collections.abc import Sequence
from typing import Any

from . import cpus, sources, tensors
from .api import Failed, Json, Tensor, Wrong
from .dispatch import describe


def load(file: str, entry: str) -> None:
    cpus.run_apart(lambda: sources.find(file, entry))


def call(
    kind: str, file: str, entry: str, uses_torch: bool, args: Sequence[Json], returns: Sequence[Json], seed: int | None
) -> None:
    """Each of `args` is {"tensor": its fields} or {"value": value}. A check that refuses the answer raises Wrong."""
    function = sources.find(file, entry)

    def lent(fields: Json) -> Any:
        return Tensor(**fields).torch() if uses_torch else Tensor(**fields).numpy()

    def task() -> None:
        if seed is not None:
            _seed_everything(seed, uses_torch)
        values = [lent(arg["tensor"]) if "tensor" in arg else arg["value"] for arg in args]
        if kind == "check":
            return _check(function, values)
        result = function(*values)
        if returns:
            results = tensors.results_for([each["name"] for each in returns], result)
            # One may be a view of a tensor that another is stored in.
            copies = [_copy(each, uses_torch) for each in results]
            for fields, each in zip(returns, copies, strict=True):
                _store(each, lent(fields), fields["name"])

    cpus.run_apart(task)


def _seed_everything(seed: int, uses_torch: bool) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    if uses_torch:
        tensors.need("torch").default_generator.manual_seed(seed)


def _check(function: Any, values: Sequence[Any]) -> None:
    try:
        verdict = function(*values)
    except (AssertionError, IndexError) as error:  # A wrong answer may hold an index that is out of range.
        raise Wrong(f"raised {describe(error)}") from None
    if getattr(verdict, "shape", None) == ():
        verdict = verdict.item()
    if verdict is False:
        raise Wrong("returned False")
    if verdict is not True and verdict is not None:
        raise Failed(f"it returned a value of type {type(verdict).__name__}; return True or False, or use assert")


def _copy(result: Any, uses_torch: bool) -> Any:
    if not uses_torch:
        return tensors.need("numpy").array(result)
    torch = tensors.need("torch")
    if isinstance(result, float):
        return torch.tensor(result, dtype=torch.float64)
    return torch.as_tensor(result).detach().to("cpu", copy=True)


def _store(result: Any, target: Any, name: str) -> None:
    try:
        tensors.require_shape(name, result.shape, target.shape)
    except Wrong as fault:
        raise Failed(str(fault)) from None
    target[...] = result.reshape(target.shape)
