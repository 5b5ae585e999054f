"""Runs a formula eagerly, or through torch.compile."""

import torch

from .._worker.api import Job, Json, Operation, Unsupported
from .._worker.dispatch import resolve
from .._worker.tensors import deliver
from .formula import Formula, set_precision


def create(job: Job, options: Json) -> Operation:
    """`formula` is "module:function" in this package, and `compiles` chooses between the two solutions."""
    set_precision(tf32=job.params.get("dtype") == "tf32")
    formula: Formula = resolve(f"{__package__}.{options['formula']}")(job)
    into, compute = job.tensors[formula.output], formula.compute
    output = into.torch()
    if not options["compiles"]:
        writes = formula.write is not None
        call = formula.write or compute
    elif formula.eager_only:
        raise Unsupported(f"torch.compile cannot trace this problem: {formula.eager_only}")
    else:
        torch.compiler.reset()  # After a few shapes of one function, it would give up and run it eagerly.
        writes = formula.fuses_store or not output.is_contiguous()
        call = torch.compile((lambda: output.copy_(compute())) if writes else compute, dynamic=False, fullgraph=True)
    return Operation(
        call,
        collect=None if writes else lambda result: deliver(result, into),
        repack=formula.repack,
        synchronises=formula.synchronises,
    )
