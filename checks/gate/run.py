"""The gate: run the checker, and fail only on errors that the baseline does not know."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from typewright.checkers.protocol import Checker
from typewright.checkers.registry import open_checker
from typewright.checks.gate.baseline import (
    DEFAULT_NAME,
    Baseline,
    read_baseline,
    read_merged_baseline,
)
from typewright.checks.gate.checking import check_code, may_hold_code
from typewright.checks.gate.comparison import find_anchor
from typewright.checks.gate.occurrences import code_occurrences
from typewright.checks.gate.ratchets import NOUNS
from typewright.checks.gate.summary import Mode
from typewright.checks.gate.verdict import Results, Verdict
from typewright.report.errors import TypewrightError
from typewright.report.finding import Report
from typewright.workspace.collector import collector_paused
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import StrPath, Workspace, as_list, open_workspace


def run_gate(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    checker: CheckerName | None = None,
    baseline: StrPath | None = None,
    update_baseline: bool = False,
    prune: bool = False,
    min_coverage: float | None = None,
    examples: bool = False,
    allow_fixed: bool | None = None,
    ratchet: Iterable[Literal["ignores", "coverage", "none"]] = (),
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
        allow_fixed: Pass although the baseline has entries whose errors are fixed.
        ratchet: With ``update_baseline``, the counts that must not rise from now on: of ignore comments
            (``ignores``) and of bare slots (``coverage``). By default, those that the baseline has.
        python: The project's interpreter.
        config: A file to read ``[tool.typewright]`` from.

    Raises:
        TypewrightError: The check could not run. The baseline is then as it was.
    """
    if update_baseline and prune:
        raise TypewrightError("give either --update-baseline or --prune, not both")
    ratchets = {ratchet} if isinstance(ratchet, str) else set(ratchet)
    if ratchets and not update_baseline:
        raise TypewrightError("--ratchet goes with --update-baseline; after that, the baseline remembers it")
    if ratchets != {"none"} and not ratchets <= NOUNS.keys():
        raise TypewrightError("--ratchet takes ignores, coverage or both, or else none", code="settings")
    given = as_list(paths)
    flags = {
        "checker": checker,
        "baseline": baseline,
        "min_coverage": min_coverage,
        "allow_fixed": allow_fixed,
    }
    workspace = open_workspace(given, config=config, python=python, **flags)
    mode: Mode = "update" if update_baseline else "prune" if prune else "check"
    file = workspace.settings.baseline or workspace.root / DEFAULT_NAME
    if baseline is not None and mode != "update" and not os.path.lexists(file):
        raise TypewrightError("no such baseline; record it with --update-baseline", file, code="baseline")
    with (
        collector_paused(),
        contextlib.nullcontext() if mode == "check" else workspace.cache.exclusive("gate"),
    ):
        known = read_baseline(file) if mode == "prune" else read_merged_baseline(file)
        if ratchets:
            chosen = {name: known.ratchets.get(name, {}) for name in ratchets - {"none"}}
            known = dataclasses.replace(known, ratchets=chosen)
        anchor, tool = find_anchor(workspace, file), open_checker(workspace)
        results = _run_checks(workspace, tool, anchor, known, paths_given=bool(given), examples=examples)
        return Verdict(workspace, tool, file, anchor, known, results, mode).finish()


def _run_checks(
    workspace: Workspace,
    checker: Checker,
    anchor: Path,
    known: Baseline,
    *,
    paths_given: bool,
    examples: bool,
) -> Results:
    results = Results()
    # With examples, a path may hold only documents.
    code_paths = tuple(filter(may_hold_code, workspace.paths)) if examples else workspace.paths
    if code_paths:
        run = check_code(workspace, checker, code_paths if paths_given else ())
        results.occurrences += code_occurrences(workspace, anchor, run.diagnostics, known.entries)
        results.checked[checker.name] = code_paths if paths_given else _covered(workspace, run.files)
        results.files += run.files
        results.warnings += run.warnings
    if examples:
        from typewright.checks.gate.examples import example_checker, example_occurrences

        occurrences, results.checked[example_checker(workspace)] = example_occurrences(workspace, anchor)
        results.occurrences += occurrences
    return results


def _covered(workspace: Workspace, files: Sequence[Path]) -> list[Path]:
    """A folder that the checker's configuration does not reach may be gated by a command of its own."""
    return [*files, *{file.parent for file in files}.difference([workspace.root, *workspace.root.parents])]
