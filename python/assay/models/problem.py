"""The workload that `model: problem.py` makes. It runs in a process that no solution's code has run in."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import os
from typing import Any

import torch

from .._worker.api import Checked, Evidence, Failed, Json, Problem, Tensor, Wrong, warn
from .definitions import given_sizes, path_for
from .inputs import Inputs, same_bits
from .instance import Instance
from .reference import Reference, as_array
from .shrinking import shrink
from .sizes import SizedFile
from .tolerance import Expected

MORE_TRIALS = 8
WIDE_SHARE = 0.1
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
        self._reference = reference = Reference(instance, inputs.arguments, inputs.tensors(0, 0))
        self._latest: tuple[list[torch.Tensor], list[Expected]] | None = None

        answers = self._answers_of_each_pattern()
        if inputs.are_fixed and len(answers) > 1 and _are_alike(answers):
            inputs.shuffle()
            answers = self._answers_of_each_pattern()
        self.patterns = len(answers)
        self._zeros_pass_timed = _passes_zeros(answers[0])
        if all(map(_passes_zeros, answers)):
            raise Failed(
                "the model's answer is zero, or within its own rounding errors of zero, so any kernel would pass"
            )
        if inputs.are_fixed and _are_alike(answers):
            same = "the inputs are" if self.patterns == 1 else "the right answer is"
            warn(f"{same} the same in every check, so a solution that kept its answer would pass")
        share = max(each.share for each in answers[0])
        if share > WIDE_SHARE:
            warn(f"the model's own rounding errors are so large that answers may be off by {share:.0%}")
        self._coverage = _coverage(share, reference.is_wide)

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
            self._latest = [each.clone() for each in inputs], _defined(self._reference.expect(inputs))
        try:
            return self._compare(self._latest[1], evidence)
        except Wrong:
            # With few elements, two runs may have small errors by chance.
            surer = self._reference.expect(inputs, MORE_TRIALS)
            if _passes_zeros(surer) and not _passes_zeros(self._latest[1]):
                raise
            return self._compare(surer, evidence)

    def _compare(self, answers: list[Expected], evidence: Evidence) -> Checked:
        agreements = [
            expected.compare(storage.name, as_array(evidence.outputs[storage.name].torch()), evidence.rms_tolerance)
            for storage, expected in zip(self._reference.storages, answers, strict=True)
        ]
        changed = "varied" if self._inputs.are_fixed else "signed"
        return Checked(
            self._coverage if evidence.pattern == 0 else f"every element on {changed} inputs",
            max(each.error_of_bound for each in agreements),
            max((each.rms_error for each in agreements if each.rms_error is not None), default=None),
        )

    def _answers_of_each_pattern(self) -> list[list[Expected]]:
        """The second pattern is dropped if it leaves the model's domain."""
        answers = [_defined(self._reference.expect(self._inputs.tensors(0, 0)))]
        if self._inputs.change is not None:
            with contextlib.suppress(Exception):
                answers.append(_defined(self._reference.expect(self._inputs.tensors(1, 0))))
        return answers


def _defined(answers: list[Expected]) -> list[Expected]:
    if not all(each.is_defined for each in answers):
        raise Failed("the model itself gives NaN, or overflows its type, on these inputs")
    return answers


def _are_alike(answers: list[list[Expected]]) -> bool:
    """Whether the answer to the timed inputs passes on every pattern."""
    return all(each.accepts(timed) for other in answers[1:] for each, timed in zip(other, answers[0], strict=True))


def _passes_zeros(answers: list[Expected]) -> bool:
    return all(each.passes_zeros for each in answers)


def _coverage(share: float, is_wide: bool) -> str:
    source = "the model in float64" if is_wide else "the model in its own precision, as it fails in float64"
    return f"every element, against {source}" + (f", to a relative error of about {share:.0e}" if share else "")
