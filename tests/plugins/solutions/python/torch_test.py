"""Real PyTorch, and Triton's interpreter. One run serves every test."""

import os

import pytest

KERNELS = """
    import ctypes, os, torch, triton, triton.language as tl

    def writes(a, b, c):
        assert type(a) is torch.Tensor and torch.is_grad_enabled()
        torch.add(a, b, out=c)
    def returns(a, b): return a + b
    def on_meta(a, b): return torch.empty_like(a, device="meta")
    def negated(a, b): return torch._neg_view(-a - b)
    def too_large(a, b): raise triton.OutOfResources(300_000, 232_448, "shared memory")
    class Lazy(torch.Tensor): pass
    def subclass(a, b): return (a + b).as_subclass(Lazy)

    torch.set_num_threads(7)
    def threads(a, b, device):
        assert torch.get_num_threads() == device["threads"] >= len(os.sched_getaffinity(0))
        return a + b

    starts = []
    def strays(a, b):
        cpus = os.sched_getaffinity(0)
        starts.append(ctypes.CDLL(None).sched_getcpu())
        assert len(starts) != 20 or starts.count(starts[0]) > 10, "it stayed on the CPU of another thread"
        result = a + b
        os.sched_setaffinity(0, cpus - {starts[0]} or cpus)
        os.sched_setaffinity(0, cpus)
        return result

    @triton.jit
    def add(a, b, c, n, BLOCK: tl.constexpr):
        at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(c + at, tl.load(a + at, mask=at < n) + tl.load(b + at, mask=at < n), mask=at < n)
    @triton.jit
    def unmasked(a, b, c, BLOCK: tl.constexpr):
        at = tl.arange(0, BLOCK)
        tl.store(c + at, tl.load(a + at) + tl.load(b + at))
    tuned_add = triton.autotune([triton.Config({"BLOCK": 128}), triton.Config({"BLOCK": 256})], key=["n"])(add)
    def autotuned(a, b):
        c = torch.empty_like(a)
        tuned_add[(1,)](a, b, c, len(a))
        return c
    @triton.jit
    def product(a, b, d):
        at = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
        tl.store(d + at, tl.dot(tl.load(a + at), tl.load(b + at), tl.zeros((16, 16), tl.float32)))

    def noise(seed): return torch.randn(4, 8)
    def softmax_and_peak(x): return torch.softmax(x, 1), x.max(1).values
    def swapped(x): return torch.softmax(x, 0), x.max(1).values
    def has_peaks(x, peak): return (peak == x.max(1).values).all()
"""


@pytest.fixture(scope="module")
def results(shared_desk):
    desk, function = shared_desk, shared_desk.function
    desk.write("k.py", KERNELS)
    pair = {"args": ["x"], "returns": ["y", "peak"]}
    workload = {
        "name": "softmax",
        "tensors": {
            "x": {
                "role": "in",
                "shape": [4, 8],
                "fill": {"source": "k.py", "entry": "noise", "args": "seed", "returns": "x"},
            },
            "y": {"role": "out", "shape": [4, 8]},
            "peak": {"role": "out", "shape": [4]},
        },
        "reference": {"source": "k.py", "entry": "softmax_and_peak"} | pair,
        "check": {"source": "k.py", "entry": "has_peaks", "args": ["x", "peak"]},
    }
    threads = {"args": ["a", "b", "device"], "returns": ["c"]}
    return desk.run(
        desk.vector_add(
            function("writes", args=["a", "b", "c"]),
            *map(function, ["returns", "on_meta", "negated", "subclass", "too_large", "autotuned"]),
            function("threads", **threads),
            function(
                "add", args=["a", "b", "c", "n"], grid=["ceil_div(n, BLOCK)"], knobs={"BLOCK": 64, "num_warps": 2}
            ),
            function("add", name="no_grid", args=["a", "b", "c", "n"]),
            function("unmasked", args=["a", "b", "c"], grid=[1], knobs={"BLOCK": 128}),
        ),
        desk.vector_add(
            function("threads", name="two", **threads), function("strays"), threads=min(2, len(os.sched_getaffinity(0)))
        ),
        {
            "workload": "gemm",
            "params": {"m": 16, "dtype": "bf16", "out_dtype": "f32"},
            "solutions": [function("product", args=["a", "b", "d"], grid=[1])],
        },
        {"workload": "softmax", "solutions": [function("softmax_and_peak", **pair), function("swapped", **pair)]},
        workloads=[workload],
    )


@pytest.mark.parametrize("name", ["writes", "returns", "threads", "two", "strays", "softmax_and_peak"])
def test_right_functions_pass(shared_desk, results, name):
    shared_desk.expect(results[name], "ok")
    assert results[name]["details"]["library"].startswith("torch ")
    assert not any("interpreter" in each for each in results[name]["warnings"])


@pytest.mark.parametrize("name", ["add", "autotuned", "product"])
def test_triton_kernels_are_checked_by_the_interpreter_and_say_so(shared_desk, results, name):
    shared_desk.expect(results[name], "ok")
    assert results[name]["backend"] == "cpu"
    assert any("Triton's interpreter" in each for each in results[name]["warnings"])


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("on_meta", "wrong", "a tensor on meta"),
        ("negated", "wrong", "lazy tensor"),
        ("subclass", "wrong", "returned a Lazy"),
        ("swapped", "wrong", "y["),
        ("unmasked", "wrong", "past"),
        ("too_large", "skipped", "shared memory"),
        ("no_grid", "failed", "needs a `grid`"),
    ],
)
def test_wrong_functions_are_refused(shared_desk, results, name, status, message):
    shared_desk.expect(results[name], status, message)
