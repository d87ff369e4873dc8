"""Reading what mypy printed, and telling a run that finished from one that did not."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from typewright.checkers.columns import Columns
from typewright.checkers.diagnostics import Blocked, Diagnostic, config_warning
from typewright.checkers.process import Output
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Severity

_PLAIN = re.compile(
    r"(?P<file>.+?)(?::(?P<line>\d+)(?::(?P<column>\d+)(?::(?P<end_line>\d+):(?P<end_column>\d+))?)?)?"
    r": (?P<severity>error|note): (?P<message>.*?)(?:  \[(?P<code>[\w-]+)\])?"
)
_CRASH = re.compile(r"^Traceback \(most recent call last\)|^(?!\{).*error: INTERNAL ERROR", re.MULTILINE)
# mypy then checks as the oldest version that it supports.
_OLD_PYTHON = re.compile(r"python_version: Python 3\.\d+ is not supported")


def read_diagnostics(output: Output, locate: Callable[[str], Path]) -> list[Diagnostic]:
    """From JSON lines and plain ones, with mypy's own columns, which are right where the text is ASCII."""
    found: list[Diagnostic] = []
    for text in f"{output.stdout}\n{output.stderr}".split("\n"):
        item = _from_json(text, locate) if text.startswith("{") else _from_text(text, locate)
        if item is None:
            continue
        last = found[-1] if found else None
        if (
            last
            and item.severity == "note"
            and (last.path, last.line, last.column) == (item.path, item.line, item.column)
        ):
            found[-1] = replace(last, hint=f"{last.hint}\n{item.message}".strip())  # as its JSON has notes
        else:
            found.append(item)
    return found


def _from_json(text: str, locate: Callable[[str], Path]) -> Diagnostic | None:
    try:
        item = json.loads(text)
        path, line, start = locate(item["file"]), max(item["line"], 1), max(item["column"], 0)
        end = max((item.get("end_line") or line, item.get("end_column") or start), (line, start))
        fields = (item["severity"], item["code"] or "misc", item["message"], item["hint"] or "")
    except (ValueError, KeyError, TypeError):  # a plugin may print anything
        return None
    return Diagnostic(path, line, start + 1, end[0], end[1] + 1, *fields)


def _from_text(text: str, locate: Callable[[str], Path]) -> Diagnostic | None:
    found = _PLAIN.fullmatch(text.rstrip())
    if not found or found["file"] == "mypy":
        return None
    line, column = int(found["line"] or 1), int(found["column"] or 1)
    end = (int(found["end_line"]), int(found["end_column"]) + 1) if found["end_line"] else (line, column)
    severity: Severity = "error" if found["severity"] == "error" else "note"
    return Diagnostic(
        locate(found["file"]), line, column, *end, severity, found["code"] or "misc", found["message"]
    )


def in_characters(
    raw: Sequence[Diagnostic], shadows: Mapping[Path, Path], *, native: bool
) -> Iterator[Diagnostic]:
    for path, items in itertools.groupby(raw, lambda item: item.path):
        columns = Columns(shadows.get(path, path))
        if columns.is_ascii:
            yield from items
            continue
        for item in items:
            span = (item.line, item.column - 1, item.end_line, item.end_column - 1)
            start, end = columns.from_mypy(*span, native=native)
            yield replace(item, column=start + 1, end_column=end + 1)


def has_crashed(output: Output) -> bool:
    texts = (text for text in (output.stdout, output.stderr) if "Traceback" in text or "INTERNAL" in text)
    return output.status not in (0, 1, 2) or any(map(_CRASH.search, texts))


def config_warnings(
    output: Output, diagnostics: Sequence[Diagnostic], given: Path | None, original: Path | None
) -> list[Finding]:
    """mypy passes over an option that it cannot read, and would then check less. So most of these raise."""
    prefix = f"{given}:"
    lines = (line for line in output.stderr.splitlines() if line.startswith(prefix))
    problems = [line.removeprefix(prefix).strip() for line in lines]
    problems += [item.message for item in diagnostics if given and str(item.path) == str(given)]
    if serious := [problem for problem in problems if not _OLD_PYTHON.search(problem)]:
        cause = f"mypy objects to its configuration: {'; '.join(dict.fromkeys(serious))}"
        raise TypewrightError(cause, original, code="checker-config")
    return [config_warning(problem, original) for problem in problems]


def raise_if_unfinished(output: Output, diagnostics: Sequence[Diagnostic], *, reached_end: bool) -> None:
    errors = [item for item in diagnostics if item.severity == "error"]
    if output.status == 2 and errors:
        # Files that were finished before the blocker have had their ordinary errors printed.
        last = errors[-1].path
        raise Blocked.by("mypy", tuple(sorted(errors, key=lambda it: (it.code != "syntax", it.path != last))))
    if output.status == 2 or (output.status == 1 and not diagnostics) or not reached_end:
        raise TypewrightError(f"mypy did not finish {output.describe()}", code="checker-crash")
