"""What the gate says: its new errors, and its totals with the next step to take."""

from __future__ import annotations

import dataclasses
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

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
        duplicate = outcome.duplicates.get(position)
        for error in occurrence.errors:
            if error in displaced:
                yield displaced[error]
                continue
            remarks = [textwrap.shorten(error.hint, _HINT_WIDTH, placeholder=" ...")]
            if duplicate:
                remarks.append(f"line {duplicate.errors[0].line} has the same error; one of the two is new")
            message = "".join([error.message, *(f" ({remark})" for remark in remarks if remark)])
            yield dataclasses.replace(error.as_finding(), message=message)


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
