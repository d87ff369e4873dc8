"""``examples --use-baseline``: the example check, less the errors that the gate's baseline knows."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from typewright.checks.examples.run import check_marker_flags, collect_examples
from typewright.checks.gate.baseline import DEFAULT_NAME, read_merged_baseline
from typewright.checks.gate.comparison import compare, find_anchor
from typewright.checks.gate.examples import example_checker, occurrences_in
from typewright.report.finding import Report, display_path
from typewright.report.text import counted


def check_new_examples(*, add_ignores: bool, no_ignores: bool, **options: Any) -> Report:
    """The arguments are those of ``check_examples``."""
    check_marker_flags(add_ignores=add_ignores, no_ignores=no_ignores)
    run = collect_examples(**options)
    workspace = run.workspace
    file = workspace.settings.baseline or workspace.root / DEFAULT_NAME
    known, name = read_merged_baseline(file), example_checker(workspace)
    report = run.report(add_ignores=add_ignores, no_ignores=no_ignores)
    if not run.results or all(entry.checker != name for entry in known.entries):
        return report
    anchor = find_anchor(workspace, file)
    occurrences, checked = occurrences_in(run.results, workspace, anchor)
    is_other = known.is_from_another(workspace.settings.checker, str(report.summary["checker_version"]))
    others = [name] if is_other else []
    new = compare(workspace, anchor, {name: checked}, known.entries, occurrences, others).outcome.new
    passed = {each.error.as_finding() for each in occurrences} - {each.error.as_finding() for each in new}
    line = f"{counted(len(new), 'new error')}; {len(passed):,} known to {display_path(file)}."
    return replace(
        report,
        findings=tuple(finding for finding in report.findings if finding not in passed),
        summary={**report.summary, "errors": len(new), "known": len(passed)},
        summary_text=f"{report.summary_text}\n{line}",
    )
