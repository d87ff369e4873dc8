"""The baseline file: one sorted line for each known error, with nothing in it that shifts or adds up."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from typewright.report.errors import TypewrightError
from typewright.workspace.source import read_document

DEFAULT_NAME = "typewright-baseline.txt"
FORMAT = 3
_MAX_BYTES = 512 * 1024 * 1024
_LEGENDS = {
    1: "# checker | file | definition | code | message | the statement's hash with and without its names",
    2: "# checker | file | definition | code | message | hashes of the expression and statement / its lines",
    3: "# checker | file | definition | code | message | names and hashes that recognise the error",
}
_HEADER = re.compile(r"# typewright baseline, format (\d{1,9})\b.*")
_VERSION = re.compile(r"# recorded with (\S+) (\S+)")
_HASH = "[0-9a-f]{10}"
_STATEMENT = rf"({_HASH})/(\d{{1,9}})"
_ENTRY = re.compile(r"(\S+) \| ([^|]+) \| (\S+) \| (\S+) \| (.*) \| ([^|]+)")
_HASHES = re.compile(rf"(\S+) ({_HASH}) {_STATEMENT} ([\w+/]{{32}}|-) ({_HASH}|-)")
_OLD_HASHES = re.compile(rf"({_HASH}) {_HASH}(?: {_STATEMENT})?")
_RATCHET = re.compile(r"ratchet \| (ignores|coverage)(?: \| ([^|]+) \| (\d{1,9}))?")
_UNFIT_FOR_PATH = re.compile("[%|\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_MARKER = re.compile(r"([<|=>])\1{6,}(?: .*)?")
# The markers that may come next in each part of a conflict, which is named by the marker that opens it.
_NEXT_MARKERS = {">": "<", "<": "|=", "|": "=", "=": ">"}


class Entry(NamedTuple):
    """A known error. ``path`` is relative, with ``/``. ``statements.Fingerprint`` explains most fields.

    Attributes:
        sketch: Tells whether another definition is this one, moved or renamed.
        stamp: A hash of the file and of the error's position when it was recorded. While that is the same,
            the file need not be parsed.
        old_hashes: Those of an entry of format 1 or 2, to write back. Only its statement's hash is used.
    """

    checker: str
    path: str
    scope: str
    code: str
    message: str
    statement: str
    lines: int
    expression: str = ""
    names: str = ""
    sketch: str = ""
    stamp: str = ""
    old_hashes: str = ""


@dataclass(frozen=True)
class Baseline:
    """``ratchets`` has each one's count by file. ``data`` is the file as read, if there is one."""

    entries: tuple[Entry, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)
    ratchets: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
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
    ratchets: dict[str, dict[str, int]] = {}
    part, conflict_line, version = ">", None, 0
    for number, line in enumerate(map(str.strip, source.lines), 1):
        if entry := _entry(line):
            sides[part][entry] += 1
        elif found := _RATCHET.fullmatch(line):
            counts = ratchets.setdefault(found[1], {})
            if found[2] and part != "|":
                file = unquote(found[2], errors="surrogateescape")
                counts[file] = max(counts.get(file, 0), int(found[3]))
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
    if ratchets or not version or not all(entry.old_hashes for entry in entries):
        version = FORMAT
    return Baseline(entries, versions, ratchets, source.data, source.newline, conflict_line, version)


def _entry(line: str) -> Entry | None:
    if not (found := _ENTRY.fullmatch(line)):
        return None
    checker, file, scope, code, message, hashes = found.groups()
    about = checker, unquote(file, errors="surrogateescape"), scope, code, message
    if found := _HASHES.fullmatch(hashes):
        names, expression, statement, lines, sketch, stamp = (each.strip("-") for each in found.groups())
        return Entry(*about, statement, int(lines), expression, names, sketch, stamp)
    if found := _OLD_HASHES.fullmatch(hashes):  # in format 1 the statement's hash comes first
        return Entry(*about, found[2] or found[1], int(found[3] or 0), old_hashes=hashes)
    return None


def read_merged_baseline(path: Path) -> Baseline:
    known = read_baseline(path)
    if known.conflict_line:
        cause = "has merge conflict markers; resolve them with `typewright gate --prune`"
        raise _unreadable(cause, path, known.conflict_line)
    return known


def _unreadable(cause: str, path: Path, line: int) -> TypewrightError:
    return TypewrightError(cause, path, line, code="baseline")


def render_baseline(baseline: Baseline) -> bytes:
    advice = "After a fix or a merge conflict: typewright gate --prune"
    lines = [
        f"# typewright baseline, format {baseline.format}. {advice}",
        *(f"# recorded with {checker} {version}" for checker, version in sorted(baseline.versions.items())),
        _LEGENDS[baseline.format],
        *map(_line, sorted(baseline.entries)),
    ]
    for name, counts in sorted(baseline.ratchets.items()):
        lines.append(f"ratchet | {name}")
        lines += [f"ratchet | {name} | {_quoted(path)} | {count}" for path, count in sorted(counts.items())]
    return "".join(line + baseline.newline for line in lines).encode()


def _line(entry: Entry) -> str:
    fields = (entry.names, entry.expression, f"{entry.statement}/{entry.lines}", entry.sketch, entry.stamp)
    hashes = entry.old_hashes or " ".join(each or "-" for each in fields)
    return " | ".join([entry.checker, _quoted(entry.path), entry.scope, entry.code, entry.message, hashes])


def _quoted(path: str) -> str:
    return _UNFIT_FOR_PATH.sub(lambda found: quote(found[0], errors="surrogateescape"), path)
