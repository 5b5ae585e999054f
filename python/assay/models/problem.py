"""The workload that `model: problem.py` makes. It runs in a process that no solution's code has run in."""

from __future__ import annotations

import dataclasses
import math
import os
from typing import Any

import torch

from .._worker.api import Checked, Evidence, Failed, Json, Problem, Tensor, Wrong, warn
from .definitions import given_sizes, path_for
from .inputs import Inputs, same_bits
from .instance import Instance
from .patterns import TIMED, TRIED_SEED, choose, defined, passes_zeros
from .reference import Reference, as_array
from .shrinking import shrink
from .sizes import SizedFile
from .tolerance import Expected

MORE_TRIALS = 8
WHO = "the model"
ELEMENTS_FOR_THREADS = 1 << 19  # With fewer, waiting for a thread on a busy machine costs more than it saves.


class ModelProblem(Problem):
    def __init__(self, params: Json, options: Json) -> None:
        torch.set_grad_enabled(False)
        torch.set_num_threads(1)
        file = SizedFile(path_for(options, params))
        sizes, dtype = given_sizes(file, params, options), params.get("dtype")
        if "shrink_to" in params:
            sizes = shrink(file, sizes, dtype, params["shrink_to"])
        instance = Instance(file, sizes, dtype)
        self._inputs = inputs = Inputs(instance)
        is_large = sum(math.prod(each.shape) for each in inputs.storages) > ELEMENTS_FOR_THREADS
        torch.set_num_threads(len(os.sched_getaffinity(0)) if is_large else 1)
        self._reference = reference = Reference(instance, inputs.arguments, inputs.tensors(TIMED, TRIED_SEED))
        self._latest: tuple[list[torch.Tensor], list[Expected]] | None = None

        choice = choose(
            inputs.floats(), inputs.are_fixed, lambda each: reference.expect(inputs.tensors(each, TRIED_SEED)), WHO
        )
        inputs.patterns, self.patterns = choice.patterns, len(choice.patterns)
        self._zeros_pass_timed = choice.zeros_pass_timed
        for warning in choice.warnings:
            warn(warning)
        self._coverage = _coverage(choice.share, reference.is_wide)

        changes = zip(inputs.storages, reference.changes_input, strict=True)
        self.tensors = [storage.host_tensor("in_out" if changed else "in") for storage, changed in changes]
        self.tensors += [storage.host_tensor("out") for storage in reference.storages]
        self.unmixed = inputs.unmixed()
        self.context = {
            "problem": file.path,
            "sizes": sizes,
            "training": reference.training,
            "are_all_tensors": all(isinstance(each, torch.Tensor) for each in inputs.arguments),
            "returns_view": reference.returns_view,
            "strides": reference.strides,
            "inputs": [dataclasses.asdict(each) for each in inputs.storages],
            "outputs": [dataclasses.asdict(each) for each in reference.storages],
        }

    def fill(self, pattern: int, seed: int, tensor: Tensor, first: int, count: int) -> Any:
        index = self.tensors.index(tensor)
        return self._inputs.elements(pattern, seed, index, first, count).view(torch.uint8).numpy()

    def check(self, evidence: Evidence) -> Checked:
        if evidence.rms_tolerance and self._zeros_pass_timed:
            raise Failed("the answer to the timed inputs is zero, so a solution with a `tolerance` cannot be checked")
        inputs = [each.view(evidence.inputs[each.name].torch()) for each in self._inputs.storages]
        if self._latest is None or not all(map(same_bits, inputs, self._latest[0])):
            self._latest = None  # Frees it first.
            self._latest = [each.clone() for each in inputs], defined(self._reference.expect(inputs), WHO)
        try:
            return self._compare(self._latest[1], evidence)
        except Wrong:
            # With few elements, two runs may have small errors by chance.
            surer = self._reference.expect(inputs, MORE_TRIALS)
            if passes_zeros(surer) and not passes_zeros(self._latest[1]):
                raise
            return self._compare(surer, evidence)

    def _compare(self, answers: list[Expected], evidence: Evidence) -> Checked:
        agreements = [
            expected.compare(storage.name, as_array(evidence.outputs[storage.name].torch()), evidence.rms_tolerance)
            for storage, expected in zip(self._reference.storages, answers, strict=True)
        ]
        changed = self._inputs.patterns[evidence.pattern].name
        return Checked(
            self._coverage if evidence.pattern == 0 else f"every element on {changed} inputs",
            max(each.error_of_bound for each in agreements),
            max((each.rms_error for each in agreements if each.rms_error is not None), default=None),
        )


def _coverage(share: float, is_wide: bool) -> str:
    source = "the model in float64" if is_wide else "the model in its own precision, as it fails in float64"
    return f"every element, against {source}" + (f", to a relative error of about {share:.0e}" if share else "")
