"""With no card: the mock of CUDA's driver, which PyTorch itself cannot use, and Triton's compiler."""

import os
import re
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[4] / "examples/python/softmax.yaml"
CUDA = Path(os.environ["ASSAY_PROGRAM"]).parents[1] / "lib/assay/plugins/cuda.so"
needs_cuda = pytest.mark.skipif(not CUDA.exists(), reason="without the CUDA Toolkit, the build leaves the backend out")

COPY = """
    import ctypes, importlib
    driver = ctypes.CDLL("libcuda.so.1")
    def copy(a, c, n, stream):
        assert a.__dlpack_device__() == (2, 1) and stream != 0
        words = c.data_ptr(), a.data_ptr(), 4 * n, stream
        assert driver.cuMemcpyAsync(*map(ctypes.c_void_p, words)) == 0
    def short(a, c, n, stream): copy(a, c, n - 1, stream)
    def interpreted(a, c, n, stream): importlib.import_module("kernel").nothing[(1,)]()
"""


@needs_cuda
def test_a_function_works_on_the_backends_memory_and_stream_and_is_not_replayed(desk):
    desk.use_mock_driver()
    desk.environment["TRITON_INTERPRET"] = "1"
    desk.write("k.py", COPY)
    desk.write("kernel.py", "import triton, triton.language as tl\n@triton.jit\ndef nothing(): pass")
    solutions = [
        desk.function(name, args=["a", "c", "n", "stream"], backend="cuda") for name in ("copy", "short", "interpreted")
    ]
    bandwidth = {"workload": "bandwidth", "params": {"op": "copy", "n": 1000}}
    by_graph = bandwidth | {"solutions": [solutions[0] | {"name": "by_graph"}], "measure": {"timer": "graph"}}
    results = desk.run(bandwidth | {"solutions": solutions}, by_graph, backends="cuda", devices=1)
    desk.expect(results["copy"], "ok")
    assert results["copy"]["method"]["timer"] != "graph"
    desk.expect(results["by_graph"], "skipped", "cannot be replayed")
    desk.expect(results["short"], "wrong", "c[999]")
    desk.expect(results["interpreted"], "skipped", "its time would not be cuda's")


@pytest.mark.parametrize(
    ("backend", "target", "file", "mark"),
    [
        pytest.param("cuda", "sm_90", "one_row.ptx", ".target sm_90", marks=needs_cuda),
        ("hip", "gfx942", "one_row.amdgcn", "gfx942"),
    ],
)
def test_explain_compiles_a_triton_kernel_with_no_card(desk, backend, target, file, mark):
    case = "*triton[BLOCK=1024,num_warps=4]"
    ended = desk.assay("explain", EXAMPLE, "--backend", backend, "--target", target, "--filter", case, "--out", "why")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert re.search(r"[1-9]\d* registers|registers +[1-9]", ended.stdout), ended.stdout
    assert mark in (desk.folder / "why" / file).read_text()
