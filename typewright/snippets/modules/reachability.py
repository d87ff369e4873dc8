"""A prompt goes on after an exception, but a checker stops. Put in a branch, a statement stops nothing.

A branch also ends what its statement narrows, so only the statements that narrow nothing get one at once.
Each other one that may stop is followed by a probe, a line with a known error. Where the checker misses
that error, the statement is put in a branch after all, and the module is checked again::

    assert found is not None            if _tw_any:
    () + 0; ()[""]                       fail()
"""

from __future__ import annotations

import ast
from collections.abc import Container, Iterable
from typing import NamedTuple

from typewright.index.symbols import last_name
from typewright.snippets.code.lines import ANYTHING, Line

# Two errors, in case the project disables the code of one.
_PROBE = '() + 0; ()[""]'
# pyright gives up on a module with many hundreds of branches.
_MAX_BRANCHES = 150
_NEVER_STOPS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Pass)


class Probe(NamedTuple):
    """Line numbers in a module: the blank line that is kept for a statement's branch, and its probe."""

    opening: int
    line: int


def rows_of(statement: ast.stmt) -> range:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first - 1, statement.end_lineno or first)


def has_result(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and last_name(statement.value) not in ("print", "pprint")


def keep_reachable(
    module: list[Line], tree: ast.Module, code: list[Line], raising: set[ast.stmt]
) -> list[Probe]:
    """Append the tree's ``code`` to ``module``, with branches and probes."""
    declared = {last_name(node.target) for node in tree.body if isinstance(node, ast.AnnAssign)}
    probes = []
    done = branches = 0
    for rows, statements in _by_line(tree.body)[:-1]:
        if not raising.isdisjoint(statements) or any(map(_may_stop, statements)):
            module += code[done : rows.start]
            done, own = rows.stop, code[rows.start : rows.stop]
            narrows = any(_may_narrow(each, declared) for each in statements)
            if not raising.isdisjoint(statements) or (not narrows and branches < _MAX_BRANCHES):
                module += in_branch(own)
                branches += 1
            else:
                probes.append(Probe(len(module) + 1, len(module) + len(own) + 2))
                module += (Line(""), *own, Line(_PROBE))
    module += code[done:]
    return probes


def in_branch(lines: Iterable[Line]) -> list[Line]:
    return [
        Line(f"if {ANYTHING}:"),
        *(line.replace(0, line.margin, " " * (line.indent + 1)) for line in lines),
    ]


def _by_line(statements: Iterable[ast.stmt]) -> list[tuple[range, list[ast.stmt]]]:
    """Statements that a semicolon joins stay together."""
    groups: list[tuple[range, list[ast.stmt]]] = []
    for statement in statements:
        rows = rows_of(statement)
        first, earlier = groups.pop() if groups and groups[-1][0].stop > rows.start else (rows, [])
        groups.append((range(first.start, rows.stop), [*earlier, statement]))
    return groups


def _may_stop(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign | ast.AugAssign):
        is_call = isinstance(statement.value, ast.Call | ast.Await)
        return is_call and (has_result(statement) or not isinstance(statement, ast.Expr))
    return not isinstance(statement, _NEVER_STOPS)


def _may_narrow(statement: ast.stmt, declared: Container[str | None]) -> bool:
    """An assignment narrows unless its targets are new variables, whose type is the value's anyway."""
    if isinstance(statement, ast.Assign):
        parts = (node for target in statement.targets for node in ast.walk(target))
        return any(
            isinstance(node, ast.Attribute | ast.Subscript) or getattr(node, "id", "") in declared
            for node in parts
        )
    return not isinstance(statement, ast.Expr | ast.Raise)
