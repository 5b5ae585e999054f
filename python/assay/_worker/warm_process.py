"""The runtime of runtime.h: a process that imports PyTorch once for a run, and that workers are forked from."""

import contextlib
import ctypes
import gc
import importlib
import os
import signal
import sys
import warnings

from . import cpus

Preload = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
Fork = ctypes.CFUNCTYPE(ctypes.c_int32)

# What each worker would otherwise import for itself. For torch.compile that takes seconds.
IMPLIED = {
    "numpy": ["numpy.random", "assay.pickling"],
    "torch._dynamo": ["torch._inductor.compile_fx", "torch._inductor.codegen.cpp", "torch._inductor.lowering"],
}
OUR_MODULES = [".dispatch", ".function_solution", ".helper", ".solutions", ".workload_functions", ".workloads"]


class Runtime(ctypes.Structure):
    _fields_ = (("size", ctypes.c_uint64), ("preload", Preload), ("fork_process", Fork))


def _preload(name: bytes) -> None:
    gc.disable()
    for module in [name.decode(), *IMPLIED.get(name.decode(), [])]:
        with contextlib.suppress(Exception):  # The case that needs it meets the fault again, and reports it.
            importlib.import_module(module)
    gc.freeze()  # A worker's collections would otherwise touch, and so copy, every page of those modules.
    gc.enable()


def _fork() -> int:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Of OpenBLAS's threads, which it ends for a fork.
            child = os.fork()
    except OSError:
        return -1
    if child == 0:
        sys.dont_write_bytecode = True  # Users' folders stay clean.
    return child


def serve(library: str) -> None:
    for each in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(each, signal.SIG_DFL)
    cpus.remember()
    for module in OUR_MODULES:
        importlib.import_module(module, __package__)
    ctypes.CDLL(library).assay_runtime_serve(
        ctypes.byref(Runtime(ctypes.sizeof(Runtime), Preload(_preload), Fork(_fork)))
    )
