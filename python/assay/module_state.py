"""The values in a module of the caller's own. A worker imports it anew, which would undo `kernels.BLOCK = 64`, and
draw other numbers for `W = torch.randn(8, 8)`."""

import functools
import sys
import types
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

Path = tuple[str | int, ...]


class State(NamedTuple):
    constants: dict[str, Any]  # Numbers, strings and tensors, and plain containers of those.
    tensors: dict[Path, Any]  # Also those in layers, objects, default arguments and closures.


def state_of(module: types.ModuleType, own: Collection[str]) -> State:
    """`own` names the caller's modules. Tensors include NumPy's arrays."""
    constants = {name: value for name, value in _members(module).items() if _is_constant(value)}
    return State(constants, dict(_tensors_in(_members(module), own, (), set())))


def restore(module: types.ModuleType, state: State, own: Collection[str]) -> None:
    """In place where that can be, as a view, a default argument or another module may hold the same object."""
    refilled: dict[int, Any] = {}
    # If the caller has bound a name anew, the old tensor is for what else holds it. So that comes last.
    for path, old in sorted(_tensors_in(_members(module), own, (), set()), key=lambda each: len(each[0])):
        if path in state.tensors and _refill(old, state.tensors[path]):
            refilled[id(old)] = state.tensors[path]

    def merged(old: Any, new: Any) -> Any:
        if id(old) in refilled and refilled[id(old)] is new:
            return old
        if type(new) in (list, tuple) and type(old) is type(new):
            items = [merged(old[index], each) if index < len(old) else each for index, each in enumerate(new)]
            if type(new) is tuple:
                return tuple(items)
            old[:] = items
        elif type(new) in (dict, set) and isinstance(old, type(new)):
            new = {key: merged(old.get(key), each) for key, each in new.items()} if type(new) is dict else new
            old.clear()
            old.update(new)
        else:
            return new
        return old

    for name, value in state.constants.items():
        vars(module)[name] = merged(vars(module).get(name), value)


def _members(module: types.ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(module).items() if not name.startswith("__")}


def _is_a(value: object, module: str, name: str) -> bool:
    return issubclass(type(value), getattr(sys.modules.get(module), name, ()))


def _is_tensor(value: Any) -> bool:
    if _is_a(value, "torch", "Tensor"):
        return type(value) in (sys.modules["torch"].Tensor, sys.modules["torch"].nn.Parameter)
    return _is_a(value, "numpy", "ndarray") and type(value).__name__ == "ndarray" and not value.dtype.hasobject


def _is_constant(value: Any, around: tuple[int, ...] = ()) -> bool:
    if type(value) in (tuple, list, set, dict):
        parts = [*value, *value.values()] if type(value) is dict else value
        return id(value) not in around and all(_is_constant(each, (*around, id(value))) for each in parts)
    return (
        value is None or type(value) in (bool, int, float, str) or _is_a(value, "numpy", "number") or _is_tensor(value)
    )


def _tensors_in(value: Any, own: Collection[str], path: Path, seen: set[int]) -> Iterator[tuple[Path, Any]]:
    if _is_tensor(value):
        yield path, value
    elif id(value) not in seen and len(path) < 64 and (parts := _parts(value, own)):
        seen.add(id(value))
        for key, each in parts.items():
            if type(key) in (str, int):
                yield from _tensors_in(each, own, (*path, key), seen)


def _parts(value: Any, own: Collection[str]) -> dict[Any, Any]:
    kind = type(value)
    if issubclass(kind, dict):
        return dict(value)
    if issubclass(kind, (list, tuple)):
        return dict(enumerate(value))
    if kind is functools.partial:
        return {"func": value.func, **dict(enumerate(value.args)), **value.keywords}
    if kind is types.MethodType:
        return {"self": value.__self__}
    if kind is types.CellType:
        try:
            return {"contents": value.cell_contents}
        except ValueError:  # It is empty.
            return {}
    if kind is types.FunctionType and value.__module__ in own:
        return {name: getattr(value, name) for name in ("__defaults__", "__kwdefaults__", "__closure__", "__dict__")}
    if issubclass(kind, type):
        return dict(vars(value)) if value.__module__ in own else {}
    if kind.__module__ in own or kind is types.SimpleNamespace or _is_a(value, "torch.nn", "Module"):
        return dict(getattr(value, "__dict__", {}))
    return {}


def _refill(old: Any, new: Any) -> bool:
    if type(old) is not type(new):
        return False
    is_alike = (old.shape, old.dtype) == (new.shape, new.dtype)
    if _is_a(old, "numpy", "ndarray"):
        if is_alike and old.flags.writeable:
            old[...] = new
            return True
        return False
    if not old.layout == new.layout == sys.modules["torch"].strided or old.is_meta or new.is_meta or old.is_quantized:
        return False
    if is_alike and (old.device, old.stride()) == (new.device, new.stride()) and 0 not in old.stride():
        old.data.copy_(new.data)
    else:
        old.data = new.data
    return True
