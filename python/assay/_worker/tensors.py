"""The host's tensors as PyTorch's and NumPy's, with no copy, and a function's results back into the host's."""

from __future__ import annotations

import ctypes
import importlib
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .api import Failed, Tensor, Unavailable, Unsupported, Wrong
from .dlpack import Exporter


class Type(NamedTuple):
    code: int  # DLPack's.
    bytes: int
    torch: str | None
    numpy: str  # Those that NumPy lacks are ml_dtypes'.


# A solution gets 4-bit values two to a byte, as i4x2 and f4e2m1x2. A workload has them one to a byte.
TYPES = {
    "f64": Type(2, 8, "float64", "float64"),
    "f32": Type(2, 4, "float32", "float32"),
    "f16": Type(2, 2, "float16", "float16"),
    "bf16": Type(4, 2, "bfloat16", "bfloat16"),
    "f8e4m3": Type(10, 1, "float8_e4m3fn", "float8_e4m3fn"),
    "f8e5m2": Type(12, 1, "float8_e5m2", "float8_e5m2"),
    "f8e8m0": Type(14, 1, "float8_e8m0fnu", "float8_e8m0fnu"),
    "f4e2m1": Type(1, 1, None, "float4_e2m1fn"),
    "f4e2m1x2": Type(1, 1, "float4_e2m1fn_x2", "uint8"),
    "i64": Type(0, 8, "int64", "int64"),
    "i32": Type(0, 4, "int32", "int32"),
    "i8": Type(0, 1, "int8", "int8"),
    "i4": Type(1, 1, None, "int4"),
    "i4x2": Type(1, 1, "uint8", "uint8"),
    "u64": Type(1, 8, "uint64", "uint64"),
    "u32": Type(1, 4, "uint32", "uint32"),
    "u8": Type(1, 1, "uint8", "uint8"),
}


def need(module: str) -> Any:
    """Imports it, or skips the case."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise Unavailable(
            f"{sys.executable} has no {module}; install it there, or set ASSAY_PYTHON to another Python"
        ) from None


def strides_of(tensor: Tensor) -> Sequence[int]:
    return tensor.strides or [math.prod(tensor.shape[axis + 1 :]) for axis in range(len(tensor.shape))]


def extent_bytes(tensor: Tensor) -> int:
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, strides_of(tensor), strict=True))
    return (last + 1) * TYPES[tensor.dtype].bytes


def as_dlpack(tensor: Tensor) -> Exporter:
    code, width, *_ = TYPES[tensor.dtype]
    return Exporter(tensor.address, (tensor.backend, tensor.device), code, 8 * width, tensor.shape, strides_of(tensor))


def as_torch(tensor: Tensor) -> Any:
    torch = need("torch")
    code, width, name, _ = TYPES[tensor.dtype]
    dtype = getattr(torch, name or "", None)
    if dtype is None:
        raise Unsupported(f"PyTorch {torch.__version__} has no type for {tensor.name}, which is {tensor.dtype}")
    if not tensor.address:
        return torch.empty_strided(tensor.shape, strides_of(tensor), dtype=dtype, device="meta")
    device = tensor.backend, tensor.device
    # Older versions have 8-bit floats, but do not take them through DLPack.
    lent = Exporter(tensor.address, device, 1 if width == 1 else code, 8 * width, tensor.shape, strides_of(tensor))
    return torch.from_dlpack(lent.__dlpack__()).view(dtype).detach()


def as_numpy(tensor: Tensor) -> Any:
    """Through the buffer protocol, as NumPy's DLPack knows none of ml_dtypes' types."""
    if tensor.backend != "cpu":
        raise Unsupported(f"NumPy cannot reach the memory of {tensor.backend}")
    numpy = need("numpy")
    _, width, _, name = TYPES[tensor.dtype]
    dtype = getattr(numpy if hasattr(numpy, name) else need("ml_dtypes"), name)
    strides = [stride * width for stride in strides_of(tensor)]
    return numpy.ndarray(
        tensor.shape, dtype, (ctypes.c_char * extent_bytes(tensor)).from_address(tensor.address), 0, strides
    )


def results_for(names: Sequence[str], result: object) -> Sequence[Any]:
    """One for each name in `returns`."""
    several = isinstance(result, (tuple, list))
    results = list(result) if isinstance(result, (tuple, list)) else [result]
    if len(results) != len(names) or result is None:
        got = f"{len(results)} values" if several else "None" if result is None else "one value"
        raise Failed(f"it returned {got}, and `returns` names {', '.join(names)}")
    return results


def require_shape(name: str, found: Sequence[int], wanted: Sequence[int]) -> None:
    """Sizes of 1 do not count."""
    if [size for size in found if size != 1] != [size for size in wanted if size != 1]:
        raise Wrong(f"it returned the shape {list(found)} for {name}, whose shape is {list(wanted)}")


def deliver(
    result: Any, into: Tensor, inputs: Iterable[Tensor] = (), layouts: Sequence[list[int]] | None = None
) -> None:
    """Copies what a timed function returned into an output.

    The copy is not timed, so it must do none of the work: it converts nothing, and the result must be no view.
    It must be contiguous, unless the workload gives `layouts` for require_strides.
    """
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    is_torch = torch is not None and type(result) in (torch.Tensor, torch.nn.Parameter)
    is_number = type(result) in (int, float) and into.backend == "cpu"
    if not is_torch and numpy is not None and (is_number or isinstance(result, numpy.generic)):
        result = numpy.asarray(result)
    if not is_torch and (numpy is None or type(result) is not numpy.ndarray):
        raise Wrong(f"it returned a {type(result).__name__} for {into.name}, and not a plain tensor or array")
    target = into.torch() if is_torch else into.numpy()
    if result.dtype != target.dtype:
        raise Wrong(f"it returned {result.dtype} for {into.name}, whose type is {target.dtype}")
    require_shape(into.name, result.shape, into.shape)
    if is_torch and result.device != target.device:
        raise Wrong(f"it returned a tensor on {result.device} for {into.name}, which is on {target.device}")
    if is_torch and (result.layout != target.layout or result.is_conj() or result.is_neg() or not result.data_ptr()):
        raise Wrong(f"it returned a sparse or lazy tensor for {into.name}, which leaves work undone")

    address = result.data_ptr() if is_torch else result.ctypes.data
    strides = result.stride() if is_torch else [stride // result.itemsize for stride in result.strides]
    steps = _steps(result.shape, strides)
    if address == into.address and steps == _steps(into.shape, strides_of(into)):
        return
    require_own_memory(into.name, address, inputs)
    if is_broadcast(result.shape, strides) or not (layouts is not None or _is_dense(steps)):
        raise Wrong(f"it returned a view for {into.name} that is not contiguous, which leaves work undone")
    require_strides(into.name, result.shape, strides, layouts or [])
    if is_torch:
        target.copy_(result.detach().reshape(target.shape))
    else:
        target[...] = result.reshape(target.shape)


def require_own_memory(name: str, address: int, inputs: Iterable[Tensor]) -> None:
    for each in inputs:
        if each.address <= address < each.address + extent_bytes(each):
            raise Wrong(f"it returned a view of the input {each.name} for {name}, which leaves work undone")


def require_strides(name: str, shape: Sequence[int], strides: Sequence[int], layouts: Sequence[list[int]]) -> None:
    """`layouts` are the long_strides that will do. With none, any will."""
    if layouts and (found := long_strides(shape, strides)) not in layouts:
        raise Wrong(
            f"it returned the strides {found} for {name}, and the reference copies its result to give it the strides "
            f"{layouts[0]}; that leaves work undone"
        )


def long_strides(shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    """Those of the axes whose size is not 1."""
    return [stride for _, stride in _steps(shape, strides)]


def is_broadcast(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether elements share memory, as in an expanded tensor or in sliding windows."""
    steps = _steps(shape, strides)
    extent = 1 + sum((size - 1) * abs(stride) for size, stride in steps)
    return any(stride == 0 for _, stride in steps) or extent < math.prod(shape)


def _steps(shape: Sequence[int], strides: Sequence[int]) -> list[tuple[int, int]]:
    return [(size, stride) for size, stride in zip(shape, strides, strict=True) if size != 1]


def _is_dense(steps: list[tuple[int, int]]) -> bool:
    return all(stride == math.prod(size for size, _ in steps[axis + 1 :]) for axis, (_, stride) in enumerate(steps))
