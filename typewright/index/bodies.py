"""One pass over a scope's own code, which every analysis then shares."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = frozenset({*_DEFINITIONS, ast.Module})
_LEAF_FIELDS = frozenset({"ctx", "op", "ops", "attr", "id", "arg", "type_comment", "kind", "conversion"})
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}


@dataclass(slots=True)
class Body:
    """The nodes of a scope, in source order. Lambdas and comprehensions count; nested definitions do not.

    ``stores`` has whatever binds a name, but for imports and definitions: a ``Name``, a lambda's ``arg``,
    an ``except ... as`` or a pattern. ``shared`` has the names declared ``global`` or ``nonlocal``.
    """

    calls: list[ast.Call] = field(default_factory=list)
    returns: list[ast.Return] = field(default_factory=list)
    yields: list[ast.Yield | ast.YieldFrom] = field(default_factory=list)
    attributes: list[ast.Attribute] = field(default_factory=list)
    loads: dict[str, list[ast.Name]] = field(default_factory=dict)
    stores: dict[str, list[ast.AST]] = field(default_factory=dict)
    shared: set[str] = field(default_factory=set)


def parent(node: ast.AST) -> ast.AST | None:
    """The node that holds this one. Known once the body of the node's scope has been read."""
    return getattr(node, "parent", None)


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes around this one, innermost first, up to but without its scope."""
    outer = getattr(node, "parent", None)
    while outer is not None and type(outer) not in _SCOPES:
        yield outer
        outer = getattr(outer, "parent", None)


def read_body(scope: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) -> Body:
    body = Body()
    # The hottest loop of a run: hence the exact type tests, and parents kept on the nodes themselves.
    pending: list[Any] = scope.body[::-1]
    for statement in pending:
        statement.parent = scope
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is ast.Name:
            names: dict[str, list[Any]] = body.loads if type(node.ctx) is ast.Load else body.stores
            names.setdefault(node.id, []).append(node)
            continue
        if kind is ast.Attribute:
            body.attributes.append(node)
            node.value.parent = node
            pending.append(node.value)
            continue
        if kind is ast.Call:
            body.calls.append(node)
        elif kind is ast.Constant:
            continue
        elif kind in _NOTED:
            _note(node, body)
        for name in _CHILD_FIELDS.get(kind) or _child_fields(kind):
            value = getattr(node, name)
            if type(value) is not list:
                if isinstance(value, ast.AST):
                    value.parent = node  # type: ignore[attr-defined]
                    pending.append(value)
            elif value:
                for child in value[::-1]:
                    if isinstance(child, ast.AST):
                        child.parent = node  # type: ignore[attr-defined]
                        pending.append(child)
    return body


_NOTED = frozenset(
    {ast.Return, ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal, ast.Lambda, ast.ExceptHandler}
    | {ast.MatchAs, ast.MatchStar, ast.MatchMapping}
)


def _note(node: ast.AST, body: Body) -> None:
    match node:
        case ast.Return():
            body.returns.append(node)
        case ast.Yield() | ast.YieldFrom():
            body.yields.append(node)
        case ast.Global(names) | ast.Nonlocal(names):
            body.shared.update(names)
        case ast.Lambda(given):
            for arg in filter(
                None, [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
            ):
                body.stores.setdefault(arg.arg, []).append(arg)
        case (
            ast.ExceptHandler(name=str(name))
            | ast.MatchAs(name=str(name))
            | ast.MatchStar(name=str(name))
            | ast.MatchMapping(rest=str(name))
        ):
            body.stores.setdefault(name, []).append(node)


def _child_fields(kind: type[ast.AST]) -> tuple[str, ...]:
    skipped = _LEAF_FIELDS | {"body"} if issubclass(kind, _DEFINITIONS) else _LEAF_FIELDS
    _CHILD_FIELDS[kind] = tuple(name for name in reversed(kind._fields) if name not in skipped)
    return _CHILD_FIELDS[kind]
