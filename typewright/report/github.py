"""GitHub Actions' workflow commands, which put each finding on its line of a pull request."""

from __future__ import annotations

import os
import re
from pathlib import Path

from typewright.report.finding import Finding, Report
from typewright.report.text import escaped, summary_lines

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}
# The runner obeys `::name` at the start of a line, and the older `##[name]` anywhere in one.
_COMMAND_START = re.compile(r"^\s*:(?=:)|#(?=#\[)")


def checkout_path(path: str, variable: str = "GITHUB_WORKSPACE") -> str:
    """A finding's path from the top of the checkout, where a CI service looks whatever a step's folder."""
    top = os.environ.get(variable)
    whole = Path(os.path.abspath(path))
    if top and whole.is_relative_to(top := os.path.realpath(top)):
        return whole.relative_to(top).as_posix()
    return path


def as_github(report: Report) -> str:
    lines = [_annotation(finding, report.command) for finding in report.findings]
    if report.exit_code and not any(finding.severity == "error" for finding in report.findings):
        lines.append(_command("error", {"title": f"typewright {report.command}"}, report.summary_text))
    plain = [*map(escaped, report.diff.splitlines()), *summary_lines(report)]
    lines += [_COMMAND_START.sub(r"\g<0> ", line) for line in plain]
    return "".join(f"{line}\n" for line in lines)


def _annotation(finding: Finding, command: str) -> str:
    place = {"file": checkout_path(finding.path), "line": str(finding.line), "col": str(finding.column)}
    properties = {**({} if finding.path == "." else place), "title": f"typewright {command} ({finding.code})"}
    return _command(_COMMANDS[finding.severity], properties, finding.message)


def _command(name: str, properties: dict[str, str], message: str) -> str:
    listed = ",".join(f"{key}={value.translate(_IN_PROPERTY)}" for key, value in properties.items())
    return escaped(f"::{name} {listed}::{message.translate(_IN_MESSAGE)}")
