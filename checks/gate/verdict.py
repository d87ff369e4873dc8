"""Holding a run against the baseline: what fails, what to write back, and the report."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from typewright.checkers.mypy.run import Mypy
from typewright.checkers.protocol import Checker, with_environment
from typewright.checks.gate import summary
from typewright.checks.gate.baseline import (
    FORMAT,
    Baseline,
    render_baseline,
)
from typewright.checks.gate.checking import fails_on_configuration
from typewright.checks.gate.comparison import compare, within
from typewright.checks.gate.occurrences import Occurrence, entries_to_record
from typewright.checks.gate.ratchets import NOUNS, Ratchet, compare_counts, count_ignores
from typewright.checks.gate.silenced import silenced_entries
from typewright.checks.gate.summary import Mode, Totals
from typewright.checks.gate.untyped import count_skipped_bodies
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file


@dataclass
class Results:
    """What the checks found. ``checked`` has the paths that were looked at, by their entries' checker."""

    occurrences: list[Occurrence] = field(default_factory=list)
    checked: dict[str, Sequence[Path]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)

    @property
    def code_files(self) -> list[Path]:
        return [file for file in self.files if file.suffix != ".ipynb"]


class Verdict:
    """A run's results held against the baseline."""

    def __init__(
        self,
        workspace: Workspace,
        checker: Checker,
        file: Path,
        anchor: Path,
        known: Baseline,
        results: Results,
        mode: Mode,
    ) -> None:
        self._workspace, self._checker, self._file, self._anchor = workspace, checker, file, anchor
        self._known, self._results, self._mode = known, results, mode
        others = results.checked if known.is_from_another(checker.name, checker.tool.version) else ()
        comparison = compare(workspace, anchor, results.checked, known.entries, results.occurrences, others)
        self._outcome, self._kept = comparison.outcome, comparison.kept
        hidden = dict(silenced_entries(workspace, checker, anchor, set(results.files), comparison.gone))
        self._silencers = list(hidden)
        self._silenced = [entry for entries in hidden.values() for entry in entries]
        self._fixed = list((Counter(comparison.gone) - Counter(self._silenced)).elements())
        self._is_misconfigured = mode != "update" and fails_on_configuration(
            workspace, checker, results.warnings
        )
        self._floor, self._ratchets = _measure(workspace, anchor, known, results.code_files, mode)

    def finish(self) -> Report:
        """Write the baseline where that was asked for, and report."""
        known, results, mode = self._known, self._results, self._mode
        skipped = None
        if isinstance(self._checker, Mypy):
            skipped = count_skipped_bodies(self._workspace, self._checker.config, results.code_files)
        has_baseline = known.data is not None
        new = [] if mode == "update" else list(summary.new_findings(self._outcome, has_baseline=has_baseline))
        after = self._updated() if mode == "update" else self._pruned() if mode == "prune" else known
        if after is not known and (data := render_baseline(after)) != known.data:
            write_file(self._file, data, expected=known.data)
        changed = list(summary.changed_pairs(self._outcome.pairs))
        matched = len({id(found) for _, found in self._outcome.pairs})
        totals = Totals(
            files=len(results.code_files),
            new=len(results.occurrences) - matched if mode == "update" else _count_errors(new),
            known=len(self._outcome.pairs),
            moved=len(changed),
            fixed=len(self._fixed),
            silenced=len(self._silenced),
            entries=len(after.entries),
        )
        changes = [
            *changed,
            *(("fixed", entry, None) for entry in self._fixed),
            *(("silenced", entry, None) for entry in self._silenced),
        ]
        report = Report(
            command="gate",
            findings=(*new, *results.warnings, *self._other_findings(), *self._floor.findings),
            summary={
                "baseline": display_path(self._file),
                **dataclasses.asdict(totals),
                **({} if skipped is None else {"skipped_bodies": skipped}),
                "changes": [summary.change_json(*each, self._anchor) for each in changes],
                "ratchets": {it.name: {"count": it.count, "limit": it.limit} for it in self._ratchets},
                **self._floor.summary,
            },
            summary_text="\n".join(self._lines(totals, skipped or 0)),
            failed=self._is_misconfigured,
        )
        return with_environment(report, self._workspace, self._checker.tool)

    def _updated(self) -> Baseline:
        known, tool = self._known, self._checker.tool
        recorded = entries_to_record(self._workspace, self._results.occurrences, known.entries)
        return dataclasses.replace(
            known,
            entries=(*self._kept, *recorded),
            versions={**known.versions, tool.name: tool.version},
            ratchets={each.name: each.counts_to_store() for each in self._ratchets},
            format=FORMAT,
        )

    def _pruned(self) -> Baseline:
        known, tool = self._known, self._checker.tool
        lowered = {each.name: each.counts_to_store() for each in self._ratchets if each.count < each.limit}
        if not (self._fixed or lowered or known.conflict_line):
            return known
        return dataclasses.replace(
            known,
            entries=(*self._kept, *self._silenced, *(entry for entry, _ in self._outcome.pairs)),
            versions={tool.name: tool.version, **known.versions},
            ratchets={**known.ratchets, **lowered},
        )

    def _other_findings(self) -> Iterator[Finding]:
        if self._mode == "update":  # recording is no check, so it does not fail
            return
        yield from self._silencers
        for each in self._ratchets:
            yield from each.rises(self._anchor)
        if self._mode == "check" and not self._workspace.settings.allow_fixed:
            yield from summary.stale_findings(len(self._fixed), self._ratchets, self._file)

    def _lines(self, totals: Totals, skipped: int) -> Iterator[str]:
        known, mode, name = self._known, self._mode, display_path(self._file)
        yield from summary.summary_lines(totals, mode, name, has_baseline=known.data is not None)
        if mode == "prune" and known.conflict_line:
            yield f"Resolved the merge conflict in {name}."
        if mode == "update":
            yield from summary.stub_package_lines(self._results.occurrences)
        else:
            yield from summary.baseline_lines(known, self._checker.tool, self._results.checked)
        if self._is_misconfigured:
            yield f"{self._checker.name} fails on the warning about its configuration, so the gate does too."
        if skipped:
            functions = counted(skipped, "untyped function")
            yield f"mypy skipped the bodies of {functions}. To check them: check_untyped_defs"
        for each in self._ratchets:
            is_rewritten = mode == "update" or (mode == "prune" and each.count < each.limit)
            limit = each.count if is_rewritten else each.limit
            yield f"Ratchet: {counted(each.count, NOUNS[each.name])}, and the baseline allows {limit:,}."
        yield from self._floor.summary_text.splitlines()


def _count_errors(findings: Iterable[Finding]) -> int:
    return sum(finding.severity == "error" for finding in findings)


def _measure(
    workspace: Workspace, anchor: Path, known: Baseline, files: Sequence[Path], mode: Mode
) -> tuple[Report, list[Ratchet]]:
    """The check of ``min-coverage``, and the baseline's ratchets."""
    floor, report = workspace.settings.min_coverage, Report(command="gate")
    counts = {"ignores": count_ignores(files)} if "ignores" in known.ratchets else {}
    if floor is not None or "coverage" in known.ratchets:
        from typewright.checks.coverage.counting import count_slots
        from typewright.checks.coverage.floor import check_floor

        coverage = count_slots(workspace, files)
        if coverage.failures:
            raise coverage.failures[0]
        if floor is not None:
            report = check_floor(coverage.counts, floor, "warning" if mode == "update" else "error")
        counts["coverage"] = {each.module.path: each.counts.bare for each in coverage.modules}
    is_asked_for = within(workspace.paths, anchor)
    stored = sorted(known.ratchets.items())
    return report, [compare_counts(name, old, counts[name], anchor, is_asked_for) for name, old in stored]
