"""The lines of an included file that the page shows, by the rules of the tool that builds the page."""

from __future__ import annotations

import ast
import bisect
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from typewright.checks.examples.includes import IncludeError
from typewright.report.errors import TypewrightError
from typewright.snippets.code.blocks import Include, IncludeSyntax
from typewright.snippets.modules.reachability import rows_of
from typewright.workspace.source import Source

_Options = Mapping[str, str]
_Rows = Sequence[int]
"""Indexes into a file's lines."""
_RANGE = re.compile(r"(\d{0,9})(-?)(\d{0,9})")
_SECTION = re.compile(r"(?<![;-])-+8<-+\s+\[\s*(start|end)\s*:\s*([\w-]+)\s*\]", re.IGNORECASE)


def shown_lines(source: Source, include: Include) -> tuple[int, ...]:
    """Their numbers, in the file's order. Raises ``IncludeError`` if the part is not there."""
    return tuple(sorted({row + 1 for row in _READERS[include.syntax](source, include.options)}))


def _literalinclude(source: Source, options: _Options) -> _Rows:
    """Each option works on what the one before it left."""
    rows: _Rows = range(len(source.lines))
    if name := options.get("pyobject"):
        rows = _definition(source, name)
    for option in ("start-after", "start-at", "end-before", "end-at"):
        if text := options.get(option):
            first = option == "end-before"  # which never matches the first line
            at = next((at for at in range(first, len(rows)) if text in source.lines[rows[at]]), None)
            if at is None:
                raise IncludeError(f"has no {text!r} for `{option}`")
            at += option in ("start-after", "end-at")
            rows = rows[at:] if option.startswith("start") else rows[:at]
    return _in_ranges(rows, options["lines"]) if options.get("lines") else rows


def _in_ranges(rows: _Rows, ranges: str) -> _Rows:
    """``1,3-5,8-``, counted from 1."""
    chosen: list[int] = []
    for text in ranges.split(","):
        part = _RANGE.fullmatch("".join(text.split()))
        if not part or not (part[1] or part[3]):
            raise IncludeError(f"has no lines {ranges!r}")
        chosen += rows[max(int(part[1] or 1) - 1, 0) : int(part[3 if part[2] else 1] or len(rows))]
    if not chosen:
        raise IncludeError(f"has no lines {ranges!r}")
    return chosen


def _definition(source: Source, dotted: str) -> _Rows:
    """The last of that name counts: the one after the overloads, or in the last branch."""
    try:
        found = dict(_definitions(source.parse(), ""))
    except TypewrightError:
        return range(len(source.lines))  # so that the statement that does not parse is reported
    if dotted not in found:
        raise IncludeError(f"has no class or function `{dotted}`")
    return rows_of(found[dotted])


def _definitions(node: ast.AST, prefix: str) -> Iterator[tuple[str, ast.stmt]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield prefix + child.name, child
            yield from _definitions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _definitions(child, prefix)


def _include(source: Source, options: _Options) -> _Rows:
    """The line numbers are a slice's, from 0. The markers cut the text, even inside a line."""
    bounds = (_integer(options.get(name, "")) for name in ("start-line", "end-line"))
    rows = range(len(source.lines))[slice(*bounds)]
    text = _text(source, rows)
    start, end = 0, len(text)
    for option in ("start-after", "end-before"):
        if option in options:
            marker = options[option] or "\n\n"
            if (at := text.find(marker, start)) >= 0:
                start, end = (at + len(marker), end) if option == "start-after" else (start, at)
            elif options[option] or option == "start-after":
                raise IncludeError(f"has no {marker!r} for `{option}`")
    return [rows[row] for row in _touched(text, [(start, end)])]


def _tag(source: Source, options: _Options) -> _Rows:
    """With both markers, each part between them is shown."""
    text = _text(source, range(len(source.lines)))
    start, end = (re.escape(options.get(name, "")) for name in ("start", "end"))
    if options.get("start", "") not in text:
        raise IncludeError(f"has no {options['start']!r} for `start`")
    opening, closing = start or r"\A", rf"{end}|\Z" if end else r"\Z"
    parts = re.finditer(f"{opening}(.*?)(?={closing})", text, re.DOTALL)
    return list(_touched(text, [part.span(1) for part in parts]))


def _snippet(source: Source, options: _Options) -> _Rows:
    """A section without an end, and a range without one, run to the end of the file."""
    rows = range(len(source.lines))
    if section := options["section"]:
        marks = ((row, _SECTION.search(line)) for row, line in enumerate(source.lines) if "8<" in line)
        own = [(row, mark[1].lower()) for row, mark in marks if mark and mark[2] == section]
        if not own or own[0][1] != "start":
            raise IncludeError(f"has no section `{section}`")
        return rows[own[0][0] + 1 : next((row for row, kind in own if kind == "end"), None)]
    chosen: list[int] = []
    counted = range(len(rows) + source.text.endswith(("\n", "\r")))  # the empty end is a line to it
    for text in options["lines"].split(","):
        first, last = (_integer(part) for part in text.partition(":")[::2])
        # A negative number counts from the end, and both ends are shown.
        start = first - 1 if first and first > 0 else first
        end = (last + 1 or None) if last and last < 0 else last
        chosen += (row for row in counted[start:end] if row in rows)
    if options["lines"] and not chosen:
        raise IncludeError(f"has no lines {options['lines']!r}")
    return chosen


def _braces(source: Source, options: _Options) -> _Rows:
    """``3-8 10``, ``3:8,10``, and ``8.4-3.1`` with columns or backwards. ``0`` only folds the file away."""
    rows = range(len(source.lines))
    ranges = re.sub(r"\.\d*", "", options["lines"]).replace(":", "-").replace(",", " ").split()
    ordered = (
        "-".join(sorted(ends, key=lambda end: (len(end), end)) if all(ends) else ends)
        for ends in (each.split("-") for each in ranges)
    )
    return rows if ranges in ([], ["0"]) else _in_ranges(rows, ",".join(ordered))


def _integer(text: str) -> int | None:
    try:
        return int(text) if text else None
    except ValueError:
        raise IncludeError(f"has no line {text!r}") from None


def _text(source: Source, rows: _Rows) -> str:
    return "".join(source.lines[row].rstrip("\r\n") + "\n" for row in rows)


def _touched(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[int]:
    """The lines that the spans cover, less a first or last one of which they hold only spaces."""
    starts = [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]
    for start, end in spans:
        part = text[start:end]
        if part.strip():
            first, last = end - len(part.lstrip()), start + len(part.rstrip()) - 1
            yield from range(bisect.bisect(starts, first) - 1, bisect.bisect(starts, last))


_READERS: dict[IncludeSyntax, Callable[[Source, _Options], _Rows]] = {
    "literalinclude": _literalinclude,
    "include": _include,
    "snippet": _snippet,
    "braces": _braces,
    "tag": _tag,
}
