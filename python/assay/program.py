"""Finds the `assay` program, and runs it."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from assay.results import Results


class AssayError(Exception):
    """The program refused its input, or could not finish. A wrong or failed case is a result, not an error."""


def path() -> Path:
    # After `pip install -e`, the package is two folders.
    carried = [Path(folder, "_native", "bin", "assay") for folder in sys.modules["assay"].__path__]
    found = Path(os.environ.get("ASSAY_PROGRAM") or max(carried, key=Path.is_file))
    if not found.is_file():
        raise AssayError(f"the program is not at {found}. Install assay with pip, or set ASSAY_PROGRAM to a built one")
    return found


def environment() -> dict[str, str]:
    """Python code in a suite runs in this Python, with its packages, unless the user has named another."""
    return {**os.environ, "ASSAY_PYTHON": os.environ.get("ASSAY_PYTHON") or sys.executable}


def results_of(command: str, arguments: Sequence[str], standard_input: str = "", **variables: str) -> Results:
    """Runs a command that reports results. Its log goes to sys.stderr, where a notebook can show it."""
    with tempfile.TemporaryDirectory(prefix="assay-") as folder:
        source, document, table = (Path(folder, name) for name in ("input", "document.json", "table.txt"))
        source.write_text(standard_input, encoding="utf-8")
        reports = [f"--format=json:{document}", f"--format=table:{table}"]
        tether = [sys.executable, "-I", "-S", str(Path(__file__).with_name("_tethered.py")), str(os.getpid())]
        log = []
        with (
            source.open() as stdin,
            subprocess.Popen(
                [*tether, path(), command, *reports, *arguments],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment() | variables,
                encoding="utf-8",
                errors="backslashreplace",
            ) as process,
        ):
            try:
                for line in process.stdout or ():
                    log.append(line)
                    sys.stderr.write(line)
            except BaseException:
                # It stops its workers, and keeps the finished rounds of a run that is being saved.
                process.terminate()
                process.communicate()
                raise

        if process.returncode in (0, 1) and document.exists() and table.exists():
            results = Results(json.loads(document.read_bytes()), table.read_text(encoding="utf-8"))
            if results.complete or command == "report":
                return results
        raise AssayError("".join(log[-20:]).strip() or f"`assay {command}` ended with status {process.returncode}")
