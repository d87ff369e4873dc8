"""GitLab's Code Quality report, which puts each finding on its line of a merge request."""

from __future__ import annotations

import hashlib
import json
from collections import Counter

from typewright.report.finding import Finding, Report
from typewright.report.github import checkout_path
from typewright.report.text import escaped

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def as_gitlab(report: Report) -> str:
    findings = list(report.findings)
    if report.exit_code and not any(finding.severity == "error" for finding in findings):
        message = report.summary_text or f"typewright {report.command} failed"
        findings.append(Finding(".", 1, 1, "error", "failed", message))
    repeats: Counter[str] = Counter()
    issues = []
    for finding in findings:
        path = escaped(checkout_path(finding.path, "CI_PROJECT_DIR"))
        # GitLab compares branches by fingerprint, so it has no line number; and it merges equal ones.
        identity = ascii((report.command, path, finding.code, finding.message))
        repeats[identity] += 1
        is_fatal = report.incomplete and finding.severity == "error"
        issues.append(
            {
                "description": escaped(finding.message),
                "check_name": finding.code,
                "fingerprint": hashlib.sha256(f"{identity} {repeats[identity]}".encode()).hexdigest(),
                "severity": "critical" if is_fatal else _SEVERITIES[finding.severity],
                "location": {"path": path, "lines": {"begin": max(finding.line, 1)}},
            }
        )
    return json.dumps(issues, indent=2) + "\n"
