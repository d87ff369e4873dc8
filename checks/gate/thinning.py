"""A file without the statements that hold no error. Parsing whole files would be most of the gate's cost."""

from __future__ import annotations

import bisect
import itertools
import re
from collections.abc import Collection

_DEEPEST_BRACKETS = 12
_STRING = "|".join(
    rf"{q}{q}{q}(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*+{q}{q}{q}|{q}(?:[^{q}\\\n]++|\\.)*+{q}" for q in "\"'"
)
_OPAQUE = rf"{_STRING}|#[^\n]*+|\\\n"
_PLAIN = r"""^"'#\\()\[\]{}"""


def _brackets(depth: int) -> str:
    inner = f"|{_brackets(depth - 1)}" if depth else ""
    return rf"[(\[{{](?:[{_PLAIN}]++|{_OPAQUE}{inner})*+[)\]}}]"


# Blank lines and comments, the indentation, and a logical line; or else all that is left, which is no code.
_LOGICAL_LINE = re.compile(
    rf"((?:[ \t]*+(?:#[^\n]*+)?\n)*+)([ \t]*+)"
    rf"(?:((?:[{_PLAIN}\n]++|{_OPAQUE}|{_brackets(_DEEPEST_BRACKETS)})++\n)|(.*))",
    re.DOTALL,
)
_Row = tuple[str, str, str, str]
_CLAUSE = re.compile(r"(?:elif|else|except|finally|case)\b")


def thinned(text: str, lines: Collection[int]) -> str:
    """The text with ``pass`` for the statements that none of the lines is in. What is left keeps its place.

    Where the text is not as expected, it is returned whole.
    """
    plain = text.replace("\r\n", "\n")
    if not lines or "\r" in plain or "\f" in plain:
        return text
    found = _LOGICAL_LINE.findall(plain + "\n")
    if any(rest for _, _, _, rest in found[-2:]):
        return text
    rows = [row for row in found if row[2]]
    ends = [0, *itertools.accumulate(gap.count("\n") + code.count("\n") for gap, _, code, _ in rows)]
    wanted = set()
    for line in lines:
        at = bisect.bisect_left(ends, line) - 1
        if not 0 <= at < len(rows) or line <= ends[at] + rows[at][0].count("\n"):
            return text
        wanted.add(at)
    return _without_others(rows, ends, sorted(wanted))


def _without_others(rows: list[_Row], ends: list[int], wanted: list[int]) -> str:
    depths = [len(row[1]) for row in rows]
    pieces: list[str] = []
    at = 0
    while at < len(rows) and (at <= wanted[-1] or depths[at] or not _starts_statement(rows, at)):
        position = bisect.bisect_left(wanted, at)
        limit = wanted[position] if position < len(wanted) else len(rows)
        end = _last_boundary(rows, depths, at, limit) if _starts_statement(rows, at) else at
        if end > at:
            pieces.append(f"{rows[at][1]}pass" + "\n" * (ends[end] - ends[at]))
        else:
            pieces += rows[at]
        at = max(end, at + 1)
    return "".join(pieces)


def _starts_statement(rows: list[_Row], at: int) -> bool:
    return not _CLAUSE.match(rows[at][2]) and not (at and rows[at - 1][2].startswith("@"))


def _last_boundary(rows: list[_Row], depths: list[int], start: int, limit: int) -> int:
    """Where the longest run of whole statements ends that stays in its block and stops short of ``limit``."""
    depth, boundary = depths[start], start
    for at in range(start + 1, min(limit + 1, len(rows))):
        if depths[at] < depth:
            return at
        if depths[at] == depth and _starts_statement(rows, at):
            boundary = at
    return boundary if limit < len(rows) else limit
