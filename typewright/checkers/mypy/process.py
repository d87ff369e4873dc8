"""Finding the mypy that serves a project, and starting it."""

from __future__ import annotations

import json
import logging
import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from typewright.checkers.mypy import driver
from typewright.checkers.mypy.cache import remove
from typewright.checkers.process import Output, probe, run_process
from typewright.checkers.protocol import Tool
from typewright.report.errors import TypewrightError
from typewright.workspace.workspace import Workspace

_log = logging.getLogger("typewright")
_OLDEST_USABLE = (1, 0)
_OLDEST_TARGET = (3, 10)  # of our own mypy
_ARGUMENTS_LOGGED = 40


@dataclass(frozen=True)
class Installation:
    """``target`` is the project's Python version, where another interpreter runs mypy."""

    tool: Tool
    target: tuple[int, int] | None = None

    @property
    def release(self) -> tuple[int, ...]:
        return _release(self.tool.version)


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def find_mypy(workspace: Workspace) -> Installation:
    from mypy.version import __version__ as ours

    if workspace.python == Path(sys.executable):
        return Installation(Tool("mypy", ours, (workspace.python,)).logged())
    environment = probe(workspace.python, workspace.root)
    theirs = environment.mypy_version
    if theirs and _release(theirs) >= _OLDEST_USABLE:
        return Installation(Tool("mypy", theirs, (workspace.python,)).logged())
    reason = f"the project's mypy {theirs} is too old" if theirs else "the project's environment has no mypy"
    tool = Tool("mypy", ours, (Path(sys.executable),), reason).logged()
    return Installation(tool, max(environment.python_version, _OLDEST_TARGET))


def start_mypy(
    tool: Tool,
    task: Literal["check", "list"],
    jobs: Sequence[tuple[Sequence[str], Sequence[Path]]],
    cwd: Path,
    scratch: Path,
) -> list[Output]:
    """Do the jobs, each with its arguments and search path, in one process."""
    request, response = scratch / "mypy-request.json", scratch / "mypy-response.json"
    remove(request)
    remove(response)
    request.write_text(json.dumps([task, [(words, _mypy_path(folders, cwd)) for words, folders in jobs]]))
    for words, _ in jobs:
        _log.debug("mypy %s", shlex.join(words[:_ARGUMENTS_LOGGED]))
    # mypy's parallel workers find the same errors, but do not report them as JSON and can fail to start.
    variables = {"PYTHONUTF8": "1", "MYPY_NUM_WORKERS": "0"}
    process = run_process([*tool.command, driver.__file__, request, response], cwd, variables)
    try:
        results = json.loads(response.read_text())
    except (OSError, ValueError):
        raise TypewrightError(f"mypy crashed {process.describe()}", code="checker-crash") from None
    # Plugins, and mypy when it crashes, print to the process's own streams.
    stray = f"{process.stdout}\n{process.stderr}"
    return [Output(status, out, f"{err}\n{stray}" if status > 1 else err) for status, out, err in results]


def _mypy_path(folders: Sequence[Path], cwd: Path) -> str:
    """A folder whose path holds the separator may still be named relatively."""
    names = [os.path.relpath(folder, cwd) if os.pathsep in str(folder) else str(folder) for folder in folders]
    return os.pathsep.join(filter(None, [*names, os.environ.get("MYPYPATH")]))
