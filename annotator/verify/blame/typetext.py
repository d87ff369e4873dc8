"""Reads the types that mypy names in its messages back into values."""

from __future__ import annotations

import ast
from functools import cached_property

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Class, Import, Module, dotted_name
from typewright.types import ELLIPSIS, NONE, Named, Parameters, Type
from typewright.types.reading import Annotations, external_type
from typewright.workspace.source import quoted_expression

_UNKNOWN_MODULE = "?"
_STANDARD_MODULES = (
    "builtins typing collections types os pathlib io datetime decimal fractions re functools".split()
)
_ANY_CALLABLE = types.CALLABLE.of(ELLIPSIS, types.ANY)


def is_unplaced(type_: Type) -> bool:
    """Whether it is a class of which only the short name is known."""
    return isinstance(type_, Named) and type_.module == _UNKNOWN_MODULE


class TypeReader:
    def __init__(self, index: Index, annotations: Annotations) -> None:
        self._index, self._annotations = index, annotations

    def read(self, text: str, near: Module) -> Type | None:
        """mypy shortens names unless two in one message clash; those of ``near`` are tried first."""
        text = text.strip('"')
        if text.startswith(("def ", "overloaded function")):
            return _ANY_CALLABLE
        if text == "Module":
            return Named("types", "ModuleType")
        node = quoted_expression(text)
        found = self._type(node, near) if node else None
        return found or (_ANY_CALLABLE if text.startswith("Callable[") else None)

    def _type(self, node: ast.expr, near: Module) -> Type | None:
        match node:
            case ast.Constant(None):
                return NONE
            case ast.Constant(value) if value is ...:
                return ELLIPSIS
            case ast.Name() | ast.Attribute():
                return self._named(dotted_name(node), near)
            case ast.BinOp(left, ast.BitOr(), right):
                sides = self._all([left, right], near)
                return types.union(sides) if sides else None
            case ast.List(items):
                inner = self._all(items, near)
                return None if inner is None else Parameters(inner)
            case ast.Subscript(ast.Name("Literal"), inside):
                return _literals(inside)
            case ast.Subscript(head, inside):
                generic = self._type(head, near)
                args = self._all(inside.elts if isinstance(inside, ast.Tuple) else [inside], near)
                if not isinstance(generic, Named) or args is None:
                    return None
                if generic in (types.special("Union"), types.special("Optional")):  # older versions
                    return types.union([*args, NONE] if generic.name == "Optional" else args)
                return generic.of(*args)
        return None

    def _all(self, nodes: list[ast.expr], near: Module) -> tuple[Type, ...] | None:
        found = tuple(filter(None, (self._type(node, near) for node in nodes)))
        return found if len(found) == len(nodes) else None

    def _named(self, name: str, near: Module) -> Type | None:
        if "." in name:
            return self._annotations.of_symbol(self._index.find(name)) or external_type(name)
        if name == "function":
            return _ANY_CALLABLE
        if name in ("Any", "Never", "Self"):
            return types.NEVER if name == "Never" else types.special(name)
        own = self._classes.get(name, [])
        # We add imports for checkers ourselves, and a second run must read the name as this one does.
        is_added = any(getattr(each, "for_checking_only", False) for each in near.bindings.get(name, ()))
        seen = None if is_added else self._index.lookup(near, name)
        if isinstance(seen, Class) and seen.name == name and not seen.is_local:
            return self._annotations.of_symbol(seen)
        for module in filter(None, map(self._index.module, _STANDARD_MODULES)):
            is_own = any(not isinstance(bound, Import) for bound in module.bindings.get(name, ()))
            if (
                is_own
                and not own
                and (found := self._annotations.of_symbol(self._index.member(module, name)))
            ):
                return found
        if len(own) == 1 and not own[0].is_local:
            return self._annotations.of_symbol(own[0])
        # Type variables are not classes, and may stand for anything.
        return types.ANY if len(name.strip("_")) == 1 else Named(_UNKNOWN_MODULE, name)

    def classes_called(self, name: str) -> list[Class]:
        return self._classes.get(name.rpartition(".")[2], [])

    @cached_property
    def _classes(self) -> dict[str, list[Class]]:
        found: dict[str, list[Class]] = {}
        for module in self._index.modules:
            for cls in module.classes:
                found.setdefault(cls.name, []).append(cls)
        return found


def _literals(node: ast.expr) -> Type | None:
    try:
        given = ast.literal_eval(node)
    except (ValueError, TypeError):  # a member of an enumeration
        return None
    values = given if isinstance(given, tuple) else (given,)
    if not all(value is None or isinstance(value, str | bytes | int) for value in values):
        return None
    return types.union(NONE if value is None else types.literal(value) for value in values)
