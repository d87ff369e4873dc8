"""Everything that a call can reach at run time: overrides, and each subclass's own ``super()`` too."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.fields import generated_parameters
from typewright.annotator.kwargs.model import Accepts, How, Use
from typewright.index.calls import Callee, receiver_class, resolve_call
from typewright.index.symbols import Class, Function, Kind, Parameter, Scope, last_name


class Receiver(NamedTuple):
    """What ``self`` is: this very class if ``exact``, or else any of its subclasses too."""

    cls: Class
    exact: bool = False


@dataclass(frozen=True, slots=True)
class Target:
    """``callee`` is None for a constructor that is made from a class's fields."""

    callee: Callee | None
    parameters: tuple[Accepts, ...]
    receiver: Receiver | None = None


Route = tuple[Target, ...]
"""The functions that one call runs in turn with the same arguments: ``__new__`` and ``__init__``."""


class Targets:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._index = knowledge.index
        self._decorators = knowledge.decorators
        self._inferred: dict[tuple[Scope, ast.Call], Callee | None] = {}

    def are_current(self) -> bool:
        """Whether the calls that were resolved through planned types still reach the same functions."""
        return all(self._knowledge.callee(*site) == callee for site, callee in self._inferred.items())

    def routes(self, scope: Scope, call: ast.Call, receiver: Receiver | None) -> list[Route] | None:
        """The alternatives, or None if any of them is unknown."""
        found = list(dict.fromkeys(self._routes(scope, call, receiver)))
        known = [route for route in found if route]
        return known if known and len(known) == len(found) else None

    def _routes(self, scope: Scope, call: ast.Call, receiver: Receiver | None) -> Iterable[Route | None]:
        called = call.func
        if owner := self._own_class(scope, called):
            return [self._construction(cls) for cls in self._family(self._narrowed(receiver, owner))]
        match called:
            case ast.Attribute(ast.Call(ast.Name("super"), given), name):
                enclosing = (level for level in scope.enclosing() if isinstance(level, Class))
                start = self._index.resolve(scope, given[0]) if given else next(enclosing, None)
                if not isinstance(start, Class):
                    return []
                return self._methods(self._narrowed(receiver, start), name, after=start)
            case ast.Attribute(holder, name) if owner := receiver_class(self._index, scope, holder):
                if isinstance(self._index.member(owner, name), Function):
                    return self._methods(self._narrowed(receiver, owner), name)
                return []
        symbol = self._index.resolve(scope, called)
        if isinstance(symbol, Class):
            return [self._construction(symbol)]
        if callee := resolve_call(self._index, scope, call):
            owner = callee.function.owner
            return self._signatures(callee, self._narrowed(receiver, owner) if owner else None)
        callee = self._inferred[scope, call] = self._knowledge.callee(scope, call)
        if callee is None or callee.function.owner is None:
            return []
        if callee.creates:
            return [self._construction(cls) for cls in self._family(Receiver(callee.creates))]
        return self._methods(Receiver(callee.function.owner), callee.function.name)

    def _own_class(self, scope: Scope, node: ast.expr) -> Class | None:
        """The class around ``cls``, ``type(self)`` or ``self.__class__``."""
        match node:
            case ast.Call(ast.Name("type"), [instance]) | ast.Attribute(instance, "__class__"):
                return receiver_class(self._index, scope, instance)
        symbol = self._index.resolve(scope, node) if isinstance(node, ast.Name) else None
        takes_class = isinstance(symbol, Parameter) and symbol.function.takes_class
        return receiver_class(self._index, scope, node) if takes_class else None

    def _family(self, receiver: Receiver) -> list[Class]:
        return [receiver.cls, *([] if receiver.exact else self._index.hierarchy.subclasses(receiver.cls))]

    def _methods(self, receiver: Receiver, name: str, after: Class | None = None) -> list[Route | None]:
        routes: list[Route | None] = []
        for method in dict.fromkeys(self._inherited(cls, name, after) for cls in self._family(receiver)):
            if method is None or method.is_property:
                return [None]
            assert method.owner is not None
            callee = Callee(method, bound=name != "__new__")
            routes += self._signatures(callee, self._narrowed(receiver, method.owner))
        return routes

    def _narrowed(self, receiver: Receiver | None, owner: Class) -> Receiver:
        """What ``self`` is in a method of ``owner``."""
        return receiver if receiver and owner in self._index.hierarchy.mro(receiver.cls) else Receiver(owner)

    def _inherited(self, cls: Class, name: str, after: Class | None = None) -> Function | None:
        """The method that lookup finds, unless a base that we cannot read may come first."""
        hierarchy = self._index.hierarchy
        order = hierarchy.mro(cls)
        start = order.index(after) + 1 if after in order else 0
        for at, ancestor in enumerate(order):
            if at >= start and name in ancestor.bindings:
                found = self._index.member(ancestor, name)
                return found if isinstance(found, Function) and found.owner else None
            first = next(iter(hierarchy.bases(ancestor)), ancestor)
            if at >= start - 1 and not isinstance(first, Class):
                return None
        return None

    def _construction(self, cls: Class) -> Route | None:
        order = self._index.hierarchy.mro(cls)
        if any(self._has_calling_metaclass(ancestor) for ancestor in order):
            return None
        if (fields := generated_parameters(self._knowledge, cls)) is not None:
            return (Target(None, tuple(fields)),)
        new, init = self._inherited(cls, "__new__"), self._inherited(cls, "__init__")
        if init is None and self._index.hierarchy.has_unknown_base(cls):
            return None
        route: list[Target] = []
        for method in filter(None, [new, init]):
            options = self._signatures(Callee(method, bound=True, creates=cls), Receiver(cls, exact=True))
            if len(options) != 1 or options[0] is None:
                return None
            route += options[0]
        return tuple(route)

    def _has_calling_metaclass(self, cls: Class) -> bool:
        for option in cls.node.keywords:
            if option.arg == "metaclass" and last_name(option.value) != "ABCMeta":
                meta = self._index.resolve(cls.parent, option.value)
                call = self._inherited(meta, "__call__") if isinstance(meta, Class) else None
                return call is None or not call.module.is_dependency
        return False

    def _signatures(self, callee: Callee, receiver: Receiver | None) -> list[Route | None]:
        """One for each definition of the name: a stub's overloads, or those of an ``if`` and its ``else``."""
        function = callee.function
        namesakes = [f for f in function.parent.bindings.get(function.name, ()) if isinstance(f, Function)]
        routes: list[Route | None] = []
        for each in [f for f in namesakes if f not in function.overloads] or namesakes or [function]:
            if not (each.module.is_stub or self._decorators.keeps_keywords(each)):
                return [None]
            chosen = Callee(each, callee.bound, callee.creates)
            parameters = tuple(_accepts(p) for p in chosen.parameters if not p.is_variadic)
            routes.append((Target(chosen, parameters, receiver),))
        return routes


def _accepts(parameter: Parameter) -> Accepts:
    function = parameter.function
    use = Use(parameter.name, How.PARAMETER, function, parameter.node)
    by_name = parameter.kind is not Kind.POSITIONAL_ONLY and parameter is not function.receiver
    return Accepts(use if by_name else None, parameter.is_positional, parameter.default is None)
