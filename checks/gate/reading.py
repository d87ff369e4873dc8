"""Reading the files that errors are in, with the project's interpreter where their syntax is too new."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typewright.checkers.process import run_process
from typewright.checks.gate import statements
from typewright.checks.gate.statements import MODULE_SCOPE, Fingerprint, Query
from typewright.report.errors import TypewrightError
from typewright.workspace.source import Source, read_source
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file


@dataclass(frozen=True)
class Outline:
    """A file's definitions by qualified name, and the plain names of what it defines or imports."""

    scopes: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()


def query_at(
    lines: Sequence[str], line: int, column: int, code: str, message: str, end: tuple[int, int] | None = None
) -> Query:
    def offset(line: int, column: int) -> int:
        text = lines[line - 1] if 0 < line <= len(lines) else ""
        return len(text[: max(column - 1, len(text) - len(text.lstrip()))].encode(errors="replace"))

    return Query(line, offset(line, column), code, message, *((end[0], offset(*end)) if end else (0, 0)))


def read_fingerprints(workspace: Workspace, source: Source, queries: Sequence[Query]) -> list[Fingerprint]:
    if source.path.suffix == ".ipynb":  # positions are within cells, so only the message tells errors apart
        return [statements.text_fingerprint(number, "") for number in range(len(queries))]
    try:
        return statements.fingerprints(source.parse(), queries)
    except TypewrightError as error:
        return [
            Fingerprint(*found) for found in _parse_in_project_python(workspace, source, queries, error)[0]
        ]


def read_outline(workspace: Workspace, path: Path) -> Outline:
    """A file that is gone has no scope at all, not even the module's."""
    if not path.is_file():
        return Outline()
    if path.suffix not in (".py", ".pyi", ""):  # a script need not have a suffix
        return Outline(frozenset([MODULE_SCOPE]))
    source = read_source(path)
    try:
        defined, imported = statements.outline(source.parse())
    except TypewrightError as error:
        defined, imported = _parse_in_project_python(workspace, source, [], error)[1]
    names = {*imported, *(name.rpartition(".")[2] for name in defined)}
    return Outline(frozenset([MODULE_SCOPE, *defined]), frozenset(names))


def _parse_in_project_python(
    workspace: Workspace, source: Source, queries: Sequence[Query], error: TypewrightError
) -> Any:
    with workspace.cache.exclusive("gate-syntax") as folder:
        write_file(folder / "request.json", json.dumps([source.text, queries]).encode())
        output = run_process([workspace.python, "-I", statements.__file__, "request.json"], folder)
    try:
        return json.loads(output.stdout)
    except ValueError:
        raise error from None
