"""The attributes that a class's methods assign through ``self`` or ``cls``."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from typewright.index.bodies import ancestors, parent
from typewright.index.symbols import Class, Function, Variable, last_name


class Store(NamedTuple):
    """One ``self.name = value``. ``scope`` is ``method``, or a function in it that shares its ``self``.

    ``value`` is None where the attribute gets no whole expression: ``+=``, ``for``, ``self.a, b = pair``.
    """

    method: Function
    scope: Function
    target: ast.Attribute
    statement: ast.stmt
    value: ast.expr | None

    @property
    def annotation(self) -> ast.expr | None:
        return self.statement.annotation if isinstance(self.statement, ast.AnnAssign) else None


def attribute_stores(cls: Class) -> dict[str, list[Store]]:
    """The stores in the class's own methods, by attribute. ``Index.stores`` keeps the answer."""
    found: dict[str, list[Store]] = {}
    for method in cls.methods:
        for store in stores_in(method):
            found.setdefault(store.target.attr, []).append(store)
    return found


def stores_in(method: Function) -> Iterator[Store]:
    return _stores_through(method, method.receiver.name) if method.receiver else iter(())


def stores_on_new_instance(method: Function) -> Iterator[Store]:
    """``made.name = value`` after ``made = object.__new__(cls)``. Type checkers do not count those."""
    for name, bindings in method.bindings.items():
        values = (each.value for each in bindings if isinstance(each, Variable))
        if method.name == "__new__" and any(value and last_name(value) == "__new__" for value in values):
            yield from _stores_through(method, name)


def _stores_through(method: Function, receiver: str) -> Iterator[Store]:
    scopes = [method]
    for scope in scopes:  # grows as it goes
        for use in scope.body.loads.get(receiver, ()):
            if isinstance(target := parent(use), ast.Attribute) and isinstance(target.ctx, ast.Store):
                statement = next(node for node in ancestors(target) if isinstance(node, ast.stmt))
                yield Store(method, scope, target, statement, _value(target))
        nested = (each for bound in scope.bindings.values() for each in bound if isinstance(each, Function))
        scopes += [each for each in nested if receiver not in each.parameters | each.bindings]


def _value(target: ast.expr) -> ast.expr | None:
    match holder := parent(target):
        case ast.Assign() | ast.AnnAssign():
            return holder.value
        case ast.Tuple(targets) | ast.List(targets) if isinstance(
            whole := _value(holder), ast.Tuple | ast.List
        ):
            has_star = any(isinstance(each, ast.Starred) for each in (*targets, *whole.elts))
            if len(targets) == len(whole.elts) and not has_star:
                return whole.elts[targets.index(target)]
    return None
