"""What a checker said, in one form for all of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Severity, display_path
from typewright.workspace.settings import CheckerName

_QUOTED_LINE = re.compile(r"\bline \d+")


@dataclass(frozen=True, order=True)
class Diagnostic:
    """``path`` is absolute. Lines and columns count from 1, columns in characters; the end is exclusive."""

    path: Path
    line: int
    column: int
    end_line: int
    end_column: int
    severity: Severity
    code: str
    message: str
    hint: str = ""

    def as_finding(self) -> Finding:
        return Finding(
            display_path(self.path), self.line, self.column, self.severity, self.code, self.message
        )


@dataclass(frozen=True)
class CheckerRun:
    """A run that finished.

    Attributes:
        diagnostics: Sorted. They may be about imported files too.
        files: The files that it set out to check.
        warnings: What its user should know about its configuration, or about files that it skipped.
        unreadable: The files that stopped it and were then taken for modules of ``Any``, with the cause.
    """

    diagnostics: tuple[Diagnostic, ...]
    files: tuple[Path, ...]
    warnings: tuple[Finding, ...] = ()
    unreadable: Mapping[Path, Diagnostic] = field(default_factory=dict)


def in_order(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    # By the path's text, as comparing paths is slow.
    return tuple(sorted(diagnostics, key=lambda it: (str(it.path), it.line, it.column, it.code, it.message)))


def without_line_numbers(message: str) -> str:
    """The number in "already defined on line 3" moves with every edit above it, while the error stays."""
    return _QUOTED_LINE.sub("line N", message)


def config_warning(message: str, path: Path | None) -> Finding:
    return Finding(display_path(path) if path else ".", 1, 1, "warning", "checker-config", message)


class Blocked(TypewrightError):
    """The checker stopped at errors, such as bad syntax, that hide every other error."""

    diagnostics: tuple[Diagnostic, ...] = ()

    @classmethod
    def by(cls, checker: CheckerName, diagnostics: tuple[Diagnostic, ...]) -> Blocked:
        first = diagnostics[0]
        others = f" (and {len(diagnostics) - 1} more)" if len(diagnostics) > 1 else ""
        remedy = f" ({' '.join(first.hint.split())})" if first.hint else ""
        cause = f"{checker} cannot go on: {first.message}{remedy}{others}"
        error = cls(cause, first.path, first.line, first.column, "blocked")
        error.diagnostics = diagnostics
        return error
