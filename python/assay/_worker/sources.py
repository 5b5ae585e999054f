"""A user's Python file: what it imports, learnt without running it, and loading it."""

from __future__ import annotations

import ast
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from .api import Failed, Invalid, unknown_name
from .dispatch import PACKAGE_FOLDER

# Only these are known to open no GPU as they are imported. A process that has opened one cannot be forked.
PRELOADED = ["numpy", "ml_dtypes", "torch", "triton"]

INSTALLED = tuple(
    os.path.join(folder, "")
    for folder in (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages(), PACKAGE_FOLDER)
)

_loaded: dict[str, ModuleType] = {}


@dataclass
class Scan:
    files: list[str]  # The file itself, and the user's own files that it leads to.
    preload: list[str]
    uses_torch: bool


def scan(file: str) -> Scan:
    """Raises Invalid if the file is not Python. It finds imports wherever they stand, but not those of importlib."""
    folders = _search_folders(file)
    files = [file]
    names: set[str] = set()
    for each in files:  # It grows.
        try:
            tree = parse(each)
        except Invalid:
            if each == file:
                raise
            continue  # If it is really imported, Python says what is wrong with it.
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and node.attr == "compile" and ast.unparse(node.value) != "re":
                names.add("torch.compile")
            for name, within in _imported_by(node, each):
                own = list(_own_files(name, within, folders))
                files += [path for path in dict.fromkeys(own) if path not in files]
                if not own and within is None:
                    names |= {name, name.partition(".")[0]}
    uses_torch = not names.isdisjoint(["torch", "triton"])  # A Triton kernel takes PyTorch's tensors.
    names.add("torch" if uses_torch else "numpy")
    preload = [name for name in PRELOADED if name in names]
    if uses_torch and "torch.compile" in names:
        preload.append("torch._dynamo")
    return Scan(files, preload, uses_torch)


def load(file: str) -> ModuleType:
    """Runs the file, once, as `import` would from its own folder; or from above its package, if it is in one."""
    if file in _loaded:
        return _loaded[file]
    folders = _search_folders(file)
    if any(_search_folders(other) != folders for other in _loaded):
        _forget_namesakes(folders)
    sys.path[:0] = folders
    name = os.path.relpath(file, folders[-1]).removesuffix(".py").removesuffix("/__init__").replace(os.sep, ".")
    if getattr(sys.modules.get(name), "__file__", None) == file:  # Another of the user's files has imported it.
        return _loaded.setdefault(file, sys.modules[name])
    if name in sys.modules or name in sys.stdlib_module_names:
        name += f"_{len(_loaded)}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        with open(file, "rb") as source:  # Cached bytecode would miss an edit within the same second.
            exec(compile(source.read(), file, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return _loaded.setdefault(file, module)


def find(file: str, entry: str) -> Any:
    """What a name such as "matmul" or "layer.forward" stands for in the file."""
    found: Any = load(file)
    for name in entry.split("."):
        if not hasattr(found, name):
            known = [key for key, value in getattr(found, "__dict__", {}).items() if callable(value) and key[0] != "_"]
            raise Failed(f"{os.path.basename(file)}: {unknown_name('function', name, known)}")
        found = getattr(found, name)
    return found


def parse(file: str) -> ast.Module:
    try:
        with open(file, "rb") as source:
            text = source.read()
        if b"\0" in text:
            raise Invalid(f"{os.path.basename(file)} has zero bytes, so it may be UTF-16; save it as UTF-8")
        return ast.parse(text, file)
    except SyntaxError as error:
        raise Invalid(f"{file}:{error.lineno}:{error.offset or 1}: {error.msg}") from None
    except (OSError, ValueError) as error:
        raise Invalid(f"cannot read {file}: {error}") from None


def _search_folders(file: str) -> list[str]:
    folder = root = os.path.dirname(file)
    while os.path.isfile(os.path.join(root, "__init__.py")) and root != os.path.dirname(root):
        root = os.path.dirname(root)
    return list(dict.fromkeys([folder, root]))


def _imported_by(node: ast.AST, file: str) -> Iterator[tuple[str, str | None]]:
    """Each dotted name, with the folder that it starts from if the import is relative."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, None) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        within = os.path.normpath(os.path.join(file, *[os.pardir] * node.level)) if node.level else None
        prefix = f"{node.module}." if node.module else ""
        yield from ((prefix + alias.name, within) for alias in node.names)
        if within is not None:
            yield "__init__", within


def _is_own(path: str | None) -> bool:
    return path is not None and not path.startswith(INSTALLED) and os.path.isfile(path)


def _find_top(name: str, folders: list[str]) -> ModuleSpec | None:
    """As `import` would with these folders first. Asking every finder also finds editable installations."""
    sys.path[:0] = folders
    try:
        return next(filter(None, (finder.find_spec(name, None) for finder in sys.meta_path)), None)
    finally:
        del sys.path[: len(folders)]


def _own_files(name: str, within: str | None, folders: list[str]) -> Iterator[str]:
    search = None if within is None else [within]
    for part in name.split("."):
        spec = _find_top(part, folders) if search is None else PathFinder.find_spec(part, search)
        if spec is None or (spec.origin is not None and not _is_own(spec.origin)):
            return
        if spec.origin is not None:
            yield spec.origin
        locations = spec.submodule_search_locations
        # A namespace package's list would search sys.path anew, so read what it has found.
        search = list(getattr(locations, "_path", locations) or [])


def _forget_namesakes(folders: list[str]) -> None:
    """A workload's folder and a solution's may each have a utils.py."""
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if "." in name or not isinstance(path, str) or not _is_own(path):
            continue
        spec = PathFinder.find_spec(name, folders)
        if spec is not None and spec.origin not in (None, path):
            for each in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[each]
