"""A prompt goes on after an exception, but a checker stops. Put in a branch, a statement stops nothing."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.index.symbols import last_name
from typewright.snippets.code.lines import Line
from typewright.snippets.code.parsing import ANYTHING

_EXITS = frozenset({"exit", "quit", "_exit", "abort"})
# pyright gives up on a module with many hundreds of branches.
_MAX_OPTIONAL_GUARDS = 150


def rows_of(statement: ast.stmt) -> range:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first - 1, statement.end_lineno or first)


def has_result(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and last_name(statement.value) not in ("print", "pprint")


def may_not_return(tree: ast.Module, raising: set[ast.stmt], results: frozenset[ast.stmt]) -> list[range]:
    """The rows of the statements after which a checker might take the next prompt for unreachable."""
    groups: list[tuple[range, bool]] = []
    optional_guards = 0
    for statement in tree.body[:-1]:
        is_optional = statement not in results and _may_stop(statement)
        optional_guards += is_optional
        stops = (
            statement in raising
            or (is_optional and optional_guards <= _MAX_OPTIONAL_GUARDS)
            or _stops(statement)
        )
        rows = rows_of(statement)
        if groups and groups[-1][0].stop > rows.start:  # after a semicolon
            earlier, stopped = groups.pop()
            rows, stops = range(earlier.start, rows.stop), stops or stopped
        groups.append((rows, stops))
    last_row = rows_of(tree.body[-1]).start if tree.body else 0
    return [rows for rows, stops in groups if stops and rows.stop <= last_row]


def _may_stop(statement: ast.stmt) -> bool:
    """Whether it depends on types: a call may never return, and an assertion may be impossible."""
    match statement:
        case ast.Expr(ast.Call()):
            return has_result(statement)
        case ast.Assign(_, ast.Call()):
            return True
        case ast.Assert(test):
            return not _narrows(test)
    return False


def _narrows(test: ast.expr) -> bool:
    """Whether later lines may rely on what the test proves, which they could not if it were in a branch."""
    match test:
        case ast.BoolOp(ast.And(), values):
            return any(map(_narrows, values))
        case ast.UnaryOp(ast.Not(), ast.Call() as call):
            return _narrows(call)
        case ast.Call(callee):
            return last_name(callee) in ("isinstance", "issubclass", "callable", "hasattr")
        case ast.Compare(_, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]):
            return True
    return isinstance(test, ast.Name | ast.Attribute | ast.NamedExpr)


def _stops(node: ast.AST) -> bool:
    match node:
        case ast.Raise() | ast.Assert(ast.Constant()) | ast.While(ast.Constant()):
            return True
        case ast.Expr(ast.Call(callee)):
            return last_name(callee) in _EXITS
        case ast.With(_, body) | ast.AsyncWith(_, body) | ast.Try(body):
            return _stops(body[-1])
        case ast.If(_, body, otherwise):
            return bool(otherwise) and _stops(body[-1]) and _stops(otherwise[-1])
    return False


def guarded(lines: list[Line], spans: list[range]) -> Iterator[Line]:
    done = 0
    for rows in spans:
        yield from lines[done : rows.start]
        yield Line(f"if {ANYTHING}:")
        yield from (
            line.replace(0, line.margin, " " * (line.indent + 1)) for line in lines[rows.start : rows.stop]
        )
        done = rows.stop
    yield from lines[done:]
