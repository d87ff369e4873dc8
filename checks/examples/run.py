"""Type-checking the examples in docstrings and documents."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from typewright.checks.examples.batches import is_installed
from typewright.checks.examples.changes import Changes, changes_since
from typewright.checks.examples.dotted_names import find_name, is_dotted_name
from typewright.checks.examples.extraction import SUFFIXES, Example, Extractor
from typewright.checks.examples.ignores import add_ignores as mark_file
from typewright.checks.examples.results import ExampleResult, example_results
from typewright.checks.examples.summary import summarise
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Report
from typewright.workspace.collector import collector_paused
from typewright.workspace.files import find_files
from typewright.workspace.settings import Checker
from typewright.workspace.workspace import StrPath, Workspace, as_list, open_workspace


def check_examples(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    checker: Checker | None = None,
    add_ignores: bool = False,
    no_ignores: bool = False,
    warn_unused_ignores: bool | None = None,
    isolated: bool | None = None,
    since: str | None = None,
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Type-check the examples in docstrings, Markdown and reStructuredText, without running anything.

    Args:
        paths: Files, folders or dotted names such as ``pkg.nn.Linear``. By default, the working folder.
        checker: ``mypy`` or ``pyright``.
        add_ignores: Write a ``# type: ignore[code]`` marker for each error.
        no_ignores: Report the errors that markers hide, too.
        warn_unused_ignores: Report the markers that hide nothing.
        isolated: Check each block alone, without the names of earlier blocks.
        since: A git revision. Only the examples whose text or definition has changed since are checked.
        python: The project's interpreter.
        config: A file to read ``[tool.typewright]`` from.

    Raises:
        TypewrightError: The check could not run.
    """
    if add_ignores and no_ignores:
        raise TypewrightError("give either --add-ignores or --no-ignores, not both")
    given = as_list(paths)
    names = list(filter(None, map(_as_name, given)))
    places = [target for target in given if not _as_name(target)]
    workspace = open_workspace(
        [*places, *(["."] if names else [])],
        config=config,
        python=python,
        checker=checker,
        warn_unused_ignores=warn_unused_ignores,
        isolated=isolated,
    )
    if is_installed(workspace.root) and not is_installed(Path.cwd()):  # keep our cache out of an environment
        here = open_workspace(config=config)
        workspace = dataclasses.replace(workspace, root=here.root)
    if places:
        workspace = dataclasses.replace(workspace, paths=tuple(Path(os.path.abspath(at)) for at in places))
    run = _Run(workspace, None if since is None else changes_since(since, workspace.root))
    examples = run.read(find_files(workspace, SUFFIXES)) if places or not names else []
    for name in [find_name(workspace, dotted) for dotted in names]:
        examples += name.select(workspace, run.read(name.files, only_changed=False))
    return run.report(examples, add_ignores=add_ignores, no_ignores=no_ignores)


def check_workspace(workspace: Workspace) -> Report:
    """Check every example in the workspace's paths, as its settings say."""
    run = _Run(workspace, None)
    return run.report(run.read(find_files(workspace, SUFFIXES)))


def _as_name(target: StrPath) -> str:
    if not isinstance(target, str) or os.path.lexists(target) or target.endswith(SUFFIXES):
        return ""
    return target if is_dotted_name(target) else ""


class _Run:
    """A file that fails is noted, and the run goes on with the others."""

    def __init__(self, workspace: Workspace, changes: Changes | None) -> None:
        self._workspace, self._changes = workspace, changes
        self._extractor = Extractor(workspace)
        self._examples: dict[Path, list[Example]] = {}
        self._failures: dict[object, TypewrightError] = {}

    def read(self, files: Sequence[Path], *, only_changed: bool = True) -> list[Example]:
        if self._changes and only_changed:
            files = list(filter(self._changes.has, files))
        with collector_paused():
            for file in progress.tracked("Reading examples", files):
                try:
                    self._examples[file] = self._examples.get(file) or self._extractor.examples(file)
                except TypewrightError as error:
                    if error.path != file:
                        raise
                    self._failures[file] = error
        return [example for file in files for example in self._examples.get(file, ())]

    def report(
        self, examples: list[Example], *, add_ignores: bool = False, no_ignores: bool = False
    ) -> Report:
        if changes := self._changes:
            examples = [each for each in examples if changes.touch(each.path, each.module.subject.spans)]
        results, failures = example_results(self._workspace, dict.fromkeys(examples), no_ignores=no_ignores)
        self._failures = {failure.path: failure for failure in failures} | self._failures
        added = None
        if add_ignores:
            results, added = self._marked(results)
        findings = {finding for result in results for finding in result.findings()}
        summary, text = summarise(self._workspace, results, len(findings), len(self._failures), added)
        return Report(
            command="examples",
            findings=(*findings, *(failure.as_finding() for failure in self._failures.values())),
            summary=summary,
            summary_text=text,
            incomplete=bool(self._failures),
        )

    def _marked(self, results: Iterable[ExampleResult]) -> tuple[list[ExampleResult], int]:
        by_file: dict[Path, list[ExampleResult]] = {}
        for result in results:
            by_file.setdefault(result.example.path, []).append(result)
        added = 0
        for file in progress.tracked("Writing markers", by_file):
            if any(result.faults for result in by_file[file]):
                try:
                    by_file[file], count = mark_file(self._extractor, by_file[file])
                    added += count
                except TypewrightError as error:
                    self._failures[file] = error
        return [result for group in by_file.values() for result in group], added
