"""An example in its file, and a block that is not checked."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from typewright.checks.examples.includes import IncludeError
from typewright.report.finding import Finding, Severity, display_path
from typewright.snippets.code.blocks import Block, Reason, Subject
from typewright.snippets.code.lines import Position
from typewright.snippets.markup.notebooks import Notebook
from typewright.snippets.modules.model import UNREADABLE, ExampleModule
from typewright.workspace.files import PYTHON_SUFFIXES

_SKIP_MARKERS = {
    ".mdx": "{/* typewright: skip */}",
    **dict.fromkeys((".rst", ".inc", *PYTHON_SUFFIXES), ".. typewright: skip"),
}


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
    """A block that is not checked. ``note`` says so at its place, and is an error if it should have been.

    ``included`` is the name of the file that it could not include.
    """

    path: Path
    subject: Subject
    reason: Reason
    note: Finding
    included: str = ""

    @property
    def is_failure(self) -> bool:
        return self.note.severity == "error"


def passed_over(
    path: Path, notebook: Notebook | None, subject: Subject, line: int, reason: Reason
) -> PassedOver:
    note = finding_at(path, notebook, Position(line, 1), "note", "passed-over", f"Not checked: {reason}")
    return PassedOver(path, subject, reason, note)


def failed_include(
    path: Path, notebook: Notebook | None, subject: Subject, block: Block, error: IncludeError
) -> PassedOver:
    assert block.include is not None
    if error.reason == Reason.INCLUDE_EXCLUDED:
        return passed_over(path, notebook, subject, block.line, error.reason)
    marker = _SKIP_MARKERS.get(path.suffix.lower(), "<!-- typewright: skip -->")
    message = (
        f"Not checked: the included {block.include.path} {error.cause}. "
        f"To skip it on purpose, put `{marker}` above the block"
    )
    finding = finding_at(
        path, notebook, block.lines[0].position(block.lines[0].margin), "error", UNREADABLE, message
    )
    return PassedOver(path, subject, error.reason, finding, Path(block.include.path).name)


def finding_at(
    path: Path, notebook: Notebook | None, at: Position, severity: Severity, code: str, message: str
) -> Finding:
    if notebook:
        at, cell = notebook.locate(at)
        message = f"{cell}: {message}"
    return Finding(display_path(path), *at, severity, code, message)
