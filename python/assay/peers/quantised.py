"""Products of quantised operands: PyTorch's kernel where it has one, and otherwise the operands' values."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import torch

from .._worker.api import Job

F4E2M1_VALUES = [sign * value for sign in (1, -1) for value in (0, 0.5, 1, 1.5, 2, 3, 4, 6)]
FLOATS = ("f64", "f32", "f16", "bf16")

Kernel = tuple[Callable[[], torch.Tensor], Callable[[], None] | None]  # With what repacks the weights for it.


class Dequantiser(Protocol):
    def __call__(self, dtype: torch.dtype, matrix: int | None = None) -> torch.Tensor: ...


def is_quantised(job: Job) -> bool:
    return job.tensors["b"].dtype not in FLOATS or "b_scales" in job.tensors


def dequantiser(job: Job, name: str) -> Dequantiser:
    """Gives the scaled values of a or b, or of one matrix of it, with k as the last axis."""
    kind, k = job.tensors[name].dtype, job.params["k"]
    stored = job.torch(name)
    if kind == "f4e2m1x2":
        stored = stored.view(torch.uint8)
    if job.params.get("trans_a") if name == "a" else not job.params["trans_b"]:
        stored = stored.mT
    table = torch.tensor(F4E2M1_VALUES, device=stored.device)
    scaling, block = job.params["a_scale" if name == "a" else "scale"], job.params["scale_block"]
    scales = job.torch(f"{name}_scales") if f"{name}_scales" in job.tensors else None
    if scales is not None and scaling != "block":
        scales = scales[..., None] if scaling == "row" else scales.view(*stored.shape[:-2], 1, 1)

    def values(dtype: torch.dtype, matrix: int | None = None) -> torch.Tensor:
        found = stored if matrix is None else stored[matrix]
        if kind == "i4x2":
            found = _biased_nibbles(found).to(torch.int8) - 8
        elif kind == "f4e2m1x2":
            found = table[_nibbles(found).int()]
        if scales is None:
            return found.to(dtype)
        factors = (scales if matrix is None else scales[matrix]).to(dtype)
        if scaling != "block":
            return found.to(dtype) * factors
        if k % block == 0:
            return (found.to(dtype).unflatten(-1, (-1, block)) * factors[..., None]).flatten(-2)
        return found.to(dtype) * factors.repeat_interleave(block, -1)[..., :k]

    return values


def quantised_product(job: Job, may_round: bool) -> Kernel | None:
    """The scaled product, if PyTorch has a kernel for it. Only with `may_round` has it fewer than 32 bits."""
    params = job.params
    if not is_quantised(job) or params["batch"] > 1 or params["trans_a"] or not params["trans_b"]:
        return None
    if not (job.torch("a").is_contiguous() and job.torch("b").is_contiguous()):
        return None
    types = job.tensors["a"].dtype, job.tensors["b"].dtype
    if types[0] in FLOATS:
        rounds_once = may_round and params["dtype"] == params["out_dtype"]
        return _weights_alone(job) if rounds_once and params["dtype"] == params["scale_dtype"] else None
    if "block" in (params["scale"], params["a_scale"]):
        return None
    # cuBLASLt's limits.
    if job.backend != "cpu" and (params["n"] % 16 or params["k"] % 16 or types == ("f8e5m2", "f8e5m2")):
        return None
    if types == ("i8", "i8") and (job.backend == "cpu" or params["m"] > 16):
        return _integers(job), None
    if all(each.startswith("f8") for each in types):
        return _eight_bit_floats(job, may_round)
    return None


def _scales(job: Job) -> list[torch.Tensor | None]:
    """Those of a as a column, and those of b as a row."""
    shapes = {"a_scales": (-1, 1), "b_scales": (1, -1)}
    return [job.torch(name).view(shape) if name in job.tensors else None for name, shape in shapes.items()]


def _integers(job: Job) -> Callable[[], torch.Tensor]:
    a, b = job.torch("a"), job.torch("b").T
    scales = [each for each in _scales(job) if each is not None]

    def product() -> torch.Tensor:
        sums = torch._int_mm(a, b)
        for each in scales:
            sums = sums * each.float()
        return sums

    return product


def _eight_bit_floats(job: Job, may_round: bool) -> Kernel | None:
    a, b, d = job.torch("a"), job.torch("b").T, job.torch("d")
    one = torch.ones((1, 1), device=a.device)
    of_a, of_b = (one if each is None else each for each in _scales(job))
    out_dtype = d.dtype if may_round and d.dtype != torch.float64 else torch.float32
    if of_a.numel() == of_b.numel() == 1:
        return lambda: torch._scaled_mm(a, b, of_a.float(), of_b.float(), out_dtype=out_dtype), None
    if job.backend != "cpu" and out_dtype != torch.bfloat16:
        return None
    m, n = d.shape
    return lambda: torch._scaled_mm(
        a, b, of_a.float().expand(m, 1).contiguous(), of_b.float().expand(1, n).contiguous(), out_dtype=out_dtype
    ), None


def _weights_alone(job: Job) -> Kernel | None:
    """These kernels take scales of the activations' type, and return that type."""
    params = job.params
    a, b = job.torch("a"), job.torch("b")
    if job.backend != "cpu" or params["k"] % 32 or params["n"] % 16:
        return None
    if (params["b_dtype"], params["scale"]) == ("i8", "row"):
        return partial(torch._weight_int8pack_mm, a, b, job.torch("b_scales")), None
    block = params["scale_block"]
    if (
        (params["b_dtype"], params["scale"]) != ("i4", "block")
        or block not in (32, 64, 128, 256)
        or params["k"] % block
    ):
        return None
    scales = job.torch("b_scales").T
    packed, scales_and_zeros = torch.empty_like(b), scales.new_zeros((*scales.shape, 2))

    def repack() -> None:
        packed.copy_(torch._convert_weight_to_int4pack_for_cpu(_biased_nibbles(b).int(), 1))
        scales_and_zeros[..., 0] = scales

    return partial(torch._weight_int4pack_mm_for_cpu, a, packed, block, scales_and_zeros), repack


def _nibbles(packed: torch.Tensor) -> torch.Tensor:
    return torch.stack([packed & 15, packed >> 4], -1).flatten(-2)


def _biased_nibbles(packed: torch.Tensor) -> torch.Tensor:
    """Each 4-bit integer plus 8."""
    return _nibbles(packed ^ 0x88)
