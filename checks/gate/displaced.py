"""Errors that only show because a formatter wrapped their line, and left its ignore after the bracket."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from typewright.checkers.diagnostics import Diagnostic
from typewright.checks.gate.occurrences import Occurrence
from typewright.report.finding import Finding
from typewright.snippets.code.lexing import scan
from typewright.snippets.code.lines import file_lines
from typewright.snippets.code.markers import CHECKER_KINDS, IGNORE, Marker
from typewright.workspace.source import read_source

_CHECKERS = ("mypy", "pyright", "basedpyright")
_UNUSED = ("unused-ignore", "reportUnnecessaryTypeIgnoreComment")


def displaced_ignores(new: Sequence[Occurrence]) -> dict[Diagnostic, Finding]:
    """A warning in place of each error that its author had silenced, and of the ignore being unused now."""
    markers = functools.cache(lambda path: list(_closing_markers(path)))
    errors = [found.error for found in new if found.entry.checker in _CHECKERS]
    places: dict[Diagnostic, tuple[int, int]] = {}
    needed: dict[tuple[Path, int], int] = {}
    for error in errors:
        for marker in markers(error.path) if error.code not in _UNUSED else ():
            if marker.first <= error.line < marker.last and marker.codes_hiding(error.code):
                places[error] = marker.last, error.line
                needed.setdefault((error.path, marker.last), error.line)
    for error in errors:
        if error.code in _UNUSED and (line := needed.get((error.path, error.line))):
            places[error] = error.line, line
    return {
        error: dataclasses.replace(
            error.as_finding(),
            severity="warning",
            code="displaced-ignore",
            message=f"{error.message} (move the ignore comment from line {now} to line {wanted})",
        )
        for error, (now, wanted) in places.items()
    }


def _closing_markers(path: Path) -> Iterator[Marker]:
    """Each ignore on a line that starts by closing a bracket. It reaches back to where that was opened."""
    lines = file_lines(read_source(path).lines)
    starts: dict[int, int] = {}  # by depth of brackets, the last line that began at it
    depth, is_in_string = 0, False
    for line, end in zip(lines, scan(lines), strict=True):
        if end.depth < depth and not is_in_string and line.text.lstrip().startswith((")", "]", "}")):
            first = starts[max(level for level in starts if level <= end.depth)]
            for found in IGNORE.finditer(line.text, len(end.code)):
                codes = tuple((found[2] or "").replace(",", " ").split())
                at = line.position(found.start())
                yield Marker(at, first, line.first, CHECKER_KINDS.get(found[1], "type"), codes)
        elif not is_in_string:
            starts = {level: start for level, start in starts.items() if level < depth} | {depth: line.first}
        depth, is_in_string = end.depth, bool(end.quote)
