"""The forms in which a report is printed."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable

from typewright.report.finding import Report
from typewright.report.github import as_github
from typewright.report.gitlab import as_gitlab
from typewright.report.junit import as_junit
from typewright.report.sarif import as_sarif
from typewright.report.text import as_text

JSON_VERSION = 1


def as_json(report: Report) -> str:
    document = {
        "version": JSON_VERSION,
        "findings": [dataclasses.asdict(finding) for finding in report.findings],
        "summary": {**report.summary, **({"diff": report.diff} if report.diff else {})},
    }
    return json.dumps(document, indent=2) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": as_text,
    "json": as_json,
    "github": as_github,
    "gitlab": as_gitlab,
    "sarif": as_sarif,
    "junit": as_junit,
}
