"""The commands `run`, `tune` and `report`, as functions."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from assay import program
from assay.results import Results

File = str | os.PathLike[str]
Suite = File | Mapping[str, Any]


def run(
    suite: Suite,
    *,
    params: Mapping[str, Any] | None = None,
    solutions: Sequence[str] = (),
    tuned: File | None = None,
    out: File | None = None,
    **settings: Any,
) -> Results:
    """Measures a suite: a file, the name of a bundled suite, or a dict with the keys of a file.

    The arguments are the command's --param, --solution, --tuned and --out. Any other is a key of the suite, as for
    --set: `threads=1`, `measure={"rounds": 10}`.
    """
    return _measure("run", suite, params, solutions, settings, tuned=tuned, out=out)


def tune(
    suite: Suite,
    *,
    budget: int | str | None = None,
    params: Mapping[str, Any] | None = None,
    solutions: Sequence[str] = (),
    tuned: File | None = None,
    out: File | None = None,
    **settings: Any,
) -> Results:
    """Searches a suite's knobs. `budget` is a number of candidates, or a time such as "30s". The rest is as for run."""
    return _measure("tune", suite, params, solutions, settings, budget=budget, tuned=tuned, out=out)


def load(saved: File, *beside: File) -> Results:
    """Opens a saved run: its folder, its journal or its results.json. Several are ranked side by side."""
    return program.results_of("report", ["--", *(os.fspath(each) for each in (saved, *beside))])


def as_json(value: Any) -> str:
    """A suite, or a value in one. JSON is YAML."""

    def plain(other: Any) -> Any:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, range):
            return list(other)
        if isinstance(other, Mapping):
            return dict(other)
        if hasattr(other, "tolist"):
            return other.tolist()
        raise TypeError(f"a suite holds numbers, text, lists and dicts, not {other!r}")

    return json.dumps(value, default=plain, ensure_ascii=False)


def flags(**options: File | int | None) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items() if value is not None]


def _assignments(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _assignments(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={as_json(value)}"


def _measure(
    command: str,
    suite: Suite,
    params: Mapping[str, Any] | None,
    solutions: Sequence[str],
    settings: Mapping[str, Any],
    **options: File | int | None,
) -> Results:
    arguments = flags(**options)
    arguments += [f"--param={name}={as_json(value)}" for name, value in (params or {}).items()]
    arguments += [f"--solution={name}" for name in ([solutions] if isinstance(solutions, str) else solutions)]
    arguments += [f"--set={assignment}" for assignment in _assignments(settings)]
    if isinstance(suite, Mapping):
        return program.results_of(command, [*arguments, "-"], as_json({"name": "suite", **suite}))
    return program.results_of(command, [*arguments, "--", os.fspath(suite)])
