"""What reaches a worker of the caller's functions."""

import importlib
import importlib.util
import subprocess
import sys

import pytest
import torch
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

from assay import pickling


@pytest.fixture
def copied(tmp_path):
    def copy(value):
        (tmp_path / "value").write_bytes(pickling.dumps(value))
        return pickling.load(tmp_path / "value")

    return copy


def answer_elsewhere(function, folder):
    (folder / "function").write_bytes(pickling.dumps(function))
    script = f"from assay import pickling; print(pickling.load({str(folder / 'function')!r})())"
    return subprocess.check_output([sys.executable, "-c", script], text=True, cwd="/").strip()


def test_a_module_of_the_caller_is_found_with_the_constants_that_it_has_now(tmp_path, monkeypatch):
    (tmp_path / "my_kernels.py").write_text("BLOCK = 16\ndef block():\n    return BLOCK\n")
    monkeypatch.syspath_prepend(tmp_path)
    kernels = importlib.import_module("my_kernels")
    kernels.BLOCK = 64
    assert answer_elsewhere(kernels.block, tmp_path) == "64"


def test_its_lists_and_dicts_have_what_they_have_now(tmp_path, monkeypatch):
    (tmp_path / "my_settings.py").write_text(
        "CONFIG = {'block': 16, 'old': 1}\nSIZES = [1]\nLIMIT = 5\nLOOP = []\nLOOP.append(LOOP)\n"
        "def settings(config=CONFIG):\n    return config, SIZES, LIMIT\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_settings")
    module.CONFIG["block"], module.LIMIT = 64, None
    del module.CONFIG["old"]
    module.SIZES.append(2)
    assert answer_elsewhere(module.settings, tmp_path) == "({'block': 64}, [1, 2], None)"


DRAWN = """
import numpy as np, torch
W, ARRAY, LATER, REBOUND = torch.randn(4), np.random.rand(2), None, torch.randn(2)
VIEW, PARTS, LAYER = W[:2], {"w": [torch.randn(2)], "n": 1}, torch.nn.Linear(2, 2)
class Holder:
    def __init__(self):
        self.w = torch.randn(2)
HOLDER = Holder()
def values(default=torch.randn(2), old=REBOUND):
    tensors = W, ARRAY, LATER, REBOUND, PARTS["w"][0], LAYER.weight, HOLDER.w, default, old
    return [each.tolist() for each in tensors], VIEW.data_ptr() == W.data_ptr(), PARTS["n"]
"""


def test_its_tensors_have_the_values_that_they_have_now_wherever_they_are_held(tmp_path, monkeypatch):
    (tmp_path / "my_tensors.py").write_text(DRAWN)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_tensors")
    module.LATER, module.REBOUND, module.PARTS["n"] = torch.randn(3), torch.randn(2), 2
    module.LAYER.half()

    def imports_when_called():
        from my_tensors import values

        return values()

    assert answer_elsewhere(imports_when_called, tmp_path) == str(module.values())


def test_a_file_that_was_loaded_by_its_path_is_copied(tmp_path, monkeypatch):
    (tmp_path / "file.py").write_text("def seven():\n    return 7\n")
    spec = importlib.util.spec_from_file_location("by_its_path", tmp_path / "file.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, spec.name, module)
    spec.loader.exec_module(module)
    assert answer_elsewhere(module.seven, tmp_path) == "7"


@triton.jit
def twice(value):
    return value + value


@triton.jit(do_not_specialize=["n"])
def double(x, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(x + at, twice(tl.load(x + at, mask=at < n)), mask=at < n)


def test_a_copied_kernel_keeps_its_options_and_compiles_for_a_gpu(copied, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    kernel = copied(double)
    assert kernel is not double and kernel.do_not_specialize == ["n"]
    source = triton.compiler.ASTSource(kernel, {"x": "*fp32", "n": "i32", "BLOCK": "constexpr"}, {"BLOCK": 128})
    assert "add.f32" in triton.compile(source, target=GPUTarget("cuda", 90, 32)).asm["ptx"]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float8_e4m3fn, torch.uint32, torch.bool, torch.complex64])
def test_a_tensor_keeps_its_type_values_and_strides(copied, dtype):
    tensor = torch.arange(6).reshape(2, 3).to(dtype).t()
    copy = copied(tensor)
    assert (copy.dtype, copy.stride(), copy.tolist()) == (dtype, (1, 3), tensor.tolist())
