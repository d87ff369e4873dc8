"""The constructors that Python makes from a class's fields: those of dataclasses and named tuples."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from typewright.index.index import Index
from typewright.index.symbols import Class, Kind, Variable, last_name


@dataclass(frozen=True, slots=True)
class Field:
    """A field as a parameter. With a ``default_factory``, ``default`` is the whole ``field(...)``."""

    name: str
    kind: Kind
    variable: Variable
    annotation: ast.expr
    default: ast.expr | None
    is_variadic = False

    @property
    def is_positional(self) -> bool:
        return self.kind is Kind.ORDINARY


class GeneratedConstructor(NamedTuple):
    parameters: tuple[Field, ...]


def generated_constructor(index: Index, cls: Class) -> GeneratedConstructor | None:
    """None for a class that has an ``__init__`` of its own, or fields that we cannot see."""
    for ancestor in index.hierarchy.mro(cls):
        if "__init__" in ancestor.bindings or "__new__" in ancestor.bindings:
            return None
        if any(last_name(base) == "NamedTuple" for base in ancestor.node.bases):
            return GeneratedConstructor(tuple(_fields(ancestor, is_keyword_only=False)))
        options = _dataclass_options(index, ancestor)
        if options is not None and options.get("init", True):
            return None if index.hierarchy.has_unknown_base(cls) else _of_dataclass(index, ancestor)
    return None


def _of_dataclass(index: Index, cls: Class) -> GeneratedConstructor:
    found: dict[str, Field] = {}
    for level in reversed(index.hierarchy.mro(cls)):
        if (options := _dataclass_options(index, level)) is not None:
            found.update((field.name, field) for field in _fields(level, bool(options.get("kw_only"))))
    return GeneratedConstructor(tuple(sorted(found.values(), key=lambda field: not field.is_positional)))


def _dataclass_options(index: Index, cls: Class) -> dict[str | None, object] | None:
    for decorator in cls.node.decorator_list:
        called = decorator.func if isinstance(decorator, ast.Call) else decorator
        if index.qualified(cls.parent, called) == "dataclasses.dataclass":
            return _options(decorator)
    return None


def _options(node: ast.expr | None) -> dict[str | None, object]:
    keywords = node.keywords if isinstance(node, ast.Call) else []
    return {k.arg: k.value.value if isinstance(k.value, ast.Constant) else k.value for k in keywords}


def _fields(cls: Class, is_keyword_only: bool) -> Iterator[Field]:
    for name, (variable, *_) in cls.bindings.items():
        if not isinstance(variable, Variable) or variable.annotation is None:
            continue
        default, marker, options = variable.value, ast.unparse(variable.annotation), {}
        if isinstance(default, ast.Call) and last_name(default) == "field":
            options = _options(default)
            given = next((k.value for k in default.keywords if k.arg == "default"), None)
            default = default if "default_factory" in options else given
        if marker.endswith("KW_ONLY"):
            is_keyword_only = True
        elif "ClassVar" not in marker and options.get("init", True):
            kind = Kind.KEYWORD_ONLY if options.get("kw_only", is_keyword_only) else Kind.ORDINARY
            yield Field(name, kind, variable, variable.annotation, default)
