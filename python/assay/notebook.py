"""Results as HTML for a notebook: a table with a bar for each time. It has no script, so a saved notebook shows it."""

import itertools
import math
import unicodedata
from collections.abc import Iterator
from html import escape

from assay.results import Result, Results, group_of

_MOST_ROWS = 200
_MOST_SCREENED_FAILURES = 8
_BAR_WIDTH = 240
_BAR_COLOURS = {"fastest": "#2e9e5b", "tied": "#2e9e5b"}
_RED = "#d9463e"
_AMBER = "#c98200"
_LEFT = "text-align:left"


def as_html(results: Results) -> str:
    rows = [row for _, group in itertools.groupby(results, group_of) for row in _group(list(group))]
    shown = rows[:_MOST_ROWS]
    if len(rows) > len(shown):
        shown.append(_note(f"{len(rows) - len(shown)} more rows, and {len(results.failures)} failures in all."))
        shown.append(_note("print() and to_pandas() have the rest."))
    if not results.complete:
        shown.append(_note("This run was cut short.", _RED))
    shown += [
        _note(f"Unmet requirement: {unmet['reason']}", _RED) for unmet in results.document["run"].get("unmet", ())
    ]
    titles = "".join(f"<th>{title}</th>" for title in ("median", "95% CI", "speed-up"))
    head = f'<tr><th style="{_LEFT}">solution</th>{titles}<th style="{_LEFT}">time</th></tr>'
    # The classes keep MathJax from reading what lies between two dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore"><thead>{head}</thead><tbody>{"".join(shown)}</tbody></table>'


def _group(cases: list[Result]) -> Iterator[str]:
    problem, backend, device, settings = group_of(cases[0])
    title = f"{problem} on {backend}{'' if device is None else f':{device}'} {settings or ''}"
    yield f'<tr><th colspan="5" style="{_LEFT}">{_text(title.strip())}</th></tr>'

    # A search's other candidates were timed too briefly to be shown beside its finalists.
    shown = [case for case in cases if case.document.get("tuning") != "screened"]
    refused = [case for case in cases if case.document.get("tuning") == "screened" and case.median_ns is None]
    shown += [case for case in refused if case.status != "skipped"][:_MOST_SCREENED_FAILURES]
    longest = max(case.median_ns or 0 for case in shown) if shown else 0
    for case in shown:
        yield _row(case, longest)
        if case.message:
            yield _note(case.message, None if case.status == "skipped" else _RED)
        if case.median_ns is not None and not case.verified:
            yield _note("The answer was not checked.", _AMBER)
        if (tolerance := case.document["validation"].get("rms_tolerance")) is not None:
            yield _note(f"Approximate: it is allowed an rms error of {100 * tolerance:g}%.", _AMBER)
        yield from (_note(warning, _AMBER) for warning in case.warnings)
    if len(shown) < len(cases):
        yield _note(f"{len(cases) - len(shown)} more candidates were screened.")


def _row(case: Result, longest_ns: float) -> str:
    knobs = ",".join(f"{name}={value}" for name, value in case.knobs.items())
    mark = {"fastest": "* ", "tied": "= "}.get(case.standing or "", "")
    run = f" ({case.document['run']})" if "run" in case.document else ""
    name = f'<td style="{_LEFT}">{_text(mark + case.solution + (f"[{knobs}]" if knobs else "") + run)}</td>'
    if case.median_ns is None:
        colour = "inherit" if case.status == "skipped" else _RED
        return f'<tr>{name}<td style="color:{colour}">{_text(case.status)}</td><td colspan="3"></td></tr>'

    median = ("" if case.document.get("converged", True) else "~") + _duration(case.median_ns)
    margin = ""
    if case.interval_ns and case.median_ns > 0:
        share = max(abs(end / case.median_ns - 1) for end in case.interval_ns)
        margin = f"±{math.ceil(1000 * share) / 10:.1f}%"
    speedup = "" if case.speedup is None else f"{case.speedup:.2f}×"
    return f"<tr>{name}<td>{median}</td><td>{margin}</td><td>{speedup}</td><td>{_bar(case, longest_ns)}</td></tr>"


def _bar(case: Result, longest_ns: float) -> str:
    """The median as a bar from zero, with its interval as a line. Boxes, unlike SVG, pass notebooks' sanitisers."""

    def pixels(time_ns: float) -> int:
        return round(min(_BAR_WIDTH, 0.8 * _BAR_WIDTH * time_ns / (longest_ns or 1)))

    colour = _BAR_COLOURS.get(case.standing or "", "#5b8fc9")
    boxes = f'<div style="width:{max(1, pixels(case.median_ns or 0))}px;height:10px;background-color:{colour}"></div>'
    if case.interval_ns:
        low, high = map(pixels, case.interval_ns)
        boxes += (
            f'<div style="margin-left:{low}px;width:{max(1, high - low)}px;height:3px;background-color:gray"></div>'
        )
    return f'<div style="width:{_BAR_WIDTH}px">{boxes}</div>'


def _note(text: str, colour: str | None = None) -> str:
    style = f"{_LEFT};white-space:pre-wrap;padding-left:2em;color:{colour or 'gray'}"
    return f'<tr><td colspan="5" style="{style}">{_text(text)}</td></tr>'


def _duration(time_ns: float) -> str:
    rounded = float(f"{time_ns:.3g}")
    scale, unit = next((pair for pair in ((1e9, "s"), (1e6, "ms"), (1e3, "µs")) if rounded >= pair[0]), (1, "ns"))
    value = rounded / scale
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"


def _text(text: str) -> str:
    """Markup stays text, and control characters and marks of direction are spelt out."""
    hidden = ("Cc", "Cf", "Cs")
    return escape("".join(ascii(c)[1:-1] if c != "\n" and unicodedata.category(c) in hidden else c for c in text))
