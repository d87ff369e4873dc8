"""What verification reports, beside the plan that it settles on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from typewright.report.finding import Finding

REJECTED = "rejected-caller"
UNCHECKED = "unchecked-code"


@dataclass(frozen=True)
class Verification:
    """The findings are placed in the new text. One that is an error names a file that mypy cannot read.

    ``causes`` counts the body errors, listed or ignored; ``ignores`` the lines that got a comment for one.
    """

    findings: Sequence[Finding] = ()
    causes: Counter[str] = field(default_factory=Counter)
    ignores: int = 0

    def lines_with(self, code: str) -> int:
        return len({(finding.path, finding.line) for finding in self.findings if finding.code == code})
