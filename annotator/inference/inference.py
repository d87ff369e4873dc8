"""What the code shows: the types of expressions, and which calls reach a function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from typewright import types
from typewright.annotator.inference.exits import Exits
from typewright.annotator.inference.expressions import Expressions
from typewright.annotator.inference.new_names import NewNames
from typewright.annotator.inference.operations import Operations
from typewright.annotator.inference.references import CallSite, References
from typewright.annotator.inference.slots import SlotTypes
from typewright.annotator.model.plan import Slot
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.index.symbols import Function, Parameter, Scope
from typewright.types import Type
from typewright.types.system import TypeSystem

_Answer = TypeVar("_Answer")
# Of more calls than this to methods of one name, an even sample says as much.
_MAX_CALLS = 200
_MISSING = object()


class Inference(TypeSystem):
    def __init__(self, index: Index, decorators: Decorators, fallback: Callable[[Slot], Type | None]) -> None:
        super().__init__(index)
        self.decorators = decorators
        self.slots = SlotTypes(self, fallback)
        self.operations = Operations(self, self.slots, decorators)
        self.references = References(index)
        self.exits = Exits(index)
        self.new_names = NewNames(index)
        self._expressions = Expressions(self, self.slots, self.operations)
        self.members = self._expressions.members
        self.type_of, self.callee = self.slots.type_of, self._expressions.calls.callee
        self.too_deep: set[Scope] = set()
        self.likely_callee = self._expressions.calls.likely_callee
        self.result_with = self._expressions.calls.result_with
        self.context = self._expressions.locals.context
        self.observed: Callable[[Slot], Sequence[Type]] = lambda slot: ()
        self.has_trace = False
        self._cache: dict[Hashable, Any] = {}

    def cached(self, work: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """``work(self, *arguments)``, done once: for answers that no planned annotation can change."""
        key = work, arguments
        answer: _Answer = self._cache.get(key, _MISSING)
        if answer is _MISSING:
            answer = self._cache[key] = work(self, *arguments)
        return answer

    def remembered(self, work: Callable[..., _Answer | None], *arguments: Hashable) -> _Answer | None:
        """As ``cached``, for answers that hold only until a slot that they read changes."""
        return self.slots.dependencies.remembered(work, self, *arguments)

    def infer(self, scope: Scope, node: ast.expr) -> Type | None:
        """An expression's type, if all of it is known: without ``Self`` and ``Literal`` constants."""
        return types.whole(self.infer_partly(scope, node))

    def infer_partly(self, scope: Scope, node: ast.expr) -> Type | None:
        """As ``infer``, but ``str | Any`` for what is sometimes a string and otherwise unknown."""
        found = self.infer_inside(scope, node)
        found = found and self.concrete(scope, found)
        return self.context.without_doubles(found) if found and scope.module.is_context else found

    def infer_inside(self, scope: Scope, node: ast.expr) -> Type | None:
        """As ``infer_partly``, for use in the same method: ``self`` is ``Self``."""
        try:
            return self._expressions.infer(scope, node)
        except RecursionError:
            self.too_deep.add(scope)
            return None

    def infer_exactly(self, scope: Scope, node: ast.expr) -> Type | None:
        """As ``infer``, but a constant is its ``Literal``."""
        return types.literal_of(node) or self.infer(scope, node)

    def default_type(self, parameter: Parameter) -> Type | None:
        default = parameter.default
        return self.infer_exactly(parameter.function.parent, default) if default else None

    def getter(self, scope: Scope, node: ast.Attribute) -> Function | None:
        """The property that reading the attribute runs."""
        receiver = self.infer(scope, node.value)
        cls = receiver and self.annotations.class_of(types.without_none(receiver))
        member = cls and self.index.member(cls, node.attr)
        return member if isinstance(member, Function) and member.is_property else None

    def calls_to(self, function: Function) -> list[CallSite]:
        return [*self.references.static_calls(function), *self.inferred_calls(function)]

    def inferred_calls(self, function: Function) -> list[CallSite]:
        """The calls that reach a method by the type of their receiver."""
        if function.receiver is None or function.name.startswith("__"):
            return []
        inferred = self.slots.dependencies.remembered(self._calls_by_receiver, function.name) or {}
        return inferred.get(function, [])

    def _calls_by_receiver(self, name: str) -> dict[Function, list[CallSite]]:
        found: dict[Function, list[CallSite]] = {}
        unresolved = self.references.uses(name).unresolved
        for scope, call in unresolved[:: 1 + len(unresolved) // _MAX_CALLS]:
            if callee := self.likely_callee(scope, call):
                found.setdefault(callee.function, []).append(CallSite(scope, call, callee))
        return found
