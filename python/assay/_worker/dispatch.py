"""Answers the C++ half's calls. Arguments and replies are JSON; beside each there may be one Python object."""

from __future__ import annotations

import dataclasses
import importlib
import json
import math
import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

from .api import Error, Failed, Json, Unsupported, Wrong, pending_files, pending_warnings

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep


class WithObject(NamedTuple):
    """A reply, and an object for the caller to keep."""

    value: object
    kept: object


def resolve(name: str) -> Any:
    """The function that "module:function" names. A module with a leading dot is in this package."""
    module, function = name.split(":")
    return getattr(importlib.import_module(module, __package__), function)


def answer(function: str, arguments: str, subject: object = None) -> tuple[bytes, object]:
    """Calls the function with the subject, if there is one, and with the arguments as keywords."""
    kept = None
    try:
        value = resolve(function)(*(() if subject is None else (subject,)), **json.loads(arguments))
        if isinstance(value, WithObject):
            value, kept = value
        reply = {"value": _plain(value)}
    except BaseException as error:  # Even sys.exit() in a user's code costs only its case.
        reply = _refusal(error)
    for key, pending in (("warnings", pending_warnings), ("files", pending_files)):
        reply[key] = pending[:]
        pending.clear()
    return json.dumps(reply, ensure_ascii=False).encode(errors="backslashreplace"), kept


def reraise(error: BaseException) -> None:
    """For an exception that the C++ half caught itself."""
    raise error


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_plain(each) for each in value]
    if hasattr(value, "item"):  # A scalar of NumPy's or PyTorch's.
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, (str, int, float)) else str(value)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _refusal(error: BaseException) -> Json:
    for cause in _causes(error):
        if isinstance(cause, Wrong):
            place = {"tensor": cause.tensor, "index": cause.index, "expected": cause.expected}
            return {"status": cause.status, "message": str(cause), **_plain(place)}
        if isinstance(cause, Error):
            return {"status": cause.status, "message": str(cause)}
        if type(cause).__name__ == "OutOfResources":  # Triton's, for knobs that the device has no room for.
            return {"status": Unsupported.status, "message": str(cause)}
    return {"status": Failed.status, "message": describe(error)}


def describe(error: BaseException) -> str:
    """The exception on the first line, for tables, and then its traceback from the user's code on."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename.startswith((PACKAGE_FOLDER, "<frozen")):
        frames = frames.tb_next
    headline = f"{type(error).__name__}: {error}".strip().removesuffix(":").splitlines()[0]
    if isinstance(error, ModuleNotFoundError):
        headline += f" in {sys.executable}; install it there, or set ASSAY_PYTHON to another Python"
    if frames is None and not isinstance(error, SyntaxError):
        # The timed call itself raised it, as it does if `args` and the function's parameters differ.
        if all(each.name == "reraise" for each in traceback.extract_tb(error.__traceback__)[-1:]):
            return f"{type(error).__name__}: {error}"
        frames = error.__traceback__
    return f"{headline}\n{''.join(traceback.format_exception(type(error), error, frames))}".rstrip()
