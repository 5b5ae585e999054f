"""Finds sizes at which a problem fits into some bytes, by running it on meta tensors, which have no memory."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from .._worker.api import Failed, warn
from .instance import Instance, tensors_in
from .sizes import Number, SizedFile, Sizes

LEAST_SIZE = 4  # Below twice this, a number is more likely a stride, an axis or a kernel's width than a size.
HARMLESS_BYTES = 256 << 20  # A problem of up to this size is run even if it misses the goal.
LEAST_GROUP = 4  # A group of one element normalises to zero.


class LargestResult(torch.overrides.TorchFunctionMode):
    bytes = 0

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **kwargs or {})
        self.bytes = max([self.bytes, *(each.nbytes for each in tensors_in(result))])
        return result


def footprint(file: SizedFile, sizes: Mapping[str, Number], dtype: str | None) -> int:
    """The bytes of the inputs, the weights and the largest tensor that the model computes."""
    with torch.device("meta"):
        instance = Instance(file, sizes, dtype)
        del sys.modules[instance.module.__name__]
        model, arguments = instance.build(instance.module.Model, training=True, device="meta"), instance.draw(0)
        with LargestResult() as largest:
            results = tensors_in(model(*arguments))
    if any(each.numel() == 0 for each in results):
        raise ValueError("the output is empty")
    return largest.bytes + sum(each.nbytes for each in (*tensors_in(arguments), *model.parameters(), *model.buffers()))


def shrink(file: SizedFile, given: Sizes, dtype: str | None, most_bytes: int) -> Sizes:
    """Halves the largest size that saves memory and leaves the model valid, again and again. `given` sizes stay."""
    sizes = dict(given)
    try:
        current = footprint(file, sizes, dtype)
    except Exception as error:
        raise Failed(f"shrink_to cannot run the model on meta tensors; set its sizes instead\n{error!r}") from None
    free = {name: value for name, value in file.sizes.items() if type(value) is int and name not in given}
    while current > most_bytes:
        for step in _steps(free):
            try:
                after = footprint(file, sizes | step, dtype)
            except Exception:
                continue  # The model says in its own way that these sizes do not suit it.
            if after < current:
                current, sizes, free = after, sizes | step, free | step
                break
        else:
            shortfall = f"shrink_to was not reached: no size can be halved again, and the tensors have {current} bytes"
            if current > HARMLESS_BYTES:
                raise Failed(f"{shortfall}; set the sizes yourself, or raise shrink_to")
            warn(shortfall)
            break
    return sizes


def _steps(free: dict[str, int]) -> Iterator[dict[str, int]]:
    """Each size alone, from the largest, and with those that equal it, as the model may need them equal."""
    for size in sorted({size for size in free.values() if size >= 2 * LEAST_SIZE}, reverse=True):
        fewer_groups = {}
        for name, groups in free.items():
            while "groups" in name and groups % 4 == 0 and groups * LEAST_GROUP > size // 2:
                groups = fewer_groups[name] = groups // 2
        equal = [name for name in free if free[name] == size and "groups" not in name]
        yield from (fewer_groups | {name: size // 2} for name in equal)
        if len(equal) > 1:
            yield fewer_groups | dict.fromkeys(equal, size // 2)
