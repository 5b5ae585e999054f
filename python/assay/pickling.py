"""Carries the caller's functions to a worker, which is a fresh process.

cloudpickle copies the code of a script or a notebook, with the values that it uses. This adds what it lacks:
source lines, Triton's kernels, torch.compile's wrappers, and what the caller has changed in modules of their own.
"""

import dis
import importlib
import inspect
import io
import linecache
import marshal
import operator
import os
import pickle
import site
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cloudpickle

from assay import module_state

_INSTALLED = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    os.path.dirname(__file__),
)


def dumps(value: Any, on_cpu: bool = False) -> bytes:
    """With `on_cpu`, the copy has all of PyTorch's tensors in the host's memory."""
    already = cloudpickle.list_registry_pickle_by_value()
    own = {name: module for name, module in list(sys.modules.items()) if _is_callers(name, module)}
    copied = [module for name, module in own.items() if name not in already and not _can_be_imported(name, module)]
    for module in copied:
        cloudpickle.register_pickle_by_value(module)
    try:
        stream = io.BytesIO()
        pickler = _Pickler(stream, on_cpu)
        pickler.dump(value)
    finally:
        for module in copied:
            cloudpickle.unregister_pickle_by_value(module)
    states = {}  # Each apart, as a worker reads only those of the modules that it imports.
    for name in own.keys() - {module.__name__ for module in copied}:
        _Pickler(state := io.BytesIO(), on_cpu).dump(module_state.state_of(own[name], own))
        states[name] = state.getvalue()
    search_path = [os.path.abspath(folder) for folder in sys.path]
    return pickle.dumps((search_path, pickler.sources, pickler.imports, list(own), states, stream.getvalue()))


def load(file: str | os.PathLike[str]) -> Any:
    search_path, sources, imports, own, states, pickled = pickle.loads(Path(file).read_bytes())
    sys.path[:] = dict.fromkeys([*search_path, *sys.path])
    for name, lines in sources.items():
        # With no time of change, linecache never looks for the file.
        linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
    before = set(sys.modules)  # PyTorch is among them, and may seem the caller's own if it was built from source.
    value = pickle.loads(pickled)
    for name in sorted(imports & states.keys()):
        importlib.import_module(name)
    for name in sorted((states.keys() & sys.modules.keys()) - before):
        module_state.restore(sys.modules[name], pickle.loads(states[name]), own)
    return value


def _is_callers(name: str, module: object) -> bool:
    # Asking a lazy module for an attribute would import it.
    members = object.__getattribute__(module, "__dict__") if issubclass(type(module), types.ModuleType) else {}
    file = members.get("__file__")
    return (
        isinstance(file, str)
        and os.path.isabs(file)
        and file.endswith(".py")
        and not file.startswith(_INSTALLED)
        and name == members.get("__name__") != "__main__"
    )


def _can_be_imported(name: str, module: types.ModuleType) -> bool:
    """False for a test's module, and for a file that was loaded by its path."""
    if "@pytest_ar" in vars(module):
        return False
    parent = sys.modules.get(name.rpartition(".")[0])
    if "." in name and parent is None:
        return False
    specs = (finder.find_spec(name, getattr(parent, "__path__", None)) for finder in sys.meta_path)
    spec = next(filter(None, specs), None)
    return spec is not None and spec.origin == module.__file__


class _Pickler(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO, on_cpu: bool) -> None:
        super().__init__(stream)
        self._on_cpu = on_cpu
        self.sources: dict[str, list[str]] = {}
        """Triton compiles a kernel from its text, and a traceback quotes it. A notebook's is in no file."""
        self.imports: set[str] = set()
        """What the copied functions import when they are called."""

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is types.CodeType:
            self.sources.setdefault(value.co_filename, linecache.getlines(value.co_filename))
            self.imports.update(_imported_by(value))
            return marshal.loads, (marshal.dumps(value),)  # cloudpickle would drop the file's name.
        elif kind is types.FunctionType and "get_compiler_config" in vars(value):
            if compiled := _reduce_compiled(value):
                return compiled
        elif str(kind.__module__).startswith("triton."):
            if kernel := _reduce_kernel(value):
                return kernel
        elif is_tensor(value) and kind is sys.modules["torch"].Tensor:  # A Parameter pickles such a one.
            return _reduce_tensor(value.detach().cpu() if self._on_cpu else value)
        return super().reducer_override(value)


def _imported_by(code: types.CodeType) -> Iterator[str]:
    module = ""
    for each in dis.get_instructions(code):
        if each.opname == "IMPORT_NAME":
            yield (module := each.argval)
        elif each.opname == "IMPORT_FROM":
            yield f"{module}.{each.argval}"
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _imported_by(inner)


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _call(function: Callable[..., Any], argument: Any, keywords: dict[str, Any]) -> Any:
    return function(argument, **keywords)


def _reduce_tensor(tensor: Any) -> Any:
    """PyTorch cannot unpickle its newer types, such as the 8-bit floats, so they travel as integers."""
    torch = sys.modules["torch"]
    if str(tensor.dtype).startswith(("torch.float8", "torch.float4", "torch.uint16", "torch.uint32", "torch.uint64")):
        integers = tensor.detach().view(getattr(torch, f"int{8 * tensor.element_size()}"))
        return operator.methodcaller("view", tensor.dtype), (integers,)
    return tensor.__reduce_ex__(pickle.HIGHEST_PROTOCOL)


def _reduce_kernel(kernel: Any) -> Any:
    """A kernel holds locks and compiled code. The worker decorates its function anew, to compile or to interpret."""
    kind, jit = type(kernel), sys.modules["triton"].jit
    if kind.__name__ == "ConstexprFunction":
        return kind, (kernel.fn,)
    if kind.__name__ == "InterpretedFunction":
        options = kernel.kwargs
    elif kind.__name__.endswith("JITFunction"):
        names = list(inspect.signature(kind).parameters)[1:]
        options = {name: getattr(kernel, "_repr" if name == "repr" else name) for name in names}
    else:
        return None
    decorator = kind if kind.__name__ == "GluonJITFunction" else jit
    return _call, (decorator, kernel.fn, options), {"pre_run_hooks": kernel.pre_run_hooks}


def _reduce_compiled(wrapper: types.FunctionType) -> Any:
    """What torch.compile returns, as the function and the context that compiles it. A module pickles itself so."""
    context = inspect.getclosurevars(wrapper).nonlocals.get("self")
    if not type(context).__module__.startswith("torch._dynamo"):
        return None
    return _call, (context, vars(wrapper)["_torchdynamo_orig_callable"], {})
