"""Reading the files that errors are in, with the project's interpreter where their syntax is too new."""

from __future__ import annotations

import ast
import functools
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from typewright.checkers.process import run_process
from typewright.checks.gate import definitions, statements
from typewright.checks.gate.definitions import Definition
from typewright.checks.gate.statements import MODULE_SCOPE, Fingerprint, Query
from typewright.report.errors import TypewrightError
from typewright.workspace.source import Source, read_bytes, read_source
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file

Outline = Mapping[str, Callable[[], Definition]]
"""A file's definitions by qualified name. Each is described only when it is asked for."""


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
        answer = _run_in_project_python(workspace, statements, [source.text, queries], error)
        return [Fingerprint(*each) for each in answer]


def outline_of(tree: ast.Module) -> Outline:
    named = definitions.by_name(tree).items()
    return {name: functools.cache(functools.partial(definitions.describe, nodes)) for name, nodes in named}


def read_outline(workspace: Workspace, path: Path) -> Outline:
    """A file that is gone has no scope at all, not even the module's. A document has only that."""
    if not path.is_file():
        return {}
    if path.suffix not in (".py", ".pyi", ""):  # a script need not have a suffix
        return {MODULE_SCOPE: lambda: Definition(read_bytes(path).decode("latin-1").split())}
    source = read_source(path)
    try:
        return outline_of(source.parse())
    except TypewrightError as error:
        answer = _run_in_project_python(workspace, definitions, source.text, error)
        return {name: functools.partial(Definition, *fields) for name, fields in answer.items()}


def _run_in_project_python(
    workspace: Workspace, script: ModuleType, request: object, error: TypewrightError
) -> Any:
    with workspace.cache.exclusive("gate-syntax") as folder:
        write_file(folder / "request.json", json.dumps(request).encode())
        output = run_process([workspace.python, "-I", str(script.__file__), "request.json"], folder)
    try:
        return json.loads(output.stdout)
    except ValueError:
        raise error from None
