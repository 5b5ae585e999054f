"""A suite's workload with a `reference`, a `check` or a `fill` in Python."""

import pytest

FUNCTIONS = """
    import numpy as np
    def scaled(x, factor):
        assert x.dtype == np.float64 and x.shape == (4, 8)
        return x * factor
    def writes(x, y): y[...] = 2 * x
    def half(x, y): y[:2] = 2 * x[:2]
    def raises(x): return x + missing
    def transposed(x): return 2 * x.T

    def close(x, y): return np.allclose(y, 2 * x, atol=0)
    def asserts(x, y): np.testing.assert_allclose(y, 2 * x)
    def forgets(x, y): np.allclose(y, 2 * x)
    def counts(x, y): return int((y != 2 * x).sum())
    def misspelt(x, y): return np.all_close(y, 2 * x)

    def ascending(seed): return np.sort(np.random.rand(4, 8))
    def unseeded(seed): return np.random.default_rng().random((4, 8))

    def right(x): return x + x
    def wrong(x): return x + x + np.float32(0.01)
    def needs_order(x): return np.sort(x + x)
"""


def call(entry, *args, **keys):
    return {"source": "k.py", "entry": entry, "args": args} | keys


def run(desk, solutions=("right", "wrong"), fill=None, **judges):
    desk.write("k.py", FUNCTIONS)
    x = {"role": "in", "shape": [4, 8]} | ({"fill": fill} if fill else {})
    workload = {
        "name": "w",
        "params": {"factor": 2},
        "tensors": {"x": x, "y": {"role": "out", "shape": [4, 8]}},
    } | judges
    solutions = [
        desk.function(each, args=["x"], returns=["y"]) if isinstance(each, str) else each for each in solutions
    ]
    return desk.run({"workload": "w", "solutions": solutions}, workloads=[workload])


@pytest.mark.parametrize(
    ("judges", "message"),
    [
        ({"reference": call("scaled", "x", "factor", returns=["y"])}, "y["),
        ({"reference": call("writes", "x", "y")}, "y["),
        ({"check": call("close", "x", "y")}, "check close returned False"),
        ({"check": call("asserts", "x", "y")}, "Mismatched elements"),
    ],
)
def test_it_tells_right_from_wrong(desk, judges, message):
    results = run(desk, **judges)
    desk.expect(results["right"], "ok")
    desk.expect(results["wrong"], "wrong", message)


@pytest.mark.parametrize(
    ("judges", "message"),
    [
        ({"reference": call("half", "x", "y")}, "left y[2, 0] unwritten"),
        ({"reference": call("raises", "x", returns=["y"])}, "NameError: name 'missing'"),
        ({"reference": call("transposed", "x", returns=["y"])}, "the shape [8, 4] for y"),
        ({"check": call("forgets", "x", "y")}, "accepts poison"),
        ({"check": call("counts", "x", "y")}, "return True or False"),
        ({"check": call("misspelt", "x", "y")}, "AttributeError"),
    ],
)
def test_its_own_faults_are_not_the_kernels(desk, judges, message):
    desk.expect(run(desk, ["right"], **judges)["right"], "failed", "is at fault", message)


def test_an_in_out_tensor_is_changed_in_place_or_returned(desk):
    desk.write("k.py", "def in_place(y): y *= 3\ndef returned(y): return 3 * y\ndef idle(y): return y")
    tensors = {"y": {"role": "in_out", "shape": [20]}}
    workload = {"name": "w", "tensors": tensors, "reference": call("returned", "y", returns=["y"])}
    solutions = [desk.function(name, args=["y"], returns=["y"]) for name in ("returned", "idle")]
    solutions.append(desk.function("in_place", args=["y"]))
    results = desk.run({"workload": "w", "solutions": solutions}, workloads=[workload])
    statuses = {name: each["status"] for name, each in results.items()}
    assert statuses == {"returned": "ok", "idle": "wrong", "in_place": "ok"}


def test_it_judges_a_kernel_in_c(desk):
    desk.write("k.c", "void f(const float* x, float* y) { for (int i = 0; i < 32; ++i) y[i] = BY * x[i]; }")
    kernels = [desk.function("f", "k.c", name=f"by{by}", args=["x", "y"], knobs={"BY": by}) for by in (2, 3)]
    results = run(desk, kernels, reference=call("writes", "x", "y"))
    desk.expect(results["by2"], "ok")
    desk.expect(results["by3"], "wrong")


def test_a_generator_makes_the_inputs_from_the_seed(desk):
    reference = call("writes", "x", "y")
    desk.expect(run(desk, ["needs_order"], reference=reference)["needs_order"], "wrong")
    results = run(desk, ["needs_order"], call("ascending", "seed", returns=["x"]), reference=reference)
    desk.expect(results["needs_order"], "ok")
    assert not any("no input varies" in each for each in results["needs_order"]["warnings"])
    results = run(desk, ["right"], call("unseeded", "seed", returns=["x"]), reference=reference)
    desk.expect(results["right"], "failed", "other values for the same seed")
