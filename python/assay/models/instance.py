"""A problem's file at given sizes. The reference and each solution make one, and get the same weights from it."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from .._worker.api import Failed, Json
from .definitions import DTYPES
from .sizes import Number, SizedFile

WEIGHT_SEED = 42  # KernelBench's.
NUMBER_TYPES = {float: torch.float64, int: torch.int64, bool: torch.bool}


class Instance:
    def __init__(self, file: SizedFile, sizes: Mapping[str, Number], dtype: str | None) -> None:
        self._dtype = getattr(torch, DTYPES[dtype]) if dtype else None
        _seed(WEIGHT_SEED)
        self.module = file.run(sizes)

    def build(self, make: Callable[..., Any], training: bool, device: Any = "cpu", knobs: Json | None = None) -> Any:
        """Classes that create their layers in the same order get the same random weights. A function stays as it is."""
        _seed(WEIGHT_SEED)
        arguments = self._list("get_init_inputs")
        _seed(WEIGHT_SEED)
        model = make(*arguments, **knobs or {})
        if not isinstance(model, torch.nn.Module):
            return model
        model = model.to(device, self._dtype)
        return model if training else model.eval()

    def draw(self, seed: int) -> list[Any]:
        """The arguments of `forward`."""
        _seed(seed)
        return self._list("get_inputs")

    def _list(self, function: str) -> list[Any]:
        values = getattr(self.module, function)()
        if not isinstance(values, (list, tuple)):
            raise Failed(f"{function}() returned a {type(values).__name__}; it must return a list of arguments")
        cast = [
            each.to(self._dtype) if self._dtype and each.is_floating_point() else each for each in tensors_in(values)
        ]
        return with_tensors(values, cast)


def tensors_in(arguments: object) -> list[torch.Tensor]:
    """Also those in lists, tuples and dictionaries."""
    return [each for each in leaves_of(arguments) if isinstance(each, torch.Tensor)]


def leaves_of(value: Any) -> Iterator[Any]:
    """It calls no method of a subclass, which could do a candidate's work after the timing."""
    kind = type(value)
    if issubclass(kind, (tuple, list, dict)):
        base: Any = next(each for each in (tuple, list, dict) if issubclass(kind, each))
        for each in dict.values(value) if base is dict else base.__iter__(value):
            yield from leaves_of(each)
    elif value is not None:
        yield value


def as_result(value: object) -> torch.Tensor:
    """A number that `forward` returns counts as a tensor with no axes."""
    if type(value) in NUMBER_TYPES:
        return torch.tensor(value, dtype=NUMBER_TYPES[type(value)])
    if not isinstance(value, torch.Tensor):
        raise Failed(f"the model returned a {type(value).__name__}; it must return tensors")
    return value


def with_tensors(arguments: Sequence[Any], tensors: Sequence[torch.Tensor]) -> list[Any]:
    """The arguments, with these in the places of `tensors_in(arguments)`."""
    remaining = iter(tensors)

    def rebuild(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return next(remaining)
        if not tensors_in(value):
            return value
        if isinstance(value, dict):
            return {key: rebuild(each) for key, each in value.items()}
        items = [rebuild(each) for each in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)

    return [rebuild(each) for each in arguments]


def _seed(seed: int) -> None:
    torch.default_generator.manual_seed(seed % 2**63)  # torch.manual_seed takes milliseconds.
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed % 2**63)
    random.seed(seed)
    np.random.seed(seed % 2**32)
