"""The differences that a project accepts: one qualified name or regular expression a line."""

from __future__ import annotations

import os
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from typewright.checks.stubs.stubtest import StubtestOverlap
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Severity, display_path
from typewright.workspace.source import Source, read_document
from typewright.workspace.writing import write_file

_NAME = re.compile(r"\w+(?:\.\w+)*")
# No name has these. A comma is left to a count, such as `{1,3}`.
_STRAY = re.compile(r"""[\s"';`]|,(?!\d*\})""")


@dataclass(frozen=True)
class _Entry:
    path: Path
    text: str
    line: int
    column: int


@dataclass
class Allowlist:
    _entries: list[_Entry] = field(default_factory=list)
    _names: set[str] = field(default_factory=set)
    _patterns: dict[str, re.Pattern[str]] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, *paths: Path) -> Allowlist:
        allowlist = cls()
        for path in paths:
            for number, line in enumerate(read_document(path).lines, 1):
                # Python reads names in this form, however they were saved. Joined files keep their marks.
                text = unicodedata.normalize("NFKC", line.partition("#")[0].replace("\ufeff", "")).strip()
                if text:
                    allowlist._add(_Entry(path, text, number, len(line) - len(line.lstrip()) + 1))
        return allowlist

    def _add(self, entry: _Entry) -> None:
        self._entries.append(entry)
        if _NAME.fullmatch(entry.text):
            self._names.add(entry.text)
            return
        try:
            if "\0" in entry.text:  # as in UTF-16 without a byte order mark
                raise re.error("it holds a zero byte; save it as UTF-8")
            if not entry.text.isprintable() or _STRAY.search(entry.text):
                raise re.error("write one name a line, without quotes, and `#` before a comment")
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._patterns[entry.text] = re.compile(entry.text)
        except (re.error, ValueError, RecursionError, OverflowError) as error:
            cause = f"{entry.text!r} is neither a qualified name nor a regular expression: {error}"
            raise TypewrightError(cause, entry.path, entry.line, entry.column, "allowlist") from None

    def allows(self, name: str) -> bool:
        matching = self._matching(name)
        self._used.update(matching)
        return bool(matching)

    def skips(self, module: str) -> bool:
        """Whether a module that cannot be imported is excused. An entry for all the package does not do."""
        matching = self._matching(module) - self._matching(module.partition(".")[0])
        self._used.update(matching)
        return bool(matching)

    def _matching(self, name: str) -> set[str]:
        return {text for text, pattern in self._patterns.items() if pattern.fullmatch(name)} | (
            {name} & self._names
        )

    def keep_for_stubtest(
        self, overlap: StubtestOverlap, asked: Collection[str], stubs: Collection[str]
    ) -> int:
        """Take the unused entries that stubtest may need as used, and count them."""
        kept, names = set(), overlap.names | overlap.unchecked
        for text in (self._names | self._patterns.keys()) - self._used:
            pattern = self._patterns.get(text)
            parts = _stem(text, pattern).split(".")
            owners = {".".join(parts[:depth]) for depth in range(1, len(parts))}
            is_about_source = not owners.isdisjoint(asked) and owners.isdisjoint(stubs)
            is_named = any(map(pattern.fullmatch, names)) if pattern else text in names
            if is_named or is_about_source or not owners.isdisjoint(overlap.unchecked):
                kept.add(text)
        self._used |= kept
        return len(kept)

    def unused(self, checked: Collection[str], unread: Collection[str]) -> Iterator[Finding]:
        """Entries that silenced nothing. Only those about modules that were checked in full are errors."""
        for entry in self._entries:
            pattern = self._patterns.get(entry.text)
            if entry.text in self._used or (pattern and pattern.fullmatch("")):
                continue
            stem = _stem(entry.text, pattern)
            if any(_overlap(stem, module, pattern) for module in unread):
                continue
            is_ours = any(_overlap(stem, module, pattern) for module in checked)
            severity: Severity = "error" if is_ours else "note"
            why = "remove it" if is_ours else "it is about a module that this run did not check"
            message = f"the allowlist entry `{entry.text}` is unused; {why}"
            yield Finding(
                display_path(entry.path), entry.line, entry.column, severity, "unused-allowlist", message
            )


def update(path: Path, names: Iterable[str], stale: Iterable[Finding]) -> None:
    """Add the names, and drop the lines of the stale entries. Comments and all other lines stay."""
    old = read_document(path) if os.path.lexists(path) else Source(path, b"", "", "utf-8")
    dropped = {finding.line for finding in stale}
    text = "".join(line for number, line in enumerate(old.lines, 1) if number not in dropped)
    added = [(name if _NAME.fullmatch(name) else _escaped(name)) + old.newline for name in sorted(names)]
    if added and text and not text.endswith(("\n", "\r")):
        text += old.newline
    if added or dropped or not old.data:
        write_file(path, "".join([text, *added]).encode(old.encoding), expected=old.data or None)


def _escaped(name: str) -> str:
    """A pattern for a name that ``setattr`` made, which may hold a space, a ``#`` or anything else."""
    return "".join(
        c if c.isascii() and c.isalnum() else "\\." if c == "." else f"\\U{ord(c):08x}" for c in name
    )


def _stem(text: str, pattern: re.Pattern[str] | None) -> str:
    """What every name that the entry matches starts with."""
    start = re.match(r"[\w.]*", text.replace("\\.", "."))
    return f"{start.group() if start else ''}{'' if pattern else '.'}"


def _overlap(stem: str, module: str, pattern: re.Pattern[str] | None) -> bool:
    return stem.startswith(f"{module}.") or (pattern is not None and f"{module}.".startswith(stem))
