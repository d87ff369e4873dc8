"""What the project gives to a parameter: the arguments of its calls, and the classes behind a ``self``."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator

from typewright.annotator.safety import syntax
from typewright.annotator.safety.aliases import calls_of, uses_of
from typewright.decorators.effects import Effects
from typewright.decorators.wrappers import Passing
from typewright.index.bodies import parent
from typewright.index.calls import Callee, bind, resolve_call
from typewright.index.index import Index
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Parameter, Scope, last_name
from typewright.index.targets import target_of

# An argument with its scope, after the parameter that gets it; None if any may.
_Argument = tuple[Parameter | None, Scope, ast.expr]


class Callers:
    def __init__(self, index: Index, effects: Effects) -> None:
        self._index, self._effects = index, effects
        self.classes_received = functools.cache(self._classes_received)
        self._given = functools.cache(lambda function: list(self._given_to(function)))

    def arguments(self, parameter: Parameter) -> list[Mention]:
        return [
            (scope, value) for to, scope, value in self._given(parameter.function) if to in (parameter, None)
        ]

    def _given_to(self, function: Function) -> Iterator[_Argument]:
        names = [function.name]
        if function.owner and function.name in ("__init__", "__new__"):
            subclasses = self._index.hierarchy.subclasses(function.owner)
            names = [cls.name for cls in (function.owner, *subclasses)]
            for method in (m for cls in (function.owner, *subclasses) for m in cls.methods):
                if method.name == function.name or method.takes_class:  # `super().__init__(...)`, `cls(...)`
                    for call in method.body.calls:
                        yield from self._bound_to(function, method, call)
        for scope, use in (found for name in names for found in uses_of(self._index, name)):
            if isinstance(outer := parent(use), ast.Call) and outer.func is use:
                yield from self._bound_to(function, scope, outer)
            elif (
                isinstance(outer, ast.Call) and last_name(outer.func) == "partial" and outer.args[:1] == [use]
            ):
                yield from self._bound_to(function, scope, ast.Call(use, outer.args[1:], outer.keywords))
            elif isinstance(outer, ast.Call) and last_name(outer.func) in syntax.APPLIERS:
                target = target_of(self._index, scope, use)  # `map(read, handlers)`
                if isinstance(target, Callee) and target.function is function:
                    yield from ((None, scope, other) for other in syntax.fellow_arguments(use))
        # `register("name")(function)` applies a decorator without the `@`.
        factory = function.parent
        if isinstance(factory, Function) or function.name == "__call__":
            for scope, call in calls_of(self._index, factory.name):
                outer = parent(call)
                if isinstance(outer, ast.Call) and outer.func is call and outer.args:
                    receivers = self._effects.of(scope, call).parameters
                    yield from ((each, scope, outer.args[0]) for each in receivers)

    def _bound_to(self, function: Function, scope: Scope, call: ast.Call) -> Iterator[_Argument]:
        if callee := self._callee(scope, call, function):
            applied = (self._effects.of(function.parent, node) for node in function.node.decorator_list)
            if any(effect.passing >= Passing.REKEYED for effect in applied):  # a decorator moves arguments
                yield from ((None, scope, value) for value in syntax.arguments_of(call))
            yield from ((parameter, scope, value) for parameter, value in bind(callee, call))
            yield from ((None, scope, each) for each in call.args if isinstance(each, ast.Starred))
            yield from ((None, scope, each.value) for each in call.keywords if not each.arg)

    def _callee(self, scope: Scope, call: ast.Call, function: Function) -> Callee | None:
        """The call as one of this function, if it may be that."""
        found = resolve_call(self._index, scope, call) or target_of(self._index, scope, call.func)
        if isinstance(found, Callee):
            is_override = found.function in self._index.hierarchy.overridden(function)
            return Callee(function, found.bound) if found.function is function or is_override else None
        is_specific = function.name not in syntax.ADDERS | syntax.GETTERS and not function.name.startswith(
            "__"
        )
        if found is None and function.owner and is_specific and isinstance(call.func, ast.Attribute):
            return Callee(function, bound=True)
        return None

    def _classes_received(self, parameter: Parameter) -> list[Class]:
        """For ``self``, the class and its subclasses; in a metaclass, the classes that it makes."""
        function, hierarchy = parameter.function, self._index.hierarchy
        is_receiver = parameter is function.receiver
        if function.owner and self.is_metaclass(function.owner):
            if not is_receiver and function.name not in ("__new__", "__init__"):
                return []
            family = {function.owner, *hierarchy.subclasses(function.owner)}
            classes = (cls for module in self._index.mentions.modules for cls in module.classes)
            named = ((cls, node) for cls in classes for node in syntax.metaclass_candidates(cls))
            roots = [cls for cls, node in named if self._index.resolve(cls.parent, node) in family]
        else:
            roots = [function.owner] if function.owner and is_receiver else []
        return [cls for root in roots for cls in (root, *hierarchy.subclasses(root))]

    def is_metaclass(self, cls: Class | None) -> bool:
        return cls is not None and any(c.full_name == "builtins.type" for c in self._index.hierarchy.mro(cls))
