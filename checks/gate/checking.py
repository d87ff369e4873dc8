"""Running the checker on the project, and keeping the errors that the gate answers for."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from typewright.checkers.diagnostics import CheckerRun
from typewright.checkers.protocol import Checker
from typewright.checkers.severities import failing_severities
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding
from typewright.workspace.files import PYTHON_SUFFIXES, exclusion
from typewright.workspace.workspace import Workspace

_DOCUMENT_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".txt", ".ipynb")


def check_code(workspace: Workspace, checker: Checker, paths: Sequence[Path]) -> CheckerRun:
    """What the checker fails on within the paths. Without any: in the working folder, or all, at the top."""
    progress.stage(f"Running {checker.name}")
    for path in paths:
        if not may_hold_code(path):
            raise TypewrightError("has no .py or .pyi files", path)
    here = workspace.paths[0]
    top = checker.config_path.parent if checker.config_path else workspace.root
    if not paths and here != top:
        # Checked alone, the folder could have other errors than those that a whole run recorded for it.
        is_named = any(file.is_relative_to(here) for file in checker.project_files())
        run, within = checker.check_project([] if is_named else [here]), [here]
    else:
        run, within = checker.check_project(paths), list(paths)
    is_excluded = exclusion(workspace)

    @functools.cache
    def counts(path: Path) -> bool:
        return not is_excluded(path) and (not within or any(map(path.is_relative_to, within)))

    files = tuple(filter(counts, run.files))
    # A hook may pass on just the excluded files of a commit; a folder that yields nothing is a mistake.
    if run.files and not files and not (paths and all(map(Path.is_file, paths))):
        raise TypewrightError("has only files that the `exclude` setting leaves out", here)
    failing = failing_severities(checker.name, workspace.root)
    # mypy names the stub package to install only at the first import of it, which may be a known error.
    hints = {item.message: item.hint for item in run.diagnostics if item.hint and "import" in item.code}
    errors = tuple(
        item
        if item.severity == "error" and item.message not in hints
        else replace(item, severity="error", hint=item.hint or hints.get(item.message, ""))
        for item in run.diagnostics
        if item.severity in failing and counts(item.path)
    )
    return replace(run, diagnostics=errors, files=files)


def fails_on_configuration(workspace: Workspace, checker: Checker, warnings: Iterable[Finding]) -> bool:
    """ty fails on a warning about its own configuration too, which no baseline can hold."""
    is_warned = checker.name == "ty" and any(each.path.endswith(".toml") for each in warnings)
    return is_warned and "warning" in failing_severities(checker.name, workspace.root)


def may_hold_code(path: Path) -> bool:
    """A script need not have a suffix."""
    if not path.is_dir():
        return path.suffix.lower() not in _DOCUMENT_SUFFIXES
    return any(name.endswith(PYTHON_SUFFIXES) for _, _, names in os.walk(path) for name in names)
