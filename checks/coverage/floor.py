"""The gate's lower limit on coverage."""

from __future__ import annotations

import math
from fractions import Fraction

from typewright.checks.coverage.counting import Counts
from typewright.checks.coverage.summary import headline
from typewright.report.finding import Finding, Report, Severity
from typewright.report.text import counted


def check_floor(counts: Counts, floor: float, severity: Severity) -> Report:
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
