"""Checkers' columns as characters: pyright counts UTF-16 units, and mypy's two parsers differ."""

from __future__ import annotations

import ast
import io
import itertools
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.workspace.source import Source, decode_source, read_bytes

_TOKEN = re.compile(r"\w+|\S")
_Conversion = Callable[[str, int], Sequence[int]]
"""The character offsets in a line that a reported offset may stand for."""


def _as_bytes(text: str, offset: int) -> Sequence[int]:
    return [len(text.encode()[:offset].decode(errors="ignore"))]


def _as_twice_converted(text: str, offset: int) -> Sequence[int]:
    # The native parser takes a column (from 1, in characters) for bytes and converts it again, rounding down.
    padded = f"{text}  "
    low, high = (len(padded[:end].encode()) - 1 for end in (offset + 1, offset + 2))
    return [candidate for candidate in range(low, high) if candidate <= len(text)]


def _as_characters(_: str, offset: int) -> Sequence[int]:
    return [offset]


class Columns:
    """Offsets from 0 in one file, which is read only when asked about, and parsed only when in doubt."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _source(self) -> Source | None:
        try:
            data = read_bytes(self._path)
            return None if data.isascii() else decode_source(self._path, data)
        except TypewrightError:
            return None

    @property
    def is_ascii(self) -> bool:
        """Whether every way of counting gives the same offsets."""
        return self._source is None

    @cached_property
    def _spans(self) -> frozenset[tuple[int, int, int, int]]:
        assert self._source is not None
        try:
            nodes = ast.walk(self._source.parse())
        except TypewrightError:
            return frozenset()
        offset = self._source.character_offset
        return frozenset(
            (node.lineno, offset(node.lineno, node.col_offset), last, offset(last, node.end_col_offset or 0))
            for node in nodes
            if isinstance(node, ast.expr | ast.stmt | ast.arg | ast.keyword) and (last := node.end_lineno)
        )

    @cached_property
    def _lines(self) -> list[str]:
        return io.StringIO(self._source.text, newline=None).read().split("\n") if self._source else []

    def _line(self, number: int) -> str:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def from_utf16(self, line: int, offset: int) -> int:
        text = self._line(line)
        if text.isascii():
            return offset
        return len(text.encode("utf-16-le")[: 2 * offset].decode("utf-16-le", errors="ignore"))

    def from_mypy(self, line: int, start: int, end_line: int, end: int, *, native: bool) -> tuple[int, int]:
        """A span's two offsets. Where they can be read in several ways, the one that is a node wins."""
        first, last = self._line(line), self._line(end_line)
        if first[: start + 2].isascii() and last[: end + 2].isascii():
            return start, end
        conversions: tuple[_Conversion, ...] = (
            (_as_twice_converted, _as_characters, _as_bytes) if native else (_as_bytes,)
        )
        candidates = [
            pair
            for read in conversions
            for pair in itertools.product(
                [start] if first.isascii() else read(first, start),
                [end] if last.isascii() else read(last, end),
            )
        ]
        tokens = {token.start() for token in _TOKEN.finditer(first)}
        nodes = (pair for pair in candidates if (line, pair[0], end_line, pair[1]) in self._spans)
        return next(itertools.chain(nodes, (pair for pair in candidates if pair[0] in tokens), candidates))
