"""How a wrapper hands its arguments to the function that it wraps, and the result back."""

from __future__ import annotations

import ast
import enum
from collections.abc import Sequence

from typewright.index.bodies import parent
from typewright.index.endings import falls_through
from typewright.index.symbols import Function, Kind, Parameter, dotted_name

_CHANGING_METHODS = frozenset({"clear", "pop", "popitem", "setdefault", "update"})


class Passing(enum.IntEnum):
    """How a wrapper forwards its arguments, from the least changed to the most."""

    EVERYTHING = enum.auto()  # `*args, **kwargs`, untouched
    ADJUSTED = enum.auto()  # the same parameters, but named one by one
    REKEYED = enum.auto()  # the wrapper adds, takes or renames keywords on the way
    OTHER = enum.auto()


def passing(wrapper: Function, parameters: Sequence[Parameter], call: ast.Call) -> Passing:
    """How the call passes on the parameters, which are the wrapper's."""
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    names = [dotted_name(node.value if isinstance(node, ast.Starred) else node) for node in given]
    stars = sum(isinstance(node, ast.Starred) for node in call.args)
    stars += sum(keyword.arg is None for keyword in call.keywords)
    variadic = [parameter for parameter in parameters if parameter.is_variadic]
    if stars != len(variadic) or len(names) != len(parameters):
        return Passing.OTHER
    if any(p.kind is Kind.VAR_KEYWORD and _is_changed(wrapper, p) for p in parameters):
        return Passing.REKEYED
    if names != [parameter.name for parameter in parameters]:
        return Passing.ADJUSTED if stars == len(names) else Passing.OTHER
    if len(variadic) < 2 or any(_is_changed(wrapper, parameter) for parameter in parameters):
        return Passing.ADJUSTED
    has_options = any(p.default or p.kind is Kind.KEYWORD_ONLY for p in parameters)
    return Passing.ADJUSTED if has_options else Passing.EVERYTHING


def returns_result(wrapper: Function, calls: Sequence[ast.Call]) -> bool:
    """Whether the wrapper gives back what one of the calls gives, on every path."""

    def is_result(node: ast.AST | None) -> bool:
        if wrapper.is_async:
            return isinstance(node, ast.Await) and node.value in calls
        return node in calls

    def holds_result(node: ast.expr | None) -> bool:
        if not isinstance(node, ast.Name):
            return is_result(node)
        statements = [parent(store) for store in wrapper.body.stores.get(node.id, ())]
        return bool(statements) and all(isinstance(s, ast.Assign) and is_result(s.value) for s in statements)

    if wrapper.body.yields or falls_through(wrapper.node.body):
        return False
    return all(holds_result(statement.value) for statement in wrapper.body.returns)


def gets_attributes(wrapper: Function) -> bool:
    """Whether the code around it adds attributes, as in ``wrapper.cache = {}``."""
    uses = (parent(load) for load in wrapper.parent.body.loads.get(wrapper.name, ()))
    return any(
        isinstance(use, ast.Attribute) and isinstance(use.ctx, ast.Store) and not use.attr.startswith("_")
        for use in uses
    )


def _is_changed(wrapper: Function, parameter: Parameter) -> bool:
    if parameter.name in wrapper.body.stores:
        return True
    loads = wrapper.body.loads.get(parameter.name, ()) if parameter.kind is Kind.VAR_KEYWORD else ()
    return any(
        (isinstance(use, ast.Subscript) and not isinstance(use.ctx, ast.Load))
        or (isinstance(use, ast.Attribute) and use.attr in _CHANGING_METHODS)
        for use in map(parent, loads)
    )
