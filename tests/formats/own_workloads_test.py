"""A suite's own workloads in the narrow types, with files as NumPy and ml_dtypes save them."""

import json
import os
import subprocess

import ml_dtypes
import numpy as np
import pytest

SUITE = """
ceilings: false
warmup: {{iterations: 0, min_time: 0}}
measure: {{iterations: 2, rounds: 1}}
workloads:
- name: own
  tensors:
    x: {{role: in, {x}}}
    y: {{role: out, {y}}}
  reference: {{source: code.c, entry: reference, args: [x, y]}}
benchmarks:
- workload: own
  solutions: [{solutions}]
"""
PRELUDE = """
#include <math.h>
#include <stdint.h>
#define EACH(count) for (int i = 0; i < (count); ++i)
#define NIBBLE(x, i) ((x)[(i) / 2] >> (i) % 2 * 4 & 15)
"""


@pytest.fixture
def run(tmp_path):
    """Gives the result of each kernel by its name, or what assay says of a suite that it refuses."""

    def run(x, y, reference, **kernels):
        functions = "".join(f"void {name}{text}\n" for name, text in {"reference": reference, **kernels}.items())
        (tmp_path / "code.c").write_text(PRELUDE + functions)
        solutions = ", ".join(f"{{name: {name}, source: code.c, entry: {name}, args: [x, y]}}" for name in kernels)
        (tmp_path / "suite.yaml").write_text(SUITE.format(x=x, y=y, solutions=solutions))
        command = [os.environ["ASSAY_PROGRAM"], "run", tmp_path / "suite.yaml", "--format", "json"]
        ended = subprocess.run(command, capture_output=True, text=True)
        if ended.returncode == 2:
            return ended.stderr
        return {result["solution"]: result for result in json.loads(ended.stdout)["results"]}

    return run


def statuses(results):
    return {name: result["status"] for name, result in results.items()}


VALUES = np.array([[0.5, 1, 2, 4], [4, 1, 0.5, 2]], np.float32)
WHOLE = np.array([[-8, 7, -1, 2], [0, 1, -3, 5]], np.int8)


@pytest.mark.parametrize(
    ("dtype", "saved", "codes"),
    [
        ("f8e4m3", VALUES.astype(ml_dtypes.float8_e4m3fn), None),
        ("f8e5m2", VALUES.astype(ml_dtypes.float8_e5m2), None),
        ("f8e8m0", VALUES.astype(ml_dtypes.float8_e8m0fnu), None),
        ("f4e2m1", np.asfortranarray(-VALUES.astype(ml_dtypes.float4_e2m1fn)), None),
        ("i4", WHOLE.astype(ml_dtypes.int4), None),
        ("i8", WHOLE, None),
        ("i4", WHOLE, WHOLE.astype(ml_dtypes.int4)),
        ("f8e4m3", VALUES * 1.01, VALUES.astype(ml_dtypes.float8_e4m3fn)),
        ("f8e5m2", VALUES.astype(ml_dtypes.float8_e5m2).view(np.uint8), VALUES.astype(ml_dtypes.float8_e5m2)),
    ],
)
def test_a_kernel_gets_a_files_codes_and_the_reference_its_values(run, tmp_path, dtype, saved, codes):
    np.save(tmp_path / "x.npy", saved)
    codes = (saved if codes is None else codes).ravel()
    tables = "".join(
        f"const double {name}[] = {{{str(array.tolist())[1:-1]}}};"
        for name, array in {"codes": codes.view(np.uint8), "values": codes.astype(np.float64)}.items()
    )
    code = "NIBBLE(x, i)" if dtype in ("i4", "f4e2m1") else "x[i]"
    results = run(
        f"dtype: {dtype}, fill: {{file: x.npy}}",
        "shape: [8]",
        f"({'int8_t' if dtype[0] == 'i' else 'double'}* x, double* y) {{ EACH(8) y[i] = x[i]; }}",
        mine=f"(uint8_t* x, float* y) {{ {tables} EACH(8) y[i] = {code} == codes[i] ? values[i] : 99; }}",
    )
    assert statuses(results) == {"mine": "ok"}, results["mine"]["message"]


@pytest.mark.parametrize(
    ("dtype", "saved", "said"),
    [
        ("f8e4m3", VALUES.astype(ml_dtypes.float8_e5m2), "holds float8_e5m2, and the tensor is f8e4m3"),
        ("f8e5m2", VALUES.astype(ml_dtypes.float8_e4m3fn), "float8_e4m3fn, and the tensor is f8e5m2"),
        ("f4e2m1", VALUES.astype(ml_dtypes.float8_e4m3fn), "do not fit in f4e2m1"),
        ("i4", -WHOLE, "do not fit in i4"),
        ("f8e4m3", VALUES * 1000, "holds 500, which does not fit in f8e4m3"),
        ("i4", WHOLE[:, :3], "x holds two values in a byte"),
    ],
)
def test_a_file_of_something_else_is_refused_with_the_cause(run, tmp_path, dtype, saved, said):
    np.save(tmp_path / "x.npy", saved)
    results = run(
        f"dtype: {dtype}, fill: {{file: x.npy}}",
        "shape: [1]",
        "(void* x, double* y) { *y = 1; }",
        mine="(void* x, float* y) { *y = 1; }",
    )
    assert said in (results if isinstance(results, str) else results["mine"]["message"])


def test_a_packed_output_is_checked_in_both_nibbles_and_guarded(run):
    def kernel(value, count=32):
        return f"(uint8_t* x, uint8_t* y) {{ EACH({count}) y[i] = {value}; }}"

    results = run(
        "dtype: i4, shape: [4, 16]",
        "dtype: i4, shape: [4, 16]",
        "(int8_t* x, int8_t* y) { EACH(64) y[i] = -1 - x[i]; }",
        right=kernel("~x[i]"),
        swapped=kernel("~(x[i] << 4 | x[i] >> 4)"),
        one_off=kernel("~x[i] ^ (i == 9) << 4"),
        short_one=kernel("~x[i]", 31),
        long_one=kernel("~x[i]", 33),
        changes_input=kernel("x[i] = ~x[i]"),
    )
    assert statuses(results) == dict.fromkeys(results, "wrong") | {"right": "ok"}
    assert results["one_off"]["message"].startswith("y[1, 3] is ")
    assert "x[0, 0:2]" in results["changes_input"]["message"]
    assert results["right"]["work"]["read_bytes"] == results["right"]["work"]["write_bytes"] == 32


def test_a_narrow_output_must_be_the_nearest_code_and_may_saturate(run):
    def kernel(rounding, count=4096):
        return f"""(float* x, uint8_t* y) {{ EACH({count}) {{
            const float size = fminf(fabsf(x[i]), 448);
            const int exponent = size < 0x1p-6f ? -6 : ilogbf(size);
            y[i] = (exponent + 6) * 8 + (int){rounding}(ldexpf(size, 3 - exponent)) + (x[i] < 0) * 128; }} }}"""

    results = run(
        "shape: [4096], fill: {uniform: [-600, 600]}",
        "dtype: f8e4m3, shape: [4096]",
        "(double* x, double* y) { EACH(4096) y[i] = x[i]; }",
        nearest=kernel("nearbyintf"),
        truncates=kernel("floorf"),
        short_one=kernel("nearbyintf", 4095),
    )
    assert statuses(results) == {"nearest": "ok", "truncates": "wrong", "short_one": "wrong"}
    assert "y[4095] was not written" in results["short_one"]["message"]


def test_tf32_inputs_have_11_digits_and_f32_inputs_more(run):
    for dtype, status in [("tf32", "ok"), ("f32", "wrong")]:
        results = run(
            f"dtype: {dtype}, shape: [64]",
            "shape: [64]",
            "(double* x, double* y) { EACH(64) y[i] = x[i]; }",
            mine="(uint32_t* x, uint32_t* y) { EACH(64) y[i] = x[i] & 0xffffe000; }",
        )
        assert statuses(results) == {"mine": status}
