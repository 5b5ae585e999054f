"""The solutions of a `model:` workload: a candidate's class, and the problem's own, eager or compiled."""

from __future__ import annotations

import functools
import os
import re
from typing import Any

import torch

from .._worker.api import Failed, Invalid, Job, Json, Operation, Unsupported
from ..peers.formula import set_precision
from .collector import Output, collect
from .definitions import path_for
from .instance import Instance, with_tensors
from .sizes import SizedFile
from .storage import Storage


def create(job: Job, options: Json) -> Operation:
    """With no `model` among the options it is a peer, and `compiles` says which."""
    if "problem" not in (context := job.context or {}):
        raise Unsupported("a solution with `model` needs a workload with `model`")
    set_precision(tf32=False)
    problem = SizedFile(context["problem"])
    instance = Instance(problem, context["sizes"], job.params.get("dtype"))
    read_only = [each for each in job.tensors.values() if each.role == "in"]
    outputs = [
        Output(Storage(**each), job.tensors[each["name"]], read_only, is_view, strides)
        for each, is_view, strides in zip(context["outputs"], context["returns_view"], context["strides"], strict=True)
    ]
    arguments = [Storage(**each).view(job.torch(each["name"])) for each in context["inputs"]]
    if not context["are_all_tensors"]:
        arguments = with_tensors(instance.draw(0), arguments)

    make = _candidate(job, options, problem, instance) if "model" in options else instance.module.Model
    model = instance.build(make, context["training"], outputs[0].target.device, job.knobs)
    if options.get("compiles"):
        torch.compiler.reset()
        model = torch.compile(model, dynamic=False)
    sizes = ", ".join(f"{name}={value}" for name, value in context["sizes"].items())
    details = {"mode": "training" if context["training"] else "eval"} | ({"sizes": sizes} if sizes else {})
    return Operation(functools.partial(model, *arguments), functools.partial(collect, outputs), details=details)


def _candidate(job: Job, options: Json, problem: SizedFile, instance: Instance) -> Any:
    """As in KernelBench, its file sees the problem's names. Its copies of the problem's sizes change with those."""
    number = re.split(r"\D", os.path.basename(problem.path))[0]
    path = path_for(options, {"number": number} | job.params)
    if not os.path.isfile(path):
        raise Unsupported(f"there is no file {path}")
    try:
        file = SizedFile(path)
    except Invalid as fault:
        raise Failed(str(fault)) from None
    sizes = {name: size for name, size in job.context["sizes"].items() if file.sizes.get(name) == problem.sizes[name]}
    module = file.run(sizes, inherited=instance.module)
    if not hasattr(module, options["entry"]):
        raise Failed(f"{path} does not define {options['entry']}")
    return getattr(module, options["entry"])
