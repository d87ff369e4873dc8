"""Known errors that are gone because the checker no longer looks at their file, which is no fix."""

from __future__ import annotations

import functools
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from typewright.checkers.mypy.run import Mypy
from typewright.checkers.protocol import Checker
from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.comments import Ignore, ignore_comments
from typewright.report.finding import Finding, display_path
from typewright.report.text import counted
from typewright.workspace.files import exclusion
from typewright.workspace.source import read_source
from typewright.workspace.workspace import Workspace


def silenced_entries(
    workspace: Workspace, checker: Checker, anchor: Path, files: Collection[Path], unmatched: Iterable[Entry]
) -> Iterator[tuple[Finding, list[Entry]]]:
    """An error for each thing that hides entries, with those entries. ``files`` were checked."""
    is_excluded = exclusion(workspace)

    @functools.cache
    def comments(path: Path) -> list[Ignore]:
        return [] if path.suffix == ".ipynb" else list(ignore_comments(read_source(path)))

    def cause(path: Path, code: str) -> tuple[int, str] | None:
        if is_excluded(path):
            return 1, "the `exclude` setting"
        if isinstance(checker, Mypy):
            config = checker.config
            is_left_out = path not in files and config.excludes(path)
            if is_left_out or config.module_switch(workspace.layout.locate(path).name, "ignore_errors"):
                return 1, "mypy's configuration"
        elif path not in files:
            return 1, f"{checker.name}'s choice of files"
        hiding = (each for each in comments(path) if each.hides_everywhere(checker.name, code))
        return next(((each.line, f"`{each.text}`") for each in hiding), None)

    hidden: dict[tuple[Path, int, str], list[Entry]] = {}
    for entry in unmatched:
        path = Path(os.path.normpath(anchor / entry.path))
        if entry.checker == checker.name and path.is_file() and (why := cause(path, entry.code)):
            hidden.setdefault((path, *why), []).append(entry)
    for (path, line, what), entries in hidden.items():
        message = (
            f"{what} hides this file's {counted(len(entries), 'known error')}, and would hide new ones; "
            "undo that, or accept it with --update-baseline"
        )
        yield Finding(display_path(path), line, 1, "error", "silenced-file", message), entries
