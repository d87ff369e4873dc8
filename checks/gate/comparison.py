"""Comparing a run with the part of the baseline that it covers."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checks.gate.ages import line_ages
from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.edits import Edits
from typewright.checks.gate.matching import Outcome, match
from typewright.checks.gate.messages import ProjectNames
from typewright.checks.gate.occurrences import Occurrence
from typewright.checks.gate.reading import read_outline
from typewright.workspace.workspace import Workspace, upwards


@dataclass(frozen=True)
class Comparison:
    """Every entry is in one of ``outcome.pairs``, ``gone`` and ``kept``, which this run does not cover."""

    outcome: Outcome
    gone: list[Entry]
    kept: list[Entry]


def find_anchor(workspace: Workspace, baseline: Path) -> Path:
    """The folder that entries' paths start from: the root, or a folder above it that projects share."""
    folders = list(upwards(workspace.root))
    in_repository = any(os.path.exists(folders[-1] / name) for name in (".git", ".hg"))
    sharing = {baseline.parent} if in_repository else set()
    if workspace.settings.baseline:
        sharing.add(workspace.settings.folder)
    return next((folder for folder in reversed(folders) if folder in sharing), workspace.root)


def compare(
    workspace: Workspace,
    anchor: Path,
    checked: Mapping[str, Sequence[Path]],
    entries: Sequence[Entry],
    occurrences: Sequence[Occurrence],
    other_versions: Collection[str],
) -> Comparison:
    """``checked`` has the files and folders that were looked at, under the name of each checker that ran."""
    with_errors = {(found.entry.checker, found.entry.path) for found in occurrences}
    is_asked_for = within(workspace.paths, anchor)
    was_checked = {checker: within(paths, anchor) for checker, paths in checked.items()}
    is_gone = functools.cache(lambda path: not os.path.isfile(anchor / path))

    def is_in_scope(entry: Entry) -> bool:
        return (
            was_checked[entry.checker](entry.path)
            or (entry.checker, entry.path) in with_errors
            or (is_gone(entry.path) and is_asked_for(entry.path))
        )

    candidates: list[Entry] = []
    kept: list[Entry] = []
    for entry in entries:
        # A file that is gone from elsewhere may have moved here.
        is_candidate = entry.checker in checked and (is_in_scope(entry) or is_gone(entry.path))
        (candidates if is_candidate else kept).append(entry)
    ages = functools.cache(line_ages)
    edits = Edits(
        candidates,
        outline=lambda path: read_outline(workspace, anchor / path),
        is_rename=ProjectNames(workspace).is_rename,
        other_versions=other_versions,
    )
    outcome = match(occurrences, candidates, edits, lambda it: ages(it.error.path).get(it.error.line, 0))
    kept += [entry for entry in outcome.unmatched if not is_in_scope(entry)]
    return Comparison(outcome, list(filter(is_in_scope, outcome.unmatched)), kept)


def within(paths: Sequence[Path], anchor: Path) -> Callable[[str], bool]:
    """Whether an entry's path is one of the paths, or inside one."""
    wanted = set(map(os.path.normcase, paths))

    @functools.cache
    def is_within(name: str) -> bool:
        path = os.path.normcase(os.path.normpath(os.path.join(anchor, name)))  # pathlib is slow here
        while path not in wanted and (parent := os.path.dirname(path)) != path:
            path = parent
        return path in wanted

    return is_within
