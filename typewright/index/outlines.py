"""Reads a module without its function bodies, each of which is parsed when it is first needed.

Parsing is most of a run on one file of a large package, and few bodies of the other files matter to it. Where
the bodies lie is noted by an earlier run on the same bytes.
"""

from __future__ import annotations

import ast
import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from typewright.index.scopes import read_module, read_variables_again
from typewright.index.symbols import Binding, Function, Import, Module, Variable
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.notes import Notes
from typewright.workspace.source import Source

_TOPIC = "bodies"
Span = list[int]
"""The first line and column of some statements, and the line and column at which they end."""


def read_outline(source: Source, location: ModuleLocation, notes: Notes) -> Module:
    """The same as ``read_module`` gives."""
    module = None if notes.has(source, _TOPIC) else read_module(source, location)
    spans = notes.about(source, _TOPIC, lambda: list(_spans(module)) if module else [])
    return module or _outline(source, location, spans)


def hollowed(source: Source, spans: Iterable[Span]) -> Source:
    """With empty brackets that begin and end where each span does, so that no other position moves."""
    lines = list(source.lines)
    for first, start, last, end in spans:
        opening, closing = f"{lines[first - 1][:start]}(\n", f"{')':>{end}}\n"
        lines[first - 1 : last] = [opening, *["\n"] * (last - first - 1), closing]
    return dataclasses.replace(source, text="".join(lines))


def _spans(module: Module) -> Iterator[Span]:
    """The runs of statements that can wait. The index lists every definition and import, so those cannot."""
    for function in module.functions:
        kinds = [{isinstance(each, Variable) for each in bound} for bound in function.bindings.values()]
        if not function.code_lines or {True, False} in kinds:  # a name's bindings must stay in order
            continue
        listed = [
            each.statement.lineno if isinstance(each, Import) else each.node.lineno
            for bound in function.bindings.values()
            for each in bound
            if not isinstance(each, Variable)
        ]
        body = function.node.body[function.has_docstring :]
        if listed and not all(map(module.source.starts_line, body)):
            continue
        for is_listed, group in itertools.groupby(body, partial(_holds, listed)):
            first, last = (run := list(group))[0], run[-1]
            end = function.node if last is body[-1] else last
            if not is_listed and first.lineno < (end.end_lineno or 0):
                yield [first.lineno, first.col_offset, end.end_lineno or 0, end.end_col_offset or 0]


def _holds(lines: list[int], statement: ast.stmt) -> bool:
    return any(statement.lineno <= line <= (statement.end_lineno or line) for line in lines)


def _outline(source: Source, location: ModuleLocation, spans: list[Span]) -> Module:
    module = read_module(hollowed(source, spans), location)
    module.source = source
    starts = {span[0] for span in spans}
    for function in module.functions:
        if gaps := [statement for statement in function.node.body if statement.lineno in starts]:
            _put_off(function, gaps)
    return module


def _put_off(function: Function, gaps: list[ast.stmt]) -> None:
    """Whoever asks for the body or the local names gets them, and never notices the wait."""
    _ = function.docstring, function.header_lines, function.code_lines  # while they take no parsing
    node: Any = function.node
    node.unread = _Unread(function, vars(node).pop("body"), vars(function).pop("bindings"), gaps)
    node.__class__ = _UnreadAsyncDef if function.is_async else _UnreadDef
    function.__class__ = _UnreadFunction


@dataclasses.dataclass(slots=True)
class _Unread:
    """``gaps`` are the brackets in ``body``. ``bindings`` lacks the variables that they hide."""

    function: Function
    body: list[ast.stmt]
    bindings: dict[str, list[Binding]]
    gaps: list[ast.stmt]

    def read(self) -> Function:
        function, body = self.function, self.body
        function.node.__class__ = ast.AsyncFunctionDef if function.is_async else ast.FunctionDef
        function.__class__ = Function
        function.node.body, function.bindings = body, self.bindings
        for gap in self.gaps:
            at = body.index(gap)
            body[at : at + 1] = _statements(function.module.source, gap)
        read_variables_again(function)
        return function


def _statements(source: Source, gap: ast.stmt) -> list[ast.stmt]:
    text = "".join(source.lines[gap.lineno - 1 : gap.end_lineno])
    holder: Any = dataclasses.replace(source, text="\n" * (gap.lineno - 2) + f"if 1:\n{text}\n\n").parse()
    return list(holder.body[0].body)


class _UnreadDef(ast.FunctionDef):
    body: Any = cached_property(lambda node: node.unread.read().node.body)


class _UnreadAsyncDef(ast.AsyncFunctionDef):
    body: Any = cached_property(lambda node: node.unread.read().node.body)


class _UnreadFunction(Function):
    bindings: Any = cached_property(lambda function: function.node.unread.read().bindings)
