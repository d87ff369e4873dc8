"""How to read tests as callers: which calls are meant to fail, which values only stand in for real ones,
and what pytest passes to a test."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from typewright import types
from typewright.index.bodies import ancestors
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Parameter, last_name
from typewright.types import ANY, Named, Type
from typewright.types.system import TypeSystem

_MOCK_MODULES = frozenset({"unittest", "mock", "pytest", "_pytest", "pytest_mock", "pretend"})


def expects_exception(node: ast.AST, *, by_try: bool = True) -> bool:
    """Whether a test's code lies in ``with raises(...)``, in ``assertRaises(...)`` or in a ``try``."""
    for outer in ancestors(node):
        heads = [item.context_expr for item in outer.items] if isinstance(outer, ast.With) else [outer]
        if any(isinstance(head, ast.Call) and "raises" in last_name(head).lower() for head in heads):
            return True
        if by_try and isinstance(outer, ast.Try) and outer.handlers and node in outer.body:
            return True
        node = outer
    return False


class Context:
    def __init__(self, system: TypeSystem) -> None:
        self._index = system.index
        self._annotations = system.annotations

    def without_doubles(self, type_: Type) -> Type:
        """A class that tests define becomes its base from the project or a dependency; a mock, ``Any``."""
        return types.transformed(type_, self._real) if self._index.context else type_

    def _real(self, part: Type) -> Type:
        if not isinstance(part, Named):
            return part
        if part.module.partition(".")[0] in _MOCK_MODULES - self._index.packages:
            return ANY
        if part.module not in self._classes or self._index.module(part.module):
            return part
        cls = self._classes[part.module].get(part.name)
        line = self._index.hierarchy.mro(cls) if cls else []
        base = self._annotations.of_symbol(next((each for each in line if not each.module.is_context), None))
        return self._real(base) if base else ANY

    @cached_property
    def _classes(self) -> dict[str, dict[str, Class]]:
        found: dict[str, dict[str, Class]] = {}
        for module in self._index.context:
            found.setdefault(module.name, {}).update((cls.qualname, cls) for cls in module.classes)
        return found

    def values(self, parameter: Parameter) -> list[Mention]:
        """The expressions that give a test's parameter its value, through ``parametrize`` or a fixture."""
        test = parameter.function
        if given := list(self._parametrized(test, parameter.name)):
            return given
        visible = [each for each in self._fixtures.get(parameter.name, ()) if _is_visible(each, test)]
        if not visible or not (test.name.startswith("test") or "fixture" in test.decorator_names):
            return []
        fixture = max(visible, key=lambda each: (each.module is test.module, len(each.module.path.parts)))
        results = fixture.body.yields or fixture.body.returns
        return [(fixture, each.value) for each in results if each.value]

    def _parametrized(self, test: Function, name: str) -> Iterator[Mention]:
        for decorator in test.node.decorator_list:
            match decorator:
                case ast.Call(called, [listed, table, *_]) if last_name(called) == "parametrize":
                    names = _names(listed)
                    table = getattr(self._index.resolve(test.parent, table), "value", None) or table
                    for row in getattr(table, "elts", ()) if name in names else ():
                        is_marked = isinstance(row, ast.Call) and last_name(row) == "param"
                        cells = row.args if is_marked else getattr(row, "elts", ()) if names[1:] else [row]
                        if len(cells) == len(names):
                            yield test.parent, cells[names.index(name)]

    @cached_property
    def _fixtures(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for function in (function for module in self._index.context for function in module.functions):
            if "fixture" in function.decorator_names:
                found.setdefault(function.name, []).append(function)
        return found


def _names(listed: ast.expr) -> list[str]:
    words = (str(each.value) for each in getattr(listed, "elts", [listed]) if isinstance(each, ast.Constant))
    return ",".join(words).replace(",", " ").split()


def _is_visible(fixture: Function, test: Function) -> bool:
    path = fixture.module.path
    is_shared = path.name == "conftest.py" and test.module.path.is_relative_to(path.parent)
    return fixture is not test and (is_shared or fixture.parent in test.enclosing())
