"""What a test such as ``x is None`` or ``isinstance(x, str)`` says about a name's type."""

from __future__ import annotations

import ast

from typewright import types
from typewright.index.symbols import External, Function, Scope, Variable, dotted_name
from typewright.types import NONE, Type, union
from typewright.types.system import TypeSystem

_FALSE = types.literal(False)

_SIX: dict[str, list[Type]] = {"integer_types": [types.INT], "string_types": [types.STR]}


def tested_classes(system: TypeSystem, scope: Scope, node: ast.expr, depth: int = 0) -> list[Type] | None:
    """The classes in the second argument of ``isinstance``; None if one of them is unknown."""
    match node:
        case ast.Tuple(inner) | ast.List(inner):
            pass
        case ast.BinOp(left, ast.BitOr() | ast.Add(), right):
            inner = [left, right]
        case ast.Call(ast.Name("type"), [ast.Constant(None)]):
            return [NONE]
        case _:
            symbol = system.index.resolve(scope, node)
            if isinstance(symbol, Variable) and isinstance(symbol.value, ast.Tuple) and depth < 3:
                return tested_classes(system, symbol.scope, symbol.value, depth + 1)
            if isinstance(symbol, External) and (name := symbol.full_name).lower().endswith("types"):
                return _SIX.get(name.removeprefix("six."))  # a tuple, which no annotation can name
            found = system.annotations.read(scope, node)
            return [found] if found else None
    groups = [tested_classes(system, scope, each, depth) for each in inner]
    return None if None in groups else [cls for group in groups for cls in group or ()]


def narrowed(
    system: TypeSystem, scope: Scope, name: str, type_: Type | None, test: ast.expr, outcome: bool
) -> Type | None:
    """The type of the name, which may be dotted, where the test came out that way."""
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return narrowed(system, scope, name, type_, inner, not outcome)
        case ast.BoolOp(op, values) if isinstance(op, ast.And) == outcome:
            for value in values:
                type_ = narrowed(system, scope, name, type_, value, outcome)
        case ast.BoolOp(_, values) if type_:
            either = [narrowed(system, scope, name, type_, value, outcome) for value in values]
            return type_ if None in either or type_ in either else union(filter(None, either))
        case ast.Compare(
            left, [ast.Is() | ast.IsNot() | ast.Eq() | ast.NotEq() as op], [ast.Constant(value)]
        ):
            is_it = isinstance(op, ast.Is | ast.Eq) == outcome
            if dotted_name(left) == name and value is None:
                return NONE if is_it else _without(type_, NONE)
            if dotted_name(left) == name:
                return (
                    _without(type_, NONE) if is_it else _without(type_, _FALSE) if value is False else type_
                )
        case ast.Compare(left, [ast.In() | ast.NotIn() as op], _) if dotted_name(left) == name:
            return _without(type_, NONE) if isinstance(op, ast.In) == outcome else type_
        case ast.Name() | ast.Attribute() | ast.NamedExpr() if outcome:
            if dotted_name(getattr(test, "target", test)) == name:
                return _without(_without(type_, NONE), _FALSE)
        case ast.Call(ast.Name("callable" | "hasattr"), [subject, *_]) if (
            outcome and dotted_name(subject) == name
        ):
            return None
        case ast.Call(ast.Name("isinstance"), [subject, classes]) if dotted_name(subject) == name:
            return _by_class(system, type_, tested_classes(system, scope, classes), outcome)
        case ast.Call(called, [subject], []) if dotted_name(subject) == name:
            helper = system.index.resolve(scope, called)
            if isinstance(helper, Function) and (body := only_class_test(helper)):
                return narrowed(system, helper, helper.arguments[0].name, type_, body, outcome)
    return type_


def only_class_test(helper: Function) -> ast.expr | None:
    """The test in ``def is_text(x): return isinstance(x, str)``."""
    match helper.node.body[helper.has_docstring :]:
        case [ast.Return(ast.Call(ast.Name("isinstance")) as test)] if len(helper.arguments) == 1:
            return test
    return None


def _without(type_: Type | None, value: Type) -> Type | None:
    if type_ is None or value not in types.alternatives(type_):
        return type_
    rest = (
        types.without_none(type_) if value == NONE else union(m for m in types.members(type_) if m != value)
    )
    return None if rest == types.ANY else rest


def _by_class(
    system: TypeSystem, type_: Type | None, classes: list[Type] | None, is_one: bool
) -> Type | None:
    if not classes:
        return None if is_one else type_
    tested = union(classes)
    members = types.alternatives(type_) if type_ else ()
    matching = [member for member in members if system.is_assignable(member, tested)]
    if is_one:
        return union(matching) if matching and types.ANY not in members else tested
    rest = union(member for member in members if member not in matching) if matching else type_
    return None if rest == types.ANY else rest
