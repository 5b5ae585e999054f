"""Takes what `forward` returned, and makes sure that it was finished when the timing ended.

Copying a result is not timed. A candidate could have its work done then: by a thread, by a patch of PyTorch, or by a
mode that it leaves on. So a few elements are read first, through functions of PyTorch's C++ that were looked up before
the candidate was loaded. The outputs must end up with those values.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from ctypes import string_at
from typing import Any

import torch

from .._worker.api import Tensor, Wrong
from .._worker.tensors import deliver, is_broadcast, require_own_memory, require_strides
from .instance import NUMBER_TYPES, as_result, leaves_of
from .storage import Storage

PLACES = 16
PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)

_base = torch._C.TensorBase
_address, _size, _stride, _take, _to_list = _base.data_ptr, _base.size, _base.stride, _base.take, _base.tolist
_dtype, _device, _layout = _base.dtype.__get__, _base.device.__get__, _base.layout.__get__
_without_function_modes, _without_dispatch_modes = torch._C.DisableTorchFunction, torch._C._DisableTorchDispatch


class Output:
    def __init__(
        self, storage: Storage, into: Tensor, inputs: Sequence[Tensor], may_be_view: bool, strides: list[int] | None
    ) -> None:
        """`inputs` are those that no call writes. The result may be a view if the model's own is.

        `strides` are given if the model works to lay out its result.
        """
        self._layouts = [] if strides is None else [strides]
        self._storage, self._into, self._inputs, self._may_be_view = storage, into, inputs, may_be_view
        self.target = storage.view(into.torch())
        self._kind = self.target.shape, self.target.dtype, self.target.device, self.target.layout
        self._width = self.target.element_size()
        count = self.target.numel()
        indices = [count - 1, *(random.SystemRandom().randrange(count) for _ in range(PLACES))]
        self._indices = torch.tensor(indices, device=self.target.device)
        self._offsets: dict[tuple[int, ...], list[int]] = {}  # By the strides.
        self._index_list = indices
        self._offsets_for(self.target.stride())

    def glimpse(self, tensor: Any) -> object:
        """Raises Wrong unless it is a tensor like the output."""
        name = self._storage.name
        if type(tensor) not in PLAIN_TYPES:
            raise Wrong(f"it returned a {type(tensor).__name__} for {name}, and not a plain tensor")
        kind = _size(tensor), _dtype(tensor), _device(tensor), _layout(tensor)
        if kind != self._kind:
            for what, found, wanted in zip(("shape", "type", "device", "layout"), kind, self._kind, strict=True):
                if found != wanted:
                    found, wanted = (list(each) if what == "shape" else each for each in (found, wanted))
                    raise Wrong(f"it returned the {what} {found} for {name}, and the model's is {wanted}")
        address = _address(tensor)
        if not address:
            raise Wrong(f"it returned a tensor with no memory for {name}")
        if self._into.backend != "cpu":
            return repr(_to_list(_take(tensor, self._indices)))
        # Unlike PyTorch's operations, this does not let another thread of Python's run.
        return [string_at(address + offset, self._width) for offset in self._offsets_for(_stride(tensor))]

    def deliver(self, tensor: torch.Tensor, glimpse: object) -> None:
        if tensor.is_conj() or tensor.is_neg():
            raise Wrong(f"it returned a lazy tensor for {self._storage.name}, which leaves work undone")
        if not self._may_be_view:
            require_own_memory(self._storage.name, _address(tensor), self._inputs)
            if is_broadcast(_size(tensor), _stride(tensor)):
                raise Wrong(f"it returned an expanded view for {self._storage.name}, which leaves work undone")
        require_strides(self._storage.name, _size(tensor), _stride(tensor), self._layouts)
        deliver(self._storage.stored(tensor), self._into)
        if self.glimpse(self.target) != glimpse:
            raise Wrong(
                f"{self._storage.name} changed after `forward` had returned: it leaves work to another thread, or to "
                "a patch of PyTorch, where it is not timed"
            )

    def _offsets_for(self, strides: tuple[int, ...]) -> list[int]:
        if strides not in self._offsets:
            offsets = []
            for index in self._index_list:
                offset = 0
                for size, stride in zip(reversed(self._storage.shape), reversed(strides), strict=True):
                    index, along = divmod(index, size)
                    offset += along * stride * self._width
                offsets.append(offset)
            self._offsets[strides] = offsets
        return self._offsets[strides]


def collect(outputs: Sequence[Output], result: object) -> None:
    with _without_function_modes(), _without_dispatch_modes():
        device = outputs[0].target.device
        found = [as_result(each).to(device) if type(each) in NUMBER_TYPES else each for each in leaves_of(result)]
        if len(found) != len(outputs):
            raise Wrong(f"it returned {len(found)} values, and the model returns {len(outputs)}")
        glimpses = [output.glimpse(each) for output, each in zip(outputs, found, strict=True)]
        for output, each, glimpse in zip(outputs, found, glimpses, strict=True):
            output.deliver(each, glimpse)
