"""Hands one header, statement or expression to libcst, and puts the result back on the same lines.

libcst takes far longer over a module than ``ast`` does, so it is given only the text that changes.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Sequence
from typing import TypeVar

import libcst

from typewright.annotator.render.splices import Splice, line_end
from typewright.report.errors import TypewrightError
from typewright.workspace.source import Source

_Node = TypeVar("_Node", bound=libcst.CSTNode)
_Gap = libcst.BaseParenthesizableWhitespace
_Equal = libcst.AssignEqual | libcst.MaybeSentinel
_EMPTY_MODULE = libcst.Module([])


class Fragment:
    """The text from a node's start to ``end``, by default its own, with line feeds for line ends.

    ``before`` and ``after`` are the rest of its first and last lines.
    """

    def __init__(self, source: Source, node: ast.stmt | ast.expr, end: tuple[int, int] | None = None) -> None:
        self._source = source
        self.start, (self.stop, column) = node.lineno - 1, end or source.end_of(node)
        self.lines = source.lines[self.start : self.stop]
        *above, last = (line.rstrip("\r\n") for line in self.lines)
        text, at = "\n".join([*above, last[:column]]), source.character_offset(node.lineno, node.col_offset)
        self.before, self.text, self.after = text[:at], text[at:], last[column:]

    @property
    def is_alone(self) -> bool:
        """Whether a statement shares its lines with no other, nor with a header."""
        is_continued = self.start > 0 and self._source.lines[self.start - 1].rstrip("\r\n").endswith("\\")
        return not (is_continued or self.before.strip() or self.after.lstrip().startswith(";"))

    def parsed(self, kind: type[_Node], suffix: str = "") -> _Node:
        """``suffix`` completes a header."""
        try:
            node: libcst.CSTNode = libcst.parse_statement(self.text + suffix)
        except libcst.ParserSyntaxError as error:
            cause = f"left as it was: libcst cannot read line {self.start + 1}"
            raise TypewrightError(cause, self._source.path, code="cannot-write") from error
        if isinstance(node, libcst.SimpleStatementLine) and kind is not type(node):
            node = node.body[0].value if isinstance(node.body[0], libcst.Expr) else node.body[0]
        return libcst.ensure_type(node, kind)

    def replaced(self, text: str) -> Splice:
        return self.as_lines((self.before + text + self.after).split("\n"))

    def as_lines(self, lines: Sequence[str]) -> Splice:
        """In place of its whole lines. Each keeps its line end, unless their number changes."""
        old = self.lines if len(lines) == len(self.lines) else self.lines[:1] * len(lines)
        return Splice(
            self.start, self.stop, [new + line_end(was) for new, was in zip(lines, old, strict=True)]
        )


def code(node: libcst.CSTNode) -> str:
    return _EMPTY_MODULE.code_for_node(node)


@functools.lru_cache(maxsize=1024)
def annotation(text: str) -> libcst.Annotation:
    return libcst.Annotation(libcst.parse_expression(text))


def spaced(equal: _Equal) -> _Equal:
    """The ``=`` after an annotation. It gets the default spaces, unless it has a line break."""
    has_break = isinstance(equal, libcst.AssignEqual) and "\n" in code(equal)
    return equal if has_break else libcst.MaybeSentinel.DEFAULT


def with_item(
    opening: _Gap, items: Sequence[_Node], closing: _Gap, at: int, new: _Node
) -> tuple[_Gap, list[_Node], _Gap]:
    """Inserts into a bracketed list, given the gaps inside its brackets. Comments stay with their items."""
    if not items:
        return opening, [new], closing
    commas = [comma for item in items for comma in item.children if isinstance(comma, libcst.Comma)]
    has_last_comma, is_last = len(commas) == len(items), at == len(items)
    gaps = [opening, *(comma.whitespace_after for comma in commas[: len(items) - 1]), closing]
    gap, margin, space = gaps[at], gaps[at - is_last], libcst.SimpleWhitespace(" ")
    breaks = libcst.ParenthesizedWhitespace
    if isinstance(gap, breaks) and isinstance(margin, breaks) and (has_last_comma or not is_last):
        above = gap.with_changes(empty_lines=(), last_line=margin.last_line)
        gaps[at : at + 1] = above, gap.with_changes(first_line=libcst.TrailingWhitespace())
    else:
        gaps.insert(at + (not is_last), space)
    grown = [*items[:at], new, *items[at:]]
    befores = [comma.whitespace_before for comma in commas] + [libcst.SimpleWhitespace("")]
    befores.insert(at, befores[-1])
    for number, (before, after) in enumerate(zip(befores, gaps[1:-1], strict=False)):
        grown[number] = grown[number].with_changes(comma=libcst.Comma(before, after))
    if has_last_comma and is_last:
        grown[-1] = new.with_changes(comma=libcst.Comma())
    return gaps[0], grown, gaps[-1]
