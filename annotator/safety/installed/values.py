"""Everything that an expression in installed source may be, as far as calling it goes.

The index's ``target_of`` gives the one likely value, and stops at the project's edge. Here a missed value is
a missed reader, so every assignment and ``return`` counts, and an unknown object's method is found by name.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from typewright.annotator.safety import syntax
from typewright.annotator.safety.installed.packages import Packages
from typewright.index.calls import Callee, dispatch, resolve_call
from typewright.index.index import Index
from typewright.index.symbols import (
    Class,
    External,
    Function,
    Module,
    Parameter,
    Scope,
    Symbol,
    Variable,
    last_name,
)
from typewright.index.targets import Instance

# Assignments and calls to follow for one value. Real chains are shorter, and Python's stack is finite.
_MAX_DEPTH = 25
_WRAPPERS = frozenset({"cast", "classmethod", "lru_cache", "staticmethod", "update_wrapper", "wraps"})


class Lambda(NamedTuple):
    scope: Scope
    node: ast.Lambda


@dataclass(frozen=True, slots=True)
class Partial:
    """A callable whose arguments may arrive at any of its parameters."""

    value: Value


# A string is the name of something without source: of the standard library, native or missing.
Value = Callee | Class | Instance | Module | Lambda | Partial | str | None


class Values:
    """Each answer lists the possible values, with None for one that is unknown."""

    def __init__(self, index: Index, packages: Packages) -> None:
        self._index, self._packages = index, packages
        self._known: dict[ast.expr, list[Value]] = {}
        self._depth = 0

    def of(self, scope: Scope, node: ast.expr) -> list[Value]:
        if node not in self._known:
            if self._depth > _MAX_DEPTH:
                return [None]
            self._known[node] = []  # a cycle adds nothing
            self._depth += 1
            self._known[node] = list(dict.fromkeys(self._evaluate(scope, node)))
            self._depth -= 1
        return self._known[node]

    def named(self, dotted: str, is_called: bool | None = None) -> list[Value]:
        """As in ``target_of``, a name stands for what it makes too: ``lib.App.route`` is an instance's.

        ``is_called`` says whether the last name's result is meant; None if that is not known.
        """
        package, *rest = dotted.split(".")
        values: list[Value] = [self._index.module(package) or package]
        for name in rest:
            made = [
                each for value in values if not isinstance(value, str | Module) for each in self.result(value)
            ]
            holders = [value for value in (*values, *made) if not isinstance(value, Callee | Class | Partial)]
            values = [each for holder in holders or [None] for each in self._member(holder, name, package)]
        made = [each for value in values if not isinstance(value, str) for each in self.result(value)]
        if is_called is not None:
            return made + [value for value in values if isinstance(value, str)] if is_called else values
        return list(dict.fromkeys([*values, *filter(None, made)]))

    def methods_named(self, package: str, name: str) -> list[Value]:
        modules = self._packages.modules_with(package, f"def {name}")
        if modules is None:
            return [None]
        return [
            _callee(f, True) for module in modules for f in module.functions if f.owner and f.name == name
        ]

    def result(self, called: Value) -> Iterator[Value]:
        match called:
            case Class():
                yield Instance(called)
            case Callee(function):
                yield from self._all(function, syntax.results_of(function))
                yield from self._declared(function.parent, function.node.returns)
            case Instance(cls) if isinstance(method := self._index.member(cls, "__call__"), Function):
                yield from self.result(_callee(method, True))
            case Lambda(scope, node):
                yield from self.of(scope, node.body)
            case Partial(value):
                yield from self.result(value)
            case str():
                yield called
            case _:
                yield None

    def _all(self, scope: Scope, nodes: Iterable[ast.expr]) -> Iterator[Value]:
        return (value for node in nodes for value in self.of(scope, node))

    def _evaluate(self, scope: Scope, node: ast.expr) -> Iterator[Value]:
        match node:
            case ast.Lambda():
                yield Lambda(scope, node)
            case ast.Name(name):
                yield from self._name(scope, name)
            case ast.Attribute(holder, name):
                yield from self._attribute(scope, holder, name)
            case ast.Call():
                yield from self._call(scope, node)
            case _:
                yield from self._all(scope, syntax.parts(node))

    def _name(self, scope: Scope, name: str) -> Iterator[Value]:
        home = syntax.home_of(scope, name)
        uses = (*home.body.stores.get(name, ()), *home.body.loads.get(name, ()))
        yield from self._all(home, [value for use in uses for value in syntax.values_stored(use)])
        yield from (_callee(f, False) for f in home.bindings.get(name, ()) if isinstance(f, Function))
        yield from self._symbol(self._index.lookup(scope, name), False)

    def _attribute(self, scope: Scope, holder: ast.expr, name: str) -> Iterator[Value]:
        call = ast.Call(ast.Attribute(holder, name), [], [])
        redirected = dispatch(self._index, scope, call)
        if redirected and redirected.is_super:
            found = resolve_call(self._index, scope, call)
            yield found and _callee(found.function, found.bound)
            return
        package = scope.module.name.partition(".")[0]
        for value in self.of(scope, holder) or [None]:
            yield from self._member(value, name, package)

    def _call(self, scope: Scope, call: ast.Call) -> Iterator[Value]:
        name = last_name(call.func)
        match call:
            case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str(attribute)), *_]):
                yield from self._attribute(scope, holder, attribute)
            case ast.Call(ast.Name("getattr" | "next" | "eval")):
                yield None
            case ast.Call(ast.Name("type"), [instance]):
                yield from (getattr(value, "cls", None) for value in self.of(scope, instance))
            case ast.Call(_, [first, *_]) if name in ("partial", "partialmethod"):
                yield from map(Partial, self.of(scope, first))
            case _ if name in _WRAPPERS and call.args:
                yield from self._all(scope, call.args[-1:] if name == "cast" else call.args[:1])
            case ast.Call(ast.Attribute(container, "get" | "items" | "values" | "pop")):
                yield from self.of(scope, container) or [None]
            case _:
                yield from (each for called in self.of(scope, call.func) for each in self.result(called))

    def _member(self, holder: Value, name: str, package: str) -> Iterator[Value]:
        match holder:
            case str():
                yield self._index.module(f"{holder}.{name}") or f"{holder}.{name}"
            case Module():
                symbol = self._index.member(holder, name)
                yield from self._symbol(symbol or External(f"{holder.name}.{name}"), False)
            case Instance(cls) if name == "__class__":
                yield cls
            case Instance(cls) | (Class() as cls):
                yield from list(self._of_class(cls, name, isinstance(holder, Instance))) or [None]
            case _:
                yield from self.methods_named(package, name) or [None]

    def _of_class(self, cls: Class, name: str, is_bound: bool) -> Iterator[Value]:
        owners = self._index.hierarchy.mro(cls)
        if symbol := self._index.member(cls, name):
            yield from self._symbol(symbol, is_bound)
        else:
            bases = (base for owner in owners for base in self._index.hierarchy.bases(owner))
            yield from (f"{base.full_name}.{name}" for base in bases if isinstance(base, External))
        if isinstance(symbol, Function):
            for other in self.methods_named(cls.module.name.partition(".")[0], name):
                method = other.value if isinstance(other, Partial) else other
                if isinstance(method, Callee) and symbol in self._index.hierarchy.overridden(method.function):
                    yield from self._symbol(method.function, is_bound)
            return
        for store in (store for owner in owners for store in self._index.stores(owner).get(name, ())):
            yield from self.of(store.scope, store.value) if store.value else [None]

    def _symbol(self, symbol: Symbol | None, is_bound: bool) -> Iterator[Value]:
        match symbol:
            case External(name):
                yield name
            case Scope() | Variable() if syntax.is_in_stdlib(symbol):
                yield symbol.full_name
            case Function() if symbol.is_property:
                yield from self.result(Callee(symbol, True))
            case Function():
                yield _callee(symbol, is_bound or symbol.takes_class)
            case Class() | Module():
                yield symbol
            case Variable():
                yield from self._declared(symbol.scope, symbol.annotation)
                yield from self.of(symbol.scope, symbol.value) if symbol.value else [None]
            case Parameter(function=Function(owner=Class() as owner)) if symbol is symbol.function.receiver:
                yield owner if symbol.function.takes_class else Instance(owner)
            case Parameter():
                yield from self.of(symbol.function.parent, symbol.default) if symbol.default else ()
                yield from list(self._declared(symbol.function.parent, symbol.node.annotation)) or [None]
            case _:
                yield None

    def _declared(self, scope: Scope, annotation: ast.expr | None) -> Iterator[Value]:
        """Instances of the installed classes that an annotation names."""
        match annotation:
            case ast.BinOp(left, _, right):
                yield from (*self._declared(scope, left), *self._declared(scope, right))
            case ast.Subscript(head, inner):
                yield from self._declared(scope, inner if last_name(head) == "Optional" else head)
            case ast.Name() | ast.Attribute():
                cls = self._index.resolve(scope, annotation)
                if isinstance(cls, Class) and not cls.module.is_stdlib:
                    yield Instance(cls)


def _callee(function: Function, is_bound: bool) -> Value:
    """A decorator on it may move its arguments, as ``curry`` and ``wrapt.decorator`` do."""
    is_plain = function.decorator_names <= {"classmethod", "staticmethod", "overload", "wraps", "override"}
    return Callee(function, is_bound) if is_plain else Partial(Callee(function, is_bound))
