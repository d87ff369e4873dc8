"""What the gate says: its new errors, and its totals with the next step to take."""

from __future__ import annotations

import dataclasses
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from typewright.checkers.protocol import Tool
from typewright.checks.gate.baseline import Baseline
from typewright.checks.gate.displaced import displaced_ignores
from typewright.checks.gate.matching import Outcome
from typewright.report.finding import Finding
from typewright.report.text import counted

Mode = Literal["check", "update", "prune"]
_HINT_WIDTH = 300


@dataclass(frozen=True)
class Totals:
    """``moved`` counts the known errors whose entries are out of date; ``entries`` is the baseline's size."""

    files: int
    new: int
    known: int
    moved: int
    fixed: int
    entries: int


def new_findings(outcome: Outcome) -> Iterator[Finding]:
    displaced = displaced_ignores(outcome.new)
    for position, occurrence in enumerate(outcome.new):
        error = occurrence.error
        remarks = [textwrap.shorten(error.hint, _HINT_WIDTH, placeholder=" ...")]
        if duplicate := outcome.duplicates.get(position):
            remarks.append(f"line {duplicate.error.line} has the same error; one of the two is new")
        message = "".join([error.message, *(f" ({remark})" for remark in remarks if remark)])
        yield displaced.get(error) or dataclasses.replace(error.as_finding(), message=message)


def version_lines(known: Baseline, tool: Tool, checkers: Collection[str]) -> Iterator[str]:
    """What the baseline forgives beyond the usual. ``checkers`` are those that ran."""
    if known.is_from_another(tool.name, tool.version):
        yield (
            f"The baseline was recorded with {tool.name} {known.versions[tool.name]}, "
            f"and this is {tool.version}, so wording is forgiven. To end that: --update-baseline"
        )
    if any(entry.is_format_1 and entry.checker in checkers for entry in known.entries):
        yield "The baseline has entries of format 1, which match less exactly. To upgrade: --update-baseline"


def summary_lines(totals: Totals, mode: Mode, baseline: str, *, has_baseline: bool) -> Iterator[str]:
    files = counted(totals.files, "file")
    if mode == "update":
        changes = f"{totals.new:,} added, {totals.fixed:,} removed"
        yield f"Checked {files}. {baseline} holds {counted(totals.entries, 'known error')} ({changes})."
        return
    found = counted(totals.new, "new error") if totals.new else "No new errors"
    yield f"{found} in {files}" + (f"; {totals.known:,} known." if has_baseline else ".")
    if totals.new and not has_baseline:
        yield f"There is no {baseline}. To accept these errors and fail only on later ones: --update-baseline"
    if totals.fixed and mode == "prune":
        yield f"Removed {counted(totals.fixed, 'fixed error')} from {baseline}."
    elif totals.fixed:
        yield f"Fixed: {counted(totals.fixed, 'known error')}. To keep it that way: --prune"
    if totals.moved and not totals.new:
        yield f"Moved or reworded: {counted(totals.moved, 'known error')}. To record that: --update-baseline"
