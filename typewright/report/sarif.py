"""SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import json
from urllib.parse import quote

from typewright.report.finding import Finding, Report
from typewright.report.github import checkout_path
from typewright.report.text import escaped


def as_sarif(report: Report) -> str:
    from importlib import metadata  # slow to import, and no other form needs it

    rules = {code: index for index, code in enumerate(sorted({finding.code for finding in report.findings}))}
    driver = {
        "name": "typewright",
        "version": metadata.version("typewright"),
        "rules": [_rule(code, report) for code in rules],
    }
    totals = {name: value for name, value in report.summary.items() if not isinstance(value, list | dict)}
    category = ["typewright", report.command.replace(" ", "-"), str(report.summary.get("checker") or "")]
    run = {
        "tool": {"driver": driver},
        # Uploads of one category replace each other, so each command and checker has its own.
        "automationDetails": {"id": "/".join(filter(None, category)) + "/"},
        "invocations": [{"executionSuccessful": not report.incomplete, "exitCode": report.exit_code}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, rules[finding.code]) for finding in report.findings],
        "properties": {"summary": totals},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(code: str, report: Report) -> dict[str, object]:
    """GitHub requires all three texts."""
    checker = report.summary.get("checker")
    full = _plain(f"Findings of `typewright {report.command}` with the code {code}.")
    source = f"{checker}'s documentation, or typewright's manual," if checker else "typewright's manual"
    return {
        "id": code,
        "shortDescription": {"text": _plain(code)},
        "fullDescription": {"text": full},
        "help": {"text": f"{full} Each message names the cause; {source} explains the check."},
    }


def _result(finding: Finding, rule: int) -> dict[str, object]:
    place = {
        "artifactLocation": {"uri": quote(checkout_path(finding.path), errors="surrogateescape")},
        "region": {"startLine": max(finding.line, 1), "startColumn": max(finding.column, 1)},
    }
    return {
        "ruleId": finding.code,
        "ruleIndex": rule,
        "level": finding.severity,
        "message": {"text": _plain(finding.message)},
        "locations": [{"physicalLocation": place}],
    }


def _plain(message: str) -> str:
    """SARIF reads ``[text](target)`` as a link and ``{0}`` as a placeholder. ``list[int]`` stays."""
    return escaped(message, keep="\r\n").replace("](", "\\](").replace("{", "{{").replace("}", "}}")
