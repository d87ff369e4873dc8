"""Tells a file that only a later Python can parse, and which may read annotations, from a broken one."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from typewright.checkers.process import run_process
from typewright.report.errors import TypewrightError
from typewright.workspace.source import expression, read_source

if TYPE_CHECKING:
    import libcst as cst

_MINOR_IF_IT_PARSES = (
    "import ast, sys; ast.parse(open(sys.argv[1], 'rb').read()); "
    "print(sys.version_info[1] * (sys.version_info[0] == 3))"
)


def refuse_newer_syntax(failures: Iterable[TypewrightError], python: Path) -> None:
    """Raises for the file that needs the latest Python, if ours is older. ``python`` is the project's."""
    minors = {
        each: _minor_version(each) or _parsed_by(python, each.path)
        for each in failures
        if each.code == "syntax" and each.path and each.path.suffix == ".py"
    }
    worst = max(minors, key=minors.__getitem__, default=None)
    if worst and minors[worst] > sys.version_info.minor:
        cause = (
            f"has syntax that Python 3.{sys.version_info.minor} cannot read, and might read annotations, so "
            f"nothing was changed; install typewright under Python 3.{minors[worst]} or later"
        )
        raise TypewrightError(cause, worst.path, worst.line, worst.column, "syntax")


def _parsed_by(python: Path, path: Path) -> int:
    """The interpreter's minor version if it can parse the file. It may know syntax that libcst does not."""
    answer = run_process([python, "-ISc", _MINOR_IF_IT_PARSES, path], path.parent).stdout.strip()
    return int(answer) if answer.isdecimal() else 0


def _minor_version(failure: TypewrightError) -> int:
    """That of the Python 3 which the file's newest feature needs; 0 if none could run it."""
    import libcst as cst  # slow to import, and most projects have no such file
    import libcst.matchers as m

    assert failure.path is not None
    if "too many" in failure.cause:  # nested brackets or blocks, which would overflow libcst's stack
        return 0
    try:
        tree = cst.parse_module(read_source(failure.path).text)
        return max(
            (_needed_by(tree, node) for node in m.findall(tree, m.MatchIfTrue(lambda _: True))), default=0
        )
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        return 0


def _needed_by(tree: cst.Module, node: cst.CSTNode) -> int:
    import libcst as cst

    match node:
        case cst.LazyImport() | cst.LazyImportFrom() | cst.StarredDictComp():
            return 15
        case cst.BaseSimpleComp() if isinstance(node.elt, cst.StarredElement):
            return 15
        case cst.TemplatedString():
            return 14
        case (
            cst.ExceptHandler(type=cst.Tuple(lpar=[]) as caught)
            | cst.ExceptStarHandler(type=cst.Tuple(lpar=[]) as caught)
        ):
            last = caught.elements[-1].value  # in Python 2, `except Error, error` binds a variable
            return 0 if isinstance(last, cst.Name) and last.value.islower() else 14
        case cst.TypeParam() if node.default:
            return 13
        case cst.TypeParam() | cst.TypeAlias():
            return 12
        case cst.FormattedString() if expression(tree.code_for_node(node)) is None:
            return 12
    return 0
