"""gemm and grouped_gemm. An operand that is stored transposed is a transposed view, as in nn.Linear."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch.nn import functional

from .._worker.api import Job
from .formula import Formula
from .quantised import dequantiser, is_quantised, quantised_product

Product = Callable[..., torch.Tensor]


def gemm(job: Job) -> Formula:
    params, d = job.params, job.torch("d")
    alpha, beta, activation = params["alpha"], params["beta"], params["activation"]
    c, bias, factor = (job.torch(name) if name in job.tensors else None for name in ("c", "bias", "factor"))
    if factor is not None and params["factor_dim"] == "m":
        factor = factor[:, None]

    def activate(sums: torch.Tensor, in_place: bool) -> torch.Tensor:
        if activation == "gelu":
            return (
                functional.gelu(sums, approximate="tanh", out=sums)
                if in_place
                else functional.gelu(sums, approximate="tanh")
            )
        return functional.relu(sums, in_place) if activation == "relu" else sums

    is_plain = not is_quantised(job) and params["acc_dtype"] == ("f64" if params["dtype"] == "f64" else "f32")
    if is_plain and job.tensors["a"].dtype == params["out_dtype"] and factor is None:
        # addmm takes one addend, of d's type. Another is added to its result.
        addend, scale, late = (c, beta, bias) if c is not None else (bias, 1, None)
        if c is None and bias is not None and bias.dtype != d.dtype:
            addend, late = None, bias
        product = _library_product(job, addend, scale)

        def compute() -> torch.Tensor:
            return activate(product() if late is None else product().add_(late), in_place=False)

        def write() -> None:
            product(out=d)
            activate(d if late is None else d.add_(late), in_place=True)

        return Formula("d", compute, partial(product, out=d) if late is None and activation == "none" else write)

    has_epilogue = alpha != 1 or activation != "none" or any(each is not None for each in (c, bias, factor))
    sums_of, repack = quantised_product(job, may_round=not has_epilogue) or (_wide_product(job), None)

    def with_epilogue() -> torch.Tensor:
        sums = sums_of()
        if not sums.is_floating_point() and d.is_floating_point():
            sums = sums.to(torch.promote_types(d.dtype, torch.float32))
        number = float if sums.is_floating_point() else int
        if alpha != 1:
            sums = sums * number(alpha)
        if factor is not None:
            sums = sums * factor
        if c is not None:
            sums = torch.add(sums, c, alpha=number(beta))
        if bias is not None:
            sums = sums + bias
        return activate(sums, in_place=False).to(d.dtype)

    return Formula("d", with_epilogue, None if d.is_contiguous() else lambda: d.copy_(with_epilogue()), repack=repack)


def _operands(job: Job) -> tuple[torch.Tensor, torch.Tensor]:
    a, b = map(job.torch, "ab")
    return a.mT if job.params.get("trans_a") else a, b.mT if job.params["trans_b"] else b


def _library_product(job: Job, addend: torch.Tensor | None, scale: float) -> Product:
    """alpha a b + scale addend in one call, which takes `out`."""
    a, b = _operands(job)
    alpha = job.params["alpha"]
    if addend is None and alpha == 1:
        return partial(torch.mm if a.ndim == 2 else torch.bmm, a, b)
    if addend is None:
        addend, scale = a.new_zeros(()), 0
    return partial(torch.addmm if a.ndim == 2 else torch.baddbmm, addend, a, b, beta=scale, alpha=alpha)


def _wide_product(job: Job) -> Product:
    """a b in the type of the sums, for the problems that no one call of PyTorch's solves."""
    sums = torch.float64 if job.params["acc_dtype"] in ("f64", "i32") else torch.float32
    if (
        job.backend != "cpu"
        and not is_quantised(job)
        and job.params["dtype"] in ("f16", "bf16")
        and sums == torch.float32
    ):
        a, b = _operands(job)
        return partial(torch.mm if a.ndim == 2 else torch.bmm, a, b, out_dtype=sums)
    rows, columns = dequantiser(job, "a"), dequantiser(job, "b")
    if job.params["out_dtype"] == "i32":  # f64 holds these sums exactly.
        return lambda: (rows(sums) @ columns(sums).mT).to(torch.int32)
    if job.params["acc_dtype"] == "i32" and (job.params["scale"], job.params["a_scale"]) != ("none", "none"):
        sums = torch.float32
    return lambda: rows(sums) @ columns(sums).mT


def grouped_gemm(job: Job) -> Formula:
    a, b = _operands(job)
    d, offsets = job.torch("d"), job.torch("offsets")
    is_plain = not is_quantised(job) and a.dtype == d.dtype
    is_aligned = all(job.params[size] * a.element_size() % 16 == 0 for size in "nk")
    if is_plain and is_aligned and hasattr(torch, "_grouped_mm"):
        ends = offsets[1:]
        is_native = a.dtype == torch.bfloat16  # In other types, PyTorch loops over the groups on the host.
        eager_only = "" if is_native else "it takes grouped products only in bf16"
        return Formula("d", lambda: torch._grouped_mm(a, b, ends), synchronises=not is_native, eager_only=eager_only)

    rows, columns = dequantiser(job, "a"), dequantiser(job, "b")
    sums = torch.float64 if d.dtype == torch.int32 else torch.float32

    def one_by_one() -> torch.Tensor:
        all_rows = a if is_plain else rows(sums)
        for group, (start, end) in enumerate(pairwise(offsets.tolist())):
            if start < end and is_plain:
                torch.mm(a[start:end], b[group], out=d[start:end])
            elif start < end:
                d[start:end] = all_rows[start:end] @ columns(sums, group).mT
        return d

    return Formula("d", one_by_one, one_by_one, synchronises=True, eager_only="its loop depends on the offsets")
