"""The solution that `source: mine.py` makes: one function, or one Triton kernel and its grid."""

import functools
from typing import Any

from . import sources, tensors
from .api import Failed, Job, Json, Operation, Tensor


def create(job: Job, options: Json) -> Operation:
    """Each of `args` is {"tensor": name} or {"value": value}."""

    @functools.cache
    def lent(name: str) -> Any:
        tensor = job.tensors[name]
        if options["uses_torch"]:
            return tensor.torch()
        return tensor.numpy() if job.backend == "cpu" else tensors.as_dlpack(tensor)

    if options["uses_torch"]:
        tensors.need("torch").set_grad_enabled(True)  # As in a script.
    entry = options["entry"]
    function = sources.find(options["file"], entry)
    is_kernel = hasattr(function, "run") and hasattr(function, "arg_names")
    if is_kernel != bool(options["grid"]):
        raise Failed(
            f'{entry} is a Triton kernel, so it needs a `grid`, as in ["ceil_div(n, BLOCK)"]'
            if is_kernel
            else f"{entry} is no Triton kernel, so it takes no `grid`"
        )
    if is_kernel:
        function = function[tuple(options["grid"])]
    if not callable(function):
        raise Failed(f"{entry} is a {type(function).__name__}, which cannot be called")
    args = [lent(arg["tensor"]) if "tensor" in arg else arg["value"] for arg in options["args"]]
    outputs: list[Tensor] = [job.tensors[name] for name in options["returns"]]
    inputs = [tensor for tensor in job.tensors.values() if tensor.role in ("in", "in_out")]
    layouts = (job.context or {}).get("layouts", {})

    def collect(result: object) -> None:
        for output, each in zip(outputs, tensors.results_for(options["returns"], result), strict=True):
            tensors.deliver(each, output, inputs, layouts.get(output.name))

    return Operation(
        functools.partial(function, *args, **options["keywords"]),
        collect if outputs else None,
        synchronises=options["synchronises"],
    )
