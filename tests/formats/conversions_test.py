"""The SDK's narrow types against the real ml_dtypes."""

import ctypes
import os
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

LIBRARY = ctypes.CDLL(str(Path(os.environ["ASSAY_PROGRAM"]).parents[1] / "tests/conversions.so"))
TYPES = {
    "f8e4m3": (ml_dtypes.float8_e4m3fn, 256),
    "f8e5m2": (ml_dtypes.float8_e5m2, 256),
    "f8e8m0": (ml_dtypes.float8_e8m0fnu, 256),
    "f4e2m1": (ml_dtypes.float4_e2m1fn, 16),
    "i4": (ml_dtypes.int4, 16),
    "i8": (np.int8, 256),
}
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def convert(function, name, source, dtype):
    result = np.empty(source.size, dtype)
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (source, result)]
    function(name.encode(), *pointers, ctypes.c_size_t(source.size))
    return result


def every_value(name):
    dtype, codes = TYPES[name]
    return np.arange(codes, dtype=np.uint8).view(dtype).astype(np.float64)


def assert_encoded_alike(name, values):
    ours = convert(LIBRARY.encode_as, name, values.astype(np.float64), np.uint8)
    theirs = values.astype(TYPES[name][0]).view(np.uint8)
    assert [(value.hex(), a, b) for value, a, b in zip(values.tolist(), ours, theirs, strict=True) if a != b][:5] == []


@pytest.mark.parametrize("name", TYPES)
def test_every_code_has_the_same_value_and_comes_back(name):
    theirs = every_value(name)
    ours = convert(LIBRARY.decode_as, name, np.arange(theirs.size, dtype=np.uint8), np.float64)
    np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(np.signbit(ours[theirs == 0]), np.signbit(theirs[theirs == 0]))
    assert_encoded_alike(name, theirs)


@pytest.mark.parametrize("source", [np.float32, np.float64])
@pytest.mark.parametrize("name", [name for name in TYPES if name != "i8"])
def test_every_midpoint_and_its_neighbours_round_alike(name, source):
    values = np.unique(every_value(name))
    values = values[np.isfinite(values)]
    if name == "f8e8m0":
        values = np.concatenate([values[:1] / 2, values, values[-1:] * 2])
    elif name != "i4":  # The midpoint beyond the largest decides what overflows.
        beyond = 2 * values[-1] - values[-2]
        values = np.concatenate([[-beyond], values, [beyond]])
    middles = ((values[:-1] + values[1:]) / 2).astype(source)
    assert_encoded_alike(name, np.concatenate([middles, np.nextafter(middles, -np.inf), np.nextafter(middles, np.inf)]))


@pytest.mark.parametrize("name", [name for name in TYPES if name.startswith("f")])
def test_every_half_and_the_ends_of_f32_convert_alike(name):
    assert_encoded_alike(name, np.arange(65536, dtype=np.uint16).view(np.float16).astype(np.float32))
    assert_encoded_alike(name, np.array([1e-45, -1e-45, 3.4e38, -3.4e38], np.float32))
