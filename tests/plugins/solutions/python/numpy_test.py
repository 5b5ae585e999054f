"""Solutions, with NumPy where the library makes no difference: it is ten times quicker to import."""

import pytest

ADD = """
    import numpy as np
    def writes(a, b, c): np.add(a, b, out=c)
    def returns(a, b): return a + b
"""


def test_a_function_writes_its_output_or_returns_it(desk):
    desk.write("k.py", ADD)
    results = desk.run(desk.vector_add(desk.function("writes", args=["a", "b", "c"]), desk.function("returns")))
    for name in ("writes", "returns"):
        desk.expect(results[name], "ok")
        assert results[name]["details"]["library"].startswith("numpy ")
    assert not (desk.folder / "__pycache__").exists()


def test_arguments_and_knobs_arrive_as_python_values(desk):
    desk.write(
        "k.py",
        """
        import sys
        def add(a, b, n, twice, half, dtype, absent, BLOCK, *, fast, mode):
            assert (n, twice, half, dtype, absent, BLOCK, mode) == (100, 200, 0.5, "f32", None, 8, "rows")
            assert type(n) is int and fast is True and "torch" not in sys.modules
            return a + b
        """,
    )
    args = ["a", "b", "n", "i64:2 * n", "f32:0.5", "dtype", "bias?", "BLOCK"]
    add = desk.function("add", args=args, returns="c", knobs={"BLOCK": 8, "fast": True, "mode": "rows"})
    desk.expect(desk.run(desk.vector_add(add))["add"], "ok")


def test_blas_gets_the_cases_threads(desk):
    desk.write(
        "k.py",
        """
        import ctypes, numpy as np
        def add(a, b):
            assert ctypes.CDLL(np._core._multiarray_umath.__file__).scipy_openblas_get_num_threads64_() == 1
            return a + b
        """,
    )
    desk.expect(desk.run(desk.vector_add(desk.function("add")))["add"], "ok")


def test_padded_rows_keep_their_strides(desk):
    desk.write("k.py", "def product(a, b):\n  assert a.strides == (48, 4)\n  return a @ b")
    params = {"m": 5, "n": 6, "k": 7, "lda": 12, "ldd": 9}
    results = desk.run({"workload": "gemm", "params": params, "solutions": [desk.function("product", returns=["d"])]})
    desk.expect(results["product"], "ok")


WRONG = {
    "off": ("return a + b + 0.01", "wrong", "c["),
    "kept": ("return memory.setdefault(0, a + b)", "wrong", "c["),
    "wide": ("return a.astype('f8') + b", "wrong", "returned float64 for c, whose type is float32"),
    "short": ("return (a + b)[1:]", "wrong", "the shape [99] for c, whose shape is [100]"),
    "strided": ("return np.repeat(a + b, 2)[::2]", "wrong", "not contiguous"),
    "aliased": ("return a", "wrong", "a view of the input a"),
    "listed": ("return {'c': a + b}", "wrong", "returned a dict for c"),
    "subclass": ("return np.ma.array(a + b)", "wrong", "returned a MaskedArray for c"),
    "in_place": ("a += b; return a.copy()", "wrong", "a["),
    "nothing": ("a + b", "failed", "it returned None, and `returns` names c"),
    "pair": ("return a + b, b", "failed", "it returned 2 values"),
    "raises": ("raise ValueError('no <such> luck')", "failed", "ValueError: no <such> luck\nTraceback"),
    "exits": ("sys.exit(0)", "failed", "SystemExit: 0"),
    "imports": ("import no_such_module", "failed", "set ASSAY_PYTHON"),
    "crashes": ("ctypes.string_at(0)", "crashed", "SIGSEGV"),
    "vanishes": ("os._exit(3)", "crashed", "exited with status 3"),
}


@pytest.fixture(scope="module")
def faults(shared_desk):
    functions = [f"def {name}(a, b):\n  {body}" for name, (body, *_) in WRONG.items()]
    start = ["import ctypes, os, sys, numpy as np", "memory = {}", "def right(a, b): return a + b"]
    shared_desk.write("k.py", "\n".join(start + functions))
    others = [
        shared_desk.function("right", name="few", args=["a"], returns=["c"]),
        shared_desk.function("rihgt"),
        shared_desk.function("right", name="unmade", args=["a", "b"]),
    ]
    return shared_desk.run(shared_desk.vector_add(*map(shared_desk.function, [*WRONG, "right"]), *others))


@pytest.mark.parametrize("name", WRONG)
def test_a_fault_costs_one_case_and_is_named(shared_desk, faults, name):
    shared_desk.expect(faults[name], *WRONG[name][1:])
    shared_desk.expect(faults["right"], "ok")


def test_a_traceback_starts_in_the_users_file(faults):
    assert 'k.py", line' in faults["raises"]["message"].splitlines()[2]
    assert "_worker" not in faults["raises"]["message"]
    assert faults["few"]["message"] == "TypeError: right() missing 1 required positional argument: 'b'"


def test_a_misspelt_entry_and_a_forgotten_output_are_explained(shared_desk, faults):
    shared_desk.expect(faults["rihgt"], "failed", 'did you mean "right"?')
    shared_desk.expect(faults["unmade"], "failed", "add `returns: [c]`")


def test_a_result_is_freed_before_the_next_call_and_not_copied_between_timed_calls(desk):
    desk.write(
        "k.py",
        """
        import gc, weakref
        last = lambda: None
        uncopied = 0
        def add(a, b, c):
            global last, uncopied
            assert last() is None and gc.isenabled()
            result = a + b
            uncopied = 0 if (c == result).all() else uncopied + 1
            if uncopied == 50: print("50 calls with no copy")
            last = weakref.ref(result)
            return result
        """,
    )
    add = desk.function("add", args=["a", "b", "c"], returns=["c"])
    desk.suite(
        desk.vector_add(add),
        measure={"rounds": 1, "iterations": 1, "batch": 60},
    )
    ended = desk.assay("run", "suite.yaml")
    assert ended.returncode == 0, ended.stderr
    assert "50 calls with no copy" in ended.stderr


def test_the_first_call_is_never_a_sample(desk):
    desk.write(
        "k.py",
        """
        import time
        pauses = [1.0]
        def add(a, b):
            if pauses: time.sleep(pauses.pop())
            return a + b
        """,
    )
    measure = {"rounds": 2, "iterations": 1, "batch": 1}
    result = desk.run(desk.vector_add(desk.function("add")), measure=measure)["add"]
    assert len(result["samples_ns"]) == 2 and max(result["samples_ns"]) < 1e9


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"source": "broken.py"}, "broken.py:2:"),
        ({"source": "wide.py"}, "save it as UTF-8"),
        ({"source": "absent.py"}, "there is no file"),
        ({"retruns": ["c"]}, 'did you mean "returns"?'),
        ({"returns": ["d"]}, 'unknown tensor "d"'),
        ({"args": ["a", "bb"]}, 'unknown name "bb"'),
        ({"grid": ["n / BLOCK"]}, "BLOCK"),
        ({"backend": "opencl"}, "expected cpu, cuda or hip"),
        ({"entry": ""}, "`entry` is missing"),
    ],
)
def test_validate_names_a_mistake_with_its_place(desk, keys, message):
    desk.write("k.py", ADD)
    desk.write("broken.py", "import numpy\ndef f(:\n")
    (desk.folder / "wide.py").write_text("x = 1", encoding="utf-16")
    desk.suite(desk.vector_add(desk.function("returns") | keys))
    ended = desk.assay("validate", "suite.yaml")
    assert ended.returncode == 2
    assert message in ended.stderr and "suite.yaml:" in ended.stderr


def test_a_file_works_as_users_save_and_name_it(desk):
    text = "# é\r\ndef add(a, b):\r\n\treturn a + b"
    files = {
        "a b/my-kernel é.py": text.encode("utf-8-sig"),
        "random.py": f"# coding: latin-1\n{text}".encode("latin-1"),
    }
    for name, saved in files.items():
        desk.write(f"kernels/{name}", "").write_bytes(saved)
    solutions = [desk.function("add", f"kernels/{name}", name=f"s{at}") for at, name in enumerate(files)]
    results = desk.run(desk.vector_add(*solutions))
    assert [each["status"] for each in results.values()] == ["ok", "ok"]


def test_tune_searches_keyword_arguments_and_refuses_a_wrong_one(desk):
    desk.write("k.py", "def add(a, b, error): return a + b + error")
    desk.suite(desk.vector_add(desk.function("add", knobs={"error": [1, 0, 2]})))
    results = desk.results(command="tune")
    assert {each["knobs"]["error"]: each["status"] for each in results} == {0: "ok", 1: "wrong", 2: "wrong"}
