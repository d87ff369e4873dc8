"""On which platforms and Python versions each statement runs.

A test is evaluated once for each environment, so its spelling does not matter: ``os.name == "nt"``,
``"win32" in sys.platform`` and a constant ``WINDOWS`` from another module all select the same ones.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from typewright.annotator.render.splices import binding_line
from typewright.index.index import Index
from typewright.index.platforms import COMPARISONS, Platform
from typewright.index.symbols import Binding, Scope, Variable, dotted_name

_T = TypeVar("_T")

NUMBERED = ("dragonfly", "freebsd", "netbsd", "openbsd")
"""Their ``sys.platform`` ends in the system's version."""
MAIN = ("linux", "darwin", "win32")
OTHER = "other"
# Each ``sys.platform``, with what ``platform.system()`` returns there.
PLATFORMS = {
    "win32": "Windows",
    "darwin": "Darwin",
    "linux": "Linux",
    "aix": "AIX",
    "android": "Android",
    "cygwin": "CYGWIN_NT",
    "dragonfly": "DragonFly",
    "emscripten": "Emscripten",
    "freebsd": "FreeBSD",
    "ios": "iOS",
    "msys": "MSYS_NT",
    "netbsd": "NetBSD",
    "openbsd": "OpenBSD",
    "sunos5": "SunOS",
    "wasi": "wasi",
    "zos": "OS/390",
    OTHER: "",
}
_OLDEST_MINOR, _FUTURE_MINORS, _LAST_PATCH = 8, 10, 99
_STRING_METHODS = frozenset({"endswith", "lower", "startswith", "upper"})
_VERSION_FIELDS = ("major", "minor", "micro")


class Environment(NamedTuple):
    """``minor`` is the 12 of Python 3.12."""

    platform: str
    minor: int


Environments = frozenset[Environment]


class _Outcome(NamedTuple):
    """Where a test is known to hold, and to fail. Elsewhere it depends on something else."""

    holds: Environments = frozenset()
    fails: Environments = frozenset()


class Conditions:
    """``running`` is the environment in which the modules were imported, and is one of ``everywhere``."""

    def __init__(self, index: Index, interpreter: Platform) -> None:
        self._index, self._version = index, interpreter.version
        name = next((each for each in PLATFORMS if (interpreter.name or "").startswith(each)), OTHER)
        self.running = Environment(name, interpreter.version[1])
        minors = range(_OLDEST_MINOR, self.running.minor + _FUTURE_MINORS)
        self.everywhere = frozenset(Environment(each, minor) for each in PLATFORMS for minor in minors)
        self.statements = functools.cache(self._statements)
        self._deletions = functools.cache(self._deletions_in)

    def of_binding(self, binding: Binding) -> Environments:
        if isinstance(binding, Scope):
            return self.statements(binding.parent)[binding.node]
        return self.statements(binding.scope)[binding.statement]

    def is_deleted(self, scope: Scope, name: str, where: Environments) -> bool:
        """Whether a ``del`` removes the name for good in all of these environments."""
        deletions = self._deletions(scope).get(name, [])
        last = max(binding_line(each) for each in scope.bindings[name])
        return any(each.lineno > last and where <= self.statements(scope)[each] for each in deletions)

    def _deletions_in(self, scope: Scope) -> dict[str, list[ast.Delete]]:
        deletions: dict[str, list[ast.Delete]] = {}
        for statement in self.statements(scope):
            if isinstance(statement, ast.Delete):
                for target in statement.targets:
                    deletions.setdefault(dotted_name(target), []).append(statement)
        return deletions

    def cases(
        self, items: Iterable[_T], runs_in: Callable[[_T], Environments], within: Environments
    ) -> dict[Environments, list[_T]]:
        """Split ``within`` by which of the items apply. If none ever does, all are kept."""
        given = list(items)
        cases: dict[Environments, list[_T]] = {within: []}
        for item in given:
            where = runs_in(item)
            if where is self.everywhere:
                for kept in cases.values():
                    kept.append(item)
                continue
            halves = (((part & where, [*kept, item]), (part - where, kept)) for part, kept in cases.items())
            cases = {part: kept for pair in halves for part, kept in pair if part}
        return cases if any(cases.values()) else {within: given}

    def _statements(self, scope: Scope) -> dict[ast.stmt, Environments]:
        """The scope's own statements in source order, each with where it runs if the scope does."""
        return dict(self._walk(scope, scope.node.body, self.everywhere))

    def _walk(
        self, scope: Scope, block: Iterable[ast.AST], where: Environments
    ) -> Iterator[tuple[ast.stmt, Environments]]:
        for node in block:
            if isinstance(node, ast.stmt):
                yield node, where
            match node:
                case ast.If(test, body, orelse):
                    holds, fails = self._decide(scope, test, ())
                    yield from self._walk(scope, body, where - fails if fails else where)
                    yield from self._walk(scope, orelse, where - holds if holds else where)
                case ast.Assert(test) if scope.parent is None:  # mypy skips the rest on other platforms
                    left = where - self._decide(scope, test, ()).fails
                    if left and {each.platform for each in left} != {each.platform for each in where}:
                        where = left
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    pass
                case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                    yield from self._walk(scope, ast.iter_child_nodes(node), where)

    def _decide(self, scope: Scope, test: ast.expr, followed: tuple[Variable, ...]) -> _Outcome:
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return _Outcome(*reversed(self._decide(scope, operand, followed)))
            case ast.BoolOp(op, values):
                holds, fails = zip(*(self._decide(scope, value, followed) for value in values), strict=True)
                if isinstance(op, ast.And):
                    return _Outcome(frozenset.intersection(*holds), frozenset.union(*fails))
                return _Outcome(frozenset.union(*holds), frozenset.intersection(*fails))
            case ast.Name() | ast.Attribute():
                constant = self._constant(scope, test, followed)
                if constant is None or constant.value is None:
                    return _Outcome()
                return self._decide(constant.scope, constant.value, (*followed, constant))
        read: set[str] = set()
        try:
            true = frozenset(e for e in self.everywhere if self._value(scope, test, e, read, followed))
        except (LookupError, TypeError, ValueError):
            return _Outcome()
        # A test of constants alone, such as `if False:`, may guard imports that are meant for type checkers.
        return _Outcome(true, self.everywhere - true) if read else _Outcome()

    def _constant(self, scope: Scope, node: ast.expr, followed: tuple[Variable, ...]) -> Variable | None:
        """The variable that the name refers to, if it is assigned only once."""
        symbol = self._index.resolve(scope, node)
        if not isinstance(symbol, Variable) or symbol in followed or symbol.scope.module.is_stub:
            return None
        return symbol if len(symbol.scope.bindings[symbol.name]) == 1 else None

    def _value(
        self, scope: Scope, node: ast.expr, at: Environment, read: set[str], followed: tuple[Variable, ...]
    ) -> Any:
        """Raises ``LookupError`` where it is unknown. ``read`` gains the facts that it depends on."""

        def value(inner: ast.expr | None) -> Any:
            return inner and self._value(scope, inner, at, read, followed)

        name = self._index.qualified(scope, node.func if isinstance(node, ast.Call) else node)
        if (fact := self._fact(name, at)) is not None:
            read.add(name)
            return fact
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return tuple(map(value, items))
            case ast.Subscript(whole, ast.Slice(lower, upper, None)):
                return value(whole)[value(lower) : value(upper)]
            case ast.Subscript(whole, position):
                return value(whole)[value(position)]
            case ast.Compare(left, ops, rest):
                sides = list(map(value, (left, *rest)))
                return all(COMPARISONS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops))
            case ast.Call(ast.Attribute(owner, method), arguments, []) if method in _STRING_METHODS:
                return getattr(str, method)(value(owner), *map(value, arguments))
            case ast.Attribute(owner, field) if field in _VERSION_FIELDS:
                return value(owner)[_VERSION_FIELDS.index(field)]
        if dotted_name(node) and (variable := self._constant(scope, node, followed)) and variable.value:
            return self._value(variable.scope, variable.value, at, read, (*followed, variable))
        raise LookupError(node)

    def _fact(self, name: str, at: Environment) -> object:
        match name:
            case "sys.platform":
                return at.platform + "1" * (at.platform in NUMBERED)
            case "os.name":
                return "nt" if at.platform == "win32" else "posix"
            case "platform.system":
                return PLATFORMS[at.platform]
            case "sys.version_info":  # a stub cannot tell patch releases apart
                patch = self._version[2] if at.minor == self.running.minor else _LAST_PATCH
                return 3, at.minor, patch, "final", 0
        return None
