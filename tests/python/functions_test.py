"""assay.bench. Each call imports PyTorch again, so one call serves many tests."""

import functools
import os
import select
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch

import assay

QUICK = {"measure": {"rounds": 1, "iterations": 3}, "warmup": {"iterations": 1, "min_time": 0}}


def by_own_module(layer):
    class Wrapper(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = layer

        def forward(self, x, scale):
            return self.layer(x) * scale, x.argmax(1)

    return Wrapper()


@pytest.fixture(scope="module")
def results():
    torch.manual_seed(0)
    # In training mode the dropout would be random.
    layer = torch.nn.Sequential(torch.nn.Linear(48, 16), torch.nn.Dropout(), torch.nn.BatchNorm1d(16)).eval()
    linear, kept = layer[0], {}

    def reference(x, scale):
        return layer(x) * scale, x.argmax(1)

    def by_hand(x, scale):
        assert x.stride() == (1, 32) and scale == 3
        return (x @ linear.weight.T + linear.bias) * (scale / (1 + 1e-5) ** 0.5), x.argmax(1)

    def raises(x, scale):
        return x.no_such_method()

    def changes_input(x, scale):
        answer = reference(x, scale)
        x[0, 0] += 1
        return answer

    solutions = {
        "closure": by_hand,
        "lambda": lambda x, scale: reference(x, scale),
        "partial": functools.partial(lambda extra, x, scale: reference(x, scale + extra), 0),
        "module": by_own_module(layer),
        "torch": reference,
        "approximate": assay.Solution(lambda x, scale: reference(x, scale * 1.002), tolerance={"rms": "1%"}),
        "slightly_off": lambda x, scale: reference(x, scale * 1.002),
        "zeros": lambda x, scale: (torch.zeros(32, 16), x.argmax(1)),
        "wrong_index": lambda x, scale: (reference(x, scale)[0], x.argmin(1)),
        "remembers": lambda x, scale: kept.get(0) or kept.setdefault(0, reference(x, scale)),
        "changes_input": changes_input,
        "raises": raises,
        "crashes": lambda x, scale: os.abort(),
    }
    x = torch.randn(48, 32).t().requires_grad_()
    return assay.bench(solutions, inputs=(x, 3), reference=reference, baseline="torch", **QUICK)


@pytest.mark.parametrize("name", ["closure", "lambda", "partial", "module", "torch", "approximate"])
def test_any_callable_is_checked_and_timed(results, name):
    case = results[name]
    assert (case.status, case.verified) == ("ok", True), case.message
    assert case.speedup == pytest.approx(results["torch"].median_ns / case.median_ns)
    assert case.id == f"reference_float32_32x48/cpu:0/{name}"


@pytest.mark.parametrize("name", ["slightly_off", "zeros", "wrong_index", "remembers", "changes_input"])
def test_a_wrong_function_gets_no_time(results, name):
    assert (results[name].status, results[name].median_ns) == ("wrong", None), results[name].message


def test_an_exception_or_a_crash_costs_one_case(results):
    assert results["crashes"].status == "crashed"
    assert results["raises"].status == "failed"
    assert "return x.no_such_method()" in results["raises"].message


def test_arrays_need_no_torch_and_get_the_tolerance_of_their_type():
    def softmax(x, axis):
        exponentials = np.exp(x - x.max(axis, keepdims=True))
        return exponentials / exponentials.sum(axis, keepdims=True)

    def wider(x, axis):
        assert "torch" not in sys.modules
        return softmax(x.astype(np.float32), axis).astype(x.dtype)

    kept = {}
    solutions = {
        "same": softmax,
        "wider": wider,
        "other_axis": lambda x, axis: softmax(x, 0),
        "zeros": lambda x, axis: np.zeros_like(x),
        "remembers": lambda x, axis: kept.setdefault(0, softmax(x, axis)),
    }
    x = np.random.default_rng(0).normal(size=(4, 300)).astype(np.float16)
    results = assay.bench(solutions, inputs=(x, 1), reference=softmax, **QUICK)
    statuses = {case.solution: case.status for case in results}
    assert statuses == {"same": "ok", "wider": "ok", "other_axis": "wrong", "zeros": "wrong", "remembers": "wrong"}
    assert "expected" in results["zeros"].message


def test_a_view_does_not_pass_for_a_copy():
    def reference(x):
        return x.t().contiguous(), x.sum(0).repeat(3, 1), x[1:], x.sum(0).expand(3, -1)

    def but(place, result):
        return lambda x: [result(x) if index == place else each for index, each in enumerate(reference(x))]

    solutions = {"same": reference, "view": but(0, torch.t), "expanded": but(1, lambda x: x.sum(0).expand(3, -1))}
    results = assay.bench(solutions, (torch.randn(8, 6),), reference, **QUICK)
    assert {case.solution: case.status for case in results} == {"same": "ok", "view": "wrong", "expanded": "wrong"}
    assert "a view of the input" in results["view"].message and "expanded view" in results["expanded"].message


def test_indices_cannot_be_kept_though_moving_the_inputs_keeps_their_order():
    x = torch.randn(20, 30, generator=torch.Generator().manual_seed(0))
    kept = x.argmax(1)
    solutions = {"right": lambda x: x.max(1).indices, "kept": lambda x: kept}
    results = assay.bench(solutions, (x,), lambda x: x.argmax(1), **QUICK)
    assert {case.solution: case.status for case in results} == {"right": "ok", "kept": "wrong"}


def test_an_array_may_be_returned_in_any_order_and_a_number_as_it_is():
    def reference(x):
        return x.T * 2, (x + 1)[::-1, ::2], float(x.sum()), x.T.astype(np.float32, order="C"), np.tile(x[0] + 1, (3, 1))

    solutions = {
        "same": reference,
        "view": lambda x: (*reference(x)[:3], x.T, reference(x)[4]),
        "broadcast": lambda x: (*reference(x)[:4], np.broadcast_to(x[0] + 1, (3, 6))),
    }
    results = assay.bench(solutions, (np.linspace(1, 2, 48, dtype=">f4").reshape(8, 6),), reference, **QUICK)
    assert {case.solution: case.status for case in results} == {"same": "ok", "view": "wrong", "broadcast": "wrong"}


def test_an_array_is_not_moved_out_of_the_domain_of_the_reference():
    def reference(cosines, x):
        return np.arccos(cosines) * x

    inputs = np.linspace(-1, 1, 200), np.linspace(1, 2, 200)
    kept = reference(*inputs)
    results = assay.bench({"same": reference, "kept": lambda *_: kept}, inputs, reference, **QUICK)
    assert {case.solution: case.status for case in results} == {"same": "ok", "kept": "wrong"}


def test_a_hang_costs_one_case():
    solutions = {"hangs": lambda x: time.sleep(1000), "right": np.negative}
    results = assay.bench(solutions, (np.linspace(1, 2, 9),), np.negative, timeout="5s", **QUICK)
    assert (results["hangs"].status, results["right"].status) == ("timeout", "ok")


def test_the_workers_end_with_a_caller_that_is_killed(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    script = f"""
import assay, numpy, time
def hangs(x):
    with open({str(fifo)!r}, "w"):
        time.sleep(100)
assay.bench({{"hangs": hangs}}, (numpy.linspace(1, 2, 9),), numpy.negative, timeout="10min")
"""
    with (
        subprocess.Popen([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)}) as caller,
        open(fifo) as held_by_worker,
    ):
        caller.kill()
        assert select.select([held_by_worker], [], [], 60)[0]


def test_a_search_keeps_to_the_constraints_and_never_picks_a_wrong_candidate(tmp_path):
    def power(x, times, sign):
        return sign * x**times

    mine = assay.Solution(power, knobs={"times": range(1, 5), "sign": [1, -1]}, constraints=["times < 4"])
    x = np.linspace(1, 2, 9)
    results = assay.bench({"mine": mine}, (x,), np.square, out=tmp_path, name="square", **QUICK)
    assert (len(results), len(results.failures)) == (6, 5)
    assert results["mine"].knobs == {"times": 2, "sign": 1}
    assert assay.load(tmp_path)["mine"].id == "square/cpu:0/mine[sign=1,times=2]"


NOTEBOOK = [
    "import assay, torch, triton\nimport triton.language as tl\nSHIFT = tl.constexpr(0.5)",
    "@triton.jit\ndef shifted(value):\n    return value + SHIFT",
    """
@triton.autotune([triton.Config({"BLOCK": 64}), triton.Config({"BLOCK": 128})], key=["n"])
@triton.jit
def kernel(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, shifted(tl.load(x + at, mask=at < n)), mask=at < n)
""",
    """
def mine(x):
    y = torch.empty_like(x)
    kernel[lambda knobs: (triton.cdiv(x.numel(), knobs["BLOCK"]),)](x, y, x.numel())
    return y

def eager(x):
    return x + 0.5

def backend(graph, inputs):
    print("compiled with the given backend")
    return graph.forward
""",
    f"""
solutions = {{"mine": mine, "compiled": torch.compile(eager, backend=backend)}}
results = assay.bench(solutions, inputs=(torch.randn(50),), reference=eager, **{QUICK})
assert [case.status for case in results] == ["ok", "ok"], results
assert "interpreter" in results["mine"].warnings[0]
assert "given backend" in str(results["compiled"].document["log"])
shown, _ = get_ipython().display_formatter.format(results)
assert "<table" in shown["text/html"] and "interpreter" in shown["text/html"] and "median" in shown["text/plain"]
""",
]


def test_a_notebook_may_define_triton_kernels_and_compile_functions(tmp_path):
    script = f"""
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in {NOTEBOOK!r}:
    shell.run_cell(cell, store_history=True).raise_error()
"""
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | {"IPYTHONDIR": str(tmp_path)})


X = np.linspace(1, 2, 8)
LOCK = threading.Lock()


@pytest.mark.parametrize(
    ("change", "error", "says"),
    [
        ({"solutions": np.negative}, TypeError, "dict of names"),
        ({"solutions": {"mine": -X}}, TypeError, "give the function"),
        ({"solutions": {"my kernel": np.negative}}, assay.AssayError, "^[^0-9]*only letters"),
        ({"solutions": {"mine": lambda x: LOCK and -x}}, assay.AssayError, "'mine' uses a value that cannot be copied"),
        ({"inputs": X}, TypeError, "tuple of arguments"),
        ({"inputs": (3,)}, ValueError, "no input is a tensor"),
        ({"inputs": (X[::2],)}, ValueError, "C order"),
        ({"inputs": (torch.ones(8)[::2],)}, ValueError, "gaps"),
        ({"inputs": (torch.ones(8), torch.ones(8, device="meta"))}, ValueError, "cpu and meta"),
        ({"reference": -X}, TypeError, "must be a function"),
        ({"budget": 3}, ValueError, "nothing to search"),
        ({"mesure": {"rounds": 1}}, assay.AssayError, "measure"),
        ({"baseline": "absent"}, assay.AssayError, "absent"),
    ],
)
def test_a_mistake_is_named(change, error, says):
    with pytest.raises(error, match=says):
        assay.bench(**{"solutions": {"mine": np.negative}, "inputs": (X,), "reference": np.negative, **change})
