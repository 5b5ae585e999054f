"""The right answer of a model, from float64, and its honest errors, from its own precision."""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from .._worker.api import Failed
from .._worker.tensors import is_broadcast
from .inputs import is_continuous, same_bits
from .instance import Instance, as_result, leaves_of, tensors_in, with_tensors
from .layouts import Rearranged
from .storage import Storage
from .tolerance import PRECISIONS, Array, Expected

WIDER = {
    torch.float16: torch.float64,
    torch.bfloat16: torch.float64,
    torch.float32: torch.float64,
    torch.complex64: torch.complex128,
}


def as_array(stored: torch.Tensor) -> Array:
    """NumPy lacks most narrow types."""
    return (stored.float() if stored.is_floating_point() and stored.element_size() < 4 else stored).numpy()


class InFloat64(torch.overrides.TorchFunctionMode):
    """Widens what Module.double() misses: tensors in closures and attributes, and those that `forward` makes."""

    def __init__(self) -> None:
        super().__init__()
        self._copies: dict[int, tuple[torch.Tensor, torch.Tensor]] = {}  # So that a change in place is kept.

    def widened(self, tensor: torch.Tensor) -> torch.Tensor:
        if tensor.dtype not in WIDER:
            return tensor
        if id(tensor) not in self._copies:
            self._copies[id(tensor)] = tensor, tensor.to(WIDER[tensor.dtype])
        return self._copies[id(tensor)][1]

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in (torch.Tensor.float, torch.Tensor.half, torch.Tensor.bfloat16):
            function = torch.Tensor.double
        given = [[WIDER.get(each, each) if isinstance(each, torch.dtype) else each for each in args], kwargs or {}]
        args, kwargs = with_tensors(given, [self.widened(each) for each in tensors_in(given)])
        if kwargs.get("dtype") in WIDER:
            kwargs = kwargs | {"dtype": WIDER[kwargs["dtype"]]}
        return function(*args, **kwargs)


class Reference:
    """It runs on the CPU. The model is in training mode, as KernelBench runs it, unless that makes it random."""

    def __init__(self, instance: Instance, arguments: Sequence[Any], inputs: list[torch.Tensor]) -> None:
        self._arguments = arguments
        for self.training in (True, False):
            self._model = instance.build(instance.module.Model, self.training)
            if not isinstance(self._model, torch.nn.Module):
                raise Failed("Model must be a torch.nn.Module")
            state, given = torch.get_rng_state(), [each.clone() for each in inputs]
            results = self._call(self._model, given)
            if torch.equal(state, torch.get_rng_state()):
                break
        else:
            raise Failed("the model draws random numbers even in eval mode, so it has no one right answer")
        if not results:
            raise Failed("the model returns no tensor")

        self.changes_input = [not same_bits(before, after) for before, after in zip(inputs, given, strict=True)]
        names = ["output"] if len(results) == 1 else [f"output{index}" for index in range(len(results))]
        self.storages = [Storage.of(name, each, keeps_order=False) for name, each in zip(names, results, strict=True)]
        memories = {each.untyped_storage().data_ptr() for each in given}
        self.returns_view = [
            each.untyped_storage().data_ptr() in memories or is_broadcast(each.shape, each.stride()) for each in results
        ]
        first = self._arrays(results)
        self.strides: list[list[int] | None] = [None] * len(results)  # Those that a solution must give each result.
        with contextlib.suppress(Exception):  # A compiled or scripted model may not run under a mode.
            given = [each.clone() for each in inputs]
            with Rearranged() as rearranged:
                results = self._call(self._model, given)
            self.strides = [rearranged.strides_of(each) for each in results]

        used = [*inputs, *self._model.parameters()]
        self._terms = max((max(each.shape, default=1) for each in used), default=1)
        narrow = any(each.dtype in WIDER for each in used)
        types = [each.host_tensor("out").dtype for each in self.storages]
        self._precisions = ["f32" if each == "f64" and narrow else each for each in types]
        for name, once, again, precision in zip(names, first, self._honest(inputs), self._precisions, strict=True):
            expected = Expected(once, [], precision, self._terms)
            if expected.is_defined and not expected.passes(again):
                raise Failed(f"the model's {name} changes from call to call, so it has no one right answer")

        self.is_wide = True
        try:
            self._wide = copy.deepcopy(self._model).double()
            self._exact(inputs)
        except Exception:
            self.is_wide = False

    def expect(self, inputs: list[torch.Tensor], trials: int = 1) -> list[Expected]:
        """One honest run is on the inputs, and each trial on inputs that are moved by a rounding."""
        chance = torch.Generator().manual_seed(0)
        runs = [self._honest(inputs)]
        for _ in range(trials if any(each in PRECISIONS for each in self._precisions) else 0):
            moved = self._honest([_moved(each, chance) if is_continuous(each) else each for each in inputs])
            runs.append([_where_finite(*each) for each in zip(moved, runs[0], strict=True)])
        return [
            Expected(exact, [run[index] for run in runs], self._precisions[index], self._terms)
            for index, exact in enumerate(self._exact(inputs))
        ]

    def _call(self, model: Any, inputs: list[torch.Tensor]) -> list[torch.Tensor]:
        results = leaves_of(model(*with_tensors(self._arguments, inputs)))
        return [as_result(each).detach() for each in results]

    def _arrays(self, results: list[torch.Tensor]) -> list[Array]:
        if [list(each.shape) for each in results] != [storage.shape for storage in self.storages]:
            raise Failed("the shape of the model's output depends on the values of its inputs")
        return [as_array(storage.stored(each.clone())) for storage, each in zip(self.storages, results, strict=True)]

    def _honest(self, inputs: list[torch.Tensor]) -> list[Array]:
        return self._arrays(self._call(self._model, [each.clone() for each in inputs]))

    def _exact(self, inputs: list[torch.Tensor]) -> list[Array]:
        if not self.is_wide:
            return self._honest(inputs)
        wide_inputs = [each.to(WIDER.get(each.dtype, each.dtype), copy=True) for each in inputs]
        default = torch.get_default_dtype()
        torch.set_default_dtype(torch.float64)
        try:
            with InFloat64():
                results = self._call(self._wide, wide_inputs)
        finally:
            torch.set_default_dtype(default)
        return self._arrays(results)


def _moved(tensor: torch.Tensor, chance: torch.Generator) -> torch.Tensor:
    """Each element becomes the next number up or down, or stays. Zeros stay."""
    steps = torch.randint(-1, 2, tensor.shape, generator=chance, dtype=torch.int8)
    moved = torch.nextafter(tensor, steps.to(tensor.dtype) * math.inf)
    return torch.where((steps != 0) & (tensor != 0) & tensor.isfinite(), moved, tensor)


def _where_finite(moved: Array, plain: Array) -> Array:
    """A moved input may have left the model's domain."""
    lost = ~(np.isfinite(moved) & np.isfinite(plain))
    moved[lost] = plain[lost]
    return moved
