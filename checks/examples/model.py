"""An example in its file, and a block that is not checked."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from typewright.report.finding import Finding, Severity, display_path
from typewright.snippets.code.blocks import Reason, Subject
from typewright.snippets.code.lines import Position
from typewright.snippets.markup.notebooks import Notebook
from typewright.snippets.modules.model import ExampleModule
from typewright.workspace.files import PYTHON_SUFFIXES


def is_python(path: Path) -> bool:
    return path.name.endswith(PYTHON_SUFFIXES)


@dataclass(frozen=True, eq=False)
class Example:
    """A checkable module and the file that it came from.

    Attributes:
        path: The file.
        content: The digest of the file's bytes.
        module: What is checked.
        notebook: If the file is one, its cells, whose lines the module's positions count.
        is_included: The file itself is the code, which a document shows.
    """

    path: Path
    content: str
    module: ExampleModule
    notebook: Notebook | None = None
    is_included: bool = False

    def finding(self, at: Position, severity: Severity, code: str, message: str) -> Finding:
        return finding_at(self.path, self.notebook, at, severity, code, message)


@dataclass(frozen=True)
class PassedOver:
    """A block that is not checked. ``note`` says so, at its place."""

    path: Path
    subject: Subject
    reason: Reason
    note: Finding


def passed_over(
    path: Path, notebook: Notebook | None, subject: Subject, line: int, reason: Reason
) -> PassedOver:
    note = finding_at(path, notebook, Position(line, 1), "note", "passed-over", f"Not checked: {reason}")
    return PassedOver(path, subject, reason, note)


def finding_at(
    path: Path, notebook: Notebook | None, at: Position, severity: Severity, code: str, message: str
) -> Finding:
    if notebook:
        at, cell = notebook.locate(at)
        message = f"{cell}: {message}"
    return Finding(display_path(path), *at, severity, code, message)
