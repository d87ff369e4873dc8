"""Lines of text that remember where each of their characters stands in the real file."""

from __future__ import annotations

import bisect
from collections.abc import Iterable, Sequence
from typing import NamedTuple

HOLE = "\ufffc"
"""Stands for the part of a docstring that is only filled in at run time."""

ANYTHING = "_tw_any"
"""A variable of type ``Any`` that every generated module has."""

Anchor = tuple[int, int, int]
"""An index into a line's text, and the real line and column from which the text runs on evenly."""


class Position(NamedTuple):
    """Counted from 1, the column in characters."""

    line: int
    column: int


def position_at(anchors: Sequence[Anchor], index: int) -> Position:
    start, line, column = anchors[max(bisect.bisect_right(anchors, index, key=lambda a: a[0]) - 1, 0)]
    return Position(line, column + max(index - start, 0))


class Line(NamedTuple):
    """Text without a line end. A line without anchors is ours, and nothing is ever reported on it."""

    text: str
    anchors: tuple[Anchor, ...] = ()

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def is_code(self) -> bool:
        """Neither blank nor a comment."""
        return self.text.strip()[:1] not in ("", "#")

    @property
    def margin(self) -> int:
        """The number of characters of indentation."""
        return len(self.text) - len(self.text.lstrip(" \t"))

    @property
    def indent(self) -> int:
        """The width of the indentation."""
        return len(self.text[: self.margin].expandtabs())

    @property
    def first(self) -> int:
        """The real line on which it starts. A backslash in a docstring can make it end on another."""
        return self.anchors[0][1]

    @property
    def last(self) -> int:
        return self.anchors[-1][1]

    def position(self, index: int) -> Position:
        return position_at(self.anchors, index)

    def replace(self, start: int, end: int, text: str) -> Line:
        return self.edited([(start, end, text)])

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> Line:
        """With each ``start:end`` replaced. The edits are in order and do not overlap."""
        pieces: list[str] = []
        anchors: dict[int, Position] = {}
        done = length = 0
        for start, end, text in (*edits, (len(self.text), len(self.text), "")):
            if self.anchors:
                anchors[length] = self.position(done)
                low, high = (bisect.bisect_left(self.anchors, (at + 1,)) for at in (done, start))
                anchors.update((length + at - done, Position(*real)) for at, *real in self.anchors[low:high])
            pieces += (self.text[done:start], text)
            length += start - done + len(text)
            done = end
        return Line("".join(pieces), tuple((at, *real) for at, real in anchors.items()))

    def cut(self, count: int) -> Line:
        """Without its first characters."""
        if len(self.anchors) == 1:
            return Line(self.text[count:], ((0, *self.position(min(count, len(self.text)))),))
        return self.replace(0, min(count, len(self.text)), "")

    def dedent(self, width: int) -> Line:
        """With less indentation, and that in spaces."""
        margin = self.margin
        if "\t" in self.text[:margin]:
            return self.replace(0, margin, " " * (self.indent - width))
        return self.cut(min(width, margin)) if width else self

    def unreported(self) -> Line:
        return Line(self.text)


def file_lines(lines: Iterable[str], start: int = 1) -> list[Line]:
    return [Line(text.rstrip("\r\n"), ((0, number, 1),)) for number, text in enumerate(lines, start)]


def character_index(text: str, byte_offset: int) -> int:
    """Turn one of ``ast``'s UTF-8 offsets into an index."""
    return byte_offset if text.isascii() else len(text.encode()[:byte_offset].decode(errors="ignore"))
