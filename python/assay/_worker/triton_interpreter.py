"""Triton's interpreter: it runs kernels on the cpu backend, and never on a GPU's."""

import importlib
import os
import sys
from typing import Any

from .api import Unsupported, warn
from .tensors import need

_is_adapted = False


def enable() -> None:
    """Call it before the user's file is loaded: `triton.jit` chooses as it decorates."""
    global _is_adapted
    triton = need("triton")
    if _is_adapted or "cpu" in triton.backends.backends:  # That build compiles for CPUs.
        return
    _is_adapted = True
    os.environ["TRITON_INTERPRET"] = "1"
    interpreter = importlib.import_module("triton.runtime.interpreter")
    interpreted, run = interpreter.InterpretedFunction, interpreter.InterpretedFunction.run

    def run_and_warn(kernel: Any, *args: Any, **kwargs: Any) -> Any:
        warn("it ran in Triton's interpreter, which checks a kernel; its time says nothing of a GPU's")
        return run(kernel, *args, **kwargs)

    def call_interpreted(function: Any, *args: Any, **kwargs: Any) -> Any:
        return interpreted(function.fn)(*args, **kwargs)

    interpreted.run = run_and_warn
    # The warm process serves GPUs too, so Triton's own functions, such as tl.sum, were decorated for compiling.
    triton.JITFunction.__call__ = call_interpreted
    # Its timer needs a GPU, and nothing is to be learnt here: the first configuration wins.
    triton.runtime.Autotuner._bench = lambda *_, **__: [0.0, 0.0, 0.0]
    _widen_bf16_products(interpreter, triton.language)


def forbid(backend: str) -> None:
    if "triton" not in sys.modules and "TRITON_INTERPRET" not in os.environ:
        return

    def refuse(*_: object, **__: object) -> None:
        raise Unsupported(
            f"Triton's interpreter would run it on the CPU, so its time would not be {backend}'s; "
            "unset TRITON_INTERPRET, or use the cpu backend"
        )

    try:
        importlib.import_module("triton.runtime.interpreter").InterpretedFunction.run = refuse
    except ImportError:
        return  # Then it cannot run either.


def _widen_bf16_products(interpreter: Any, language: Any) -> None:
    """The interpreter keeps bf16 as 16-bit integers, and its tl.dot multiplies those."""
    create_dot = interpreter.InterpreterBuilder.create_dot

    def widened(operand: Any) -> Any:
        if operand.dtype != language.bfloat16 or operand.data.dtype != "uint16":
            return operand
        return interpreter.TensorHandle((operand.data.astype("uint32") << 16).view("float32"), language.float32)

    def create_wide_dot(builder: Any, a: Any, b: Any, *rest: Any) -> Any:
        return create_dot(builder, widened(a), widened(b), *rest)

    interpreter.InterpreterBuilder.create_dot = create_wide_dot
