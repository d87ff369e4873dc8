"""ty as a subprocess."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from typewright.checkers.diagnostics import CheckerRun, Diagnostic, config_warning, in_order
from typewright.checkers.mirror import check_in_mirror
from typewright.checkers.native import (
    chosen_config,
    import_roots,
    locator,
    read_config,
    skipped_tracked_files,
)
from typewright.checkers.process import find_executable, run_process, write_arguments
from typewright.checkers.protocol import ExampleFiles, Tool
from typewright.report.errors import TypewrightError
from typewright.report.finding import Severity
from typewright.workspace.settings import CheckerName, toml_table
from typewright.workspace.workspace import Workspace

_SEVERITIES: dict[str, Severity] = {"info": "note", "minor": "warning"}
_BAD_USAGE = 2
# Only its log says which files ty checked, and it exits with 0 when there were none.
_LOG_FILTER = "warn,ty=debug"
_CHECKED_FILE = re.compile(r"^DEBUG Checking file '(.*)'$", re.MULTILINE)
_LOG_LINE = re.compile(r"^(?:DEBUG|INFO) .*\n?", re.MULTILINE)
_FAILURES = ("panic", "io")
_EXAMPLE_RULES = {
    # About a module's tidiness, which says nothing about an example.
    **dict.fromkeys(("possibly-unresolved-reference", "redundant-cast", "missing-type-argument"), "ignore"),
    "unused-awaitable": "error",  # as under the other checkers
}


class Ty:
    name: CheckerName = "ty"

    def __init__(self, workspace: Workspace, config: Path | None = None) -> None:
        self._workspace = workspace
        self._config = read_config(self.name, workspace.root, config)
        self.config_path = self._config.path
        # The paths in a file that TY_CONFIG_FILE names start at the project, wherever that file lies.
        is_found = self.config_path and not chosen_config(self.name)
        self._folder = self.config_path.parent if self.config_path and is_found else workspace.root

    @cached_property
    def tool(self) -> Tool:
        return find_executable(self.name, self._workspace)

    def project_files(self, paths: Sequence[Path] = ()) -> list[Path]:
        return list(self.check_project(paths).files)

    def check_project(self, paths: Sequence[Path] = ()) -> CheckerRun:
        run = self._run([*self._without_cache(), *paths], "gate-ty")
        skipped = skipped_tracked_files(self.name, paths or [self._folder], run.files)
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
            return check_in_mirror(Ty, self._workspace, self.config_path, files, cache, search_path, shadows)
        return self._run_on(files, cache, search_path)

    def check_examples(self, examples: ExampleFiles, *, cache: str) -> CheckerRun:
        rules = ", ".join(f'{rule} = "{level}"' for rule, level in _EXAMPLE_RULES.items())
        visible = json.dumps([f"!{name}.**" for name in examples.imported], ensure_ascii=False)
        # Only a later override outranks the project's own, which may match the examples or what they import.
        folders = json.dumps(["**", _glob(examples.files[0].parent) + "/**"], ensure_ascii=False)
        override = f"include = {folders}, rules = {{{rules}}}, analysis.replace-imports-with-any = {visible}"
        flags = [f"--config=overrides = [{{{override}}}]"]
        return self._run_on(examples.files, cache, examples.search_path, flags)

    def _without_cache(self) -> list[str]:
        """ty reads hidden folders, and obeys the cache's .gitignore only in a repository."""
        cache = self._workspace.cache.root
        if not cache.is_relative_to(self._folder):
            return []
        return [f"--exclude={_glob(cache.relative_to(self._folder))}/"]

    def _run_on(
        self, files: Sequence[Path], cache: str, search_path: Sequence[Path], flags: Sequence[str] = ()
    ) -> CheckerRun:
        roots = dict.fromkeys([*search_path, *import_roots(self._workspace, files)])
        searched = [f"--extra-search-path={root}" for root in roots]
        run = self._run([*flags, *searched, "--no-force-exclude", *files], cache)
        if len(run.files) < len(set(files)):
            raise TypewrightError(
                f"ty checked only {len(run.files)} of {len(files)} files", code="checker-crash"
            )
        return run

    def _run(self, arguments: Sequence[str | Path], cache: str) -> CheckerRun:
        workspace = self._workspace
        command = [*map(str, self.tool.command), "check", "--output-format=gitlab", "--color=never"]
        if workspace.python_origin == "chosen" or "python" not in toml_table(
            self._config.options, "environment"
        ):
            command.append(f"--python={workspace.python}")
        # In GitLab's CI, this format's paths would start from the top of the checkout.
        variables = {"TY_LOG": _LOG_FILTER, "CI_PROJECT_DIR": str(self._folder.resolve())}
        variables |= self._config.variables(self.name)
        with workspace.cache.exclusive(cache) as folder:
            listed = [write_arguments(folder / "arguments.txt", arguments)] if arguments else []
            output = run_process([*command, *listed], self._folder, variables)
        locate = locator(self._folder)
        files = sorted(map(locate, _CHECKED_FILE.findall(output.stderr)))
        output = replace(output, stderr=_LOG_LINE.sub("", output.stderr))
        if output.status == _BAD_USAGE and not output.stdout.strip():
            cause = f"ty cannot run: {' '.join(output.stderr.split())}"
            raise TypewrightError(cause, self.config_path, code="checker-config")
        try:
            found = [_diagnostic(item, locate) for item in json.loads(output.stdout)]
        except (ValueError, KeyError, TypeError):
            raise TypewrightError(f"ty crashed {output.describe()}", code="checker-crash") from None
        for item in found:
            if item.code in _FAILURES:
                raise TypewrightError(f"ty did not finish: {item.message}", item.path, code="checker-crash")
        if output.status not in (0, 1):
            raise TypewrightError(f"ty did not finish {output.describe()}", code="checker-crash")
        if not files:
            raise TypewrightError("ty found no files to check", self.config_path or self._folder)
        warnings = [config_warning(item.message, item.path) for item in found if item.path.suffix == ".toml"]
        diagnostics = in_order(item for item in found if item.path.suffix != ".toml")
        return CheckerRun(diagnostics, tuple(files), tuple(warnings))


def _glob(path: Path) -> str:
    """The pattern that matches only this path."""
    return re.sub(r"[^\w/.-]", r"\\\g<0>", path.as_posix())


def _diagnostic(item: Mapping[str, Any], locate: Callable[[str], Path]) -> Diagnostic:
    code, begin, end = item["check_name"], *map(item["location"]["positions"].get, ("begin", "end"))
    message, _, hint = item["description"].removeprefix(f"{code}: ").partition("\n")
    span = begin["line"], begin["column"], end["line"], end["column"]
    severity = _SEVERITIES.get(item["severity"], "error")
    return Diagnostic(locate(item["location"]["path"]), *span, severity, code, message, hint)
