"""A model's inputs for each pattern and seed."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable
from typing import Any

import torch

from .._worker.api import Failed
from .instance import Instance, tensors_in
from .patterns import TIMED, Pattern
from .storage import Storage
from .tolerance import Array

INDEPENDENT_DRAWS = (torch.rand, torch.randn, torch.randint, torch.rand_like, torch.randn_like, torch.randint_like)


def is_continuous(tensor: torch.Tensor) -> bool:
    """Whole numbers may be labels or a mask, even in a floating-point type."""
    return tensor.is_floating_point() and tensor.element_size() > 1 and not torch.equal(tensor, tensor.round())


class IndependentDraws(torch.overrides.TorchFunctionMode):
    """Notes the tensors that come straight from a generator, so that their elements do not depend on each other."""

    def __init__(self) -> None:
        super().__init__()
        self._drawn: list[torch.Tensor] = []

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **kwargs or {})
        if function in INDEPENDENT_DRAWS or (function in (torch.Tensor.to, torch.Tensor.bool) and args[0] in self):
            self._drawn.append(result)
        return result

    def __contains__(self, tensor: torch.Tensor) -> bool:
        return any(tensor is each and each._version == 0 for each in self._drawn)


class Inputs:
    """Pattern 0 is what get_inputs() gives. The others of `patterns` change that.

    Only tensors vary. The other arguments are those of `arguments`.
    """

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        with IndependentDraws() as independent:
            self.arguments = instance.draw(0)
        tensors = tensors_in(self.arguments)
        self.storages = [Storage.of(f"input{index}", each, keeps_order=True) for index, each in enumerate(tensors)]
        self.stored = functools.lru_cache(2)(lambda pattern, seed: self._make(self.patterns[pattern], seed))
        self._seeds: dict[int, list[int]] = {}  # For each pattern, those whose tensors were made, the latest last.

        first = [each.clone() for each in self._draw(0)]  # get_inputs() may refill the same tensors.
        self.are_fixed = all(same_bits(one, other) for one, other in zip(first, self._draw(1), strict=True))
        self._mixable = [not self.are_fixed and each.numel() > 1 and each in independent for each in tensors]
        self.patterns = [TIMED]

    def floats(self) -> dict[int, Array]:
        """The inputs that a pattern may change."""
        tensors = enumerate(self._draw(0))
        return {i: each.double().numpy() for i, each in tensors if each.is_floating_point() and each.element_size() > 1}

    def unmixed(self) -> set[str]:
        return {storage.name for storage, mixable in zip(self.storages, self._mixable, strict=True) if not mixable}

    def tensors(self, pattern: Pattern, seed: int) -> list[torch.Tensor]:
        return [storage.view(each) for storage, each in zip(self.storages, self._make(pattern, seed), strict=True)]

    def elements(self, pattern: int, seed: int, index: int, first: int, count: int) -> torch.Tensor:
        """The host asks a hundred seeds for one element each, to mix into an input.

        Making all their inputs would take too long. Where mixing is allowed, any other element is as good a draw.
        """
        seeds = self._seeds.setdefault(pattern, [seed])
        if count == 1 and self._mixable[index] and seed not in seeds:
            elements = self.stored(pattern, seeds[-1])[index].view(-1)
            first = random.Random(seed + first).randrange(elements.numel())
        else:
            seeds += [seed] * (seeds[-1] != seed)
            elements = self.stored(pattern, seed)[index].view(-1)
        return elements[first : first + count]

    def _draw(self, seed: int) -> list[torch.Tensor]:
        tensors = [each.detach().cpu() for each in tensors_in(self._instance.draw(seed))]
        if len(tensors) != len(self.storages) or not all(map(Storage.describes, self.storages, tensors)):
            raise Failed("get_inputs() must give tensors of the same shapes and types in every call")
        return tensors

    def _make(self, pattern: Pattern, seed: int) -> list[torch.Tensor]:
        tensors = self._draw(seed)
        for index in pattern.changes:
            changed = pattern.changed(index, tensors[index].double().numpy(), seed)
            tensors[index] = torch.from_numpy(changed).to(tensors[index].dtype)
        return [storage.stored(each.clone()) for storage, each in zip(self.storages, tensors, strict=True)]


def same_bits(one: torch.Tensor, other: torch.Tensor) -> bool:
    """Bit for bit."""
    return torch.equal(one.reshape(-1).view(torch.uint8), other.reshape(-1).view(torch.uint8))
