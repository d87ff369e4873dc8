"""Turning a run's errors into baseline entries. What was worked out for an unchanged file is remembered."""

from __future__ import annotations

import functools
import io
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from typewright.checkers.diagnostics import Diagnostic
from typewright.checks.gate import statements
from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.reading import query_at, read_fingerprints
from typewright.checks.gate.statements import Fingerprint
from typewright.report import progress
from typewright.workspace.cache import digest
from typewright.workspace.source import decode_source, read_bytes
from typewright.workspace.workspace import Workspace

# What a message holds that changes while the error stays the same.
_VOLATILE = (
    (re.compile(r"\bline \d+"), "line N"),
    (re.compile(r"(?<=\w)[@`]-?\d+|(?<=>)\d+(?=\")"), ""),  # a local class's line; ids of made-up types
    (re.compile(r"; (?:maybe|did you mean) \".*\?"), ""),
    (re.compile("[\x00-\x20\x7f-\xa0\u2028\u2029\ud800-\udfff]+"), " "),
)


class Occurrence(NamedTuple):
    """An error of this run. ``place`` tells its statement from the others of its file."""

    entry: Entry
    error: Diagnostic
    place: str
    statement_loose: str

    def as_format_1(self) -> Entry:
        return Entry(*self.entry[:5], self.entry.statement, self.statement_loose)


@functools.lru_cache(maxsize=4096)
def normalised(message: str, root: Path) -> str:
    message = message.replace(f"{root}{os.sep}", "")
    for pattern, replacement in _VOLATILE:
        message = pattern.sub(replacement, message)
    return message.strip() or "?"


def _in_double_quotes(checker: str, message: str) -> str:
    """Names are looked for in double quotes, where pyrefly and ty use backticks."""
    return message.replace('"', "'").replace("`", '"') if checker in ("pyrefly", "ty") else message


def entry_path(path: Path, anchor: Path) -> str:
    inside = str(path).removeprefix(f"{anchor}{os.sep}")
    if os.path.isabs(inside) and path.drive.lower() == anchor.drive.lower():
        inside = os.path.relpath(path, anchor)
    return inside.replace(os.sep, "/")


def by_file(errors: Iterable[Diagnostic]) -> list[tuple[Path, list[Diagnostic]]]:
    return [(path, list(group)) for path, group in itertools.groupby(errors, lambda error: error.path)]


def grouped(
    checker: str,
    path: str,
    errors: Sequence[Diagnostic],
    messages: Sequence[str],
    marks: Sequence[Fingerprint],
) -> Iterator[Occurrence]:
    for error, message, mark in zip(errors, messages, marks, strict=True):
        place, scope, statement, statement_loose, lines, exact, loose = mark
        code = "-".join(error.code.split()) or "misc"
        entry = Entry(checker, path, scope, code, message, exact, loose, statement, lines)
        yield Occurrence(entry, error, place, statement_loose)


def code_occurrences(workspace: Workspace, anchor: Path, errors: Iterable[Diagnostic]) -> list[Occurrence]:
    checker = workspace.settings.checker
    name = f"gate-fingerprints-{checker}"
    stored = workspace.cache.load(name)
    before = stored if isinstance(stored, dict) else {}
    remembered = dict(before)
    method = digest(read_bytes(Path(statements.__file__)))
    occurrences: list[Occurrence] = []
    for path, own in progress.tracked("Reading statements", by_file(errors)):
        data, relative = read_bytes(path), entry_path(path, anchor)
        messages = [normalised(error.message, workspace.root) for error in own]
        asked = [
            (it.line, it.column, it.code, _in_double_quotes(checker, text), (it.end_line, it.end_column))
            for it, text in zip(own, messages, strict=True)
        ]
        key = digest(method, data, repr(asked))
        if remembered.get(relative, [None])[0] != key:
            source = decode_source(path, data)
            lines = io.StringIO(source.text, newline="").readlines()  # `source.lines`, several times faster
            queries = [query_at(lines, *question) for question in asked]
            remembered[relative] = [key, read_fingerprints(workspace, source, queries)]
        occurrences += grouped(checker, relative, own, messages, remembered[relative][1])
    if remembered != before:
        workspace.cache.store(name, remembered)
    return occurrences
