"""One model of a module's interface, filled from source, from a stub or from the running module."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from typewright.workspace.source import expression

ParameterKind = Literal["positional-only", "positional or keyword", "*args", "keyword-only", "**kwargs"]
# `descriptor` is an attribute of instances that is neither a function nor a property, such as a slot.
# `opaque` exists, and nothing more is known of it.
Kind = Literal[
    "function", "class", "property", "descriptor", "variable", "alias", "import", "module", "opaque"
]
Binding = Literal["instance", "class", "static"]
UNKNOWN_VALUE = "..."


@dataclass(frozen=True)
class Parameter:
    """``annotation`` and ``default`` are source text, empty where there is none.

    ``is_named`` is false where a binding generator made the name up, as with ``arg0``.
    """

    name: str
    kind: ParameterKind
    annotation: str = ""
    default: str = ""
    is_named: bool = True

    @property
    def by_position(self) -> bool:
        return self.kind in ("positional-only", "positional or keyword")

    @property
    def by_keyword(self) -> bool:
        return self.kind in ("positional or keyword", "keyword-only")

    @property
    def stars(self) -> str:
        return {"*args": "*", "**kwargs": "**"}.get(self.kind, "")

    @property
    def spelled(self) -> str:
        """The parameter for a message, without its type."""
        return f"{self.stars}{self.name}{'=' if self.default else ''}{self.default}"


@dataclass(frozen=True)
class Signature:
    """A method's signature is kept as callers see it, without ``self`` or ``cls``."""

    parameters: tuple[Parameter, ...]
    returns: str = ""
    line: int = 0
    column: int = 0

    @property
    def positional(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.by_position]

    def of_kind(self, kind: ParameterKind) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.kind == kind]

    @property
    def takes_anything(self) -> bool:
        return [parameter.kind for parameter in self.parameters] == ["*args", "**kwargs"]

    @property
    def spelled(self) -> str:
        """The parameters and their types, for a message."""
        parts = (f"{p.stars}{p.name}{': ' if p.annotation else ''}{p.annotation}" for p in self.parameters)
        return f"({', '.join(parts)})"

    def with_python_defaults(self) -> Signature:
        """Without the defaults that come before a required parameter: binders allow them, Python does not."""
        required = [index for index, p in enumerate(self.parameters) if p.by_position and not p.default]
        last = max(required, default=0)
        early = (replace(parameter, default="") for parameter in self.parameters[:last])
        return replace(self, parameters=(*early, *self.parameters[last:]))

    def bound(self) -> Signature:
        return replace(self, parameters=self.parameters[1:]) if self.positional else self


@dataclass(frozen=True, kw_only=True)
class Definition:
    """A name in a module or a class.

    Attributes:
        signatures: A function's overloads; none where the runtime does not tell.
        is_async: None where either spelling would be right.
        is_writable: Whether a property has a setter; None where that is unknown.
        annotation: A variable's or a property's type, as text.
        value: A variable's value, as text.
        target: What an import or an alias stands for; at run time, the key of a class or a module's name.
        home: The module that a runtime object says it comes from.
        bases: Dotted names as written; at run time, keys of classes.
        traits: Facts with no field of their own, such as ``enum``, ``native`` or ``type-only``.
    """

    name: str
    kind: Kind
    line: int = 1
    column: int = 1
    signatures: tuple[Signature, ...] = ()
    binding: Binding = "instance"
    is_async: bool | None = None
    is_writable: bool | None = None
    annotation: str = ""
    value: str = ""
    target: str = ""
    home: str = ""
    doc: str = ""
    bases: tuple[str, ...] = ()
    members: Mapping[str, Definition] = field(default_factory=dict)
    traits: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Interface:
    """A module's names. ``exported`` is its ``__all__``, and ``stars`` the modules that it imports whole."""

    name: str
    members: Mapping[str, Definition]
    exported: tuple[str, ...] | None = None
    stars: tuple[str, ...] = ()


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_private(name: str) -> bool:
    return name.startswith("_") and not is_dunder(name)


def is_operator(name: str) -> bool:
    """Whether it is a special method that Python itself calls, and always by position."""
    return is_dunder(name) and name not in ("__init__", "__new__", "__call__", "__init_subclass__")


def is_spellable(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def is_library_module(name: str) -> bool:
    """Whether a submodule is for importing. Importing the others runs a program or needs test tools."""
    return is_spellable(name) and name not in ("__main__", "conftest", "test", "tests")


def dotted_name(node: ast.expr | None) -> str:
    """``a.b`` for ``a.b``, ``a.b[c]`` and ``a.b(c)``; empty for anything else."""
    while isinstance(node, ast.Subscript | ast.Call):
        node = node.value if isinstance(node, ast.Subscript) else node.func
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def last_name(node: ast.expr | None) -> str:
    return dotted_name(node).rpartition(".")[2]


def literal(text: str) -> tuple[object] | None:
    """The value that the text spells, in a tuple so that ``None`` is a value too."""
    node = expression(text) if text != UNKNOWN_VALUE else None
    try:
        return None if node is None else (ast.literal_eval(node),)
    except (ValueError, TypeError, RecursionError, OverflowError):
        return None
