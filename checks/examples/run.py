"""Type-checking the examples in docstrings and documents."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from typewright.checkers.protocol import with_environment
from typewright.checkers.registry import open_checker
from typewright.checks.examples.batches import is_installed
from typewright.checks.examples.block_counts import count_blocks
from typewright.checks.examples.dotted_names import Name, find_name, is_dotted_name
from typewright.checks.examples.extraction import SUFFIXES, Extracted, Extractor, Shown, included_documents
from typewright.checks.examples.ignores import add_ignores as mark_file
from typewright.checks.examples.model import Example, PassedOver, is_python
from typewright.checks.examples.results import ExampleResult, example_results
from typewright.checks.examples.summary import summarise
from typewright.checks.examples.warnings import warnings
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Report
from typewright.snippets.code.blocks import Subject
from typewright.workspace.changes import Changes, changes_since
from typewright.workspace.collector import collector_paused
from typewright.workspace.files import find_files
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import StrPath, Workspace, as_list, open_workspace

_FILE_FAILURES = ("syntax", "too-large", "unreadable")


def check_examples(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    checker: CheckerName | None = None,
    add_ignores: bool = False,
    no_ignores: bool = False,
    warn_unused_ignores: bool | None = None,
    isolated: bool | None = None,
    since: str | None = None,
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Type-check the examples in docstrings, documents and notebooks, without running anything.

    Args:
        paths: Files, folders or dotted names such as ``pkg.nn.Linear``. By default, the working folder.
        checker: ``mypy``, ``pyright``, ``basedpyright``, ``pyrefly`` or ``ty``.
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
    check_marker_flags(add_ignores=add_ignores, no_ignores=no_ignores)
    run = collect_examples(
        paths,
        since=since,
        config=config,
        python=python,
        checker=checker,
        warn_unused_ignores=warn_unused_ignores,
        isolated=isolated,
    )
    return run.report(add_ignores=add_ignores, no_ignores=no_ignores)


def check_marker_flags(*, add_ignores: bool, no_ignores: bool) -> None:
    if add_ignores and no_ignores:
        raise TypewrightError("give either --add-ignores or --no-ignores, not both")


def collect_examples(
    paths: StrPath | Iterable[StrPath], *, since: str | None, config: StrPath | None, **flags: Any
) -> ExamplesRun:
    """The examples that the arguments select, not yet checked. ``flags`` are ``open_workspace``'s."""
    given = as_list(paths)
    names = list(filter(None, map(_as_name, given)))
    places = [target for target in given if not _as_name(target)]
    workspace = open_workspace([*places, *(["."] if names else [])], config=config, **flags)
    if is_installed(workspace.root) and not is_installed(Path.cwd()):  # keep our cache out of an environment
        here = open_workspace(config=config)
        workspace = dataclasses.replace(workspace, root=here.root)
    if places:
        workspace = dataclasses.replace(workspace, paths=tuple(Path(os.path.abspath(at)) for at in places))
    run = ExamplesRun(workspace, None if since is None else changes_since(since, workspace.root))
    if places or not names:
        run.add_files(find_files(workspace, SUFFIXES))
    for name in [find_name(workspace, dotted) for dotted in names]:
        run.add_name(name)
    return run


def check_workspace(workspace: Workspace) -> tuple[Report, list[ExampleResult]]:
    """Check every example in the workspace's paths, as its settings say."""
    run = ExamplesRun(workspace, None)
    run.add_files(find_files(workspace, SUFFIXES))
    return run.report(), run.results


def _as_name(target: StrPath) -> str:
    if not isinstance(target, str) or os.path.lexists(target) or target.endswith(SUFFIXES):
        return ""
    return target if is_dotted_name(target) else ""


class ExamplesRun:
    """A file that fails is noted, and the run goes on with the others."""

    def __init__(self, workspace: Workspace, changes: Changes | None) -> None:
        self.workspace, self._changes = workspace, changes
        self._extractor = Extractor(workspace)
        self._extracted: dict[tuple[Path, Shown], Extracted] = {}
        self._failures: dict[object, TypewrightError] = {}
        self._examples: list[Example] = []
        self._passed_over: list[PassedOver] = []
        self.results: list[ExampleResult] = []

    def add_files(self, files: Sequence[Path]) -> None:
        if changes := self._changes:  # an unchanged document may include a file that did change
            files = [file for file in files if changes.has(file) or not is_python(file)]
        for file, found in self._read(files).items():
            is_new = self._changes is not None and self._changes.has(file)
            self._examples += (
                each
                for each in found.examples
                if (is_new and each.is_included) or self._is_selected(each.path, each.module.subject)
            )
            self._passed_over += (
                each
                for each in found.passed_over
                if self._is_selected(file, each.subject) or (changes and each.included in changes.names)
            )

    def add_name(self, name: Name) -> None:
        read = self._read(name.files).values()
        chosen = name.select(self.workspace, [example for found in read for example in found.examples])
        units = {(example.path, example.module.subject) for example in chosen}
        self._examples += (each for each in chosen if self._is_selected(each.path, each.module.subject))
        self._passed_over += (
            each
            for found in read
            for each in found.passed_over
            if ((each.path, each.subject) in units or name.covers(self.workspace, each.path, each.subject))
            and self._is_selected(each.path, each.subject)
        )

    def _is_selected(self, path: Path, subject: Subject) -> bool:
        return self._changes is None or self._changes.touch(path, subject.spans)

    def _read(self, files: Sequence[Path]) -> dict[Path, Extracted]:
        """The files, and the documents that they include."""
        with collector_paused():
            read = {file: self._extract(file) for file in progress.tracked("Reading examples", files)}
            return read | included_documents(read.values(), self._extract, set(map(os.path.realpath, read)))

    def _extract(self, file: Path, shown: Shown = None) -> Extracted:
        if (file, shown) not in self._extracted:
            try:
                self._extracted[file, shown] = self._extractor.extract(file, shown)
            except TypewrightError as error:
                if error.code not in _FILE_FAILURES:
                    raise
                if is_python(file) or self._changes is None or self._changes.has(error.path or file):
                    self._failures[error.path] = error
        return self._extracted.setdefault((file, shown), Extracted())

    def report(self, *, add_ignores: bool = False, no_ignores: bool = False) -> Report:
        checker = open_checker(self.workspace)
        results, failures = example_results(
            self.workspace, dict.fromkeys(self._examples), no_ignores=no_ignores, checker=checker
        )
        self._failures = {failure.path: failure for failure in failures} | self._failures
        added = None
        if add_ignores:
            results, added = self._marked(results)
        self.results = results
        errors = {finding for result in results for finding in result.findings()}
        blocks = count_blocks(results, self._passed_over, no_ignores=no_ignores)
        summary, text = summarise(self.workspace, results, blocks, len(errors), len(self._failures), added)
        failed = {
            *(failure.as_finding() for failure in self._failures.values()),
            *(each.note for each in blocks.passed_over if each.is_failure),
            *(finding for result in results for finding in result.failures()),
        }
        report = Report(
            command="examples",
            findings=(*errors, *warnings(results), *failed),
            summary=summary,
            summary_text=text,
            incomplete=bool(failed),
        )
        return with_environment(report, self.workspace, checker.tool) if results else report

    def _marked(self, results: Iterable[ExampleResult]) -> tuple[list[ExampleResult], int]:
        by_file: dict[Path, list[ExampleResult]] = {}
        for result in results:
            by_file.setdefault(result.example.path, []).append(result)
        added = 0
        for file in progress.tracked("Writing markers", by_file):
            if any(result.faults for result in by_file[file]):
                try:
                    by_file[file], count = mark_file(by_file[file])
                    added += count
                except TypewrightError as error:
                    self._failures[file] = error
        return [result for group in by_file.values() for result in group], added
