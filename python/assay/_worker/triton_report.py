"""Tells `assay explain` of the Triton kernels that a function launches. Compiling them needs no GPU."""

import math
import re
import subprocess
from types import SimpleNamespace
from typing import Any

from .api import Json, Unsupported
from .tensors import need

KEPT = {
    ".ttgir": "Triton's GPU IR",
    ".ptx": "the PTX",
    ".cubin": "the machine code",
    ".amdgcn": "the assembly",
    ".hsaco": "the machine code",
}

_launched: dict[str, tuple[Any, int]] = {}  # The latest of each name, which is an autotuner's choice.


def listen(facts: Json, backend: str, only_compiles: bool) -> None:
    triton = need("triton")
    run = triton.JITFunction.run

    def run_and_note(function: Any, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> Any:
        kernel = run(function, *args, grid=grid, warmup=warmup or only_compiles, **kwargs)
        if callable(grid):
            defaults = {each.name: each.default for each in function.params if each.has_default}
            grid = grid(defaults | dict(zip(function.arg_names, args, strict=False)) | kwargs)
        if kernel is not None and grid is not None:
            _launched[kernel.name] = kernel, math.prod(grid)
        return kernel

    triton.JITFunction.run = run_and_note
    if not only_compiles:
        return
    name = facts["architecture"]
    architecture = int(re.sub(r"\D", "", name)) if backend == "cuda" else name
    target = triton.backends.compiler.GPUTarget(backend, architecture, facts["wave_size"])
    triton.runtime.driver.set_active(
        SimpleNamespace(get_current_device=lambda: 0, get_current_stream=lambda _: 0, get_current_target=lambda: target)
    )
    triton.runtime.Autotuner._bench = lambda *_, **__: [0.0, 0.0, 0.0]


def take_kernels() -> list[Json]:
    kernels = [_describe(kernel) | {"blocks": blocks} for kernel, blocks in _launched.values()]
    _launched.clear()
    return kernels


def _describe(kernel: Any) -> Json:
    target = kernel.metadata.target
    paths = {name[name.rindex(".") :]: path for name, path in kernel.metadata_group.items()}
    files = [{"name": kernel.name + end, "contents": KEPT[end], "path": paths[end]} for end in KEPT if end in paths]
    if target.backend == "cuda":
        tool = need("triton").knobs.nvidia.cuobjdump.path
        text = subprocess.run([tool, "-res-usage", paths[".cubin"]], capture_output=True, text=True, check=True).stdout
        labels = {"registers": "REG", "stack_bytes": "STACK"}
    else:
        text = kernel.asm["amdgcn"]
        labels = {
            "registers": ".vgpr_count",
            "stack_bytes": ".private_segment_fixed_size",
            "scalar_registers": ".sgpr_count",
            "spilled_registers": ".vgpr_spill_count",
        }
    return {key: _number_after(label, text) for key, label in labels.items()} | {
        "name": kernel.name,
        "target": f"sm_{target.arch}" if target.backend == "cuda" else target.arch,
        "wave_size": target.warp_size,
        "threads": kernel.metadata.num_warps * target.warp_size,
        "shared_bytes": kernel.metadata.shared,
        "files": files,
    }


def _number_after(label: str, text: str) -> int:
    found = re.search(rf"{re.escape(label)}:\s*(\d+)", text)
    if found is None:
        raise Unsupported(f"Triton's compiler did not state the kernel's {label}")
    return int(found[1])
