"""pyrefly as a subprocess."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli_w

from typewright.checkers.diagnostics import CheckerRun, Diagnostic, config_warning, in_order
from typewright.checkers.mirror import check_in_mirror
from typewright.checkers.mypy.config import read_mypy_config
from typewright.checkers.native import import_roots, locator, read_config, skipped_tracked_files
from typewright.checkers.process import Output, find_executable, run_process, write_arguments
from typewright.checkers.protocol import ExampleFiles, Tool
from typewright.checkers.pyright.config import read_pyright_config
from typewright.report.errors import TypewrightError
from typewright.report.finding import Severity
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file

_SEVERITIES: dict[str, Severity] = {"error": "error", "warn": "warning"}
_INTERPRETER_KEYS = ("python-interpreter-path", "conda-environment", "skip-interpreter-query")
_PATH_KEYS = frozenset({"search-path", "site-package-path", "python-interpreter-path", "typeshed-path"})
_REPLACED = "replace-imports-with-any"
_COVERED_FILES = re.compile(r"^  Covered files:\n((?:    .*\n)*)", re.MULTILINE)
_WARNING = re.compile(r"^ *WARN (.*)", re.MULTILINE)
# Without a configuration pyrefly uses its `basic` preset, which passes an `int` returned for a `str`.
_DEFAULT_PRESET = "--preset=default"
# Even a file that is named is skipped if it lies in a folder such as `venv`.
_NO_EXCLUDES = ("--disable-project-excludes-heuristics=true", "--project-excludes=**/__pycache__")
_BASIC_PRESET_NOTICE = "using preset `basic`"
# Rules about a module's tidiness and its annotations, which say nothing about an example.
_NOT_FOR_EXAMPLES = "implicit-any,unannotated-return,unbound-name,redefinition,missing-override-decorator"


class Pyrefly:
    name: CheckerName = "pyrefly"

    def __init__(self, workspace: Workspace, config: Path | None = None) -> None:
        self._workspace = workspace
        self._config = read_config(self.name, workspace.root, config)
        self.config_path = self._config.path
        self._folder = self.config_path.parent if self.config_path else workspace.root

    @cached_property
    def tool(self) -> Tool:
        return find_executable(self.name, self._workspace)

    def project_files(self, paths: Sequence[Path] = ()) -> list[Path]:
        return self._survey(list(map(_literal, paths)), "gate-pyrefly")[0]

    def check_project(self, paths: Sequence[Path] = ()) -> CheckerRun:
        targets = list(map(_literal, paths))
        files, is_configured = self._survey(targets, "gate-pyrefly")
        if passed_over := set(filter(Path.is_file, paths)).difference(files):
            return self._check_exactly([*files, *sorted(passed_over)], "gate-pyrefly", ())
        run = self._check(targets, files, "gate-pyrefly", is_configured=is_configured)
        skipped = skipped_tracked_files(self.name, paths or [self._folder], files)
        return replace(run, warnings=(*run.warnings, *skipped))

    def check_files(
        self,
        files: Sequence[Path],
        *,
        cache: str,
        search_path: Sequence[Path] = (),
        shadows: Mapping[Path, Path] = {},
    ) -> CheckerRun:
        if shadows:
            return check_in_mirror(
                Pyrefly, self._workspace, self.config_path, files, cache, search_path, shadows
            )
        return self._check_exactly(files, cache, search_path)

    def check_examples(self, examples: ExampleFiles, *, cache: str) -> CheckerRun:
        flags = [f"--ignore={_NOT_FOR_EXAMPLES}", "--check-unannotated-defs=true"]
        if not self.config_path or self._config.options.get("preset") in ("off", "basic", "strict", "all"):
            flags.append(_DEFAULT_PRESET)
        options = {key.replace("_", "-"): value for key, value in self._config.options.items()}
        if replaced := options.get(_REPLACED):  # the flag replaces the list, in which the first match counts
            visible = (f"!{name}.*" for name in examples.imported)
            flags += (f"--{_REPLACED}={pattern}" for pattern in (*visible, *replaced))
        if not options.get("sub-config"):
            return self._check_exactly(examples.files, cache, examples.search_path, flags)
        with self._workspace.cache.exclusive(f"{cache}-config") as folder:
            copy = folder / "pyrefly.toml"
            write_file(copy, tomli_w.dumps(_without_sub_configs(options, self._folder)).encode())
            return self._check_exactly(examples.files, cache, examples.search_path, flags, copy)

    def _check_exactly(
        self,
        files: Sequence[Path],
        cache: str,
        search_path: Sequence[Path],
        flags: Sequence[str] = (),
        config_copy: Path | None = None,
    ) -> CheckerRun:
        # The flag replaces the configured search path, and our cache may lie outside the configured folder.
        own = self._config.options.get("search-path") or self._config.options.get("search_path") or []
        roots = [
            *(self._folder / str(name) for name in own),
            *search_path,
            *import_roots(self._workspace, files),
        ]
        config = [
            *_NO_EXCLUDES,
            *([f"--config={config_copy or self.config_path}"] if self.config_path else []),
        ]
        targets = [
            *config,
            *(f"--search-path={root}" for root in dict.fromkeys(roots)),
            *map(_literal, files),
        ]
        covered, is_configured = self._survey(targets, cache)
        if len(covered) < len(set(files)):
            cause = f"pyrefly would check only {len(covered)} of {len(files)} files"
            raise TypewrightError(cause, code="checker-crash")
        return self._check([*flags, *targets], files, cache, is_configured=is_configured)

    def _survey(self, targets: Sequence[str], cache: str) -> tuple[list[Path], bool]:
        """The files that pyrefly would check, and whether a configuration of its own covers any of them."""
        output = self._start(["dump-config", "--max-files=all"], targets, cache)
        if output.status:
            cause = f"pyrefly cannot run: {' '.join(output.stderr.split())}"
            raise TypewrightError(cause, self.config_path, code="checker-config")
        lists = _COVERED_FILES.findall(output.stdout.replace("\r\n", "\n"))
        locate = locator(self._folder)
        files = sorted(locate(line.strip()) for listed in lists for line in listed.splitlines())
        if not files:
            raise TypewrightError("pyrefly found no files to check", self.config_path or self._folder)
        return files, "Configuration at `" in output.stdout

    def _check(
        self, arguments: Sequence[str], files: Sequence[Path], cache: str, *, is_configured: bool
    ) -> CheckerRun:
        root = self._workspace.root
        # With no configuration of its own, pyrefly adopts mypy's or pyright's.
        has_preset = is_configured or _DEFAULT_PRESET in arguments
        has_preset = has_preset or bool(read_mypy_config(root).path or read_pyright_config(root).path)
        command = ["check", "--output-format=json", "--progress-bar=no", "--color=never"]
        output = self._start(command if has_preset else [*command, _DEFAULT_PRESET], arguments, cache)
        if not is_configured and _BASIC_PRESET_NOTICE in output.stderr:
            output = self._start([*command, _DEFAULT_PRESET], arguments, cache)
        locate = locator(self._folder)
        try:
            found = [_diagnostic(item, locate) for item in json.loads(output.stdout)["errors"]]
        except (ValueError, KeyError, TypeError):
            raise TypewrightError(f"pyrefly crashed {output.describe()}", code="checker-crash") from None
        if output.status not in (0, 1) or (output.status and not found):
            raise TypewrightError(f"pyrefly did not finish {output.describe()}", code="checker-crash")
        messages = (text.removeprefix(f"{self.config_path}: ") for text in _WARNING.findall(output.stderr))
        warnings = tuple(config_warning(message, self.config_path) for message in messages)
        return CheckerRun(in_order(found), tuple(files), warnings)

    def _start(self, command: Sequence[str], arguments: Sequence[str], cache: str) -> Output:
        workspace = self._workspace
        keys = {key.replace("_", "-") for key in self._config.options}
        if workspace.python_origin == "chosen" or keys.isdisjoint(_INTERPRETER_KEYS):
            command = [*command, f"--python-interpreter-path={workspace.python}"]
        with workspace.cache.exclusive(cache) as folder:
            listed = [write_arguments(folder / "arguments.txt", arguments)] if arguments else []
            variables = self._config.variables(self.name)
            return run_process([*self.tool.command, *command, *listed], self._folder, variables)


def _without_sub_configs(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """For a file in another folder. A sub-config outranks every flag, and may match the cache."""
    copy = {key: value for key, value in options.items() if key not in ("sub-config", "baseline")}
    for key in _PATH_KEYS.intersection(copy):
        paths = copy[key]
        copy[key] = (
            [str(folder / str(at)) for at in paths] if isinstance(paths, list) else str(folder / paths)
        )
    return copy


def _literal(path: Path) -> str:
    """pyrefly takes every path for a glob, and passes over one that matches nothing."""
    return re.sub(r"[\[*?]", r"[\g<0>]", str(path))


def _diagnostic(item: Mapping[str, Any], locate: Callable[[str], Path]) -> Diagnostic:
    message, _, hint = item["description"].partition("\n")
    span = item["line"], item["column"], item["stop_line"], item["stop_column"]
    severity = _SEVERITIES.get(item.get("severity", "error"), "note")
    return Diagnostic(locate(item["path"]), *span, severity, item["name"], message, hint)
