"""Marks imports as exports, ``from .boxes import Box as Box``, which changes nothing at run time."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Collection, Iterator

import libcst

from typewright.annotator.render.fragments import Fragment, code
from typewright.annotator.render.imports import from_import_lines
from typewright.annotator.render.splices import Splice, applied, indentation
from typewright.annotator.render.style import Style, is_pragma
from typewright.index.symbols import Import
from typewright.workspace.source import Source


def explicit_exports(source: Source, exports: Collection[Import], style: Style) -> list[Splice]:
    statements: dict[ast.stmt, set[str]] = {}
    for each in sorted(exports, key=lambda each: (each.statement.lineno, each.statement.col_offset)):
        statements.setdefault(each.statement, set()).add(each.name)
    splices: dict[int, Splice] = {}
    for statement, names in reversed(statements.items()):
        assert isinstance(statement, ast.ImportFrom)
        old = Fragment(source, statement)
        if old.is_alone and "#" not in old.text:
            splices[old.start] = old.as_lines(list(_laid_out(statement, old, names, style)))
        else:
            splices[old.start] = _in_place(old, names)
            source = applied(source, splices[old.start])
    return list(splices.values())


def _in_place(old: Fragment, names: Collection[str]) -> Splice:
    node = old.parsed(libcst.ImportFrom)
    assert not isinstance(node.names, libcst.ImportStar)
    aliases = [
        each.with_changes(asname=each.asname or libcst.AsName(libcst.Name(code(each.name))))
        if code(each.name) in names
        else each
        for each in node.names
    ]
    return old.replaced(code(node.with_changes(names=aliases)))


def _laid_out(
    statement: ast.ImportFrom, old: Fragment, names: Collection[str], style: Style
) -> Iterator[str]:
    """isort gives each ``as`` a statement of its own, unless it is told to combine them."""
    members = [
        (each.name, each.asname or (each.name if each.name in names else "")) for each in statement.names
    ]
    if style.configuration.import_order.combine_as_imports:
        groups = [members]
    else:
        groups = [list(group) for _, group in itertools.groupby(members, key=lambda member: member[1])]
    module, comment = "." * statement.level + (statement.module or ""), old.after.rstrip()
    for group in groups:
        spread = len(groups) == 1 and "\n" in old.text
        yield from from_import_lines(
            style, indentation(old.before), module, group, spread=spread, comment=comment
        )
        comment = comment if is_pragma(comment.strip()) else ""
