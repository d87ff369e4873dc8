"""One model of a module's interface, filled from a stub or from the running module."""

from __future__ import annotations

import ast
import keyword
from dataclasses import dataclass, replace
from typing import Literal, get_args

from typewright.index.symbols import Import
from typewright.types import ANY, Type
from typewright.workspace.source import expression

ParameterKind = Literal["positional-only", "positional or keyword", "*args", "keyword-only", "**kwargs"]
PARAMETER_KINDS = get_args(ParameterKind)  # in the order of inspect's, and of the index's
# `descriptor` is an attribute of instances that is neither a function nor a property, such as a slot.
# `opaque` exists, and nothing more is known of it.
Kind = Literal[
    "function", "class", "property", "descriptor", "variable", "alias", "import", "module", "opaque"
]
Binding = Literal["instance", "class", "static"]
UNKNOWN_VALUE = "..."


@dataclass(frozen=True)
class Parameter:
    """``annotation`` and ``default`` are source text, empty where there is none; ``type`` is the
    annotation's meaning.

    ``is_named`` is false where a binding generator made the name up, as with ``arg0``.
    ``classes`` names the class of a default at run time, and its ancestors.
    """

    name: str
    kind: ParameterKind
    annotation: str = ""
    default: str = ""
    is_named: bool = True
    type: Type = ANY
    classes: tuple[str, ...] = ()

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
    result: Type = ANY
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


@dataclass(frozen=True)
class Transform:
    """The arguments of a ``dataclass_transform``. ``changed`` names the switches that leave their default."""

    changed: frozenset[str]
    field_specifiers: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Definition:
    """A name in a module or a class.

    Attributes:
        signatures: A function's overloads; none where the runtime does not tell.
        is_async: None where either spelling would be right.
        is_writable: Whether a property has a setter; None where that is unknown.
        annotation: A variable's or a property's type, as text; ``type`` is its meaning.
        value: A variable's value, as text.
        classes: The full names of a running value's class and of its ancestors.
        target: At run time, the key of a class or a module's name.
        home: The module that a runtime object says it comes from.
        traits: Facts with no field of their own, such as ``enum``, ``native`` or ``type-only``.
    """

    name: str
    kind: Kind
    signatures: tuple[Signature, ...] = ()
    binding: Binding = "instance"
    is_async: bool | None = None
    is_writable: bool | None = None
    annotation: str = ""
    type: Type = ANY
    value: str = ""
    classes: tuple[str, ...] = ()
    target: str = ""
    home: str = ""
    doc: str = ""
    transform: Transform | None = None
    traits: frozenset[str] = frozenset()


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_private(name: str) -> bool:
    return name.startswith("_") and not is_dunder(name)


def is_operator(name: str) -> bool:
    """Whether it is a special method that Python itself calls, and always by position."""
    return is_dunder(name) and name not in ("__init__", "__new__", "__call__", "__init_subclass__")


def as_operator(signature: Signature) -> Signature:
    """A special method's signature as Python itself calls it: by position, whatever the names."""
    parameters = (
        replace(p, kind="positional-only", is_named=False) if p.by_position else p
        for p in signature.parameters
    )
    return replace(signature, parameters=tuple(parameters))


def is_spellable(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def is_reexport(found: Import) -> bool:
    """Whether it is written as ``import a as a`` or ``from m import a as a``."""
    return any(alias.asname == alias.name == found.name for alias in found.statement.names)


def literal(text: str) -> tuple[object] | None:
    """The value that the text spells, in a tuple so that ``None`` is a value too."""
    node = expression(text) if text != UNKNOWN_VALUE else None
    try:
        return None if node is None else (ast.literal_eval(node),)
    except (ValueError, TypeError, RecursionError, OverflowError):
        return None
