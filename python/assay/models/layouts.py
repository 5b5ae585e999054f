"""Finds the results whose layout is part of a model's work, as that of `x.t().contiguous()` is."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import torch

from .._worker.tensors import long_strides
from .instance import tensors_in

COPIES = re.compile(r"contiguous|clone|to|reshape(_as)?|flatten|ravel|cat|concat(enate)?|copy_|__setitem__")
REARRANGEMENTS = re.compile(r"(d|column_)?stack|\w+_copy|pixel_(un)?shuffle|channel_shuffle")
PRODUCTS = re.compile(r"conv|linear|mm|matmul|einsum|attention")


class Rearranged(torch.overrides.TorchFunctionMode):
    """Notes the memory that a call fills in order to change a layout, and what then inherits that layout.

    A product inherits none, as its kernel may write any layout at the same cost.
    """

    def __init__(self) -> None:
        super().__init__()
        self._noted: dict[int, torch.Tensor] = {}  # Held, so that no other tensor gets the address.

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **kwargs or {})
        name = getattr(function, "__name__", "")
        made, sources = result, tensors_in([args, kwargs])
        if name in ("copy_", "__setitem__"):
            made, sources = sources[0], sources[1:][-1:]
        if isinstance(made, torch.Tensor) and made.layout == torch.strided:
            sources = [each for each in sources if each.layout == torch.strided]
            is_new = all(_memory(each) != _memory(made) for each in sources)
            if is_new and sources and self._rearranges(name, sources, made):
                self._noted[_memory(made)] = made
        return result

    def strides_of(self, result: torch.Tensor) -> list[int] | None:
        """Those that a solution's result must have, if any."""
        return (
            long_strides(result.shape, result.stride())
            if _memory(result) in self._noted and _is_dense(result)
            else None
        )

    def _rearranges(self, name: str, sources: list[torch.Tensor], made: torch.Tensor) -> bool:
        if REARRANGEMENTS.fullmatch(name):
            return True
        if COPIES.fullmatch(name):
            if "cat" in name or name == "__setitem__":
                moves = all(each.ndim == made.ndim and _order(each) != _order(made) for each in sources)
            else:
                moves = (
                    not _is_dense(sources[0]) or sources[0].shape != made.shape or _order(sources[0]) != _order(made)
                )
            if moves:
                return True
        return not PRODUCTS.search(name) and any(
            _memory(each) in self._noted and (each.shape, each.stride()) == (made.shape, made.stride())
            for each in sources
        )


def _memory(tensor: torch.Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def _order(tensor: torch.Tensor) -> list[int]:
    return sorted((axis for axis, size in enumerate(tensor.shape) if size > 1), key=tensor.stride, reverse=True)


def _is_dense(tensor: torch.Tensor) -> bool:
    return tensor.permute(sorted(range(tensor.ndim), key=tensor.stride, reverse=True)).is_contiguous()
