"""The workloads that pass over their tensors once."""

from functools import partial

import torch
from torch.nn import functional

from .._worker.api import Job
from .formula import Formula


def vector_add(job: Job) -> Formula:
    a, b, c = map(job.torch, "abc")
    return Formula("c", lambda: a + b, partial(torch.add, a, b, out=c), fuses_store=True)


def bandwidth(job: Job) -> Formula:
    op = job.params["op"]
    a, c = map(job.torch, "ac")
    if op == "add":
        return vector_add(job)
    if op == "copy":
        return Formula("c", lambda: a, partial(c.copy_, a), fuses_store=True)
    if op == "scale":
        return Formula("c", lambda: a * 3, partial(torch.mul, a, 3, out=c), fuses_store=True)
    b = job.torch("b")
    if op == "dot":
        return Formula("c", lambda: torch.dot(a, b), partial(torch.dot, a, b, out=c[0]))
    return Formula("c", lambda: torch.add(a, b, alpha=3), partial(torch.add, a, b, alpha=3, out=c), fuses_store=True)


def elementwise(job: Job) -> Formula:
    x, y = map(job.torch, "xy")
    compute, write = {
        "relu": (lambda: torch.relu(x), partial(torch.clamp_min, x, 0, out=y)),  # The kernel that relu calls.
        "gelu": (
            lambda: functional.gelu(x, approximate="tanh"),
            partial(functional.gelu, x, approximate="tanh", out=y),
        ),
        "silu": (lambda: functional.silu(x), partial(torch.ops.aten.silu.out, x, out=y)),
        "exp": (lambda: torch.exp(x), partial(torch.exp, x, out=y)),
    }[job.params["op"]]
    return Formula("y", compute, write, fuses_store=True)


def reduction(job: Job) -> Formula:
    x, y = map(job.torch, "xy")
    reduce = torch.sum if job.params["op"] == "sum" else torch.amax
    return Formula("y", lambda: reduce(x, 0), partial(reduce, x, 0, out=y[0]))


def transfer(job: Job) -> Formula:
    source, target = job.torch("from"), job.torch("to")
    return Formula("to", lambda: source, partial(target.copy_, source, non_blocking=True), fuses_store=True)
