"""Turning a run's errors into baseline entries. Only files new to the baseline and cache are parsed."""

from __future__ import annotations

import functools
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from typewright.checkers.diagnostics import Diagnostic, without_line_numbers
from typewright.checks.gate import statements
from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.reading import Outline, query_at, read_fingerprints, read_outline
from typewright.checks.gate.similarity import sketch
from typewright.checks.gate.statements import Fingerprint
from typewright.report import progress
from typewright.workspace.cache import digest
from typewright.workspace.source import decode_source, read_bytes
from typewright.workspace.workspace import Workspace

_STAMP_LENGTH = 10
# What a message holds, besides line numbers, that changes while the error stays the same.
_VOLATILE = (
    (re.compile(r"(?<=\w)[@`]-?\d+|(?<=>)\d+(?=\")"), ""),  # a local class's line; ids of made-up types
    (re.compile(r"; (?:maybe|did you mean) \".*\?"), ""),
    (re.compile("[\x00-\x20\x7f-\xa0\u2028\u2029\ud800-\udfff]+"), " "),
)


class Occurrence(NamedTuple):
    """An error of this run. ``Fingerprint`` explains ``place`` and ``parts``.

    An error in an example has that ``example``'s outline and its own scope there.
    """

    entry: Entry
    error: Diagnostic
    place: str = ""
    parts: Sequence[Sequence[str]] = ()
    example: tuple[Outline, str] | None = None


@functools.lru_cache(maxsize=4096)
def normalised(message: str, root: Path) -> str:
    message = without_line_numbers(message.replace(f"{root}{os.sep}", ""))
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


def occurrence(
    checker: str, path: str, error: Diagnostic, message: str, mark: Fingerprint, stamp: str = ""
) -> Occurrence:
    place, scope, statement, lines, expression, names, parts = mark
    code = "-".join(error.code.split()) or "misc"
    entry = Entry(checker, path, scope, code, message, statement, lines, expression, names, stamp=stamp)
    return Occurrence(entry, error, place, parts)


def code_occurrences(
    workspace: Workspace, anchor: Path, errors: Iterable[Diagnostic], known: Iterable[Entry]
) -> list[Occurrence]:
    checker = workspace.settings.checker
    recorded = {(it.path, it.message, it.stamp): it for it in known if it.checker == checker}
    name = f"gate-fingerprints-{checker}"
    stored = workspace.cache.load(name)
    before = stored if isinstance(stored, dict) else {}
    remembered = dict(before)
    method = digest(read_bytes(Path(statements.__file__)))
    occurrences: list[Occurrence] = []
    for path, own in progress.tracked("Reading statements", by_file(errors)):
        data, relative = read_bytes(path), entry_path(path, anchor)
        content = digest(data.replace(b"\r\n", b"\n"))
        messages = [normalised(error.message, workspace.root) for error in own]
        asked = [
            (it.line, it.column, it.code, _in_double_quotes(checker, text), (it.end_line, it.end_column))
            for it, text in zip(own, messages, strict=True)
        ]
        stamps = [digest(content, ascii(question))[:_STAMP_LENGTH] for question in asked]
        wanted = [(relative, *pair) for pair in zip(messages, stamps, strict=True)]
        if all(each in recorded for each in wanted):
            occurrences += map(Occurrence, (recorded[each] for each in wanted), own)
            continue
        key = digest(method, *stamps)
        if remembered.get(relative, [None])[0] != key:
            source = decode_source(path, data)
            queries = [query_at(source.lines, *question) for question in asked]
            remembered[relative] = [key, read_fingerprints(workspace, source, queries)]
        found = zip(own, messages, remembered[relative][1], stamps, strict=True)
        occurrences += (occurrence(checker, relative, *each) for each in found)
    if remembered != before:
        workspace.cache.store(name, remembered)
    return occurrences


def entries_to_record(
    workspace: Workspace, occurrences: Iterable[Occurrence], known: Iterable[Entry]
) -> Iterator[Entry]:
    """A line that would differ only in its stamp stays as it is, so that an update changes few lines."""
    unchanged: dict[Entry, list[Entry]] = {}
    for entry in known:
        unchanged.setdefault(entry._replace(stamp=""), []).append(entry)
    outline = functools.lru_cache(maxsize=1)(functools.partial(read_outline, workspace))
    for found in occurrences:
        entry = found.entry
        if not entry.sketch and (definition := outline(found.error.path).get(entry.scope)):
            entry = entry._replace(sketch=sketch(definition().features))
        same = unchanged.get(entry._replace(stamp=""))
        yield same.pop() if same else entry
