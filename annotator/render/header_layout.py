"""Lays out a ``def`` header that has outgrown its lines as black would, keeping its comments.

The parameters share one line if they can, and otherwise get a line each::

    def load(                              def load(
        path: str, mode: str = "r"             path: str,  # where
    ) -> bytes:                                mode: str = "r",
                                           ) -> bytes:
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import libcst

from typewright.annotator.render import versions
from typewright.annotator.render.fragments import code
from typewright.annotator.render.style import Style, is_pragma
from typewright.annotator.render.wrapping import wrap, wrap_or_parenthesize, wrap_parameter

_ParameterNode = libcst.Param | libcst.ParamSlash | libcst.ParamStar


@dataclass(frozen=True, slots=True)
class _Entry:
    """What stands between two commas, the comment that ends its line, and the comment lines below it."""

    name: str
    annotation: str
    default: str
    comment: str
    below: tuple[str, ...]

    @property
    def text(self) -> str:
        head = f"{self.name}: {self.annotation}" if self.annotation else self.name
        return f"{head}{' = ' if self.annotation else '='}{self.default}" if self.default else head


def laid_out(node: libcst.FunctionDef, text: str, tail: str, indent: str, style: Style) -> list[str] | None:
    """The header's new lines, or None for one that is best left in its shape.

    ``text`` is the header up to its colon, and ``tail`` is the rest of that line.
    """
    type_parameters = code(node.type_parameters) if node.type_parameters else ""
    head = f"{'async def' if node.asynchronous else 'def'} {node.name.value}{type_parameters}("
    parameters = list(_parameters(node.params))
    entries = list(map(_entry, parameters))
    returns = code(node.returns.annotation) if node.returns else ""
    comment, below = _comments(node.whitespace_before_params)
    if "\n" in head or (not entries and (comment or below)):
        return None
    marks = (text + tail).count("#")
    # A pragma on a one-line header is for the `def` line, where tools report.
    if entries and "\n" not in text and is_pragma(tail.strip()):
        comment, tail = f"  {tail.strip()}", ""
    if not entries:
        lines = _closing(style, indent, head, returns, tail)
    else:
        deeper = indent + style.indent
        inner = [deeper + ", ".join(entry.text for entry in entries)]
        has_breaks = comment or below or any(e.comment or e.below or "\n" in e.text for e in entries)
        has_last_comma = isinstance(parameters[-1].comma, libcst.Comma)
        if has_breaks or has_last_comma or len(entries) == 1 or not style.fits(inner[0]):
            is_old = style.configuration.oldest_python < versions.VARIABLE_ANNOTATIONS
            bars_comma = is_old and any(entry.name.startswith("*") for entry in entries)
            commas = [*"," * (len(entries) - 1), "" if bars_comma else ","]
            inner = [
                line
                for pair in zip(entries, commas, strict=True)
                for line in _entry_lines(style, deeper, *pair)
            ]
        above = [indent + head + comment, *(deeper + line for line in below)]
        lines = [*above, *inner, *_closing(style, indent, "", returns, tail)]
    joined = "\n".join(lines)
    # A comment in an odd place, such as before a default, has no place in the new shape.
    return joined.split("\n") if joined.count("#") == marks else None


def _parameters(given: libcst.Parameters) -> Iterator[_ParameterNode]:
    every = [*given.posonly_params, given.posonly_ind, *given.params, given.star_arg, *given.kwonly_params]
    return (node for node in [*every, given.star_kwarg] if isinstance(node, _ParameterNode))


def _entry(node: _ParameterNode) -> _Entry:
    space = node.comma.whitespace_after if isinstance(node.comma, libcst.Comma) else None
    if not isinstance(node, libcst.Param):
        return _Entry("*" if isinstance(node, libcst.ParamStar) else "/", "", "", *_comments(space))
    return _Entry(
        f"{node.star if isinstance(node.star, str) else ''}{node.name.value}",
        code(node.annotation.annotation) if node.annotation else "",
        code(node.default) if node.default else "",
        *_comments(space, node.whitespace_after_param),
    )


def _comments(*spaces: libcst.BaseParenthesizableWhitespace | None) -> tuple[str, tuple[str, ...]]:
    """The comment that ends the line, with the gap before it, and those on lines of their own."""
    for space in spaces:
        if isinstance(space, libcst.ParenthesizedWhitespace):
            last = space.first_line.comment
            below = tuple(line.comment.value for line in space.empty_lines if line.comment)
            return f"  {last.value}" if last else "", below
    return "", ()


def _closing(style: Style, indent: str, head: str, returns: str, tail: str) -> list[str]:
    if not returns or "\n" in returns:
        return [f"{indent}{head}){returns and f' -> {returns}'}:{tail}"]
    counted = "" if is_pragma(tail.strip()) else tail
    lines = wrap_or_parenthesize(style, indent, f"{head}) -> ", returns, f":{counted}")
    lines[0] += tail.removeprefix(counted)
    return lines


def _entry_lines(style: Style, indent: str, entry: _Entry, comma: str) -> list[str]:
    counted = "" if is_pragma(entry.comment.strip()) else entry.comment
    lines = [f"{indent}{entry.text}{comma}{counted}"]
    if entry.annotation and "\n" not in entry.text and not style.fits(lines[0]):
        if entry.default:
            lines = wrap_parameter(
                style, indent, entry.name, entry.annotation, entry.default, comma + counted
            )
        else:
            lines = wrap(style, indent, f"{entry.name}: ", entry.annotation, comma + counted)
    lines[-1] += entry.comment.removeprefix(counted)
    return [*lines, *(indent + line for line in entry.below)]
