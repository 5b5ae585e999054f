"""Every type reaches both libraries. A function widens its input, and is held to the host's own reading of it."""

import pytest

WIDEN = {
    "torch": """
        import torch
        def same(x): return x
        def widen(x, dtype):
            if dtype == "i4":
                assert x.dtype == torch.uint8 and x.shape == (4, 8)
                x = torch.stack([x << 4, x], -1).view(torch.int8).flatten(1) >> 4
            if dtype == "f4e2m1":
                assert x.dtype == torch.float4_e2m1fn_x2
                codes = torch.stack([x.view(torch.uint8) & 15, x.view(torch.uint8) >> 4], -1).flatten(1).long()
                x = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])[codes & 7] * (1 - 2 * (codes >> 3))
            return x.to(torch.float64, copy=True)
        def product(a, b, b_scales, b_dtype):
            return (a.double() @ widen(b, b_dtype).T * b_scales.double()).float()
    """,
    "numpy": """
        import ml_dtypes, numpy as np
        def same(x): return x
        def widen(x, dtype):
            if dtype in ("i4", "f4e2m1"):
                assert x.dtype == np.uint8 and x.shape == (4, 8)
                x = np.stack([x & 15, x >> 4], -1).reshape(4, 16)
                x = x.view(ml_dtypes.int4 if dtype == "i4" else ml_dtypes.float4_e2m1fn)
            return x.astype(np.float64)
        def product(a, b, b_scales, b_dtype):
            return (a @ widen(b, b_dtype).T * b_scales.astype(np.float64)).astype(np.float32)
    """,
}
RANGES = dict.fromkeys(["f64", "f32", "f16", "bf16", "i64", "i32", "i8"], (-6, 6))
RANGES |= dict.fromkeys(["u64", "u32", "u8"], (1, 200))
WEIGHTS = ["f8e4m3", "f8e5m2", "f4e2m1", "i4"]  # Only gemm has these, and f8e8m0 for its scales.


@pytest.mark.parametrize("library", WIDEN)
def test_every_type_arrives_with_its_values(desk, library):
    desk.write("k.py", WIDEN[library])
    workloads = [
        {
            "name": dtype,
            "params": {"dtype": dtype},
            "tensors": {
                "x": {"role": "in", "shape": [4, 16], "fill": {"uniform": ends}},
                "y": {"role": "out", "shape": [4, 16], "dtype": "f64"},
            },
            "reference": {"source": "k.py", "entry": "same", "args": ["x"], "returns": ["y"]},
            "tolerance": {"absolute": 1e-12},
        }
        for dtype, ends in RANGES.items()
    ]
    benchmarks = [
        {"workload": dtype, "solutions": [desk.function("widen", name=dtype, args=["x", "dtype"], returns=["y"])]}
        for dtype in RANGES
    ]
    benchmarks += [
        {
            "workload": "gemm",
            "params": {"m": 3, "n": 4, "k": 16, "b_dtype": dtype, "scale": "row", "scale_dtype": "f8e8m0"},
            "solutions": [desk.function("product", name=dtype, args=["a", "b", "b_scales", "b_dtype"], returns=["d"])],
        }
        for dtype in WEIGHTS
    ]
    results = desk.run(*benchmarks, workloads=workloads)
    found = {dtype: (each["status"], each["message"]) for dtype, each in results.items()}
    assert found == dict.fromkeys([*RANGES, *WEIGHTS], ("ok", ""))
