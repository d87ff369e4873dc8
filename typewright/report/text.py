"""The plain form: one line for each finding, whatever its path and message hold."""

from __future__ import annotations

import re

from typewright.report.finding import Finding, Report

# What would break a line, drive a terminal, or is no character at all, which XML cannot hold either.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def escaped(text: str, keep: str = "") -> str:
    """The text with control characters, but for those to keep, spelt as in a Python string."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def finding_line(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}:{finding.column}"
    return escaped(f"{place}: {finding.severity}: {finding.message} [{finding.code}]")


def summary_lines(report: Report) -> list[str]:
    text = report.summary_text.removesuffix("\n")
    return escaped(text, keep="\n").split("\n") if text else []


def as_text(report: Report) -> str:
    return "".join(f"{line}\n" for line in [*map(finding_line, report.findings), *summary_lines(report)])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
