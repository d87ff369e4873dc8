"""Everything that evidence may ask. Existing and planned annotations look alike here, so that a second
run, which finds the planned ones in the source, comes to the same conclusions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from typewright import types
from typewright.annotator.documented.documentation import Documentation
from typewright.annotator.inference.dependencies import Dependencies
from typewright.annotator.inference.exits import Exits
from typewright.annotator.inference.expressions import Expressions
from typewright.annotator.inference.members import Members
from typewright.annotator.inference.names import Locals
from typewright.annotator.inference.references import CallSite, References
from typewright.annotator.inference.results import Results
from typewright.annotator.inference.visibility import Visibility
from typewright.annotator.inference.votes import Votes
from typewright.annotator.model.plan import Slot
from typewright.decorators.applied import Decorators
from typewright.index.calls import Callee, method_of, resolve_call
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Scope
from typewright.types import Named, Type, TypeVariable
from typewright.types.assignability import Fit, Fitting
from typewright.types.generics import Generics, erased
from typewright.types.reading import Annotations
from typewright.workspace.settings import Settings

_Answer = TypeVar("_Answer")
# A name with more untraced calls than this is a common one, such as `get`, and they say little.
_MOST_UNPLACED_CALLS = 60
_UNASKED = object()


class Knowledge:
    """``open_slots`` are those that the run may annotate; ``planned`` has the types chosen so far."""

    def __init__(self, index: Index, settings: Settings, can_spell: Callable[[Function, Type], bool]) -> None:
        self.index = index
        self.settings = settings
        self.can_spell = can_spell
        self.open_slots: dict[Slot, None] = {}
        self.planned: dict[Slot, Type] = {}
        self.stubs: dict[str, Module] = {}
        self.dependencies = Dependencies()
        self.votes = Votes(self)
        self.visibility = Visibility(index)
        self.annotations = Annotations(index)
        self.decorators = Decorators(index, settings)
        self.references = References(index)
        self.generics = Generics(index, self.annotations)
        self.fitting = Fitting(index, self.annotations, self.generics)
        self.documentation = Documentation(index, self.annotations, settings)
        self.expressions = Expressions(self)
        self.locals = Locals(self)
        self.members = Members(self)
        self.exits = Exits(index)
        self.results = Results(self)
        self._facts: dict[Hashable, Any] = {}
        self._fixed: dict[Slot, Type | None] = {}

    def fact(self, work: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """``work(self, *arguments)``, done once: for answers that no planned annotation can change."""
        key = work, arguments
        answer: _Answer = self._facts.get(key, _UNASKED)
        if answer is _UNASKED:
            answer = self._facts[key] = work(self, *arguments)
        return answer

    def learn(self, slot: Slot, type_: Type) -> list[Hashable]:
        """Plan an annotation, and give the keys of the answers that may now be different."""
        type_ = self.planned[slot] = self.fact(_as_read_back, type_)
        return self.dependencies.changed([slot, *self.votes.add(slot, type_, 1)])

    def unlearn(self, slot: Slot) -> list[Hashable]:
        """The reverse of ``learn``."""
        return self.dependencies.changed([slot, *self.votes.add(slot, self.planned.pop(slot), -1)])

    def forget_plan(self) -> None:
        self.planned.clear()
        self.votes.clear()
        self.dependencies.clear()

    def type_of(self, slot: Slot) -> Type | None:
        """The existing or planned annotation. Where the run cannot write one, the docstring stands in."""
        if slot in self.open_slots:
            self.dependencies.read(slot)
            return self.planned.get(slot)
        if slot not in self._fixed:
            self._fixed[slot] = self._written(slot)
        return self._fixed[slot]

    def _written(self, slot: Slot) -> Type | None:
        if slot.annotation is None:
            return None if slot.function.module.is_stdlib else self.documentation.plain_type(slot)
        found = self.annotations.read_in_signature(slot.function, slot.annotation)
        return found and self.fact(_as_read_back, found)

    def infer(self, scope: Scope, node: ast.expr) -> Type | None:
        """An expression's type, for use anywhere: no ``Self``, no ``Literal`` constants."""
        found = self.infer_inside(scope, node)
        return found and self.members.concrete(scope, found)

    def infer_inside(self, scope: Scope, node: ast.expr) -> Type | None:
        """As ``infer``, for use in the same method: ``self`` is ``Self``."""
        try:
            return self.expressions.infer(scope, node)
        except RecursionError:
            return None

    def infer_exactly(self, scope: Scope, node: ast.expr) -> Type | None:
        """As ``infer``, but a constant is its ``Literal``."""
        match node:
            case ast.Constant(str() | int() | bytes() as value):
                return types.literal(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return types.literal(-number)
        return self.infer(scope, node)

    def fit(self, value: Type, target: Type) -> Fit:
        return self.fitting.fit(value, target)

    def callee(self, scope: Scope, call: ast.Call) -> Callee | None:
        """The function that a call reaches, by its names or by the type of its receiver."""
        found = resolve_call(self.index, scope, call)
        if found is not None or not isinstance(call.func, ast.Attribute):
            return found
        receiver = self.infer(scope, call.func.value)
        options = types.alternatives(types.without_none(receiver)) if receiver else ()
        classes = {self.members.class_of(scope, option) for option in options}
        cls = classes.pop() if len(classes) == 1 else None
        return method_of(self.index, cls, call.func.attr) if cls else None

    def calls_to(self, function: Function) -> list[CallSite]:
        sites = self.references.static_calls(function)
        if function.receiver is None or function.name.startswith("__"):
            return sites
        placed = self.dependencies.remembered(self._placed_calls, function.name) or {}
        return [*sites, *placed.get(function, ())]

    def _placed_calls(self, name: str) -> dict[Function, list[CallSite]]:
        found: dict[Function, list[CallSite]] = {}
        unplaced = self.references.uses(name).unplaced
        for scope, call in unplaced if len(unplaced) <= _MOST_UNPLACED_CALLS else ():
            if callee := self.callee(scope, call):
                found.setdefault(callee.function, []).append(CallSite(scope, call, callee))
        return found

    def is_called_as_written(self, function: Function) -> bool:
        """Whether its decorators, if any, leave its result alone."""
        if not function.node.decorator_list or function.module.is_stub:
            return True
        return self.decorators.keeps_signature(function) or self.decorators.is_context_manager(function)

    def variables_in(self, scope: Scope) -> frozenset[Type]:
        """The type variables that have a meaning in the scope: those of the classes around it."""
        classes = (level for level in (scope, *scope.enclosing()) if isinstance(level, Class))
        return frozenset(variable for cls in classes for variable in self.generics.variables(cls))

    def moved_to(self, function: Function, type_: Type, origin: Scope) -> Type | None:
        """A type from another scope, without the ``Self`` and type variables that mean nothing here."""
        if not any(isinstance(part, TypeVariable) or part == types.SELF for part in types.parts(type_)):
            return None if type_ == types.ANY else type_
        is_same_class = origin.parent is function.parent and function.receiver is not None
        return erased(
            type_ if is_same_class else self.members.concrete(origin, type_), self.variables_in(function)
        )


def _as_read_back(knowledge: Knowledge, type_: Type) -> Type:
    return types.transformed(type_, _without_filler)


def _without_filler(part: Type) -> Type:
    """``list[Any]`` is how a plain ``list`` gets written, and must read back as the same type."""
    if not isinstance(part, Named) or not part.args or not set(part.args) <= {types.ANY, types.ELLIPSIS}:
        return part
    return part if types.is_a(part, types.TUPLE) and types.ELLIPSIS not in part.args else part.of()
