"""The top-level names that a piece of code reads or binds, by Python's rules of scope."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from typewright.index.symbols import last_name
from typewright.snippets.code.editing import Edits, Place
from typewright.snippets.code.lines import Line

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NAME_IN_TEXT = re.compile(r"(?<![\w.])[^\W\d]\w*")


class Read(NamedTuple):
    """``is_postponed``: it happens when a function is called or an annotation is looked at."""

    name: str
    place: Place
    is_postponed: bool = False
    binds: bool = False


class _Scope(NamedTuple):
    hidden: frozenset[str] = frozenset()
    class_names: frozenset[str] = frozenset()
    is_postponed: bool = False
    is_annotation: bool = False


def reads(root: ast.AST, edits: Edits) -> Iterator[Read]:
    """In the order in which they happen. Of a definition, its own name is left out."""
    pending: list[tuple[ast.AST, _Scope]] = [(root, _Scope())]
    while pending:
        node, scope = pending.pop()
        if isinstance(node, ast.Name):
            binds = isinstance(node.ctx, ast.Store)
            if node.id not in scope.hidden and node.id not in scope.class_names:
                yield Read(node.id, edits.start(node), scope.is_postponed, binds and not scope.is_postponed)
        elif isinstance(node, ast.Constant):
            if scope.is_annotation and isinstance(node.value, str) and node.lineno == node.end_lineno:
                row, index = edits.start(node)
                for found in _NAME_IN_TEXT.finditer(node.value):
                    if found.group() not in scope.hidden and found.group() not in scope.class_names:
                        yield Read(found.group(), (row, index + 1 + found.start()), is_postponed=True)
        else:
            if isinstance(node, ast.pattern) and scope == _Scope() and (name := _bound_name(node)):
                row, end = edits.end(node)
                yield Read(name, (row, max(edits.lines[row].text.rfind(name, 0, end), 0)), binds=True)
            pending += reversed(list(_children(node, scope)))


def _children(node: ast.AST, scope: _Scope) -> Iterator[tuple[ast.AST, _Scope]]:
    if parameters := getattr(node, "type_params", None):
        scope = scope._replace(hidden=scope.hidden | {parameter.name for parameter in parameters})
    if isinstance(node, _COMPREHENSIONS):
        targets = local_names([generator.target for generator in node.generators])
        inner = _Scope(scope.hidden | targets, is_postponed=scope.is_postponed)
        first = node.generators[0]
        yield first.iter, scope
        yield from ((child, inner) for child in (*first.ifs, *node.generators[1:]))
        yield from ((child, inner) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return
    if isinstance(node, ast.NamedExpr):
        yield from ((node.value, scope), (node.target, scope))
        return
    if scope.is_annotation and isinstance(node, ast.Subscript) and last_name(node) == "Annotated":
        first_item, *metadata = getattr(node.slice, "elts", None) or [node.slice]
        yield from ((node.value, scope), (first_item, scope))
        yield from ((item, scope._replace(is_annotation=False)) for item in metadata)
        return
    for field, value in ast.iter_fields(node):
        inner = scope
        if field == "body" and isinstance(node, _FUNCTIONS):
            own = {child.arg for child in ast.iter_child_nodes(node.args) if isinstance(child, ast.arg)}
            local = local_names(value if isinstance(value, list) else [value])
            inner = _Scope(scope.hidden | own | local, is_postponed=True)
        elif field == "body" and isinstance(node, ast.ClassDef):
            inner = scope._replace(class_names=local_names(value))
        elif field in ("annotation", "returns"):
            inner = scope._replace(is_annotation=True)
        elif isinstance(node, ast.Call) or (isinstance(node, ast.Subscript) and last_name(node) == "Literal"):
            inner = scope._replace(is_annotation=False) if scope.is_annotation else scope
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not isinstance(child, ast.expr_context):
                yield child, inner


def global_names(tree: ast.Module, lines: Iterable[Line]) -> frozenset[str]:
    """The names that any ``global`` statement declares. Few examples have one, so the text is asked first."""
    nodes = ast.walk(tree) if any("global" in line.text for line in lines) else ()
    return frozenset(name for node in nodes if isinstance(node, ast.Global) for name in node.names)


def local_names(body: Iterable[ast.AST]) -> frozenset[str]:
    """The names that a scope binds; ``*`` stands for a star import."""
    names: set[str] = set()
    outer: set[str] = set()
    pending = list(body)
    while pending:
        node = pending.pop()
        if name := _bound_name(node):
            names.add(name)
        if isinstance(node, ast.Global):
            outer.update(node.names)
        elif isinstance(node, ast.comprehension):
            pending += (node.iter, *node.ifs)
        elif not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            pending += ast.iter_child_nodes(node)
    return frozenset(names - outer)


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()):
            return name
        case ast.alias(name, asname):
            return asname or name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None
