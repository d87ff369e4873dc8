"""What a checker said, in one form for mypy and pyright."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Severity, display_path
from typewright.workspace.settings import Checker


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
    """A run that finished. Its diagnostics are sorted, and may be about imported files too."""

    checker: Checker
    version: str
    diagnostics: tuple[Diagnostic, ...]


class Blocked(TypewrightError):
    """The checker stopped at errors, such as bad syntax, that hide every other error."""

    diagnostics: tuple[Diagnostic, ...] = ()

    @classmethod
    def by(cls, checker: Checker, diagnostics: tuple[Diagnostic, ...]) -> Blocked:
        first = diagnostics[0]
        others = f" (and {len(diagnostics) - 1} more)" if len(diagnostics) > 1 else ""
        cause = f"{checker} cannot go on: {first.message}{others}"
        error = cls(cause, first.path, first.line, first.column, "blocked")
        error.diagnostics = diagnostics
        return error
