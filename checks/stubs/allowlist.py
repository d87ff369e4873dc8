"""The differences that a project accepts: one qualified name or regular expression a line."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Severity, display_path
from typewright.workspace.source import read_document

_NAME = re.compile(r"\w+(?:\.\w+)*")
# No name has these. A comma is left to a count, such as `{1,3}`.
_STRAY = re.compile(r"""[\s"';`]|,(?!\d*\})""")


@dataclass(frozen=True)
class _Entry:
    text: str
    line: int
    column: int


@dataclass
class Allowlist:
    path: Path = Path()
    _entries: list[_Entry] = field(default_factory=list)
    _names: set[str] = field(default_factory=set)
    _patterns: dict[str, re.Pattern[str]] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, path: Path) -> Allowlist:
        allowlist = cls(path)
        for number, line in enumerate(read_document(path).lines, 1):
            # Python reads names in this form, whatever form an editor saved. Joined files keep their marks.
            text = unicodedata.normalize("NFKC", line.partition("#")[0].replace("\ufeff", "")).strip()
            if text:
                allowlist._add(_Entry(text, number, len(line) - len(line.lstrip()) + 1))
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
            raise TypewrightError(cause, self.path, entry.line, entry.column, "allowlist") from None

    def lists(self, name: str) -> bool:
        """Whether an entry spells out this very name, which then counts as used."""
        self._used.update([name] if name in self._names else [])
        return name in self._names

    def allows(self, name: str) -> bool:
        matching = [text for text, pattern in self._patterns.items() if pattern.fullmatch(name)]
        self._used.update(matching)
        return self.lists(name) or bool(matching)

    def unused(self, checked: Collection[str], unread: Collection[str]) -> Iterator[Finding]:
        """Entries that silenced nothing. Only those about modules that were checked in full are errors."""
        for entry in self._entries:
            pattern = self._patterns.get(entry.text)
            if entry.text in self._used or (pattern and pattern.fullmatch("")):
                continue
            start = re.match(r"[\w.]*", entry.text.replace("\\.", "."))
            stem = f"{start.group() if start else ''}{'' if pattern else '.'}"
            if any(_overlap(stem, module, pattern) for module in unread):
                continue
            is_ours = any(_overlap(stem, module, pattern) for module in checked)
            severity: Severity = "error" if is_ours else "note"
            why = "remove it" if is_ours else "it is about a module that this run did not check"
            message = f"the allowlist entry `{entry.text}` is unused; {why}"
            yield Finding(
                display_path(self.path), entry.line, entry.column, severity, "unused-allowlist", message
            )


def _overlap(stem: str, module: str, pattern: re.Pattern[str] | None) -> bool:
    return stem.startswith(f"{module}.") or (pattern is not None and f"{module}.".startswith(stem))
