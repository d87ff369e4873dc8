"""Counting the functions whose bodies mypy skips, as they have no annotation."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from typewright.checkers.mypy.config import MypyConfig
from typewright.checks.gate.definitions import by_name
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.workspace.cache import digest
from typewright.workspace.source import Source, decode_source, read_bytes
from typewright.workspace.workspace import Workspace

_OPTION = "check_untyped_defs"
_INLINE = re.compile(rb"^# mypy:.*?\b(no[-_])?check[-_]untyped[-_]defs(\s*=\s*[Ff])?", re.MULTILINE)
_TYPE_COMMENT = re.compile(r"#\s*type:\s*\(")
_CACHE = "gate-untyped-bodies"


def count_skipped_bodies(workspace: Workspace, config: MypyConfig, files: Iterable[Path]) -> int:
    """A file that our own Python cannot parse adds nothing."""
    stored = workspace.cache.load(_CACHE)
    before = stored if isinstance(stored, dict) else {}
    remembered = dict(before)
    total = 0
    for path in progress.tracked("Counting untyped functions", [it for it in files if it.suffix != ".pyi"]):
        is_checked = config.module_switch(workspace.layout.locate(path).name, _OPTION)
        try:
            data = read_bytes(path)
            if b"# mypy:" in data and (inline := _INLINE.search(data)):
                is_checked = not (inline[1] or inline[2])
            if is_checked or b"def" not in data:
                continue
            key = digest(data)
            if remembered.get(str(path), [None])[0] != key:
                remembered[str(path)] = [key, _count(decode_source(path, data))]
        except TypewrightError:
            continue
        total += remembered[str(path)][1]
    if remembered != before:
        workspace.cache.store(_CACHE, remembered)
    return total


def _count(source: Source) -> int:
    return sum(_is_untyped(node, source) for nodes in by_name(source.parse()).values() for node in nodes)


def _is_untyped(node: ast.AST, source: Source) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) or node.returns:
        return False
    given = node.args
    parameters = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
    if any(each.annotation for each in parameters if each):
        return False
    header = source.lines[node.lineno - 1 : max(node.body[0].lineno - 1, node.lineno)]
    return not any(map(_TYPE_COMMENT.search, header))
