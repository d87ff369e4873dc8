"""Reads type comments (PEP 484).

``ast.parse(type_comments=True)`` rejects a whole file for one stray ``# type:`` remark, so the comments are
matched to their statements by line.
"""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from typing import NamedTuple

from typewright.index.symbols import FunctionNode, first_line, last_name
from typewright.report.text import counted
from typewright.workspace.source import Source, expression

_COMMENT = re.compile(r"""#\s*type:(?!\s*ignore\b)\s*((?:"[^"]*"|'[^']*'|[^#])*)""")
_Target = ast.Name | ast.Attribute


class TypeComment(NamedTuple):
    """``start`` and ``stop`` are offsets in its line. Another comment may follow it there."""

    line: int
    start: int
    stop: int
    text: str


class Signature(NamedTuple):
    """``types`` are by parameter, and ``return``. ``faults`` says why a comment was of no use, by line."""

    comments: list[TypeComment]
    types: dict[str, ast.expr]
    faults: dict[int, str]


class TypeComments:
    def __init__(self, source: Source) -> None:
        text = source.text if _COMMENT.search(source.text) else ""
        tokens = tokenize.generate_tokens(io.StringIO(text, newline=None).readline)
        found = ((*t.start, _COMMENT.match(t.string)) for t in tokens if t.type == tokenize.COMMENT)
        self.by_line = {line: TypeComment(line, at, at + m.end(), m[1]) for line, at, m in found if m}

    def of_function(self, node: FunctionNode, *, is_method: bool) -> Signature:
        given = node.args
        every = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg)
        parameters = [each for each in every if each]
        lines = range(node.lineno, first_line(node.body[0]))
        found = Signature([self.by_line[line] for line in lines if line in self.by_line], {}, {})
        for line, _, _, text in found.comments:
            if "->" in text:
                types = _signature(text, [each.arg for each in parameters], is_method=is_method)
            elif (before := [p for p in parameters if p.lineno <= line]) and (type_ := expression(text)):
                types = {before[-1].arg: type_}
            else:
                types = "it is no type of a parameter"
            if isinstance(types, str):
                found.faults[line] = types
            else:
                found.types.update(types | found.types)
        return found

    def of_assignment(self, node: ast.Assign) -> dict[_Target, ast.expr]:
        """The type of each target; none unless all have one."""
        comment = self.by_line.get(node.end_lineno or 0)
        type_ = expression(comment.text) if comment else None
        pairs = [pair for target in node.targets for pair in _paired(target, type_)] if type_ else []
        return dict(filter(None, pairs)) if all(pairs) else {}


def _signature(comment: str, names: list[str], *, is_method: bool) -> dict[str, ast.expr] | str:
    try:
        signature = ast.parse(comment, mode="func_type")
    except (SyntaxError, ValueError):
        return "it is not valid syntax"
    listed = signature.argtypes
    if list(map(ast.unparse, listed)) == ["..."]:
        listed, names = [], []
    elif is_method and len(listed) == len(names) - 1:
        names = names[1:]
    if len(listed) != len(names):
        return f"it has {counted(len(listed), 'type')} for {counted(len(names), 'parameter')}"
    return {**dict(zip(names, listed, strict=True)), "return": signature.returns}


def _paired(target: ast.expr, type_: ast.expr) -> Iterator[tuple[_Target, ast.expr] | None]:
    if isinstance(target, _Target):
        yield target, type_
        return
    is_generic = isinstance(type_, ast.Subscript) and last_name(type_).lower() == "tuple"
    parts = getattr(type_.slice if isinstance(type_, ast.Subscript) and is_generic else type_, "elts", ())
    inner = getattr(target, "elts", None)
    if inner is None or len(parts) != len(inner) or "..." in map(ast.unparse, parts):
        yield None
        return
    for each, part in zip(inner, parts, strict=True):
        yield from _paired(each, part)
