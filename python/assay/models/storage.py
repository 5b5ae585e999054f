"""How a model's tensors lie in the host's, which are row-major and have fewer types."""

from __future__ import annotations

from dataclasses import dataclass

import torch

from .._worker.api import Failed, Role, Tensor
from .._worker.tensors import TYPES

MAX_RANK = 8  # Of tensor.h.
HOST_TYPES = {getattr(torch, each.torch or "", None): name for name, each in TYPES.items() if not name.endswith("x2")}


@dataclass
class Storage:
    """It passes from the workload to the solutions as JSON."""

    name: str
    dtype: str  # PyTorch's name.
    shape: list[int]
    order: list[int]  # The axes, from the outermost in memory.

    @staticmethod
    def of(name: str, tensor: torch.Tensor, keeps_order: bool) -> Storage:
        if tensor.numel() == 0 or tensor.ndim + tensor.is_complex() > MAX_RANK or tensor.layout != torch.strided:
            raise Failed(
                f"{name} has the shape {list(tensor.shape)}; a tensor must be dense, not empty, and have at most "
                f"{MAX_RANK} axes"
            )
        if tensor.dtype not in HOST_TYPES and tensor.dtype != torch.bool and not tensor.is_complex():
            raise Failed(f"{name} has the type {tensor.dtype}, which assay lacks")
        order = list(range(tensor.ndim))
        if keeps_order and not tensor.is_contiguous() and 0 not in tensor.stride():
            order.sort(key=lambda axis: -tensor.stride(axis))
        return Storage(name, str(tensor.dtype).removeprefix("torch."), list(tensor.shape), order)

    def describes(self, tensor: torch.Tensor) -> bool:
        return list(tensor.shape) == self.shape and tensor.dtype == getattr(torch, self.dtype)

    def host_tensor(self, role: Role) -> Tensor:
        stored = self.stored(torch.empty((), dtype=getattr(torch, self.dtype)).expand(self.shape), copies=False)
        return Tensor(self.name, role, HOST_TYPES[stored.dtype], list(stored.shape))

    def stored(self, tensor: torch.Tensor, copies: bool = True) -> torch.Tensor:
        """As the host holds it: a complex number is a pair, and a boolean is a byte."""
        tensor = tensor.permute(self.order)
        if tensor.is_complex():
            tensor = torch.view_as_real(tensor.resolve_conj())
        elif tensor.dtype == torch.bool:
            tensor = tensor.view(torch.uint8)
        return tensor.contiguous() if copies else tensor

    def view(self, stored: torch.Tensor) -> torch.Tensor:
        """As the model knows it, over the same memory."""
        dtype = getattr(torch, self.dtype)
        tensor = torch.view_as_complex(stored) if dtype.is_complex else stored.view(dtype)
        return tensor.permute([self.order.index(axis) for axis in range(len(self.order))]).detach()
