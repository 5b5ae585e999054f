"""The results of a run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import pandas

Status = Literal["ok", "missed", "wrong", "failed", "crashed", "timeout", "skipped"]


@dataclass(frozen=True)
class Result:
    """One case: a solution, with its knobs, on one problem and device. Only `ok` and `missed` have times."""

    id: str
    solution: str
    status: Status
    message: str
    median_ns: float | None
    interval_ns: tuple[float, float] | None
    """The median's 95% interval."""
    speedup: float | None
    """The baseline's time over this one's, or else the slowest case's."""
    standing: Literal["fastest", "tied", "behind"] | None
    verified: bool
    params: Mapping[str, Any]
    knobs: Mapping[str, Any]
    warnings: list[str]
    metrics: Mapping[str, float] = field(repr=False)
    samples_ns: list[float] = field(repr=False)
    document: Mapping[str, Any] = field(repr=False)
    """All of this result's keys in the JSON document."""


def _result(document: Mapping[str, Any]) -> Result:
    time = document["time_ns"] or {}
    metrics = document["metrics"]
    return Result(
        id=document["id"],
        solution=document["solution"],
        status=document["status"],
        message=document["message"],
        median_ns=time.get("median"),
        interval_ns=None if time.get("ci_low") is None else (time["ci_low"], time["ci_high"]),
        speedup=metrics.get("speedup", None if document.get("baseline") else metrics.get("vs_slowest")),
        standing=document.get("standing"),
        verified=document["validation"]["verdict"] == "passed",
        params=document["params"],
        knobs=document["knobs"],
        warnings=document["warnings"],
        metrics=metrics,
        # The document keeps the samples of a wrong answer, which are not a time.
        samples_ns=document["samples_ns"] if time else [],
        document=document,
    )


def group_of(result: Result) -> tuple[Any, ...]:
    """Cases with the same value are ranked together."""
    return tuple(result.document.get(key) for key in ("problem", "backend", "device", "settings"))


class Results:
    """A run's cases, grouped by problem, with the fastest of each first. Printing it gives the command's table."""

    def __init__(self, document: Mapping[str, Any], table: str) -> None:
        self.document = document
        """What `--format json` prints."""
        self.complete: bool = document["run"]["complete"]
        """False for a saved run that was cut short."""
        self._table = table.rstrip()
        self._cases = [_result(case) for case in document["results"]]

    def __len__(self) -> int:
        return len(self._cases)

    def __iter__(self) -> Iterator[Result]:
        return iter(self._cases)

    def __contains__(self, name: object) -> bool:
        return any(name in (case, case.id, case.solution) for case in self)

    def __getitem__(self, key: str | int) -> Result:
        """The case with a position, an id or a solution's name. After a search, a name gives that solution's best."""
        if not isinstance(key, str):
            return self._cases[key]
        found = [case for case in self if key in (case.id, case.solution)]
        if not found:
            names = ", ".join(dict.fromkeys(case.solution for case in self))
            raise KeyError(f"no case has the id or the solution {key!r}. The solutions are: {names}")
        if len(found) == 1:
            return found[0]
        if (
            "tuning" in self.document["run"]
            and len({(group_of(case), case.document.get("run")) for case in found}) == 1
        ):
            return min(
                found, key=lambda case: (case.median_ns is None, case.status == "skipped", case.document["rank"])
            )
        raise KeyError(f"{key!r} has {len(found)} cases. Give an id such as {found[0].id!r}, or loop over the results")

    @property
    def failures(self) -> list[Result]:
        """The cases that are neither `ok` nor `skipped`."""
        return [case for case in self if case.status not in ("ok", "skipped")]

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each case, with a column for each parameter, knob and metric."""
        import pandas

        rows = [
            {
                **{key: case.document[key] for key in ("id", "workload", "backend", "device", "solution", "status")},
                "median_ns": case.median_ns,
                **dict(zip(("low_ns", "high_ns"), case.interval_ns or (None, None), strict=True)),
                "speedup": case.speedup,
                "standing": case.standing,
                "verified": case.verified,
                "message": case.message,
                **{key: case.document[key] for key in ("settings", "run", "tuning") if key in case.document},
                **{
                    f"{part}.{name}": value
                    for part in ("params", "knobs", "metrics")
                    for name, value in case.document[part].items()
                },
            }
            for case in self
        ]
        frame = pandas.DataFrame(rows)
        return frame.astype({name: float for name in ("median_ns", "low_ns", "high_ns", "speedup") if name in frame})

    def __repr__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        from assay.notebook import as_html

        return as_html(self)
