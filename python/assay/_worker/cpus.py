"""The threads of PyTorch and of NumPy's BLAS, and the CPUs that they run on."""

import ctypes
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

BLAS_SETTERS = [
    "scipy_openblas_set_num_threads64_",
    "scipy_openblas_set_num_threads",
    "openblas_set_num_threads64_",
    "openblas_set_num_threads",
    "MKL_Set_Num_Threads",
]

_allowed: set[int] = set()


def remember() -> None:
    """Call it before a backend has pinned the caller."""
    _allowed.update(os.sched_getaffinity(0))


def set_threads(count: int) -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(count)
    if core := sys.modules.get("numpy._core._multiarray_umath") or sys.modules.get("numpy.core._multiarray_umath"):
        library = ctypes.CDLL(core.__file__)  # A look-up in it also searches the libraries that it needs.
        for name in BLAS_SETTERS:
            if hasattr(library, name):
                getattr(library, name)(count)
        # That has started OpenBLAS's threads, which would spin through the first samples. A product starts them again.
        if hasattr(library, "blas_thread_shutdown_"):
            library.blas_thread_shutdown_()


def run_apart(task: Callable[[], Result]) -> Result:
    """Runs it on a new thread that may use every CPU.

    The caller may be pinned to one CPU, which a team of OpenMP's would inherit. This team ends with its thread, so
    none of it spins during a measurement. PyTorch's modes belong to a thread too, so a solution's do not apply.
    """
    with ThreadPoolExecutor(1, initializer=os.sched_setaffinity, initargs=(0, _allowed)) as thread:
        return thread.submit(task).result()
