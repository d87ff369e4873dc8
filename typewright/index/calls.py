"""Which function a call reaches, and which parameter each argument fills.

For ``super().resize(10, keep=True)`` in ``Box``, ``dispatch`` gives "``resize``, after ``Box``",
``resolve_call`` gives the callee ``Shape.resize`` with ``self`` bound, and ``bind`` pairs its ``width`` with
``10`` and its ``keep`` with ``True``.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeGuard, TypeVar

from typewright.index.fields import Field
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Kind, Parameter, Scope, Symbol, last_name

_GENERATES_INIT = frozenset({"dataclass", "define", "frozen", "attrs", "s"})
_Formal = TypeVar("_Formal", bound=Parameter | Field, covariant=True)


class Signature(Protocol[_Formal]):
    """A ``Callee``, or the ``GeneratedConstructor`` of a dataclass."""

    @property
    def parameters(self) -> Sequence[_Formal]: ...


class Callee(NamedTuple):
    """``bound``: the call does not pass ``self`` or ``cls`` itself. ``creates``: the class being called."""

    function: Function
    bound: bool
    creates: Class | None = None

    @property
    def parameters(self) -> list[Parameter]:
        return self.function.arguments if self.bound else list(self.function.parameters.values())


class Dispatch(NamedTuple):
    """A call that subclasses of ``cls`` can redirect: to a ``method`` or, without one, a constructor."""

    cls: Class
    method: str | None = None
    is_super: bool = False


def dispatch(index: Index, scope: Scope, call: ast.Call) -> Dispatch | None:
    """For ``self.f()``, ``super().f()``, ``cls()``, ``type(self)()`` and ``self.__class__()``."""
    match call.func:
        case ast.Call(ast.Name("type"), [instance]) | ast.Attribute(instance, "__class__"):
            owner = receiver_class(index, scope, instance)
            return Dispatch(owner) if owner else None
        case ast.Attribute(ast.Call(called, given), name) if last_name(called) == "super":
            enclosing = (level for level in scope.enclosing() if isinstance(level, Class))
            start = index.resolve(scope, given[0]) if given else next(enclosing, None)
            return Dispatch(start, name, is_super=True) if isinstance(start, Class) else None
        case ast.Attribute(holder, name):
            owner = receiver_class(index, scope, holder)
            return Dispatch(owner, name) if owner else None
        case ast.Name(name) if isinstance(symbol := index.lookup(scope, name), Parameter):
            owner = receiver_class(index, scope, call.func) if symbol.function.takes_class else None
            return Dispatch(owner) if owner else None
    return None


def resolve_call(
    index: Index,
    scope: Scope,
    call: ast.Call,
    class_of: Callable[[Scope, ast.expr], Class | None] | None = None,
) -> Callee | None:
    """By names alone; else, for ``value.method()``, by the class that ``class_of`` gives the value."""
    if found := dispatch(index, scope, call):
        if found.method is None:
            return constructor(index, found.cls)
        if not found.is_super:
            return method_of(index, found.cls, found.method)
        method = inherited_method(index, found.cls, found.method, after=found.cls)
        return Callee(method, bound=found.method != "__new__") if _is_plain(method) else None
    symbol = index.resolve(scope, call.func)
    if isinstance(symbol, Class):
        return constructor(index, symbol)
    if _is_plain(symbol):
        return Callee(symbol, symbol.takes_class and symbol.name != "__new__")
    if class_of and isinstance(call.func, ast.Attribute) and (cls := class_of(scope, call.func.value)):
        return method_of(index, cls, call.func.attr)
    return None


def receiver_class(index: Index, scope: Scope, node: ast.expr) -> Class | None:
    """The class whose ``self`` or ``cls`` this expression is, if it is one."""
    symbol = index.lookup(scope, node.id) if isinstance(node, ast.Name) else None
    is_receiver = isinstance(symbol, Parameter) and symbol is symbol.function.receiver
    return symbol.function.owner if is_receiver and isinstance(symbol, Parameter) else None


def method_of(index: Index, owner: Class, name: str) -> Callee | None:
    method = index.member(owner, name)
    return Callee(method, bound=True) if _is_plain(method) else None


def inherited_method(index: Index, cls: Class, name: str, after: Class | None = None) -> Function | None:
    """The method that lookup finds, unless a base that we cannot read may come first."""
    owners = (ancestor for ancestor in index.hierarchy.known_mro(cls, after) if name in ancestor.bindings)
    found = next((index.member(owner, name) for owner in owners), None)
    return found if isinstance(found, Function) else None


def constructor(index: Index, cls: Class) -> Callee | None:
    """None where it is generated from fields: see ``generated_constructor``."""
    for ancestor in index.hierarchy.known_mro(cls):
        for name in ("__init__", "__new__"):
            if name in ancestor.bindings and isinstance(method := index.member(ancestor, name), Function):
                return Callee(method, bound=True, creates=cls)
        if not _GENERATES_INIT.isdisjoint(map(last_name, ancestor.node.decorator_list)):
            break
    return None


def bind(signature: Signature[_Formal], call: ast.Call) -> list[tuple[_Formal, ast.expr]]:
    """Each plain argument with the parameter that takes it. Starred ones cannot be placed."""
    parameters = signature.parameters
    positional = [parameter for parameter in parameters if parameter.is_positional]
    variadic = {each.kind: each for each in parameters[len(positional) :] if each.is_variadic}
    pairs = []
    for place, argument in enumerate(call.args):
        parameter = positional[place] if place < len(positional) else variadic.get(Kind.VAR_POSITIONAL)
        if isinstance(argument, ast.Starred) or parameter is None:
            break
        pairs.append((parameter, argument))
    named = {each.name: each for each in parameters if each.kind.takes_keyword} if call.keywords else {}
    for keyword in call.keywords:
        if keyword.arg and (parameter := named.get(keyword.arg, variadic.get(Kind.VAR_KEYWORD))):
            pairs.append((parameter, keyword.value))
    return pairs


def has_starred_arguments(call: ast.Call) -> bool:
    return any(isinstance(each, ast.Starred) for each in call.args) or not all(k.arg for k in call.keywords)


def accepts(signature: Signature[_Formal], call: ast.Call) -> bool:
    """Whether the call may have the arguments that the signature needs, and no others."""
    if has_starred_arguments(call):
        return True
    filled = [parameter for parameter, _ in bind(signature, call)]
    needed = (each for each in signature.parameters if each.default is None and not each.is_variadic)
    return len(filled) == len(call.args) + len(call.keywords) and all(each in filled for each in needed)


def _is_plain(symbol: Symbol | None) -> TypeGuard[Function]:
    return isinstance(symbol, Function) and not symbol.is_property
