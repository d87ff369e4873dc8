"""Everything that a call can reach at run time: overrides, and each subclass's own ``super()`` too."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.model import Use, UseKind
from typewright.index.calls import Callee, Dispatch, dispatch, inherited_method, resolve_call
from typewright.index.fields import Field, GeneratedConstructor, generated_constructor
from typewright.index.symbols import Class, Function, Parameter, Scope, last_name


class Receiver(NamedTuple):
    """What ``self`` is: this very class if ``exact``, or else any of its subclasses too."""

    cls: Class
    exact: bool = False


@dataclass(frozen=True, slots=True)
class Target:
    signature: Callee | GeneratedConstructor
    receiver: Receiver | None = None

    @property
    def callee(self) -> Callee | None:
        return self.signature if isinstance(self.signature, Callee) else None

    @property
    def parameters(self) -> list[Parameter | Field]:
        return [*self.signature.parameters]


Route = tuple[Target, ...]
"""The functions that one call runs in turn with the same arguments: ``__new__`` and ``__init__``."""


class Callees:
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

    def use_of(self, parameter: Parameter | Field) -> Use:
        """A parameter as a sign that its name is an accepted key."""
        if isinstance(parameter, Parameter):
            return Use(parameter.name, UseKind.PARAMETER, parameter.function, parameter.node)
        variable = parameter.variable
        declared = self._knowledge.annotations.read(
            variable.scope.parent or variable.scope, parameter.annotation
        )
        return Use(parameter.name, UseKind.PARAMETER, variable.scope, variable.statement, type=declared)

    def _routes(self, scope: Scope, call: ast.Call, receiver: Receiver | None) -> Iterable[Route | None]:
        if found := dispatch(self._index, scope, call):
            return self._dispatched(found, self._narrowed(receiver, found.cls))
        symbol = self._index.resolve(scope, call.func)
        if isinstance(symbol, Class):
            return [self._construction(symbol)]
        if callee := resolve_call(self._index, scope, call):
            owner = callee.function.owner
            return self._signatures(callee, self._narrowed(receiver, owner) if owner else None)
        callee = self._inferred[scope, call] = self._knowledge.callee(scope, call)
        if callee is None or (owner := callee.function.owner) is None:
            return []
        return self._dispatched(Dispatch(owner, callee.function.name), Receiver(owner))

    def _dispatched(self, call: Dispatch, receiver: Receiver) -> list[Route | None]:
        """Where the call leads from each class that ``self`` can be."""
        classes = [receiver.cls, *([] if receiver.exact else self._index.hierarchy.subclasses(receiver.cls))]
        if call.method is None:
            return [self._construction(cls) for cls in classes]
        after = call.cls if call.is_super else None
        routes: list[Route | None] = []
        for method in dict.fromkeys(
            inherited_method(self._index, cls, call.method, after) for cls in classes
        ):
            if method is None or method.owner is None or method.is_property:
                return [None]
            callee = Callee(method, bound=call.method != "__new__")
            routes += self._signatures(callee, self._narrowed(receiver, method.owner))
        return routes

    def _narrowed(self, receiver: Receiver | None, owner: Class) -> Receiver:
        """What ``self`` is in a method of ``owner``."""
        return receiver if receiver and owner in self._index.hierarchy.mro(receiver.cls) else Receiver(owner)

    def _construction(self, cls: Class) -> Route | None:
        order = self._index.hierarchy.mro(cls)
        if any(self._has_calling_metaclass(ancestor) for ancestor in order):
            return None
        if generated := generated_constructor(self._index, cls):
            return (Target(generated),)
        new, init = (inherited_method(self._index, cls, name) for name in ("__new__", "__init__"))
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
                call = inherited_method(self._index, meta, "__call__") if isinstance(meta, Class) else None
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
            routes.append((Target(Callee(each, callee.bound, callee.creates), receiver),))
        return routes
