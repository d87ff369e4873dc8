"""The result of a command: its findings, its totals and its exit code."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Severity = Literal["error", "warning", "note"]


def display_path(path: Path) -> str:
    """The path as reports show it: relative to the working folder, with ``/``."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


@dataclass(frozen=True, order=True)
class Finding:
    """One thing to say about one place. Lines and columns count from 1, columns in characters."""

    path: str
    line: int
    column: int
    severity: Severity
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a command found.

    Attributes:
        command: The command's name, such as ``stubs check``.
        findings: Sorted, whatever order they were given in.
        summary: Totals, as plain JSON values.
        summary_text: The totals for a person to read.
        diff: The unified diff of the changes, where one was asked for.
        failed: The check fails although no finding is an error.
        incomplete: Part of the job could not be done; a finding says which.
    """

    command: str
    findings: tuple[Finding, ...] = ()
    summary: Mapping[str, object] = field(default_factory=dict)
    summary_text: str = ""
    diff: str = ""
    failed: bool = False
    incomplete: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "findings", tuple(sorted(self.findings)))

    @property
    def exit_code(self) -> int:
        """0 for a pass, 1 for errors or a failed check, 2 when part of the job could not be done."""
        if self.incomplete:
            return 2
        return int(self.failed or any(finding.severity == "error" for finding in self.findings))
