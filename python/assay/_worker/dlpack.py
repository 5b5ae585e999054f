"""Lends the host's memory through DLPack, whose structs these are."""

import ctypes
import functools
from collections.abc import Sequence
from typing import Any

DEVICE_TYPES = {"cpu": 1, "cuda": 2, "hip": 10}


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
    )


_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_CAPSULE_NAME = b"dltensor"


@functools.cache  # A consumer reads it as it frees its tensor, which may be at any time.
def _describe(
    address: int, device: tuple[str, int], code: int, bits: int, shape: tuple[int, ...], strides: tuple[int, ...]
) -> ManagedTensor:
    numbers = ctypes.c_int64 * len(shape)
    return ManagedTensor(
        address, DEVICE_TYPES[device[0]], device[1], len(shape), code, bits, 1, numbers(*shape), numbers(*strides)
    )


class Exporter:
    """What `from_dlpack` of PyTorch, CuPy or JAX takes. `device` is a backend's name and a device's index."""

    def __init__(
        self, address: int, device: tuple[str, int], code: int, bits: int, shape: Sequence[int], strides: Sequence[int]
    ) -> None:
        self.shape = tuple(shape)
        self._managed = _describe(address, device, code, bits, self.shape, tuple(strides))

    def data_ptr(self) -> int:
        return int(self._managed.data or 0)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._managed.device_type, self._managed.device_id

    def __dlpack__(self, **_: object) -> Any:
        return _new_capsule(ctypes.addressof(self._managed), _CAPSULE_NAME, None)
