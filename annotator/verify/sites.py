"""The syntax that an error points at."""

from __future__ import annotations

import ast
import bisect
import functools
from collections.abc import Iterable
from dataclasses import dataclass

from typewright.annotator.inference import flow
from typewright.annotator.inference.context import expects_exception
from typewright.annotator.inference.parameters.needs import is_only_tried
from typewright.annotator.verify.errors import Error
from typewright.index.symbols import Class, Function, Module, Scope, last_name

_Point = tuple[int, int]
_NO_PLACE = (ast.arguments, ast.comprehension, ast.withitem, ast.match_case)


@dataclass(frozen=True, slots=True)
class Site:
    """``chain`` runs from the module down to the smallest node that holds the whole error.

    ``scope`` is where that node's names are looked up; ``header`` the function in whose ``def`` it stands.
    """

    error: Error
    chain: tuple[ast.AST, ...]
    scope: Scope
    header: Function | None

    @property
    def node(self) -> ast.AST:
        return self.chain[-1]

    @property
    def function(self) -> Function | None:
        return self.scope if isinstance(self.scope, Function) else None

    @property
    def statement(self) -> ast.AST:
        return next((node for node in reversed(self.chain) if isinstance(node, ast.stmt)), self.node)

    @property
    def expects_exception(self) -> bool:
        """Whether a test runs this code to see it fail."""
        _ = self.scope.body  # gives the nodes their parents
        return expects_exception(self.node, by_try=bool(self.error.script))

    @property
    def is_speculative(self) -> bool:
        """Whether the code first asks ``hasattr``, or copes with a failure. mypy follows neither."""
        _, node = self.scope.body, self.node
        if isinstance(node, ast.Attribute):
            tests = (each for test, _ in flow.known_outcomes(node) for each in ast.walk(test))
            asks = (each for each in tests if isinstance(each, ast.Call) and last_name(each) == "hasattr")
            if any(ast.dump(node.value) in map(ast.dump, each.args) for each in asks):
                return True
        return isinstance(node, ast.expr) and self.error.parsed.got == '"object"' and is_only_tried(node)

    def holder(self, node: ast.AST) -> ast.AST:
        return self.chain[max(self.chain.index(node) - 1, 0)]


def site_of(error: Error) -> Site | None:
    module = error.module
    if module is None:
        return None
    start, end = _in_bytes(module, error.start), _in_bytes(module, error.end)
    if error.is_in_new_text and (function := _header_at(module, start, error)):
        return Site(error, (module.node, function.node), function.parent, function)
    return Site(error, *_around(module, start, max(start, end)))


@functools.lru_cache(maxsize=1 << 15)  # every round sees most errors again
def _around(module: Module, start: _Point, end: _Point) -> tuple[tuple[ast.AST, ...], Scope, Function | None]:
    chain: list[ast.AST] = [module.node]
    while inner := _child_around(chain[-1], start, end):
        chain.append(inner)
    scope: Scope = module
    header = None
    for node, inner in zip(chain, [*chain[1:], None], strict=True):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found = next((s for s in scope.bindings.get(node.name, ()) if _defines(s, node)), None)
            if isinstance(found, Function | Class) and isinstance(inner, ast.stmt):
                scope = found
            elif isinstance(found, Function):
                header = found
    return tuple(chain), scope, header


def forget_sites() -> None:
    """Let go of the syntax trees of a run."""
    _around.cache_clear()


def _defines(binding: object, node: ast.AST) -> bool:
    return isinstance(binding, Scope) and binding.node is node


def _header_at(module: Module, start: _Point, error: Error) -> Function | None:
    """The function whose rewritten header holds the error. Columns mean nothing there."""
    for function in module.functions:
        first = function.node.body[0]
        if function.node.lineno <= start[0] and start < (first.lineno, first.col_offset):
            is_own = function.node.lineno == first.lineno or start[0] < first.lineno
            return function if is_own else None
        if start[0] == first.lineno and not module.source.starts_line(first) and error.slot:
            return function
    return None


def _in_bytes(module: Module, point: _Point) -> _Point:
    lines = module.source.lines
    text = lines[point[0] - 1] if 0 < point[0] <= len(lines) else ""
    return point if text.isascii() else (point[0], len(text[: point[1]].encode(errors="replace")))


def _child_around(node: ast.AST, start: _Point, end: _Point) -> ast.AST | None:
    children: Iterable[ast.AST] = ast.iter_child_nodes(node)
    if isinstance(node, ast.Module):  # it may have thousands
        at = bisect.bisect_left(node.body, end, key=lambda s: (s.end_lineno or 0, s.end_col_offset or 0))
        children = node.body[at : at + 1]
    for child in children:
        if isinstance(child, _NO_PLACE):
            if _child_around(child, start, end):
                return child
        elif isinstance(child, ast.expr | ast.stmt | ast.keyword | ast.arg | ast.excepthandler):
            if (child.end_lineno or 0) < end[0]:
                continue
            decorators = getattr(child, "decorator_list", None)
            first = (decorators[0].lineno, 0) if decorators else (child.lineno, child.col_offset)
            if first <= start and end <= (child.end_lineno or 0, child.end_col_offset or 0):
                return child
    return None
