"""Edits as replacements of whole lines, so that every other byte of a file stays as it is."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from typewright.index.symbols import Binding, Scope
from typewright.workspace.source import Source


@dataclass(frozen=True, slots=True)
class Splice:
    """``lines`` take the place of the original's from ``start`` up to ``stop``, counted from 0.

    A new line without a line end gets the file's own. A prefix is an insertion that goes with the next line.
    """

    start: int
    stop: int
    lines: Sequence[str]
    is_prefix: bool = False


def insertion(after_line: int, lines: Sequence[str]) -> Splice:
    return Splice(after_line, after_line, lines)


def in_order(splices: Iterable[Splice]) -> list[Splice]:
    """Insertions at one place keep the order in which they were made."""
    return sorted(splices, key=lambda splice: (splice.start, splice.stop, splice.is_prefix))


def spliced(source: Source, splices: Sequence[Splice]) -> str:
    """The new text. The splices are in order and do not overlap."""
    old, newline = [*source.lines], source.newline
    is_open_ended = bool(old) and not line_end(old[-1])
    if is_open_ended:
        old[-1] += newline
    pieces, done = [], 0
    for splice in splices:
        pieces += old[done : splice.start]
        pieces += [line if line_end(line) else line + newline for line in splice.lines]
        done = splice.stop
    text = "".join([*pieces, *old[done:]])
    return text.removesuffix(newline) if is_open_ended else text


def applied(source: Source, splice: Splice) -> Source:
    """For a further edit to the same lines, left of this one."""
    return dataclasses.replace(source, text=spliced(source, [splice]))


def binding_line(binding: Binding) -> int:
    return (binding.node if isinstance(binding, Scope) else binding.statement).lineno


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]
