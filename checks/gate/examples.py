"""Errors in code examples as baseline entries. Their definition is the one that the docstring describes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from typewright.checkers.diagnostics import Diagnostic
from typewright.checks.examples.extraction import read_file
from typewright.checks.examples.results import ExampleResult
from typewright.checks.examples.run import check_workspace
from typewright.checks.gate.occurrences import Occurrence, entry_path, normalised, occurrence
from typewright.checks.gate.reading import Outline, outline_of, query_at
from typewright.checks.gate.statements import MODULE_SCOPE, Fingerprint, fingerprints, text_fingerprint
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report
from typewright.snippets.modules.model import ExampleModule, Fault
from typewright.snippets.modules.rebinding import VERSION_SUFFIX
from typewright.workspace.source import Source
from typewright.workspace.workspace import Workspace

# What `examples` says of a file that it could not check, as opposed to an example's own error.
_FILE_FAILURES = ("blocked", "too-large", "unreadable")


def example_checker(workspace: Workspace) -> str:
    return f"{workspace.settings.checker}-examples"


def example_occurrences(workspace: Workspace, anchor: Path) -> tuple[list[Occurrence], tuple[Path, ...]]:
    """The errors, and the paths that were checked: an included file may lie outside those given."""
    report, results = check_workspace(workspace)
    if report.incomplete:
        raise _failure(report)
    return occurrences_in(results, workspace, anchor)


def occurrences_in(
    results: Sequence[ExampleResult], workspace: Workspace, anchor: Path
) -> tuple[list[Occurrence], tuple[Path, ...]]:
    by_file: dict[Path, list[ExampleResult]] = {}
    for result in results:
        by_file.setdefault(result.example.path, []).append(result)
    occurrences: list[Occurrence] = []
    for path, own in sorted(by_file.items()):
        faults = dict(sorted({pair for result in own for pair in result.located_faults()}))
        if faults:
            # A fault's message has no cell number, which a new cell would change.
            messages = [normalised(fault.message, workspace.root) for fault in faults.values()]
            notebook = own[0].example.notebook
            lines = [line.text for line, _, _ in notebook.lines] if notebook else read_file(path).lines
            modules = [result.example.module for result in own]
            marks, homes = _marks(lines, modules, list(faults.values()), messages)
            about = example_checker(workspace), entry_path(path, anchor)
            for index, error in enumerate(map(_as_diagnostic, faults)):
                found = occurrence(*about, error, messages[index], marks[index])
                occurrences.append(found._replace(example=homes.get(index)))
    outside = (path for path in by_file if not any(map(path.is_relative_to, workspace.paths)))
    return occurrences, (*workspace.paths, *outside)


def _failure(report: Report) -> TypewrightError:
    first = min(report.findings, key=lambda found: (found.code not in _FILE_FAILURES, found.code != "syntax"))
    cause = f"not every example could be checked (`typewright examples` has the details): {first.message}"
    return TypewrightError(cause, Path(first.path).absolute(), first.line, first.column, first.code)


def _as_diagnostic(finding: Finding) -> Diagnostic:
    place = (finding.line, finding.column)
    return Diagnostic(
        Path(os.path.abspath(finding.path)), *place, *place, "error", finding.code, finding.message
    )


def _marks(
    lines: Sequence[str], modules: Sequence[ExampleModule], errors: Sequence[Fault], messages: Sequence[str]
) -> tuple[list[Fingerprint], dict[int, tuple[Outline, str]]]:
    """Each error's fingerprint and, by its index, ``Occurrence.example``.

    An error that is on no statement, as in a block that does not parse, is known by its line's text.
    """
    homes: dict[int, tuple[Outline, str]] = {}
    at_line: dict[int, list[int]] = {}
    for index, error in enumerate(errors):
        at_line.setdefault(error.line, []).append(index)
    marks = [text_fingerprint(error.line, "".join(lines[error.line - 1 : error.line])) for error in errors]
    for module in modules:
        numbers = {
            index: number
            for number, anchors in enumerate(module.origins, 1)
            for _, line, _ in anchors
            for index in at_line.get(line, ())
        }
        scope = MODULE_SCOPE if module.subject.is_attached else module.subject.name or MODULE_SCOPE
        for fault in module.broken:
            for index in at_line.get(fault.line, ()):
                marks[index] = marks[index]._replace(scope=scope)
        if numbers:
            # Names are numbered by how often they were bound, which an edit elsewhere changes.
            code = Source(Path(module.name), b"", VERSION_SUFFIX.sub("", module.text), "utf-8")
            queries = [query_at(code.lines, numbers[at], 1, errors[at].code, messages[at]) for at in numbers]
            tree = code.parse()
            outline = outline_of(tree)
            for index, mark in zip(numbers, fingerprints(tree, queries), strict=True):
                homes[index] = outline, mark.scope
                marks[index] = mark._replace(place=f"{module.subject.line} {mark.place}", scope=scope)
    return marks, homes
