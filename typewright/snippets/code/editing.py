"""Small changes to an example's code, placed by its syntax tree and applied all at once."""

from __future__ import annotations

import ast
import re
from collections import defaultdict

from typewright.snippets.code.lines import Line, character_index

Place = tuple[int, int]
"""The index of a line, and an index into its text."""


class Edits:
    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self._changes: defaultdict[int, dict[tuple[int, int], str]] = defaultdict(dict)

    def start(self, node: ast.expr | ast.stmt | ast.alias | ast.excepthandler | ast.pattern) -> Place:
        return node.lineno - 1, character_index(self.lines[node.lineno - 1].text, node.col_offset)

    def end(self, node: ast.expr | ast.stmt | ast.alias | ast.pattern) -> Place:
        row = (node.end_lineno or node.lineno) - 1
        return row, character_index(self.lines[row].text, node.end_col_offset or 0)

    def search(self, pattern: str, start: Place) -> Place:
        """Where the pattern's first group next starts; ``start`` itself if nowhere."""
        for row in range(start[0], len(self.lines)):
            if found := re.compile(pattern).search(self.lines[row].text, start[1] if row == start[0] else 0):
                return row, found.start(1)
        return start

    def insert(self, place: Place, text: str) -> None:
        row, index = place
        self._changes[row][index, index] = self._changes[row].get((index, index), "") + text

    def replace(self, place: Place, old: str, new: str) -> None:
        # Python 3.11 misplaces the nodes of some f-strings.
        row, index = place
        if old != new and self.lines[row].text.startswith(old, index):
            self._changes[row][index, index + len(old)] = new

    def applied(self) -> list[Line]:
        lines = list(self.lines)
        for row, changes in self._changes.items():
            lines[row] = lines[row].edited((*span, text) for span, text in sorted(changes.items()))
        return lines
