"""Convolution, attention and the other layers. Each tensor is viewed in PyTorch's order of axes, and never copied."""

from functools import partial

import torch
from torch.nn import functional

from .._worker.api import Job
from .formula import Formula


def conv2d(job: Job) -> Formula:
    x, f = (job.torch(name).permute(0, 3, 1, 2) for name in "xf")  # This is channels_last.
    steps = [job.params[name] for name in ("stride", "pad", "dilation", "groups")]
    return Formula("y", lambda: functional.conv2d(x, f, None, *steps).permute(0, 2, 3, 1).contiguous())


def attention(job: Job) -> Formula:
    q, k, v = map(job.torch, "qkv")
    seq, kv_seq = job.params["seq"], job.params["kv_seq"]
    causal = job.params["causal"] and seq > 1
    pages = job.torch("page_table") if "page_table" in job.tensors else None
    lengths = job.torch("lengths")[:, None, None, None] if "lengths" in job.tensors else None
    is_causal = causal and seq == kv_seq and lengths is None  # PyTorch's own mask is aligned to the first key.
    is_grouped = job.params["heads"] != job.params["kv_heads"]

    # A query sees a key if this is less than the number of keys.
    reach = torch.arange(kv_seq, device=q.device)[None, :]
    if causal and not is_causal:
        reach = reach + torch.arange(seq - 1, -1, -1, device=q.device)[:, None]
    mask = None
    if causal and not is_causal and lengths is None:
        mask = reach < kv_seq if job.backend == "cpu" else _lower_right(seq, kv_seq)

    def by_head(cache: torch.Tensor) -> torch.Tensor:
        return (cache if pages is None else cache[pages].flatten(1, 2)[:, :kv_seq]).transpose(1, 2)

    def compute() -> torch.Tensor:
        o = functional.scaled_dot_product_attention(
            q.transpose(1, 2),
            by_head(k),
            by_head(v),
            mask if lengths is None else reach < lengths,
            is_causal=is_causal,
            enable_gqa=is_grouped,
        )
        return o.transpose(1, 2).contiguous()

    return Formula("o", compute)


def _lower_right(seq: int, kv_seq: int) -> torch.Tensor:
    """A mask that the fused kernels of a GPU apply without reading one. Its module is slow to import."""
    from torch.nn.attention.bias import causal_lower_right

    return causal_lower_right(seq, kv_seq)


def rmsnorm(job: Job) -> Formula:
    x, weight = job.torch("x"), job.torch("weight")
    epsilon = job.params["epsilon"]
    return Formula("y", lambda: functional.rms_norm(x, weight.shape, weight, epsilon), fuses_store=True)


def softmax(job: Job) -> Formula:
    x, y = map(job.torch, "xy")
    return Formula("y", lambda: torch.softmax(x, -1), partial(torch.softmax, x, -1, out=y), fuses_store=True)


def swiglu(job: Job) -> Formula:
    gate, up, y = map(job.torch, ("gate", "up", "y"))
    return Formula(
        "y", lambda: functional.silu(gate) * up, lambda: torch.ops.aten.silu.out(gate, out=y).mul_(up), fuses_store=True
    )


def rope(job: Job) -> Formula:
    x, positions, cos, sin, y = map(job.torch, ("x", "positions", "cos", "sin", "y"))
    pairs, axis = ((2, -1), -2) if job.params["pairing"] == "half" else ((-1, 2), -1)
    a, b = x.unflatten(-1, pairs).unbind(axis)
    first, second = y.unflatten(-1, pairs).unbind(axis)

    def compute() -> torch.Tensor:
        a, b = x.unflatten(-1, pairs).unbind(axis)
        c, s = cos[positions, None], sin[positions, None]
        return torch.stack([(a * c - b * s).to(x.dtype), (b * c + a * s).to(x.dtype)], axis).flatten(-2)

    def write() -> None:
        c, s = cos[positions, None], sin[positions, None]
        torch.addcmul(a * c, b, s, value=-1, out=first)
        torch.addcmul(b * c, a, s, out=second)

    return Formula("y", compute, write, fuses_store=True)
