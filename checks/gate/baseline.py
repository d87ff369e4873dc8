"""The baseline file: one sorted line for each known error, with nothing in it that shifts or adds up."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from typewright.report.errors import TypewrightError
from typewright.workspace.source import read_document

DEFAULT_NAME = "typewright-baseline.txt"
FORMAT = 2
_MAX_BYTES = 512 * 1024 * 1024
_LEGENDS = {
    1: "# checker | file | definition | code | message | the statement's hash with and without its names",
    2: "# checker | file | definition | code | message | hashes of the expression and statement / its lines",
}
_HEADER = re.compile(r"# typewright baseline, format (\d{1,9})\b.*")
_VERSION = re.compile(r"# recorded with (\S+) (\S+)")
_HASH = "([0-9a-f]{10})"
_ENTRY = re.compile(
    rf"(\S+) \| ([^|]+) \| (\S+) \| (\S+) \| (.*) \| {_HASH} {_HASH}(?: {_HASH}/(\d{{1,9}}))?"
)
_UNFIT_FOR_PATH = re.compile("[%|\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_MARKER = re.compile(r"([<|=>])\1{6,}(?: .*)?")
# The markers that may come next in each part of a conflict, which is named by the marker that opens it.
_NEXT_MARKERS = {">": "<", "<": "|=", "|": "=", "=": ">"}


class Entry(NamedTuple):
    """A known error. ``path`` is relative, with ``/``.

    ``exact`` is the hash of what the error points at. ``loose`` adds the message, with names blanked.
    ``statement`` is the hash of the whole statement, which takes ``lines`` lines. An entry of format 1 lacks
    those two, and its other hashes are the statement's. It may stand in a file of format 2 until a run that
    covers it records it again.
    """

    checker: str
    path: str
    scope: str
    code: str
    message: str
    exact: str
    loose: str
    statement: str = ""
    lines: int = 0

    @property
    def is_format_1(self) -> bool:
        return not self.statement


@dataclass(frozen=True)
class Baseline:
    """``data`` is the file as it was read, or None where there is none yet."""

    entries: tuple[Entry, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    data: bytes | None = None
    newline: str = "\n"
    conflict_line: int | None = None
    format: int = FORMAT

    def is_from_another(self, checker: str, version: str) -> bool:
        """Whether the checker's entries were recorded with another version of it."""
        return self.versions.get(checker, version) != version


def read_baseline(path: Path) -> Baseline:
    """Of a merge conflict, both sides' entries are read: each as often as the side that has it more."""
    if not path.exists() and not path.is_symlink():
        return Baseline()
    source = read_document(path, _MAX_BYTES)
    sides: dict[str, Counter[Entry]] = {part: Counter() for part in _NEXT_MARKERS}
    versions: dict[str, str] = {}
    part, conflict_line, version = ">", None, 0
    for number, line in enumerate(map(str.strip, source.lines), 1):
        if found := _ENTRY.fullmatch(line):
            checker, file, scope, code, message, exact, loose, statement, lines = found.groups("")
            file = unquote(file, errors="surrogateescape")
            sides[part][
                Entry(checker, file, scope, code, message, exact, loose, statement, int(lines or 0))
            ] += 1
        elif _MARKER.fullmatch(line):
            if line[0] not in _NEXT_MARKERS[part]:
                raise _unreadable("has a stray conflict marker; restore the file from git", path, number)
            part, conflict_line = line[0], conflict_line or number
        elif found := _HEADER.fullmatch(line):
            if int(found[1]) > FORMAT:
                cause = (
                    f"has format {found[1]}, and this typewright reads format {FORMAT}; upgrade typewright"
                )
                raise _unreadable(cause, path, number)
            version = max(version, int(found[1]), 1)
        elif found := _VERSION.fullmatch(line):
            versions[found[1]] = found[2]
        elif line and not line.startswith("#"):
            cause = "this line is not a baseline entry" if version else "is not a typewright baseline"
            raise _unreadable(cause, path, number)
    if part != ">":
        raise _unreadable(
            "has a conflict that never ends; restore the file from git", path, conflict_line or 1
        )
    if source.text.strip() and not version and conflict_line is None:
        raise _unreadable("is not a typewright baseline: the line that gives its format is missing", path, 1)
    entries = tuple((sides[">"] + (sides["<"] | sides["="])).elements())
    is_old = version == 1 and all(entry.is_format_1 for entry in entries)
    return Baseline(entries, versions, source.data, source.newline, conflict_line, 1 if is_old else FORMAT)


def read_merged_baseline(path: Path) -> Baseline:
    known = read_baseline(path)
    if known.conflict_line:
        cause = "has merge conflict markers; resolve them with `typewright gate --prune`"
        raise _unreadable(cause, path, known.conflict_line)
    return known


def _unreadable(cause: str, path: Path, line: int) -> TypewrightError:
    return TypewrightError(cause, path, line, code="baseline")


def render_baseline(
    entries: Iterable[Entry], versions: Mapping[str, str], newline: str = "\n", format: int = FORMAT
) -> bytes:
    lines = [
        f"# typewright baseline, format {format}. After a fix or a merge conflict: typewright gate --prune",
        *(f"# recorded with {checker} {version}" for checker, version in sorted(versions.items())),
        _LEGENDS[format],
        *map(_line, sorted(entries)),
    ]
    return "".join(line + newline for line in lines).encode()


def _line(entry: Entry) -> str:
    path = _UNFIT_FOR_PATH.sub(lambda found: quote(found[0], errors="surrogateescape"), entry.path)
    hashes = f"{entry.exact} {entry.loose}" + (
        "" if entry.is_format_1 else f" {entry.statement}/{entry.lines}"
    )
    return " | ".join([entry.checker, path, entry.scope, entry.code, entry.message, hashes])
