import json
import subprocess
import sys

import pytest

SMALL = {"m": 33, "n": 48, "k": 64}
FLOATS = ["f32", "bf16"]
HEADS = {"heads": 4, "kv_heads": 2, "head_dim": 16}
PROBLEMS = {
    "vector_add": [{"n": 1001, "dtype": FLOATS}],
    "bandwidth": [{"n": 1001, "op": ["copy", "scale", "add", "triad", "dot"]}],
    "elementwise": [{"n": 1001, "op": ["relu", "gelu", "silu", "exp"]}],
    "reduction": [{"n": 1001, "op": ["sum", "max"], "dtype": FLOATS}],
    "transfer": [{"bytes": 1001, "direction": ["h2d", "d2h", "d2d"]}],
    "gemm": [
        SMALL | each
        for each in [
            {"dtype": ["f32", "f64", "bf16", "tf32"]},
            {"trans_a": True, "trans_b": True, "lda": 40, "ldd": 50},
            {"batch": 2, "alpha": 2},
            {"batch": 2, "beta": 0.5, "bias": "f32", "activation": "relu"},
            {"dtype": "bf16", "bias": ["bf16", "f32"], "activation": "gelu"},
            {"dtype": "f16", "out_dtype": "f32", "factor_dim": "m", "beta": 1, "ldd": 50},
            {"dtype": ["i8", "f8e4m3"], "scale": ["none", "tensor", "row"]},
            {"dtype": "i8", "scale": "row", "bias": "f32", "activation": "relu"},
            {"dtype": "i4", "batch": 2, "alpha": 2, "beta": 1},
            {"dtype": "f4e2m1", "scale": "block", "k": 80},
            {"dtype": "bf16", "b_dtype": "i8", "scale": "row", "scale_dtype": FLOATS},
            {"dtype": "bf16", "b_dtype": "i4", "scale": "block", "scale_block": 32, "scale_dtype": FLOATS},
        ]
    ],
    "grouped_gemm": [
        SMALL | {"groups": 4, "active": 3} | each
        for each in [
            {"dtype": FLOATS},
            {"k": 63, "trans_b": False},
            {"dtype": "f8e4m3", "scale": "tensor"},
            {"dtype": "i8"},
        ]
    ],
    **{name: [{"rows": 5, "columns": 70, "dtype": FLOATS}] for name in ("rmsnorm", "softmax", "swiglu")},
    "rope": [{"tokens": 5, "heads": 2, "head_dim": 8, "context": 64, "pairing": ["half", "adjacent"], "dtype": FLOATS}],
    "conv2d": [
        {"h": 9, "c": 8, "k": 4, "pad": 1, "stride": 2, "dilation": 2, "groups": 2},
        {"h": 9, "c": 8, "dtype": FLOATS},
    ],
    "attention": [
        HEADS | {"seq": 17, "causal": [False, True], "dtype": FLOATS},
        HEADS | {"seq": [1, 5], "kv_seq": 40, "causal": True},
        HEADS | {"batch": 3, "seq": [1, 5], "kv_seq": 40, "causal": True, "min_kv_seq": 9, "page_size": [0, 16]},
    ],
}
COMPILED = {
    "elementwise": {"n": 1001, "op": "gelu"},
    "gemm": SMALL,
}


def entries(problems, solution):
    return [{"workload": name, "params": params, "solutions": [solution]} for name, params in problems.items()]


def failures(results):
    assert results
    return {each["id"]: each["message"] for each in results if each["validation"]["verdict"] != "passed"}


@pytest.fixture(scope="module")
def eager(assay):
    return assay.run(benchmarks=entries(PROBLEMS, "torch"))["results"]


@pytest.mark.parametrize("workload", PROBLEMS)
def test_torch_gives_the_right_answer(eager, workload):
    assert failures([each for each in eager if each["workload"] == workload]) == {}


def test_torch_compile_gives_the_right_answer(assay):
    model = {"workload": "p", "solutions": ["torch_compile"]}
    document = assay.run(
        workloads=[{"name": "p", "model": "candidates/product.py"}],
        benchmarks=[*entries(COMPILED, "torch_compile"), model],
    )
    assert len(document["results"]) == len(COMPILED) + 1
    assert failures(document["results"]) == {}


def test_torch_runs_only_where_it_is_named(assay):
    def planned(*flags, **keys):
        return assay("run", assay.suite(benchmarks=[{"workload": "gemm"} | keys]), "--dry-run", *flags).stdout

    assert "/tuned" in planned()
    assert "/torch" not in planned()
    assert "/torch_compile" in planned("--solution", "torch_compile")
    assert planned(baseline="torch").count("/torch") == 1


def test_without_pytorch_its_cases_are_skipped(assay, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    suite = assay.suite(
        workloads=[{"name": "relu", "model": "problems/3_relu.py"}],
        benchmarks=[
            {"workload": "gemm", "params": SMALL, "solutions": ["tuned", "torch", "torch_compile"]},
            {"workload": "relu", "solutions": [{"name": "mine", "model": "problems/3_relu.py", "entry": "Model"}]},
        ],
    )
    ended = assay("run", suite, "--format", "json", ASSAY_PYTHON=str(tmp_path / "bin/python"))
    assert ended.returncode == 0, ended.stderr
    results = json.loads(ended.stdout)["results"]
    assert {each["solution"]: each["status"] for each in results} == {
        "tuned": "ok",
        "torch": "skipped",
        "torch_compile": "skipped",
        "mine": "skipped",
    }
    assert all("has no torch" in each["message"] for each in results if each["status"] == "skipped")
