"""mypy behind the ``Checker`` protocol."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from typewright.checkers.diagnostics import Blocked, CheckerRun, Diagnostic, config_warning, in_order
from typewright.checkers.mypy import cache as mypy_cache
from typewright.checkers.mypy import output as mypy_output
from typewright.checkers.mypy.config import GLOBAL, TARGET_KEYS, read_mypy_config
from typewright.checkers.mypy.modules import Build, plan_builds
from typewright.checkers.mypy.overlay import Overrides, config_file
from typewright.checkers.mypy.process import Installation, find_mypy, start_mypy
from typewright.checkers.native import locator
from typewright.checkers.process import Output
from typewright.checkers.protocol import ExampleFiles, Tool
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding
from typewright.workspace.files import PYTHON_SUFFIXES, exclusion, skipped_paths, walk
from typewright.workspace.settings import CheckerName
from typewright.workspace.source import read_document
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file

_FLAGS = (
    "--no-pretty",
    "--no-color-output",
    "--no-error-summary",
    "--hide-error-context",
    "--no-warn-unused-configs",
    "--no-install-types",
    "--interactive",
)
# Before this release mypy has no native parser, and no JSON output with end positions.
_MODERN = (2, 0)
_PLAIN_OUTPUT = ("--show-error-end", "--show-error-codes")
_PROJECT_CACHE = "gate-mypy"
_NAMING_BLOCKER = re.compile(r"Duplicate module named|Source file found twice|No parent module")
_SUGGESTION = re.compile(r'; (?:maybe|did you mean) ".*\?')
_ANY_MODULE = b"from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n"
_MAX_UNREADABLE = 20  # each may cost a run


class Mypy:
    name: CheckerName = "mypy"

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.config = read_mypy_config(workspace.root)
        self.config_path = self.config.path
        # The configuration's paths are relative to the working folder, and are written for its own.
        self._folder = self.config.path.parent if self.config.path else workspace.root
        self._locate = locator(self._folder)

    @cached_property
    def _installation(self) -> Installation:
        return find_mypy(self._workspace)

    @property
    def tool(self) -> Tool:
        return self._installation.tool

    @property
    def names_files(self) -> bool:
        """Whether the configuration says what to check."""
        return any(map(self.config.option, TARGET_KEYS))

    def project_files(self, paths: Sequence[Path] = ()) -> list[Path]:
        return list(self._project_build(paths).modules)

    def check_project(self, paths: Sequence[Path] = ()) -> CheckerRun:
        build = self._project_build(paths)
        imported = list(walk(self._folder, PYTHON_SUFFIXES)) if self._is_in_project() else []
        has_duplicates = len(set(build.modules.values())) < len(build.modules)
        if not has_duplicates and not self._workspace.settings.source_roots:
            try:
                return self._with_own_warnings(self._run([build], _PROJECT_CACHE, imported=imported))
            except Blocked as blocked:
                if not _NAMING_BLOCKER.search(blocked.diagnostics[0].message):
                    raise
        # mypy alone cannot tell the modules apart, so they get the names that the layout gives them.
        builds = plan_builds(self._workspace, self.config, list(build.modules), keep_order=True)
        return self._with_own_warnings(self._run(builds, _PROJECT_CACHE, imported=imported))

    def check_files(
        self,
        files: Sequence[Path],
        *,
        cache: str,
        search_path: Sequence[Path] = (),
        shadows: Mapping[Path, Path] = {},
        flags: Sequence[str] = (),
        overrides: Mapping[str, Mapping[str, str]] = {},
        keep_order: bool = False,
        imported: Iterable[Path] = (),
    ) -> CheckerRun:
        """``overrides`` are laid over the project's options. No edit to ``imported`` files is missed.

        What mypy infers in an import cycle depends on the order of the files: by name, unless ``keep_order``.
        """
        if not files:
            raise TypewrightError("mypy was given no files to check")
        builds = [
            Build(build.modules, [*flags, *build.arguments], [*search_path, *build.search_path])
            for build in plan_builds(self._workspace, self.config, files, keep_order=keep_order)
        ]
        return self._run(builds, cache, overrides=overrides, shadows=shadows, imported=imported)

    def check_examples(self, examples: ExampleFiles, *, cache: str) -> CheckerRun:
        """One file that mypy cannot read hides all the others, so it is replaced and mypy runs again."""
        follows = self.config.option("follow_imports") in (None, "normal")
        overrides = {
            GLOBAL: {"follow_imports": "silent"} if follows else {},
            # With `follow_imports = skip` the project would be Any, and every example would pass.
            **{
                f"{name}.*": {"follow_imports": "silent", "ignore_errors": "True"}
                for name in examples.imported
            },
            f"{examples.package}.*": {"follow_imports": "normal", "ignore_errors": "False"},
        }
        places = (
            Path(f"{path}{end}") for path in examples.imported.values() for end in ("", *PYTHON_SUFFIXES)
        )
        imported = [file for place in places for file in walk(place, PYTHON_SUFFIXES)]
        stand_in = examples.files[0].parent.parent / "any_module.py"
        unreadable: dict[Path, Diagnostic] = {}
        while True:
            try:
                run = self.check_files(
                    examples.files,
                    cache=cache,
                    search_path=examples.search_path,
                    overrides=overrides,
                    shadows=dict.fromkeys(unreadable, stand_in),
                    keep_order=True,  # their names are hashes, which any edit would shuffle
                    imported=imported,
                )
                return replace(run, unreadable=unreadable)
            except Blocked as blocked:
                first = blocked.diagnostics[0]
                if first.path in unreadable or len(unreadable) >= _MAX_UNREADABLE or not first.path.is_file():
                    raise
                for item in blocked.diagnostics:
                    if item is first or (item.code == "syntax" and "async" not in item.message):
                        unreadable.setdefault(item.path, item)
                write_file(stand_in, _ANY_MODULE)

    def _is_in_project(self) -> bool:
        """A lone script's folder may be anything, such as a home folder, which is too large to watch."""
        return bool(self.config.path or self._workspace.pyproject or os.path.exists(self._folder / ".git"))

    def _project_build(self, paths: Sequence[Path]) -> Build:
        """The sources that mypy finds, less those that our own ``exclude`` setting leaves out."""
        targets = list(paths) or ([] if self.names_files else [self._workspace.root])
        arguments = [*self._options(self.config.path, {}), *self._not_source(targets), *map(str, targets)]
        with self._workspace.cache.exclusive(_PROJECT_CACHE) as scratch:
            # Where mypy refuses its arguments, it still writes the configured JUnit report.
            (output,) = start_mypy(
                self.tool, "list", [([*arguments, "--junit-xml="], [])], self._folder, scratch
            )
        mypy_output.config_warnings(output, [], self.config.path, self.config.path)
        if output.status:
            cause = f"mypy has nothing to check: {output.stderr.strip().splitlines()[-1]}"
            raise TypewrightError(cause, self.config.path or (targets or [self._folder])[0])
        is_excluded = exclusion(self._workspace)
        modules: dict[Path, str] = {}
        for name, module in json.loads(output.stdout):
            # mypy finds the file of a name in `modules` only later.
            for path in [self._locate(name)] if name else self._find_module(module):
                if not path.exists():
                    cause = f"`files` names {name}, which is not there"
                    raise TypewrightError(cause, self.config.path, code="checker-config")
                if not is_excluded(path):
                    modules[path] = module
        is_by_name = not targets and not self.config.option("files")
        if not modules and not is_by_name:
            raise TypewrightError(
                "nothing is left to check: every file is excluded", self.config.path or targets[0]
            )
        return Build(modules, [] if is_by_name else list(map(str, modules)))

    def _not_source(self, targets: Sequence[Path]) -> Iterator[str]:
        """Given the whole project, mypy would also read its environments and whatever git ignores."""
        for target in filter(self._workspace.root.is_relative_to, targets):
            for path in skipped_paths(target):
                name = Path(os.path.relpath(path, self._folder)).as_posix()
                yield f"--exclude=^{re.escape(name)}/?$"

    def _find_module(self, module: str) -> list[Path]:
        folders = [self._folder, *(self._folder / item for item in self.config.items("mypy_path"))]
        ends = ("/__init__.pyi", "/__init__.py", ".pyi", ".py")
        places = (folder / (module.replace(".", "/") + end) for folder in folders for end in ends)
        return [self._locate(str(place)) for place in places if place.is_file()][:1]

    def _with_own_warnings(self, run: CheckerRun) -> CheckerRun:
        deciding = [name for name, options in self.config.sections.items() if "ignore_errors" in options]
        if self.config.switch("ignore_errors") and len(deciding) == 1:
            message = "`ignore_errors` is on for every module, so no error shows; a baseline can replace it"
            return replace(run, warnings=(*run.warnings, config_warning(message, self.config.path)))
        return run

    def _options(self, given: Path | None, overrides: Overrides) -> list[str]:
        workspace, installation = self._workspace, self._installation
        options = [*_FLAGS, *(["--output=json"] if installation.release >= _MODERN else _PLAIN_OUTPUT)]
        if installation.target:
            if workspace.python_origin == "chosen" or not self.config.option("python_executable"):
                options.append(f"--python-executable={workspace.python}")
            if not (self.config.option("python_version") or overrides.get(GLOBAL, {}).get("python_version")):
                options.append("--python-version={}.{}".format(*installation.target))
        if given and read_document(given).encoding != "utf-8":
            cause = "mypy cannot read a file with a byte order mark; save it as UTF-8 without one"
            raise TypewrightError(cause, given, code="checker-config")
        return [*options, f"--config-file={given or ''}"]

    def _run(
        self,
        builds: Sequence[Build],
        cache: str,
        *,
        overrides: Mapping[str, Mapping[str, str]] = {},
        shadows: Mapping[Path, Path] = {},
        imported: Iterable[Path] = (),
    ) -> CheckerRun:
        modules = {file: name for build in builds for file, name in build.modules.items()}
        found: list[Diagnostic] = []
        warnings: set[Finding] = set()
        with self._workspace.cache.exclusive(cache) as scratch:
            given = config_file(self.config, overrides, scratch)
            options = self._options(given, overrides)
            options += [str(word) for pair in shadows.items() for word in ("--shadow-file", *pair)]
            mypy_cache.drop_if_stale(
                self._workspace.cache, cache, scratch / "mypy-cache", modules, imported, shadows
            )
            for build, (output, reached_end) in zip(
                builds, self._start(builds, options, scratch), strict=True
            ):
                raw = mypy_output.read_diagnostics(output, self._locate)
                placed = list(mypy_output.in_characters(raw, shadows, native=self._parses_natively(build)))
                warnings.update(mypy_output.config_warnings(output, placed, given, self.config.path))
                mypy_output.raise_if_unfinished(output, placed, reached_end=reached_end)
                earlier = set(found)
                found += [
                    item
                    for item in _answered_by(build, modules, placed)
                    if not earlier or item not in earlier
                ]
        return CheckerRun(in_order(found), tuple(modules), tuple(sorted(warnings)))

    def _parses_natively(self, build: Build) -> bool:
        is_off = self.config.switch("native_parser") is False or "--no-native-parser" in build.arguments
        return self._installation.release >= _MODERN and not is_off

    def _start(
        self, builds: Sequence[Build], options: Sequence[str], scratch: Path
    ) -> list[tuple[Output, bool]]:
        """Each build's output, and whether it reached its end."""
        cache_folder = scratch / "mypy-cache"
        # mypy writes this report last. Without it, a plugin that exits with 0 would look like a clean run.
        markers = [scratch / f"mypy-finished-{number}.xml" for number in range(len(builds))]
        jobs = [
            (
                [*options, f"--cache-dir={cache_folder}", f"--junit-xml={marker}", *build.arguments],
                build.search_path,
            )
            for build, marker in zip(builds, markers, strict=True)
        ]
        while True:
            was_warm = cache_folder.exists()
            for marker in markers:
                mypy_cache.remove(marker)
            try:
                outputs = start_mypy(self.tool, "check", jobs, self._folder, scratch)
                for output in filter(mypy_output.has_crashed, outputs):
                    raise TypewrightError(f"mypy crashed {output.describe()}", code="checker-crash")
                return [(output, marker.exists()) for output, marker in zip(outputs, markers, strict=True)]
            except TypewrightError:
                mypy_cache.remove(cache_folder)  # a damaged cache may be the cause
                if not was_warm or cache_folder.exists():
                    raise


def _answered_by(
    build: Build, modules: Mapping[Path, str], found: Iterable[Diagnostic]
) -> Iterator[Diagnostic]:
    """Without what is said of files that another build answers for."""
    if len(build.modules) == len(modules):
        yield from found
        return
    own = {name: file for file, name in build.modules.items()}
    for item in found:
        if item.path in build.modules or item.path not in modules:
            yield item
        elif modules[item.path] in own and str(item.path) not in build.arguments:
            # mypy's cache gives a module's errors at the path of an identical file of the same name.
            yield replace(item, path=own[modules[item.path]])


def run_mypy(
    workspace: Workspace,
    files: Sequence[Path],
    *,
    cache: str,
    flags: Sequence[str] = (),
    search_path: Sequence[Path] = (),
    overrides: Mapping[str, Mapping[str, str]] = {},
    shadows: Mapping[Path, Path] = {},
    suggestions: bool = True,
) -> CheckerRun:
    """``Mypy.check_files``. Without ``suggestions``, no message ends in "maybe ...?"."""
    run = Mypy(workspace).check_files(
        files, cache=cache, flags=flags, search_path=search_path, overrides=overrides, shadows=shadows
    )
    if suggestions:
        return run
    plain = (replace(item, message=_SUGGESTION.sub("", item.message)) for item in run.diagnostics)
    return replace(run, diagnostics=tuple(plain))
