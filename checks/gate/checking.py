"""Running the checker on the gate's files, and keeping the errors that the gate answers for."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pathspec import GitIgnoreSpec

from typewright.checkers.diagnostics import CheckerRun
from typewright.checkers.mypy.config import read_mypy_config
from typewright.checkers.mypy.run import run_mypy
from typewright.checkers.pyright.run import run_pyright
from typewright.checks.gate.targets import Targets
from typewright.report import progress
from typewright.report.finding import Finding, display_path
from typewright.workspace.workspace import Workspace


def check_code(workspace: Workspace, targets: Targets) -> CheckerRun:
    """The errors in the files, and in what they import from the run's paths, which mypy alone reports too."""
    checker = workspace.settings.checker
    progress.stage(f"Running {checker}")
    run = (run_mypy if checker == "mypy" else run_pyright)(workspace, targets.files, cache=f"gate-{checker}")
    files, base = set(targets.files), workspace.settings.folder
    excluded = GitIgnoreSpec.from_lines(workspace.settings.exclude)

    @functools.cache
    def counts(path: Path) -> bool:
        return path in files or (
            any(map(path.is_relative_to, workspace.paths))
            and "site-packages" not in path.parts
            and not (path.is_relative_to(base) and excluded.match_file(path.relative_to(base).as_posix()))
        )

    errors = tuple(item for item in run.diagnostics if item.severity == "error" and counts(item.path))
    return replace(run, diagnostics=errors)


def configuration_warnings(workspace: Workspace) -> Iterator[Finding]:
    if workspace.settings.checker != "mypy":
        return
    config = read_mypy_config(workspace.root)
    deciding = [name for name, options in config.sections.items() if "ignore_errors" in options]
    if config.path and config.switch("ignore_errors") and len(deciding) == 1:
        message = (
            "`ignore_errors` is on for every module, so the gate sees no errors; a baseline can replace it"
        )
        yield Finding(display_path(config.path), 1, 1, "warning", "checker-config", message)
