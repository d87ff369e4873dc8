"""Reads a module without its function bodies, each of which is parsed when it is first needed.

Parsing is most of a run on one file of a large package, and few bodies of the other files matter to it. Where
the bodies lie is remembered from an earlier run on the same bytes.
"""

from __future__ import annotations

import ast
import contextlib
import dataclasses
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from typewright.project.cache import Cache, digest
from typewright.project.layout import ModuleLocation
from typewright.project.scopes import read_block, read_module
from typewright.project.source import Source
from typewright.project.symbols import Binding, Function, Module, Variable
from typewright.report.errors import TypewrightError

_STORED_AS = "outlines-1"
_Span = list[int]
"""A body's first line and column, and its last line and the column at which it ends."""


class Outlines:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        stored = cache.load(_STORED_AS)
        self._stored: dict[str, Any] = stored if isinstance(stored, dict) else {}
        self._fresh: dict[str, Any] = {}

    def read(self, source: Source, location: ModuleLocation) -> Module:
        """The same as ``read_module`` gives."""
        name, content = str(source.path), digest(source.data)
        known, spans = self._stored.get(name, ("", ()))
        if known == content:
            return _outline(source, location, spans)
        module = read_module(source, location)
        self._fresh[name] = content, list(_spans(module))
        return module

    def save(self) -> None:
        if self._fresh:
            with contextlib.suppress(TypewrightError):  # without a cache, the next run is only slower
                self._cache.store(_STORED_AS, self._stored | self._fresh)


def _spans(module: Module) -> Iterator[_Span]:
    """The index lists every definition and import, so a body that has one cannot wait."""
    for function in module.functions:
        is_plain = all(isinstance(each, Variable) for bound in function.bindings.values() for each in bound)
        if is_plain and len(lines := function.code_lines) > 1:
            first = function.node.body[function.has_docstring]
            yield [lines[0], first.col_offset, lines[-1], function.node.end_col_offset or 0]


def _outline(source: Source, location: ModuleLocation, spans: list[_Span]) -> Module:
    lines = list(source.lines)
    for first, start, last, end in spans:
        # Brackets that begin and end where the body does leave every other position as it is.
        opening, closing = f"{lines[first - 1][:start]}(\n", f"{')':>{end}}\n"
        lines[first - 1 : last] = [opening, *["\n"] * (last - first - 1), closing]
    module = read_module(dataclasses.replace(source, text="".join(lines)), location)
    module.source = source
    starts = {span[0] for span in spans}
    for function in module.functions:
        if function.code_lines.start in starts and function.code_lines:
            _put_off(function)
    return module


def _put_off(function: Function) -> None:
    """Whoever asks for the body or the local names gets them, and never notices the wait."""
    node: Any = function.node
    _ = function.docstring, function.header_lines  # worked out while that takes no parsing
    node.function, node.preface = function, vars(node).pop("body")[:-1]
    node.__class__ = _UnreadAsyncDef if function.is_async else _UnreadDef
    del function.bindings
    function.__class__ = _UnreadFunction


def _read_body(node: Any) -> list[ast.stmt]:
    function: Function = node.function
    source, lines = function.module.source, function.code_lines
    text = "".join(
        ["\n" * (lines.start - 2), "if 1:\n", *source.lines[lines.start - 1 : lines.stop - 1], "\n\n"]
    )
    holder: Any = dataclasses.replace(source, text=text).parse().body[0]
    node.__class__ = ast.AsyncFunctionDef if function.is_async else ast.FunctionDef
    return [*node.preface, *holder.body]


class _UnreadDef(ast.FunctionDef):
    body: Any = cached_property(_read_body)


class _UnreadAsyncDef(ast.AsyncFunctionDef):
    body: Any = cached_property(_read_body)


class _UnreadFunction(Function):
    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:  # type: ignore[override]
        self.__class__ = Function  # type: ignore[assignment]
        self.bindings = {}
        read_block(self, self.node.body, for_checking=False)
        return self.bindings
