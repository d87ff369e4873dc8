"""The forms in which a report is printed."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable

from typewright.report.finding import Finding, Report

JSON_VERSION = 1


def finding_line(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}:{finding.column}"
    return f"{place}: {finding.severity}: {finding.message} [{finding.code}]"


def as_text(report: Report) -> str:
    lines = [*map(finding_line, report.findings), *report.summary_text.splitlines()]
    return "".join(f"{line}\n" for line in lines)


def as_json(report: Report) -> str:
    document = {
        "version": JSON_VERSION,
        "findings": [dataclasses.asdict(finding) for finding in report.findings],
        "summary": {**report.summary, **({"diff": report.diff} if report.diff else {})},
    }
    return json.dumps(document, indent=2) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {"text": as_text, "json": as_json}
