"""What solutions, workloads and definers in Python are written against.

The contracts are those of the C ABI: solution.h, workload.h and definer.h. Importing this imports neither PyTorch nor
NumPy.
"""

from __future__ import annotations

import difflib
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Role = Literal["in", "out", "in_out", "scratch"]


class Error(Exception):
    """Its text is the whole message. Any other exception fails a case with its traceback."""

    status = 1


class Failed(Error):
    """It should have worked."""


class Unsupported(Error):
    """The case is skipped."""

    status = 2


class Unavailable(Error):
    """A library or a driver is missing, and the case is skipped."""

    status = 3


class Invalid(Error):
    """The user asked for what makes no sense."""

    status = 4


class Wrong(Error):
    """A wrong answer. `index` counts the elements of `tensor` in row-major order."""

    status = 5

    def __init__(
        self, text: str, tensor: str | None = None, index: int | None = None, expected: float | None = None
    ) -> None:
        super().__init__(text)
        self.tensor, self.index, self.expected = tensor, index, expected


pending_warnings: list[str] = []
pending_files: list[str] = []


def add_source(path: str) -> None:
    """Call it from a workload's `validate`, for a file that only this problem rests on."""
    pending_files.append(path)


def warn(text: str) -> None:
    """Says what may spoil the number. It stays in the case's result."""
    if text not in pending_warnings:
        pending_warnings.append(text)


@dataclass
class Tensor:
    """Row-major. A workload states the first four fields, and the strides if it wants padding."""

    name: str
    role: Role
    dtype: str  # As a suite spells it.
    shape: Sequence[int]
    strides: Sequence[int] | None = None  # In elements.
    address: int = 0
    backend: str = "cpu"  # Whose memory it lies in.
    device: int = 0
    owner: object = field(default=None, repr=False, compare=False)  # Keeps that memory mapped.

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def torch(self) -> Any:
        """A torch.Tensor over the same memory."""
        from . import tensors

        return tensors.as_torch(self)

    def numpy(self) -> Any:
        """A numpy.ndarray over the same memory."""
        from . import tensors

        return tensors.as_numpy(self)


@dataclass
class Job:
    """A problem on an open device. Its tensors have no contents until the operation is called."""

    backend: str
    device: int
    params: Json
    knobs: Json
    facts: Json
    tensors: dict[str, Tensor]
    stream: int  # The backend's own, on cuda and hip.
    context: Json  # That of the Problem, if the workload is written in Python.
    only_compiles: bool  # For `assay explain --target`. The tensors then have no memory.

    @property
    def threads(self) -> int | None:
        return self.facts.get("threads")

    def torch(self, name: str) -> Any:
        return self.tensors[name].torch()

    def numpy(self, name: str) -> Any:
        return self.tensors[name].numpy()


@dataclass
class Operation:
    call: Callable[[], object]  # What is timed. Its result is freed just before the next call.
    collect: Callable[[Any], None] | None = None  # Puts the latest result into the outputs, untimed.
    repack: Callable[[], None] | None = None
    close: Callable[[], None] | None = None
    details: Json = field(default_factory=dict)
    synchronises: bool = False


@dataclass
class Evidence:
    """Whole and dense copies, by name. They are valid until the check returns."""

    pattern: int
    seed: int
    rms_tolerance: float
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]


@dataclass
class Checked:
    coverage: str
    error_of_bound: float = 0
    rms_error: float | None = None


class Problem(ABC):
    """It lives in a process of its own, which no solution's code has run in."""

    tensors: Sequence[Tensor] = ()
    flops = 0
    read_bytes = 0
    write_bytes = 0
    arithmetic = "f32"
    patterns = 1
    unmixed: Collection[str] = ()  # The inputs in which the host may not mix the elements of several seeds.
    context: Json | None = None

    @abstractmethod
    def fill(self, pattern: int, seed: int, tensor: Tensor, first: int, count: int) -> Any:
        """Returns `count` elements as they are stored: bytes, or a contiguous array of any type."""

    @abstractmethod
    def check(self, evidence: Evidence) -> Checked:
        """Raises Wrong."""


@dataclass
class Field:
    """A workload's parameter. `fallback` is its default as a suite would spell it."""

    name: str
    type: Literal["integer", "real", "bool", "choice", "text"]
    help: str = ""
    fallback: str | None = None
    choices: Sequence[str] = ()
    range: tuple[float, float | None] | None = None
    unit: str | None = None
    optional: bool = False
    always_in_id: bool = False


@dataclass
class SolutionSpec:
    create: str  # "module:function", of a Job and the options. It returns an Operation.
    options: Json = field(default_factory=dict)
    files: Sequence[str] = ()  # All that it rests on.
    preload: Sequence[str] = ()  # Modules to import once for the run. They must open no GPU.
    backend: str | None = None
    help: str = "Code that the suite names"


@dataclass
class WorkloadSpec:
    pose: str  # "module:function", of the parameters and the options. It returns a Problem.
    options: Json = field(default_factory=dict)
    params: Sequence[Field] = ()
    files: Sequence[str] = ()
    preload: Sequence[str] = ()
    help: str = "A workload that the suite defines"
    validate: str | None = None  # Called like `pose`, and in its place, while a run is planned.
    family: str | None = None


def unknown_name(what: str, name: str, known: Collection[str]) -> str:
    for near in difflib.get_close_matches(name, known, n=1):
        return f'unknown {what} "{name}"; did you mean "{near}"?'
    return f'unknown {what} "{name}"' + (f"; use one of: {', '.join(known)}" if known else "")


class Node:
    """A part of a definition, or one that is absent. Faults are gathered, so that one run shows them all."""

    def __init__(self, tree: Json | None, faults: list[str], key: str = "") -> None:
        self._tree, self._faults, self.key = tree or {}, faults, key

    def __bool__(self) -> bool:
        return bool(self._tree)

    def __getitem__(self, key: str) -> Node:
        return Node(self._tree.get("members", {}).get(key), self._faults, key)

    @property
    def at(self) -> str:
        return str(self._tree.get("at", ""))

    def refuse(self, fault: str) -> None:
        self._faults.append(f"{self.at}: {self.key}: {fault}" if self.key else f"{self.at}: {fault}")

    def members(self) -> list[Node]:
        if "text" in self._tree or "items" in self._tree:
            self.refuse("expected keys with values, as in {key: value}")
        return [self[key] for key in self._tree.get("members", {})]

    def allow_only(self, keys: Collection[str]) -> None:
        for member in self.members():
            if member.key not in keys:
                self._faults.append(f"{member._tree['key_at']}: {unknown_name('key', member.key, keys)}")

    def items(self) -> list[Node]:
        """A single value is a list of one."""
        if self and "items" not in self._tree:
            return [self]
        return [Node(item, self._faults, self.key) for item in self._tree.get("items", [])]

    def text(self, otherwise: str = "") -> str:
        if self and "text" not in self._tree:
            self.refuse("expected a single value")
        return str(self._tree.get("text", otherwise))

    def path(self, folder: str) -> str:
        """Raises Invalid unless it names a file."""
        path = os.path.normpath(os.path.join(folder, self.text()))
        if not os.path.isfile(path):
            raise Invalid(f"{self.key}: there is no file {path}; paths start at the suite's folder")
        return path
