"""What the gate says: its new errors, what became of the known ones, and the next step to take."""

from __future__ import annotations

import dataclasses
import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

from typewright.checkers.protocol import Tool
from typewright.checks.gate.baseline import Baseline, Entry
from typewright.checks.gate.displaced import displaced_ignores
from typewright.checks.gate.matching import Outcome
from typewright.checks.gate.occurrences import Occurrence
from typewright.checks.gate.ratchets import NOUNS, Ratchet
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted

Mode = Literal["check", "update", "prune"]
_HINT_WIDTH = 300
_STUB_PACKAGE = re.compile(r'pip install ([\w.-]+)"')


@dataclass(frozen=True)
class Totals:
    """``moved`` counts the known errors whose entries are out of date; ``entries`` is the baseline's size."""

    files: int
    new: int
    known: int
    moved: int
    fixed: int
    silenced: int
    entries: int


def new_findings(outcome: Outcome, *, has_baseline: bool) -> Iterator[Finding]:
    """Without a baseline there was no earlier state to reformat, so a displaced ignore is an error."""
    displaced = displaced_ignores(outcome.new)
    for position, occurrence in enumerate(outcome.new):
        error = occurrence.error
        remarks = [textwrap.shorten(error.hint, _HINT_WIDTH, placeholder=" ...")]
        if duplicate := outcome.duplicates.get(position):
            remarks.append(f"line {duplicate.error.line} has the same error; one of the two is new")
        message = "".join([error.message, *(f" ({remark})" for remark in remarks if remark)])
        if warning := displaced.get(error):
            yield warning if has_baseline else dataclasses.replace(warning, severity="error")
        else:
            yield dataclasses.replace(error.as_finding(), message=message)


def stale_findings(fixed: int, ratchets: Iterable[Ratchet], file: Path) -> Iterator[Finding]:
    """What the baseline still allows although it is gone, and would let back in."""
    gains = [f"{counted(fixed, 'known error')} fixed"] if fixed else []
    gains += [
        f"{counted(it.limit - it.count, NOUNS[it.name])} gone" for it in ratchets if it.count < it.limit
    ]
    if gains:
        message = f"{', '.join(gains)}; to keep it that way, run the gate with --prune and commit this file"
        yield Finding(display_path(file), 1, 1, "error", "stale-baseline", message)


def changed_pairs(pairs: Iterable[tuple[Entry, Occurrence]]) -> Iterator[tuple[str, Entry, Occurrence]]:
    """The known errors whose entries are out of date, each with the word for how."""
    for known, found in pairs:
        now = found.entry
        if (known.path, known.scope) != (now.path, now.scope):
            yield "moved", known, found
        elif (known.code, known.message) != (now.code, now.message):
            yield "reworded", known, found
        elif known.statement != now.statement:
            yield "edited", known, found


def change_json(change: str, known: Entry, found: Occurrence | None, anchor: Path) -> dict[str, object]:
    def described(entry: Entry) -> dict[str, object]:
        return {
            "path": display_path(anchor / entry.path),
            "definition": entry.scope,
            "message": entry.message,
        }

    now = found and {**described(found.entry), "line": found.error.line}
    return {"change": change, "code": known.code, **described(known), "now": now}


def with_changes_listed(report: Report) -> Report:
    lines = []
    for each in cast("list[dict[str, Any]]", report.summary["changes"]):
        lines.append(
            f"{each['change']}: {each['path']}, {each['definition']}: {each['message']} [{each['code']}]"
        )
        if now := each["now"]:
            wording = f": {now['message']}" if now["message"] != each["message"] else ""
            lines.append(f"    now {now['path']}:{now['line']}, {now['definition']}{wording}")
    return dataclasses.replace(report, summary_text="\n".join([*lines, report.summary_text]))


def baseline_lines(known: Baseline, tool: Tool, checkers: Collection[str]) -> Iterator[str]:
    """How the baseline differs from what this run would record. ``checkers`` are those that ran."""
    recorded = {entry.checker.removesuffix("-examples") for entry in known.entries}
    if recorded and tool.name not in recorded | known.versions.keys():
        others = " and ".join(sorted(recorded))
        yield (
            f"The baseline has entries only for {others}, and this run used {tool.name}. "
            f"Choose with --checker, or record {tool.name}'s too: --update-baseline"
        )
    if known.is_from_another(tool.name, tool.version):
        yield (
            f"The baseline was recorded with {tool.name} {known.versions[tool.name]}, "
            f"and this is {tool.version}, so wording is forgiven. To end that: --update-baseline"
        )
    if any(entry.old_hashes and entry.checker in checkers for entry in known.entries):
        yield "Entries of an older format follow fewer edits. To convert them: --update-baseline"


def stub_package_lines(occurrences: Sequence[Occurrence]) -> Iterator[str]:
    """mypy's remedy, which recording the errors would otherwise bury."""
    if packages := sorted(
        {name for found in occurrences for name in _STUB_PACKAGE.findall(found.error.hint)}
    ):
        yield f"Some are imports without stubs. To fix those: pip install {' '.join(packages)}"


def summary_lines(totals: Totals, mode: Mode, baseline: str, *, has_baseline: bool) -> Iterator[str]:
    files = counted(totals.files, "file")
    if mode == "update":
        changes = f"{totals.new:,} added, {totals.fixed + totals.silenced:,} removed"
        yield f"Checked {files}. {baseline} holds {counted(totals.entries, 'known error')} ({changes})."
        return
    found = counted(totals.new, "new error") if totals.new else "No new errors"
    yield f"{found} in {files}" + (f"; {totals.known:,} known." if has_baseline else ".")
    if totals.new and not has_baseline:
        yield f"There is no {baseline}. To accept these errors and fail only on later ones: --update-baseline"
    if totals.fixed and mode == "prune":
        yield f"Removed {counted(totals.fixed, 'fixed error')} from {baseline}."
    elif totals.fixed:
        yield f"Fixed: {counted(totals.fixed, 'known error')} (-v lists them). To keep it that way: --prune"
    if totals.moved and not totals.new:
        moved = counted(totals.moved, "known error")
        yield f"Moved or reworded: {moved} (-v lists them). To record that: --update-baseline"
