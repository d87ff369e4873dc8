"""The project's own checkers, which decide whether it passes and which lines need an ignore."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error, new_errors
from typewright.annotator.verify.running import Runner, Shadows
from typewright.annotator.verify.sites import site_of
from typewright.annotator.verify.strict_check import State
from typewright.checkers.commands import Command, project_commands
from typewright.checkers.mypy.config import read_mypy_config
from typewright.checkers.mypy.run import Mypy
from typewright.checkers.protocol import Checker
from typewright.checkers.registry import configured_checkers, open_checker
from typewright.index.index import Index
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, display_path
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.source import read_bytes
from typewright.workspace.workspace import Workspace

_PROJECT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "mypy.ini", ".mypy.ini", ".git", ".hg")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from +(?=\w)|import +)(\w+(?:[\w., ]*,[\w., ]*)?)")
_USUAL_NEIGHBOURS = ("test", "tests", "*.py")
# Outside functions, these are errors whether or not the bodies of untyped functions are read.
_CERTAIN_CODES = frozenset({"import-not-found", "import-untyped", "name-defined", "no-redef"})


class ProjectCheck:
    """Its checkers are those that it configures, runs or names in the settings; with none, mypy.

    The ones that pass are kept passing. If none does, and new errors are not allowed, all count.
    """

    def __init__(self, workspace: Workspace, index: Index, shadows: Shadows, like: str) -> None:
        self._workspace, self._index = workspace, index
        self.config = read_mypy_config(workspace.root)
        checkers = {checker.name: checker for checker in configured_checkers(workspace)}
        if "basedpyright" in checkers and "pyright" in checkers:  # each reads the other's configuration
            del checkers["pyright" if workspace.settings.checker == "basedpyright" else "basedpyright"]
        if workspace.settings.checker != "mypy" or not checkers:
            checkers.setdefault(workspace.settings.checker, open_checker(workspace))
        commands = project_commands(workspace.root)

        def check(checker: Checker, name: str, command: Command | None = None) -> _Check:
            flags = command.flags if command else ()
            runner = Runner(workspace, index, shadows, f"verify-own-{name}", checker=checker, flags=flags)
            return _Check(checker, runner, like, self, command)

        self._checks = [check(checker, name) for name, checker in checkers.items()]
        self._checks += (
            check(checkers.get(each.checker) or open_checker(workspace, each.checker), f"command-{at}", each)
            for at, each in enumerate(commands)
        )
        self._is_plain_mypy = list(checkers) == ["mypy"] and not self.config.sections and not commands
        self.warnings: list[Finding] = []

    def passes(self, strict: State) -> bool:
        """``strict`` is the stricter run, which may settle the matter."""
        if self._is_plain_mypy and any(_is_certain(error) for error in strict.errors if not error.script):
            return False
        return self.is_implied_by(strict) or any(check.passes for check in self._usable)

    def is_implied_by(self, strict: State) -> bool:
        """Whether the stricter run has shown that this one would find nothing."""
        is_whole = strict.is_whole and not self._index.failures
        has_errors = any(error.code != "unreachable" for error in strict.errors)
        return is_whole and not has_errors and self._is_plain_mypy and not self.importers

    def new_errors(self, draft: Draft) -> list[Error]:
        checks = [check for check in self._usable if check.passes] or self._usable
        return [error for check in checks for error in check.new_errors(draft)]

    def reads_untyped_functions(self) -> bool:
        return bool(self.config.switch("check_untyped_defs") or self.config.switch("strict"))

    @cached_property
    def _usable(self) -> list[_Check]:
        """A checker that is merely configured need not be installed where we run."""
        usable: list[_Check] = []
        for check in self._checks:
            name, command = check.checker.name, check.command
            try:
                if command and not self._adds_to(usable, check):
                    continue
                # A command may have a flag or a file that this version of the checker refuses.
                _ = check.passes if command else check.checker.tool
            except TypewrightError as error:
                path = command.origin if command else check.checker.config_path
                if path is None or (name == self._workspace.settings.checker and not command):
                    raise
                message = f"the result was not checked with {' '.join([name, *check.flags])}: {error}"
                self.warnings.append(Finding(display_path(path), 1, 1, "warning", "checker-missing", message))
            else:
                usable.append(check)
        return usable

    def _adds_to(self, earlier: list[_Check], check: _Check) -> bool:
        """Whether the command reads code that can change, and is not kept passing by an earlier check."""
        alike = (it for it in earlier if (it.checker.name, it.flags) == (check.checker.name, check.flags))
        if {*self.indexed, *self.importers}.isdisjoint(check.files):
            return False
        return not any(set(it.files).issuperset(check.files) and it.is_clean for it in alike)

    @cached_property
    def indexed(self) -> set[Path]:
        return {*self._index.by_path, *(failure.path for failure in self._index.failures if failure.path)}

    @cached_property
    def importers(self) -> dict[Path, Path]:
        """The other files that import the packages, however indirectly, each with its top folder."""
        root = self._workspace.root
        packages: dict[Path, dict[Path, set[str]]] = {}
        for file in self._other_files():
            with contextlib.suppress(TypewrightError):  # the project's checker cannot read it either
                lines = " ".join(_IMPORT.findall(read_bytes(file).decode(errors="replace")))
                packages.setdefault(self._workspace.layout.locate(file).top_level, {})[file] = set(
                    re.findall(r"\w+", lines)
                )
        names, found = set(self._index.packages), {}
        while reached := [
            top for top, files in packages.items() if any(names & each for each in files.values())
        ]:
            for top in reached:
                names.add(top.name)
                found.update({file: root / file.relative_to(root).parts[0] for file in packages.pop(top)})
        for place in self._workspace.dependents:
            files = (each.path for each in self._index.context if each.is_dependent)
            found.update({file: place for file in files if file.is_relative_to(place)})
        return found

    def _other_files(self) -> Iterator[Path]:
        root = self._workspace.root
        is_project = any(os.path.exists(root / marker) for marker in _PROJECT_MARKERS)
        usual = (path for pattern in _USUAL_NEIGHBOURS for path in root.glob(pattern))
        for place in [root] if is_project else usual:
            with contextlib.suppress(TypewrightError):
                yield from [file for file in walk(place, PYTHON_SUFFIXES) if file not in self.indexed]


@dataclass
class _Check:
    """One checker, on the files that its command or configuration names, or else on the indexed packages.

    Each folder of tests or scripts beside those is kept passing too, if it passes.
    """

    checker: Checker
    runner: Runner
    like: str
    project: ProjectCheck
    command: Command | None

    @property
    def flags(self) -> tuple[str, ...]:
        return self.command.flags if self.command else ()

    @property
    def is_clean(self) -> bool:
        return not self._failing

    @property
    def passes(self) -> bool:
        return all(path in self._optional for path in self._failing)

    def new_errors(self, draft: Draft) -> list[Error]:
        given_up = {self._optional[path] for path in self._failing if path in self._optional}
        found = new_errors(self.runner.after(self.files, draft), self._before) if self.files else []
        return [error for error in found if self._optional.get(error.path) not in given_up]

    @cached_property
    def _failing(self) -> set[Path]:
        return {*(error.path for error in self._before), *self.runner.hidden}

    @cached_property
    def _before(self) -> list[Error]:
        return self.runner.before(self.files, like=self.like) if self.files else []

    @cached_property
    def _optional(self) -> dict[Path, Path]:
        return {} if self._names_files else self.project.importers

    @property
    def _names_files(self) -> bool:
        is_overruled = self.command and (self.command.paths or self.command.patterns)
        return isinstance(self.checker, Mypy) and self.checker.names_files and not is_overruled

    @cached_property
    def files(self) -> list[Path]:
        if self._names_files:
            return self.checker.project_files()
        wanted = {*self.project.indexed, *self._optional}
        if self.command:
            wanted = set(filter(self.command.covers, wanted))
        # Paths on the command line replace those of the configuration, but its excludes still hold.
        paths = self.command.paths if self.command else ()
        is_hook = self.command and self.command.patterns
        if wanted and self.checker.config_path and not is_hook:
            wanted = wanted.intersection(self.checker.project_files(paths)) or wanted
        return sorted(wanted - {file.with_suffix(".py") for file in wanted if file.suffix == ".pyi"})


def _is_certain(error: Error) -> bool:
    site = site_of(error) if error.code in _CERTAIN_CODES else None
    return site is not None and site.scope.parent is None and site.header is None
