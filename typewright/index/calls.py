"""Which function a call reaches, by names alone, and which parameter each argument fills."""

from __future__ import annotations

import ast
from typing import NamedTuple, TypeGuard

from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Kind, Parameter, Scope, Symbol, last_name

_GENERATED_INIT = frozenset({"dataclass", "define", "frozen", "attrs", "s"})


class Callee(NamedTuple):
    """``bound``: the call does not pass ``self`` or ``cls`` itself. ``creates``: the class being called."""

    function: Function
    bound: bool
    creates: Class | None = None

    @property
    def parameters(self) -> list[Parameter]:
        return self.function.arguments if self.bound else list(self.function.parameters.values())


def resolve_call(index: Index, scope: Scope, call: ast.Call) -> Callee | None:
    """Follows names, constructors, ``self.method``, ``cls(...)`` and ``super().method``."""
    called = call.func
    if isinstance(called, ast.Attribute):
        if isinstance(called.value, ast.Call) and last_name(called.value) == "super":
            return _super_method(index, scope, called.value, called.attr)
        if owner := receiver_class(index, scope, called.value):
            return method_of(index, owner, called.attr)
    symbol = index.resolve(scope, called)
    if isinstance(symbol, Parameter) and symbol is symbol.function.receiver and symbol.function.takes_class:
        symbol = symbol.function.owner
    if isinstance(symbol, Class):
        return constructor(index, symbol)
    return Callee(symbol, symbol.takes_class and symbol.name != "__new__") if _is_plain(symbol) else None


def receiver_class(index: Index, scope: Scope, node: ast.expr) -> Class | None:
    """The class whose ``self`` or ``cls`` this expression is, if it is one."""
    symbol = index.lookup(scope, node.id) if isinstance(node, ast.Name) else None
    return (
        symbol.function.owner
        if isinstance(symbol, Parameter) and symbol is symbol.function.receiver
        else None
    )


def method_of(index: Index, owner: Class, name: str) -> Callee | None:
    method = index.member(owner, name)
    return Callee(method, bound=True) if _is_plain(method) else None


def constructor(index: Index, cls: Class) -> Callee | None:
    for ancestor in index.hierarchy.mro(cls):
        for name in ("__init__", "__new__"):
            if name in ancestor.bindings and isinstance(method := index.member(ancestor, name), Function):
                return Callee(method, bound=True, creates=cls)
        generated = not _GENERATED_INIT.isdisjoint(map(last_name, ancestor.node.decorator_list))
        first_base = next(iter(index.hierarchy.bases(ancestor)), ancestor)
        if generated or not isinstance(first_base, Class):
            return None
    return None


def bind(callee: Callee, call: ast.Call) -> list[tuple[Parameter, ast.expr]]:
    """Each plain argument with the parameter that takes it. Starred ones cannot be placed."""
    parameters = callee.parameters
    positional = [parameter for parameter in parameters if parameter.is_positional]
    rest = {each.kind: each for each in parameters[len(positional) :] if each.is_variadic}
    pairs = []
    for place, argument in enumerate(call.args):
        taker = positional[place] if place < len(positional) else rest.get(Kind.VAR_POSITIONAL)
        if isinstance(argument, ast.Starred) or taker is None:
            break
        pairs.append((taker, argument))
    for keyword in call.keywords:
        taker = callee.function.parameters.get(keyword.arg or "")
        if taker is None or taker.kind not in (Kind.ORDINARY, Kind.KEYWORD_ONLY):
            taker = rest.get(Kind.VAR_KEYWORD)
        if keyword.arg and taker:
            pairs.append((taker, keyword.value))
    return pairs


def _super_method(index: Index, scope: Scope, call: ast.Call, name: str) -> Callee | None:
    named = index.resolve(scope, call.args[0]) if call.args else None
    start = named or next((level for level in scope.enclosing() if isinstance(level, Class)), None)
    if not isinstance(start, Class):
        return None
    for ancestor in index.hierarchy.mro(start):
        if ancestor is not start and name in ancestor.bindings:
            found = method_of(index, ancestor, name)
            return found and Callee(found.function, bound=name != "__new__")
        if not isinstance(next(iter(index.hierarchy.bases(ancestor)), ancestor), Class):
            return None  # a base that we cannot read comes first
    return None


def _is_plain(symbol: Symbol | None) -> TypeGuard[Function]:
    return isinstance(symbol, Function) and not symbol.is_property
