"""The gate's lower limit on coverage."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from typewright.checks.coverage.counting import count_slots
from typewright.checks.coverage.summary import headline
from typewright.report.finding import Finding, Report, Severity
from typewright.report.text import counted
from typewright.workspace.workspace import Workspace


def check_floor(workspace: Workspace, files: Sequence[Path], floor: float, severity: Severity) -> Report:
    coverage = count_slots(workspace, files)
    if coverage.failures:
        raise coverage.failures[0]
    counts = coverage.counts
    # As written, not as the nearest float: 57% of 100 slots are 57.
    missing = math.ceil(Fraction(str(floor)) * counts.slots / 100) - counts.annotated
    problem = ""
    if missing > 0:
        problem = (
            f"coverage is {counts.percent:g}%, below {floor:g}%; annotate {counted(missing, 'more slot')}"
        )
    elif floor and not counts.slots:
        problem = f"there are no parameters or returns, so coverage is not {floor:g}%"
    return Report(
        command="gate",
        findings=(Finding(".", 1, 1, severity, "min-coverage", problem),) if problem else (),
        summary={"min_coverage": floor, "coverage": counts.as_json()},
        summary_text=headline(counts),
    )
