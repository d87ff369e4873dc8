"""The value of a string expression as lines, each character traced to its place in the file."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from typewright.snippets.code.lines import HOLE, Anchor, Line
from typewright.workspace.source import Source

_LITERAL = re.compile(
    r"""\#[^\n]*|(?P<prefix>[A-Za-z]{0,2})(?P<quote>\"\"\"|'''|"|')(?P<body>(?:[^\\"']++|[^\\]|\\.)*?)(?P=quote)""",
    re.DOTALL,
)
_ESCAPE = r"\\(?:\n|N\{[^}\n]*\}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-7]{1,3}|[\\'\"abfnrtv])"
JSON = "json"
_FIELDS = {
    JSON: r"|\\/",
    "": "",
    "{": r"|\{\{|\}\}|\{[^{}\n]*\}",
    "%": r"|%%|%(?:\(\w+\))?[-#0 +.\d]*[sdrfgi]",
}
_SPECIAL = {
    (raw, style): re.compile((r"\n" if raw else rf"\n|{_ESCAPE}") + fields)
    for raw in (True, False)
    for style, fields in _FIELDS.items()
}


_Piece = tuple[str, int, int]
"""Some text, and its line and column."""


class Literal(NamedTuple):
    """A part of a string expression. ``style`` is ``JSON``, or its fields' sign: ``{``, ``%`` or none."""

    node: ast.expr
    style: str

    @property
    def is_text(self) -> bool:
        node = self.node
        return isinstance(node, ast.JoinedStr) or (
            isinstance(node, ast.Constant) and isinstance(node.value, str)
        )


def string_parts(expression: ast.expr, constants: Mapping[str, ast.expr]) -> list[Literal]:
    """The parts that are added, formatted or dedented into one string, in order."""
    parts: list[Literal] = []
    pending, followed = [Literal(expression, "")], set()
    while pending:
        node, style = part = pending.pop()
        match node:
            case ast.BinOp(left, ast.Add(), right):
                pending += (Literal(right, style), Literal(left, style))
            case ast.BinOp(left, ast.Mod()):
                pending.append(Literal(left, "%"))
            case ast.Call(ast.Attribute(value, "format" | "format_map")):
                pending.append(Literal(value, "{"))
            case ast.Call(ast.Attribute(_, name) | ast.Name(name), [value]) if name in ("dedent", "cleandoc"):
                pending.append(Literal(value, style))
            case ast.Call(ast.Attribute(value, "strip" | "lstrip" | "rstrip")):
                pending.append(Literal(value, style))
            case ast.Name(name) if name in constants and name not in followed:
                followed.add(name)
                pending.append(Literal(constants[name], style))
            case _:
                parts.append(part)
    return parts


def string_lines(source: Source, parts: list[Literal]) -> list[Line]:
    lines: list[Line] = []
    texts: list[str] = []
    anchors: list[Anchor] = []
    length = 0
    for text, line, column in (piece for part in parts for piece in _pieces(source, part)):
        if anchors and anchors[-1][0] == length:
            if text == "\n":  # a comment added to the line belongs where its last character ended
                line, column = anchors[-1][1:]
            anchors.pop()
        anchors.append((length, line, column))
        if text == "\n":
            lines.append(Line("".join(texts), _fewest(anchors)))
            texts, anchors, length = [], [], 0
        else:
            texts.append(text)
            length += len(text)
    return [*lines, Line("".join(texts), _fewest(anchors))] if anchors else lines


def _fewest(anchors: list[Anchor]) -> tuple[Anchor, ...]:
    kept = anchors[:1]
    for index, line, column in anchors[1:]:
        if (line, column - index) != (kept[-1][1], kept[-1][2] - kept[-1][0]):
            kept.append((index, line, column))
    return tuple(kept)


def _pieces(source: Source, part: Literal) -> Iterator[_Piece]:
    node = part.node
    line, last = node.lineno, node.end_lineno or node.lineno
    start = source.character_offset(line, node.col_offset)
    if not part.is_text:
        yield HOLE, line, start + 1
        return
    rows = [row.rstrip("\r\n") for row in source.lines[line - 1 : last]]
    rows[-1] = rows[-1][: source.character_offset(last, node.end_col_offset or 0)]
    text = "\n".join(rows)
    counted = line_start = 0

    def piece(value: str, index: int) -> _Piece:
        nonlocal line, counted, line_start
        if breaks := text.count("\n", counted, index):
            line, line_start = line + breaks, text.rindex("\n", counted, index) + 1
        counted = index
        return value, line, index - line_start + 1

    for literal in _LITERAL.finditer(text, start):
        if literal.group("quote"):
            prefix = literal.group("prefix").lower()
            done, end = literal.span("body")
            for special in _SPECIAL["r" in prefix, "{" if "f" in prefix else part.style].finditer(
                text, done, end
            ):
                yield piece(text[done : special.start()], done)
                yield piece(_value(special.group()), special.start())
                done = special.end()
            yield piece(text[done:end], done)


def _value(special: str) -> str:
    if special == "\n":
        return special
    if special in ("{{", "}}", "%%", "\\/"):
        return special[1]
    if not special.startswith("\\"):
        return HOLE
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return special.encode().decode("unicode_escape")
    except UnicodeError:
        return HOLE
