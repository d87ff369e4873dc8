"""Puts annotations into a ``def`` header by position, and has it laid out again if it grows too long."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping

from typewright.annotator.model.plan import RETURN
from typewright.annotator.render.header_layout import laid_out
from typewright.annotator.render.splices import Splice, indentation, line_end
from typewright.annotator.render.style import Style, is_pragma
from typewright.index.symbols import Function
from typewright.workspace.source import Source, split_lines

# Outside its expressions, a header has no strings: only names, punctuation and comments.
_PUNCTUATION = re.compile(r"#[^\r\n]*|[():]")
_EQUALS = re.compile(r"[ \t]*=[ \t]*(?=[^\s#\\])")
_FORMATTER_SWITCH = re.compile(r"^\s*#\s*(?:fmt|yapf):\s*(off|on|disable|enable)\b")
_FORMATTER_SKIP = re.compile(r"#\s*(?:fmt:\s*skip|yapf:\s*disable)")


def annotated_header(function: Function, annotations: Mapping[str, str], style: Style) -> Splice:
    """``annotations`` has the text for each slot, by its name."""
    header = _Header(function)
    old = header.text
    edits = (
        [(header.closer + 1, header.closer + 1, f" -> {annotations[RETURN]}")]
        if RETURN in annotations
        else []
    )
    for name, parameter in function.parameters.items():
        if name in annotations:
            end = header.end_of(parameter.node)
            equals = _EQUALS.match(old, end)
            edits.append(
                (end, equals.end() if equals else end, f": {annotations[name]}{' = ' * bool(equals)}")
            )
    new = old[: header.colon + 1]
    for start, stop, text in sorted(edits, reverse=True):
        new = new[:start] + text + new[stop:]
    tail = "".join(split_lines(old[header.colon + 1 :])[:1])
    start = function.node.lineno - 1
    lines = split_lines(new + tail)
    stop = start + len(lines)
    source = function.module.source
    grown = (line for line, was in zip(lines, source.lines[start:stop], strict=True) if line != was)
    if all(style.fits(_measured(line)) for line in grown) or (
        style.has_formatter_marks and not _may_be_formatted(source, start, stop)
    ):
        return Splice(start, stop, lines)
    wrapped = laid_out(new, tail.rstrip("\r\n"), indentation(lines[0]), style)
    return Splice(start, stop, [line + line_end(lines[0]) for line in wrapped] if wrapped else lines)


class _Header:
    """The text from the ``def`` line to the body's first, with the places of the final ``)`` and ``:``."""

    def __init__(self, function: Function) -> None:
        node, self._source = function.node, function.module.source
        self._first_line = node.lineno
        self._lines = self._source.lines[node.lineno - 1 : node.body[0].lineno]
        self.text = "".join(self._lines)
        parameters = function.parameters.values()
        inside = [*getattr(node, "type_params", ()), *(p.default or p.node for p in parameters)]
        at = self.end_of(inside[-1]) if inside else 0
        if node.returns is not None:
            at = self.end_of(node.returns)
        self.closer = self.colon = -1
        for found in _PUNCTUATION.finditer(self.text, at):
            if found.group() == ":":
                self.colon = found.start()
                break
            if found.group() == ")":
                self.closer = found.start()

    def end_of(self, node: ast.arg | ast.expr) -> int:
        assert node.end_lineno is not None and node.end_col_offset is not None
        above = sum(map(len, self._lines[: node.end_lineno - self._first_line]))
        return above + self._source.character_offset(node.end_lineno, node.end_col_offset)


def _measured(line: str) -> str:
    code, mark, comment = line.partition("  #")
    return code if mark and is_pragma(f"#{comment}") else line


def _may_be_formatted(source: Source, start: int, stop: int) -> bool:
    switches = (
        found[1] for line in reversed(source.lines[:start]) if (found := _FORMATTER_SWITCH.match(line))
    )
    is_off = next(switches, "on") in ("off", "disable")
    return not is_off and not _FORMATTER_SKIP.search(source.lines[stop - 1])
