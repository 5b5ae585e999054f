"""assay from Python: benchmarks that check every answer before they show a time.

This imports neither PyTorch nor NumPy.
"""

from assay.functions import Solution, bench
from assay.program import AssayError
from assay.results import Result, Results
from assay.suites import load, run, tune

__all__ = ["AssayError", "Result", "Results", "Solution", "bench", "load", "run", "tune"]
