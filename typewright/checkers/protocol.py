"""What every type checker offers.

The rule: typewright sees what the project's own checker command sees. The checker reads its own configuration
and finds its own files. A run that did not finish, or that checked nothing, raises ``TypewrightError``.
"""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from typewright.checkers.diagnostics import CheckerRun
from typewright.report.finding import Report
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import Workspace

_log = logging.getLogger("typewright")


@dataclass(frozen=True)
class Tool:
    """An installed checker. ``substitution`` says why typewright's copy serves in place of the project's."""

    name: CheckerName
    version: str
    command: tuple[Path, ...]
    substitution: str = ""

    def logged(self) -> Tool:
        _log.info("Checker: %s %s (%s)", self.name, self.version, self.command[-1])
        return self


@dataclass(frozen=True)
class ExampleFiles:
    """Generated modules, in source order.

    Attributes:
        files: The modules.
        package: The name of the package that holds them.
        search_path: Where their imports are found.
        imported: The project's own top-level packages that they import, each with its path less any suffix.
    """

    files: Sequence[Path]
    package: str
    search_path: Sequence[Path]
    imported: Mapping[str, Path]


class Checker(Protocol):
    """``cache`` names a folder of our cache for the run's own files."""

    @property
    def name(self) -> CheckerName: ...

    @property
    def tool(self) -> Tool:
        """The one in the project's environment wherever that can work, or else ours."""

    @property
    def config_path(self) -> Path | None:
        """The project's configuration file for this checker, if it has one."""

    def project_files(self, paths: Sequence[Path] = ()) -> list[Path]:
        """The files that ``check_project`` would check."""

    def check_project(self, paths: Sequence[Path] = ()) -> CheckerRun:
        """Run it as the project does: on the paths, or else on what its configuration names, or the root."""

    def check_files(
        self,
        files: Sequence[Path],
        *,
        cache: str,
        search_path: Sequence[Path] = (),
        shadows: Mapping[Path, Path] = {},
    ) -> CheckerRun:
        """Check exactly these files under the project's options, hidden and excluded ones too.

        ``shadows`` maps a file to the one whose content is read in its place.
        """

    def check_examples(self, examples: ExampleFiles, *, cache: str) -> CheckerRun:
        """As ``check_files``, without the rules that ask for annotations or tidiness."""


def with_environment(report: Report, workspace: Workspace, tool: Tool) -> Report:
    """The report, naming the interpreter and the checker, with a line for each that is not the project's."""
    about = {"python": str(workspace.python), "checker": tool.name, "checker_version": tool.version}
    lines = []
    if workspace.python_origin == "typewright":
        lines.append(
            "Found no project environment, so used typewright's own interpreter. To choose: --python"
        )
    if tool.substitution:
        lines.append(f"Used typewright's own {tool.name} {tool.version}: {tool.substitution}.")
    return replace(
        report, summary={**report.summary, **about}, summary_text="\n".join([*lines, report.summary_text])
    )
