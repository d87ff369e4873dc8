"""The one exception that typewright raises on purpose."""

from __future__ import annotations

from pathlib import Path

from typewright.report.finding import Finding, display_path


class TypewrightError(Exception):
    """A job, or one file's part of it, could not be done. The message names the file and the cause."""

    def __init__(
        self, cause: str, path: Path | None = None, line: int = 0, column: int = 0, code: str = "cannot-run"
    ) -> None:
        # Every argument goes to the base class, so that the error survives pickling between processes.
        super().__init__(cause, path, line, column, code)
        self.cause, self.path, self.line, self.column, self.code = cause, path, line, column, code

    def __str__(self) -> str:
        if self.path is None:
            return self.cause
        line = f":{self.line}" if self.line else ""
        return f"{display_path(self.path)}{line}: {self.cause}"

    def as_finding(self) -> Finding:
        """The same failure as a report's entry, for a run that goes on with its other files."""
        path = "." if self.path is None else display_path(self.path)
        return Finding(path, max(self.line, 1), max(self.column, 1), "error", self.code, self.cause)
