"""The problems of workloads that are written in Python. This runs in the helper; elements pass in shared memory."""

import ctypes
import itertools
import mmap
import os
from typing import Any

from .api import Checked, Evidence, Failed, Json, Problem, Tensor
from .dispatch import resolve
from .helper import SHARED_MEMORY

_problems: dict[int, Problem] = {}
_numbers = itertools.count()


def validate(function: str, params: Json, options: Json) -> None:
    resolve(function)(params, options)


def pose(function: str, params: Json, options: Json) -> Json:
    number = next(_numbers)
    problem = _problems[number] = resolve(function)(params, options)
    names = ["tensors", "flops", "read_bytes", "write_bytes", "arithmetic", "patterns", "unmixed", "context"]
    return {"number": number} | {name: getattr(problem, name) for name in names}


def destroy(number: int) -> None:
    del _problems[number]


def fill(number: int, pattern: int, seed: int, tensor: int, first: int, count: int, offset: int, size: int) -> None:
    problem = _problems[number]
    made: Any = problem.fill(pattern, seed, problem.tensors[tensor], first, count)
    data = memoryview(made.reshape(-1).view("u1") if hasattr(made, "reshape") else made).cast("B")
    if len(data) != size:
        raise Failed(f"the workload made {len(data)} bytes of {problem.tensors[tensor].name}, and not {size}")
    with mmap.mmap(SHARED_MEMORY, offset + size) as shared:
        shared[offset:] = data


def check(number: int, pattern: int, seed: int, rms_tolerance: float, inputs: Json, outputs: Json) -> Checked:
    """`inputs` and `outputs` have each tensor's offset in the shared memory."""
    problem = _problems[number]
    shared = ctypes.c_char.from_buffer(mmap.mmap(SHARED_MEMORY, os.fstat(SHARED_MEMORY).st_size))

    def placed(offsets: Json) -> dict[str, Tensor]:
        start = ctypes.addressof(shared)
        return {
            each.name: Tensor(
                each.name, each.role, each.dtype, each.shape, None, start + offsets[each.name], owner=shared
            )
            for each in problem.tensors
            if each.name in offsets
        }

    return problem.check(Evidence(pattern, seed, rms_tolerance, placed(inputs), placed(outputs)))
