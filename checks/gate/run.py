"""The gate: run the checker, and fail only on errors that the baseline does not know."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from typewright.checkers.protocol import Checker, with_environment
from typewright.checkers.registry import open_checker
from typewright.checks.gate.baseline import (
    DEFAULT_NAME,
    FORMAT,
    Baseline,
    Entry,
    read_baseline,
    read_merged_baseline,
    render_baseline,
)
from typewright.checks.gate.checking import check_code, may_hold_code
from typewright.checks.gate.comparison import compare, find_anchor
from typewright.checks.gate.occurrences import Occurrence, code_occurrences
from typewright.checks.gate.summary import Mode, Totals, new_findings, summary_lines, version_lines
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, Severity, display_path
from typewright.workspace.collector import collector_paused
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import StrPath, Workspace, as_list, open_workspace
from typewright.workspace.writing import write_file


@dataclass
class _Results:
    """What the checks found. ``checked`` has the paths that were looked at, by their entries' checker."""

    occurrences: list[Occurrence] = field(default_factory=list)
    checked: dict[str, Sequence[Path]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)


def run_gate(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    checker: CheckerName | None = None,
    baseline: StrPath | None = None,
    update_baseline: bool = False,
    prune: bool = False,
    min_coverage: float | None = None,
    examples: bool = False,
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Type-check a project, and report the errors that are not in its baseline.

    Args:
        paths: Files or folders. By default, what the checker's configuration names, or the working folder.
        checker: ``mypy``, ``pyright``, ``basedpyright``, ``pyrefly`` or ``ty``.
        baseline: The file of known errors; by default ``typewright-baseline.txt`` in the project's root.
        update_baseline: Record every error in the paths as known.
        prune: Remove the entries that were fixed, and resolve a merge conflict in the baseline.
        min_coverage: Fail where a smaller percentage of parameters and returns is annotated.
        examples: Check the examples in docstrings and documents too, under the same baseline.
        python: The project's interpreter.
        config: A file to read ``[tool.typewright]`` from.

    Raises:
        TypewrightError: The check could not run. The baseline is then as it was.
    """
    if update_baseline and prune:
        raise TypewrightError("give either --update-baseline or --prune, not both")
    given = as_list(paths)
    workspace = open_workspace(
        given, config=config, python=python, checker=checker, baseline=baseline, min_coverage=min_coverage
    )
    mode: Mode = "update" if update_baseline else "prune" if prune else "check"
    file = workspace.settings.baseline or workspace.root / DEFAULT_NAME
    if baseline is not None and mode != "update" and not os.path.lexists(file):
        raise TypewrightError("no such baseline; record it with --update-baseline", file, code="baseline")
    with (
        collector_paused(),
        contextlib.nullcontext() if mode == "check" else workspace.cache.exclusive("gate"),
    ):
        return _gate(workspace, file, mode, paths_given=bool(given), examples=examples)


def _gate(workspace: Workspace, file: Path, mode: Mode, *, paths_given: bool, examples: bool) -> Report:
    known = read_baseline(file) if mode == "prune" else read_merged_baseline(file)
    anchor = find_anchor(workspace, file)
    checker = open_checker(workspace)
    results = _run_checks(workspace, checker, anchor, paths_given=paths_given, examples=examples)
    coverage = _coverage(workspace, results.files, mode)
    versions: dict[str, str] = {checker.name: checker.tool.version}
    others = results.checked if known.is_from_another(checker.name, checker.tool.version) else ()
    comparison = compare(workspace, anchor, results.checked, known.entries, results.occurrences, others)
    outcome, entries = comparison.outcome, known.entries
    if mode == "update":
        entries = (*comparison.kept, *(occurrence.entry for occurrence in results.occurrences))
        _save(file, known, entries, {**known.versions, **versions}, FORMAT)
    elif mode == "prune" and (comparison.fixed or known.conflict_line):
        entries = (*comparison.kept, *outcome.matched)
        _save(file, known, entries, {**versions, **known.versions}, known.format)
    findings = [] if mode == "update" else list(new_findings(outcome))
    errors = [finding for finding in findings if finding.severity == "error"]
    totals = Totals(
        files=len(results.files),
        new=len(results.occurrences) - len(outcome.matched) if mode == "update" else len(errors),
        known=len(outcome.matched),
        moved=outcome.moved,
        fixed=len(comparison.fixed),
        entries=len(entries),
    )
    lines = [*summary_lines(totals, mode, display_path(file), has_baseline=known.data is not None)]
    if mode == "prune" and known.conflict_line:
        lines.append(f"Resolved the merge conflict in {display_path(file)}.")
    if mode != "update":
        lines += version_lines(known, checker.tool, results.checked)
    report = Report(
        command="gate",
        findings=(*findings, *results.warnings, *coverage.findings),
        summary={"baseline": display_path(file), **dataclasses.asdict(totals), **coverage.summary},
        summary_text="\n".join([*lines, *coverage.summary_text.splitlines()]),
    )
    return with_environment(report, workspace, checker.tool)


def _run_checks(
    workspace: Workspace, checker: Checker, anchor: Path, *, paths_given: bool, examples: bool
) -> _Results:
    results = _Results()
    # With examples, a path may hold only documents.
    code_paths = tuple(filter(may_hold_code, workspace.paths)) if examples else workspace.paths
    if code_paths:
        run = check_code(workspace, checker, code_paths if paths_given else ())
        results.occurrences += code_occurrences(workspace, anchor, run.diagnostics)
        results.checked[checker.name] = code_paths if paths_given else _covered(workspace, run.files)
        results.files += (file for file in run.files if file.suffix != ".ipynb")
        results.warnings += run.warnings
    if examples:
        from typewright.checks.gate.examples import example_checker, example_occurrences

        occurrences, results.checked[example_checker(workspace)] = example_occurrences(workspace, anchor)
        results.occurrences += occurrences
    return results


def _covered(workspace: Workspace, files: Sequence[Path]) -> list[Path]:
    """A folder that the checker's configuration does not reach may be gated by a command of its own."""
    return [*files, *{file.parent for file in files}.difference([workspace.root, *workspace.root.parents])]


def _coverage(workspace: Workspace, files: Sequence[Path], mode: Mode) -> Report:
    if workspace.settings.min_coverage is None:
        return Report(command="gate")
    from typewright.checks.coverage.floor import check_floor

    # Recording the baseline is no check, so it does not fail.
    severity: Severity = "warning" if mode == "update" else "error"
    return check_floor(workspace, files, workspace.settings.min_coverage, severity)


def _save(
    file: Path, known: Baseline, entries: Iterable[Entry], versions: Mapping[str, str], format: int
) -> None:
    data = render_baseline(entries, versions, known.newline, format)
    if data != known.data:
        write_file(file, data, expected=known.data)
