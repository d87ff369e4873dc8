"""Finding the file that a document includes, and the lines of it that the document shows."""

from __future__ import annotations

import ast
import dataclasses
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.snippets.code.blocks import Include, Reason
from typewright.workspace.files import find_files
from typewright.workspace.source import Source, read_document
from typewright.workspace.workspace import Workspace

# The file has Python's own YAML tags. Only candidates are needed, so the words after the key will do.
_BASE_PATHS = re.compile(r"\bbase_path:(.*(?:\n\s*- +[^\s:]+\s*$)*)", re.MULTILINE)
_RANGE = re.compile(r"(\d*)(-?)(\d*)")


def find_included(workspace: Workspace, document: Path, include: Include) -> Path | Reason:
    """A file outside the project is never read, as its text could end up in a public log."""
    root = Path(os.path.realpath(workspace.root))
    reason = Reason.INCLUDE_OUTSIDE if "://" in include.path else Reason.INCLUDE_MISSING
    for base in _base_folders(workspace, document, include) if "\0" not in include.path else ():
        path = Path(os.path.normpath(base / include.path.lstrip("/")))
        if not os.path.isfile(path):
            continue
        if Path(os.path.realpath(path)).is_relative_to(root):
            is_wanted = find_files(dataclasses.replace(workspace, paths=(path,)), ("",))
            return path if is_wanted else Reason.INCLUDE_EXCLUDED
        reason = Reason.INCLUDE_OUTSIDE
    return reason


def _base_folders(workspace: Workspace, document: Path, include: Include) -> Iterator[Path]:
    """Where the path may start, the likeliest first. Extensions differ, and settings can move it."""
    above = [folder for folder in document.parents if folder.is_relative_to(workspace.root)]
    if include.is_from_mkdocs:
        for config in (folder / name for folder in above for name in ("mkdocs.yml", "mkdocs.yaml")):
            if config.is_file():
                listed = " ".join(_BASE_PATHS.findall(read_document(config).text))
                yield from (config.parent / word for word in re.findall(r"[\w.][\w./-]*", listed))
                yield config.parent
    elif include.path.startswith("/"):  # Sphinx's source folder
        yield from (folder for folder in above if (folder / "conf.py").is_file())
    yield from above


def shown_lines(source: Source, options: Mapping[str, str]) -> list[int]:
    """The numbers of the lines that ``literalinclude``'s options select. None do if their text is gone."""
    numbers = list(range(1, len(source.lines) + 1))
    if name := options.get("pyobject"):
        numbers = _definition_lines(source, name)
    for option in ("start-after", "start-at", "end-before", "end-at"):
        if text := options.get(option):
            at = next((at for at, number in enumerate(numbers) if text in source.lines[number - 1]), None)
            if at is None:
                return []
            at += option in ("start-after", "end-at")
            numbers = numbers[at:] if option.startswith("start") else numbers[:at]
    if ranges := options.get("lines"):
        parts = filter(None, map(_RANGE.fullmatch, ranges.replace(" ", "").split(",")))
        bounds = [
            (int(part[1] or 1), int((part[3] if part[2] else part[1]) or len(numbers))) for part in parts
        ]
        numbers = [
            each for at, each in enumerate(numbers, 1) if any(low <= at <= high for low, high in bounds)
        ]
    return numbers


def _definition_lines(source: Source, dotted: str) -> list[int]:
    try:
        body = source.parse().body
    except TypewrightError:
        return list(range(1, len(source.lines) + 1))  # so that the syntax error is reported
    for name in dotted.split("."):
        found = next((each for each in body if name in _names(each)), None)
        if found is None:
            return []
        body = getattr(found, "body", [])
    assert found is not None
    first = min(node.lineno for node in (found, *getattr(found, "decorator_list", ())))
    return list(range(first, (found.end_lineno or first) + 1))


def _names(statement: ast.stmt) -> list[str]:
    targets = getattr(statement, "targets", [getattr(statement, "target", None)])
    return [getattr(statement, "name", ""), *(getattr(target, "id", "") for target in targets)]
