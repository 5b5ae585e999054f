"""The numbers that a file sets at its top level: reading them without running it, and running it with others."""

from __future__ import annotations

import ast
import itertools
import os
import sys
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from .._worker import sources

Number = int | float
Sizes = dict[str, Number]

_ARITHMETIC = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.List, ast.operator, ast.unaryop, ast.Load)
_numbers = itertools.count()


class SizedFile:
    """A name is a size if its last assignment is arithmetic on numbers. Element i of a tuple of numbers is NAME_i.

    Whatever the file computes from its sizes follows them.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._tree = sources.parse(path)
        self._constants: dict[str, tuple[ast.stmt, Any]] = {}
        for statement in self._tree.body:
            for name, value in _assignments(statement):
                self._constants.pop(name, None)
                if value is not None:
                    self._constants[name] = statement, value
        self.sizes: Sizes = {}
        for name, (_, value) in self._constants.items():
            self.sizes |= _parts(name, value)

    def binds(self, name: str) -> bool:
        """Whether running it may define that name."""
        for node in ast.walk(self._tree):
            if isinstance(node, ast.alias) and (node.asname or node.name) in (name, "*"):
                return True
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)) and node.name == name:
                return True
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name:
                return True
        return False

    def run(self, sizes: Mapping[str, Number], inherited: ModuleType | None = None) -> ModuleType:
        """A new module, which starts with the names of `inherited`."""
        body = []
        for statement in self._tree.body:
            body.append(statement)
            for name, (last, value) in self._constants.items():
                if last is statement and not sizes.keys().isdisjoint(parts := _parts(name, value)):
                    values = [sizes.get(*part) for part in parts.items()]
                    changed = type(value)(values) if isinstance(value, (tuple, list)) else values[0]
                    body.append(ast.parse("\n" * (statement.lineno - 1) + f"{name} = {changed!r}").body[0])

        module = ModuleType(f"assay_model_{next(_numbers)}")
        if inherited is not None:
            vars(module).update({name: each for name, each in vars(inherited).items() if not name.startswith("__")})
        module.__file__ = self.path
        sys.modules[module.__name__] = module  # Triton, torch.compile and dataclasses look a function's module up.
        if (folder := os.path.dirname(self.path)) not in sys.path:
            sys.path.insert(0, folder)
        exec(compile(ast.Module(body, []), self.path, "exec", dont_inherit=True), vars(module))
        return module


def _parts(name: str, value: Any) -> Sizes:
    if isinstance(value, (tuple, list)):
        return {f"{name}_{index}": each for index, each in enumerate(value)}
    return {name: value}


def _assignments(statement: ast.stmt) -> Iterator[tuple[str, Any]]:
    """Each name that it assigns to, with its value, or with None if that is no size."""
    if isinstance(statement, ast.Assign):
        for target in statement.targets:
            yield from _unpack(target, statement.value)
    elif isinstance(statement, ast.AnnAssign) and statement.value is not None:
        yield from _unpack(statement.target, statement.value)
    elif isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name):
        yield statement.target.id, None


def _unpack(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, Any]]:
    if isinstance(target, ast.Name):
        yield target.id, None if value is None else _evaluate(value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        values = value.elts if isinstance(value, (ast.Tuple, ast.List)) else []
        for index, each in enumerate(target.elts):
            yield from _unpack(each, values[index] if len(values) == len(target.elts) else None)


def _evaluate(expression: ast.expr) -> Any:
    if not all(isinstance(node, _ARITHMETIC) for node in ast.walk(expression)):
        return None
    try:
        value = eval(compile(ast.Expression(expression), "", "eval"), {})
    except (ArithmeticError, TypeError, ValueError):
        return None  # The file will say so when it runs.
    parts = value if isinstance(value, (tuple, list)) else [value]
    return value if all(isinstance(each, (int, float)) and abs(each) < 2**63 for each in parts) else None
