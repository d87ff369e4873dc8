"""A pytest test for each docstring or document. The first one to run has them all checked."""

from __future__ import annotations

import dataclasses
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from typewright.checks.examples.extraction import SUFFIXES, Extracted, Extractor, included_documents
from typewright.checks.examples.model import is_python
from typewright.checks.examples.results import example_results
from typewright.report.errors import TypewrightError
from typewright.report.text import finding_line
from typewright.snippets.code.blocks import Subject
from typewright.workspace.files import find_files
from typewright.workspace.workspace import Workspace, open_workspace

_SHARED = "pytest-results"
_Results = dict[str, list[str]]
"""What is wrong, by the id of each test."""


class ExamplesPlugin:
    def __init__(self, config: pytest.Config) -> None:
        self._run_id: str | None = getattr(config, "workerinput", {}).get("testrunuid")
        self._results: _Results | None = None
        here = config.invocation_params.dir
        given = [path for argument in config.args if (path := here / argument.partition("::")[0]).exists()]
        try:
            self.workspace = _in_this_environment(open_workspace(given or [here]))
            self._extractor = Extractor(self.workspace)
        except TypewrightError as error:
            raise pytest.UsageError(f"typewright: {error}") from None

    @cached_property
    def _files(self) -> frozenset[Path]:
        """What the command would read: not what git ignores, nor what the settings exclude."""
        files: set[Path] = set()
        for path in self.workspace.paths:
            try:
                files.update(find_files(dataclasses.replace(self.workspace, paths=(path,)), SUFFIXES))
            except TypewrightError as error:
                if error.code != "cannot-run":  # a path of pytest's may well hold nothing for us
                    raise pytest.UsageError(f"typewright: {error}") from None
        return frozenset(files)

    @cached_property
    def _real_paths(self) -> set[str]:
        return set(map(os.path.realpath, self._files))

    def extract(self, path: Path) -> list[Extracted]:
        """The file, and the documents that it includes and that get no test of their own."""
        page = self._extractor.extract(path)
        return [page, *included_documents([page], self._extractor.extract, self._real_paths).values()]

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path not in self._files:
            return None
        # Below its package's node, a test would have the package imported first.
        return ExamplesFile.from_parent(parent.session, path=file_path, plugin=self)

    def problems(self, item: ExamplesItem) -> list[str]:
        if self._results is None:
            items = [each for each in item.session.items if isinstance(each, ExamplesItem)]
            try:
                self._results = self._check(items) if self._run_id is None else self._check_once(items)
            except TypewrightError as error:
                self._results = {each.nodeid: [f"typewright: {error}"] for each in items}
        return self._results[item.nodeid]

    def _check_once(self, items: list[ExamplesItem]) -> _Results:
        """Each of xdist's workers knows every test, so the first to get here checks for them all."""
        cache = self.workspace.cache
        with cache.exclusive(_SHARED):
            match cache.load(_SHARED):
                case [self._run_id, dict(shared)]:
                    return shared
            results = self._check(items)
            cache.store(_SHARED, [self._run_id, results])
            return results

    def _check(self, items: list[ExamplesItem]) -> _Results:
        results, failures = example_results(
            self.workspace, dict.fromkeys(example for item in items for example in item.examples)
        )
        findings = {result.example: [*result.findings(), *result.failures()] for result in results}
        # Any example may rest on a file that the checker could not read, so none of them has passed.
        common = [failure.as_finding() for failure in failures]
        return {
            item.nodeid: [
                finding_line(finding)
                for finding in sorted(
                    {
                        *common,
                        *item.failed_includes,
                        *(each for one in item.examples for each in findings[one]),
                    }
                )
            ]
            for item in items
        }


def _in_this_environment(workspace: Workspace) -> Workspace:
    return (
        workspace
        if workspace.settings.python
        else dataclasses.replace(workspace, python=Path(sys.executable))
    )


class ExamplesFile(pytest.File):
    def __init__(self, *, plugin: ExamplesPlugin, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.plugin = plugin

    def collect(self) -> Iterator[ExamplesItem]:
        try:
            parts = self.plugin.extract(self.path)
        except TypewrightError as error:
            raise self.CollectError(f"typewright: {error}") from None
        units: defaultdict[Subject | None, Extracted] = defaultdict(Extracted)
        is_module = is_python(self.path)
        for part in parts:
            for example in part.examples:
                units[example.module.subject if is_module else None].examples.append(example)
            for block in filter(lambda each: each.is_failure, part.passed_over):
                units[block.subject if is_module else None].passed_over.append(block)
        seen: Counter[str] = Counter()
        for subject, unit in units.items():
            name = (subject.name or "__doc__") if subject else "examples"
            seen[name] += 1
            name += f"-{seen[name]}" if seen[name] > 1 else ""
            line = subject.line if subject else 1
            yield ExamplesItem.from_parent(self, name=name, plugin=self.plugin, unit=unit, line=line)


class ExamplesItem(pytest.Item):
    def __init__(self, *, plugin: ExamplesPlugin, unit: Extracted, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.plugin, self.examples, self._line = plugin, unit.examples, line
        self.failed_includes = [each.note for each in unit.passed_over]
        self.add_marker("typewright")

    def runtest(self) -> None:
        if problems := self.plugin.problems(self):
            pytest.fail("\n".join(problems), pytrace=False)
        if all(example.module.is_skipped for example in self.examples):
            pytest.skip("markers skip all of its code")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, f"[typewright] {self.name}"
