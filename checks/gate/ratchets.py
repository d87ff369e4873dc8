"""Counts that may only fall: of ignore comments, and of bare slots.

The baseline has them by file, so that branches merge and a run on some files can be judged. Only the sum over
the files of a run counts, since code moves between them.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checks.gate.comments import ignore_comments
from typewright.checks.gate.occurrences import entry_path
from typewright.report.finding import Finding, display_path
from typewright.report.text import counted
from typewright.workspace.source import read_source

NOUNS = {"ignores": "ignore comment", "coverage": "bare slot"}


@dataclass(frozen=True)
class Ratchet:
    """``recorded`` and ``today`` have the files that this run covers, and ``others`` the rest."""

    name: str
    recorded: Mapping[str, int]
    today: Mapping[str, int]
    others: Mapping[str, int]

    @property
    def limit(self) -> int:
        return sum(self.recorded.values())

    @property
    def count(self) -> int:
        return sum(self.today.values())

    def counts_to_store(self) -> dict[str, int]:
        return {**self.others, **{path: count for path, count in self.today.items() if count}}

    def rises(self, anchor: Path) -> list[Finding]:
        """Where the sum is too high, an error for each file whose count rose."""
        findings = []
        for path, count in self.today.items() if self.count > self.limit else ():
            if count > (was := self.recorded.get(path, 0)):
                message = (
                    f"{counted(count, NOUNS[self.name])}, up from {was:,}; "
                    f"the checked files have {self.count:,}, and the baseline allows {self.limit:,}"
                )
                findings.append(Finding(display_path(anchor / path), 1, 1, "error", "ratchet", message))
        return findings


def count_ignores(files: Sequence[Path]) -> dict[Path, int]:
    return {path: sum(1 for _ in ignore_comments(read_source(path))) for path in files}


def compare_counts(
    name: str,
    stored: Mapping[str, int],
    counts: Mapping[Path, int],
    anchor: Path,
    is_asked_for: Callable[[str], bool],
) -> Ratchet:
    today = {entry_path(path, anchor): count for path, count in counts.items()}
    recorded = {
        path: count
        for path, count in stored.items()
        if path in today or (is_asked_for(path) and not os.path.isfile(anchor / path))
    }
    return Ratchet(name, recorded, today, {path: stored[path] for path in stored.keys() - recorded.keys()})
