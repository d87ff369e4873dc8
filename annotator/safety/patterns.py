"""The texts that an expression may give, as far as its source shows: module names and file paths.

``f"pkg.plugins.{name}"`` gives ``pkg.plugins.`` followed by ``UNKNOWN``, which matches any text.
"""

from __future__ import annotations

import ast
import functools
import itertools
import math
import re

from typewright.annotator.safety.syntax import home_of, parts, results_of, values_stored
from typewright.index.symbols import Function, Scope, last_name

UNKNOWN = "\0"
_PLACEHOLDER = re.compile(r"%[sdr]|\{\w*\}")
_WILDCARDS = {UNKNOWN: ".*", "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_SAME_TEXT = frozenset(
    "abspath as_posix cythonize fspath glob iglob list relative_to resolve set sorted str tuple".split()
)
# A product of alternatives that is larger than this counts as unknown.
_MAX_ALTERNATIVES = 1000


def patterns_of(scope: Scope, node: ast.expr) -> set[str]:
    """Of a container, those of its items. A ``glob`` gives its pattern, an ``Extension`` its sources."""
    return _Evaluator().of(scope, node)


def matches(pattern: str, text: str) -> bool:
    return _compiled(pattern).fullmatch(text) is not None


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    pieces = re.split(r"(\0|\*\*/|\*\*|\*|\?)", re.sub("\0+", UNKNOWN, pattern))
    return re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces))


class _Evaluator:
    def __init__(self) -> None:
        self._known: dict[ast.expr, set[str]] = {}

    def of(self, scope: Scope, *nodes: ast.expr) -> set[str]:
        for node in nodes:
            if node not in self._known:
                self._known[node] = set()  # in `paths = paths + [...]`, the inner use adds nothing
                self._known[node] = self._evaluate(scope, node)
        return {text for node in nodes for text in self._known[node]}

    def _evaluate(self, scope: Scope, node: ast.expr) -> set[str]:
        match node:
            case ast.Constant(value):
                return {value} if isinstance(value, str) else set()
            case ast.Name(name):
                return self._variable(scope, name)
            case ast.JoinedStr(pieces):
                return self._joined(scope, "", *pieces)
            case ast.FormattedValue(value):
                return self.of(scope, value) or {UNKNOWN}
            case ast.BinOp(template, ast.Mod()) | ast.Call(ast.Attribute(template, "format")):
                return {_PLACEHOLDER.sub(UNKNOWN, text) for text in self.of(scope, template)}
            case ast.BinOp(left, ast.Div(), right):
                return self._joined(scope, "/", left, right)
            case ast.BinOp(left, ast.Add(), right) if _is_text(node):
                return self._joined(scope, "", left, right)
            case ast.BinOp(left, ast.Add(), right):  # of lists or of texts
                return self.of(scope, left, right) | self._joined(scope, "", left, right)
            case ast.Call():
                return self._call(scope, node)
        is_container = parts(node) or isinstance(node, ast.List | ast.Tuple)
        return self.of(scope, *parts(node)) if is_container else {UNKNOWN}

    def _variable(self, scope: Scope, name: str) -> set[str]:
        module, home = scope.module, home_of(scope, name)
        if name in ("__name__", "__package__"):
            is_own_name = name == "__name__" or module.location.is_package
            return {module.name if is_own_name else module.name.rpartition(".")[0]}
        uses = (*home.body.stores.get(name, ()), *home.body.loads.get(name, ()))
        values = [value for use in uses for value in values_stored(use)]
        is_open = not values or (isinstance(home, Function) and name in home.parameters)
        return {UNKNOWN} if is_open else self.of(home, *values)

    def _call(self, scope: Scope, call: ast.Call) -> set[str]:
        name = last_name(call.func)
        match call:
            case ast.Call(ast.Attribute(folder, "glob" | "rglob"), [pattern]) if last_name(folder) != "glob":
                return self._joined(scope, "/**/" if name == "rglob" else "/", folder, pattern)
            case ast.Call(
                ast.Attribute(ast.Constant(str(glue)), "join"), [ast.List(items) | ast.Tuple(items)]
            ):
                return self._joined(scope, glue, *items)
            case ast.Call(ast.Attribute(ast.Constant(), "join")):
                return {UNKNOWN}
            case ast.Call(ast.Attribute(path, "as_posix" | "relative_to" | "resolve")):
                return self.of(scope, path)
        if name in ("join", "Path", "PurePath"):
            return self._joined(scope, "/", *call.args)
        if name == "Extension":
            return self.of(scope, *call.args[1:2], *(k.value for k in call.keywords if k.arg == "sources"))
        if name in _SAME_TEXT:
            return self.of(scope, *call.args[:1])
        called = home_of(scope, name).bindings.get(name, ()) if isinstance(call.func, ast.Name) else ()
        found = [self.of(each, *results_of(each)) for each in called if isinstance(each, Function)]
        return set().union(*found) if found else {UNKNOWN}

    def _joined(self, scope: Scope, glue: str, *nodes: ast.expr) -> set[str]:
        choices = [self.of(scope, node) or {UNKNOWN} for node in nodes]
        if math.prod(map(len, choices)) > _MAX_ALTERNATIVES:
            return {UNKNOWN}
        return set(map(glue.join, itertools.product(*choices)))


def _is_text(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_text(node.left) or _is_text(node.right)
    return isinstance(node, ast.Constant | ast.JoinedStr)
