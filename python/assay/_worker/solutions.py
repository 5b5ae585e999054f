"""The life of an operation that is written in Python, whoever makes it."""

import sys
from collections.abc import Sequence

from . import cpus, gpus, triton_interpreter, triton_report
from .api import Job, Json, Operation, Tensor
from .dispatch import WithObject, resolve
from .tensors import need


def create(function: str, options: Json, preload: Sequence[str], job: Json, reports_code: bool) -> WithObject:
    job["tensors"] = {each["name"]: Tensor(**each) for each in job["tensors"]}
    made = Job(**job)
    if "torch" in preload:
        need("torch").set_grad_enabled(False)
        if made.backend != "cpu" and not made.only_compiles:
            gpus.make_current(made.backend, made.device, made.stream)
    if "triton" in preload and made.backend == "cpu":
        triton_interpreter.enable()
    elif "triton" in preload and reports_code:
        triton_report.listen(made.facts, made.backend, made.only_compiles)
    if made.threads:
        cpus.set_threads(made.threads)

    operation: Operation = resolve(function)(made, options)

    if made.threads:  # Again, as the user's file may have set a count, or imported a library.
        cpus.set_threads(made.threads)
    if made.backend != "cpu":
        triton_interpreter.forbid(made.backend)
    versions = [
        f"{name} {sys.modules[name].__version__}" for name in preload if "." not in name and name in sys.modules
    ]
    details = {"library": ", ".join([*versions, f"Python {sys.version.split()[0]}"])} | operation.details
    about = {"details": details, "synchronises": operation.synchronises, "repacks": operation.repack is not None}
    return WithObject(about | {"uses_openmp": "torch" in preload}, operation)


def timed_call(operation: Operation) -> WithObject:
    return WithObject(None, operation.call)


def collect(latest: tuple[Operation, object]) -> None:
    operation, result = latest
    if operation.collect is not None:
        operation.collect(result)


def repack(operation: Operation) -> None:
    if operation.repack is not None:
        operation.repack()


def close(operation: Operation) -> None:
    if operation.close is not None:
        operation.close()
    torch = sys.modules.get("torch")
    if torch is not None and torch.cuda.is_initialized():
        torch.cuda.empty_cache()  # The host allocates the next case's tensors itself.
