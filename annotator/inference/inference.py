"""What the code shows: the types of expressions, and which calls reach a function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from typewright import types
from typewright.annotator.inference.exits import Exits
from typewright.annotator.inference.expressions import Expressions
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
# A name with more unresolved calls than this is a common one, such as `get`, and they say little.
_MAX_UNRESOLVED_CALLS = 60
_MISSING = object()


class Inference(TypeSystem):
    def __init__(self, index: Index, decorators: Decorators, fallback: Callable[[Slot], Type | None]) -> None:
        super().__init__(index)
        self.decorators = decorators
        self.slots = SlotTypes(self, fallback)
        self.operations = Operations(self, self.slots, decorators)
        self.references = References(index)
        self.exits = Exits(index)
        self._expressions = Expressions(self, self.slots, self.operations)
        self.members = self._expressions.members
        self.type_of, self.callee = self.slots.type_of, self._expressions.calls.callee
        self.too_deep: set[Scope] = set()
        self._cache: dict[Hashable, Any] = {}

    def cached(self, work: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """``work(self, *arguments)``, done once: for answers that no planned annotation can change."""
        key = work, arguments
        answer: _Answer = self._cache.get(key, _MISSING)
        if answer is _MISSING:
            answer = self._cache[key] = work(self, *arguments)
        return answer

    def infer(self, scope: Scope, node: ast.expr) -> Type | None:
        """An expression's type, for use anywhere: no ``Self``, no ``Literal`` constants."""
        found = self.infer_inside(scope, node)
        return found and self.concrete(scope, found)

    def infer_inside(self, scope: Scope, node: ast.expr) -> Type | None:
        """As ``infer``, for use in the same method: ``self`` is ``Self``."""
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

    def calls_to(self, function: Function) -> list[CallSite]:
        sites = self.references.static_calls(function)
        if function.receiver is None or function.name.startswith("__"):
            return sites
        inferred = self.slots.dependencies.remembered(self._calls_by_receiver, function.name) or {}
        return [*sites, *inferred.get(function, ())]

    def _calls_by_receiver(self, name: str) -> dict[Function, list[CallSite]]:
        found: dict[Function, list[CallSite]] = {}
        unresolved = self.references.uses(name).unresolved
        for scope, call in unresolved if len(unresolved) <= _MAX_UNRESOLVED_CALLS else ():
            if callee := self.callee(scope, call):
                found.setdefault(callee.function, []).append(CallSite(scope, call, callee))
        return found
