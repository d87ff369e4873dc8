"""The cells of a reStructuredText grid table, as lines that keep their real columns."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from typewright.snippets.code.lines import Line

BORDER = re.compile(r"\s*\+(?:[-=]+\+)+\s*$")


def table_end(lines: Sequence[Line], start: int) -> int:
    outside = (at for at in range(start, len(lines)) if not lines[at].text.lstrip().startswith(("+", "|")))
    return next(outside, len(lines))


def cells(table: Sequence[Line]) -> Iterator[list[Line]]:
    """A cell lies between two corners of the border above it, below which each line of its row has a bar."""
    corners: set[int] = set()
    for is_border, group in itertools.groupby(table, lambda line: bool(BORDER.match(line.text))):
        row = [(line, _bars(line)) for line in group]
        if is_border:
            corners = set(row[-1][1])
            continue
        for left, right in itertools.pairwise(sorted(corners.intersection(*(bars for _, bars in row)))):
            yield [
                Line(line.text[: bars[right]].rstrip(), line.anchors).cut(bars[left] + 1)
                for line, bars in row
            ]


def _bars(line: Line) -> dict[int, int]:
    """The index of each ``|`` and ``+``, by its column on the screen."""
    widths = (2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in line.text)
    columns = itertools.accumulate(widths)
    return {column: at for at, column in enumerate(columns) if line.text[at] in "|+"}
