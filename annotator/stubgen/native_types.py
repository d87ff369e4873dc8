"""The ``native-types`` setting: the Python type to write for a native type that has no Python name."""

from __future__ import annotations

import ast
import typing
from collections.abc import Callable

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Scope, dotted_name
from typewright.report.errors import TypewrightError
from typewright.types import Type
from typewright.types.reading import Annotations
from typewright.workspace.settings import Settings
from typewright.workspace.source import expression

_ADVICE = "write an annotation with full names, such as `list[pkg.Tensor] | None`"


def not_a_type(settings: Settings, key: str, reason: str) -> TypewrightError:
    cause = f"setting `native-types`: {settings.native_types[key]!r} for `{key}` is not a type: {reason}"
    return TypewrightError(cause, settings.file, code="settings")


def parse_values(settings: Settings) -> dict[str, ast.expr]:
    """Cheap, so that a slip is reported before anything is imported."""
    parsed = {}
    for key, value in settings.native_types.items():
        if (node := expression(value)) is None:
            raise not_a_type(settings, key, _ADVICE)
        parsed[key] = node
    return parsed


def read_values(settings: Settings, index: Index, find: Callable[[str], Type | None]) -> dict[str, Type]:
    """``find`` gives the class that has a full name."""
    builtins = index.module("builtins")
    assert builtins is not None
    values: dict[str, Type] = {}
    for key, node in parse_values(settings).items():
        try:
            value = _FullNames(index, find).read(builtins, node)
        except LookupError as error:
            raise not_a_type(settings, key, f"no class is called `{error.args[0]}`; {_ADVICE}") from None
        if value is None or value == types.ELLIPSIS or isinstance(value, types.Parameters):
            raise not_a_type(settings, key, _ADVICE)
        values[key] = value
    return values


class _FullNames(Annotations):
    def __init__(self, index: Index, find: Callable[[str], Type | None]) -> None:
        super().__init__(index)
        self._find = find

    def read(self, scope: Scope, node: ast.expr) -> Type | None:
        if not (name := dotted_name(node)):
            return super().read(scope, node)
        name = f"typing.{name}" if name in typing.__all__ else name
        found = self.of_symbol(self._index.find(name)) if name.startswith("typing.") else self._find(name)
        if found is None:
            raise LookupError(name)
        return found
