"""What `model:` means in a suite's workload and in its solution. Only `pose` imports PyTorch or runs a user's file."""

from __future__ import annotations

import contextlib
import dataclasses
import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path

from .._worker import sources
from .._worker.api import Field, Invalid, Json, Node, Problem, SolutionSpec, WorkloadSpec, unknown_name
from .._worker.tensors import need
from .sizes import Number, SizedFile

DTYPES = {"f32": "float32", "f64": "float64", "f16": "float16", "bf16": "bfloat16"}
OWN_PARAMS = ("dtype", "shrink_to")
IMPORT = re.compile(rb"^.*(?:import|compile)\b[^(\n]*(?:\([^)]*)?", re.MULTILINE)
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def path_for(options: Json, params: Mapping[str, object]) -> str:
    """The file that a definition names for one problem."""
    return os.path.normpath(
        os.path.join(options["folder"], PLACEHOLDER.sub(lambda name: str(params[name[1]]), options["model"]))
    )


def given_sizes(file: SizedFile, params: Json, options: Json) -> dict[str, Number]:
    """The file's sizes that the suite sets. One that is merely the parameter's default is left to be shrunk."""
    return {
        name: params[name]
        for name, value in file.sizes.items()
        if name in params and name in options["sizes"] and (params[name] != value or options["sizes"][name])
    }


def define_workload(top: Node, scope: Json) -> WorkloadSpec:
    if top["_arrays"]:  # assay.bench wrote the file, which holds a problem of NumPy's.
        scan = sources.scan(path := top["model"].path(scope["folder"]))
        return WorkloadSpec("assay.arrays:pose", {"file": path}, files=scan.files, preload=scan.preload)
    top.allow_only(["model", "params", "description"])
    paths, choosers = _paths_of(top["model"], scope["folder"])
    scan = _scan(paths, lenient=bool(choosers))
    files = []
    for path in paths:
        with contextlib.suppress(Invalid):  # validate() says so, if the suite uses that file.
            files.append(SizedFile(path))

    fields = {name: Field(name, "text", "chooses the file", always_in_id=True) for name in choosers}
    sizes = [name for file in files for name in file.sizes if name not in (*choosers, *OWN_PARAMS)]
    fields |= {name: _size_field(name, [file.sizes.get(name) for file in files]) for name in dict.fromkeys(sizes)}
    fields["dtype"] = Field(
        "dtype", "choice", "casts the weights and the floating-point inputs", choices=list(DTYPES), optional=True
    )
    fields["shrink_to"] = Field(
        "shrink_to", "integer", "halves sizes until the tensors fit", range=(1, None), optional=True, unit="bytes"
    )
    for member in top["params"].members():
        if member.key not in fields:
            member.refuse(unknown_name("parameter", member.key, fields))
            continue
        fields[member.key] = dataclasses.replace(
            fields[member.key], fallback=member.text(), optional=False, always_in_id=True
        )

    return WorkloadSpec(
        pose=f"{__name__}:pose",
        validate=f"{__name__}:validate",
        options={
            "model": top["model"].text(),
            "folder": scope["folder"],
            "sizes": {name: bool(top["params"][name]) for name in sizes},
        },
        params=list(fields.values()),
        files=scan.files,
        # Shrinking uses meta tensors, which import torch._dynamo.
        preload=[*scan.preload, f"{__package__}.problem", *(["torch._dynamo"] if sizes else [])],
        help=top["description"].text("A PyTorch model that the suite names"),
        family="model",
    )


def pose(params: Json, options: Json) -> Problem:
    need("torch")
    need("numpy")
    from .problem import ModelProblem

    return ModelProblem(params, options)


def validate(params: Json, options: Json) -> None:
    path = path_for(options, params)
    subject = next(iter(PLACEHOLDER.findall(options["model"])), "model")
    if not os.path.isfile(path):
        raise Invalid(f"{subject}: there is no file {path}")
    try:
        file = SizedFile(path)
    except Invalid as fault:
        raise Invalid(f"{subject}: {fault}") from None
    if lacking := [name for name in ("Model", "get_inputs", "get_init_inputs") if not file.binds(name)]:
        raise Invalid(f"{subject}: {path} does not define {' or '.join(lacking)}, which a problem's file needs")


def define_solution(top: Node, scope: Json) -> SolutionSpec:
    top.allow_only(["model", "entry"])
    paths, choosers = _paths_of(top["model"], scope["folder"])
    entry = top["entry"].text("ModelNew")
    known = [*scope.get("params", choosers), "number"]
    for name in choosers:
        if name not in known:
            top["model"].refuse(unknown_name("parameter", name, known))
    scan = _scan(paths, lenient=bool(choosers))
    if not choosers and not SizedFile(paths[0]).binds(entry):
        top["model"].refuse(f"{paths[0]} does not define {entry}; name its class with `entry`")
    return SolutionSpec(
        create=f"{__package__}.solution:create",
        options={"model": top["model"].text(), "folder": scope["folder"], "entry": entry},
        files=scan.files,
        preload=[*scan.preload, f"{__package__}.solution"],
        help="A PyTorch model that the suite names",
    )


def _paths_of(model: Node, folder: str) -> tuple[list[str], list[str]]:
    """All the files that it may name, and the parameters that choose among them."""
    text = model.text()
    choosers = list(dict.fromkeys(PLACEHOLDER.findall(text)))
    if not text:
        raise Invalid("model: expected the path of a Python file")
    if not choosers:
        if "*" in text or os.path.isdir(os.path.join(folder, text)):
            raise Invalid(
                'model: for a folder of files, write a path such as "level1/{problem}.py", '
                "and give the entry `params: {problem: {files: level1/*.py}}`"
            )
        return [model.path(folder)], []
    pattern = PLACEHOLDER.sub("*", glob.escape(text))
    paths = [os.path.normpath(os.path.join(folder, each)) for each in sorted(glob.glob(pattern, root_dir=folder))]
    if not paths:
        raise Invalid(f"model: no file matches {text}; paths start at the suite's folder")
    return paths, choosers


def _scan(paths: list[str], lenient: bool) -> sources.Scan:
    """In a folder, a file that is not Python costs only its own cases.

    Every worker asks, so of the files whose imports read the same, only one is scanned.
    """
    files, preload = dict.fromkeys(paths), dict.fromkeys(["numpy", "torch"])
    seen = set()
    for path in paths:
        with contextlib.suppress(*(Invalid, OSError) if lenient else ()):
            imports = (os.path.dirname(path), *IMPORT.findall(Path(path).read_bytes())) if lenient else ()
            if imports in seen:
                continue
            scan = sources.scan(path)
            seen.add(imports)
            files |= dict.fromkeys(scan.files)
            preload |= dict.fromkeys(scan.preload)
    return sources.Scan(list(files), list(preload), uses_torch=True)


def _size_field(name: str, values: list[Number | None]) -> Field:
    """It has a default only if all the files agree on one."""
    types = {type(value) for value in values if value is not None}
    field = Field(
        name, "real" if float in types else "integer" if int in types else "bool", "set at the top of the file"
    )
    if len(set(values)) == 1:
        field.fallback = repr(values[0]).lower()
    else:
        field.optional = True
    return field
