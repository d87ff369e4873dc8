"""A function's return type for given arguments, with its overload chosen and its variables solved."""

from __future__ import annotations

from collections.abc import Sequence

from typewright import types
from typewright.annotator.inference.slots import SlotTypes
from typewright.annotator.model.plan import RETURN, Slot
from typewright.decorators.applied import Decorators
from typewright.index.symbols import Function, Parameter, Scope
from typewright.types import ANY, Named, Type, widened
from typewright.types.assignability import Assignable
from typewright.types.generics import Solution, erased, substituted
from typewright.types.system import TypeSystem

Given = Sequence[tuple[Parameter, Type | None]]


class Signatures:
    def __init__(self, system: TypeSystem, slots: SlotTypes, decorators: Decorators) -> None:
        self._system, self._slots, self._decorators = system, slots, decorators

    def of_method(
        self, scope: Scope, receiver: Type, name: str, arguments: Sequence[Type | None]
    ) -> Type | None:
        cls = self._system.class_of(scope, receiver)
        method = cls and self._system.index.member(cls, name)
        if not isinstance(method, Function):
            return None
        known = [types.whole(each) for each in arguments]
        options = [(f, list(zip(f.arguments, known, strict=False))) for f in method.overloads or [method]]
        return self.chosen(scope, receiver, options)

    def chosen(
        self, scope: Scope, receiver: Type | None, options: Sequence[tuple[Function, Given]]
    ) -> Type | None:
        """The first overload that fits for sure, unless an earlier one that may fit gives something else."""
        results = []
        for function, given in options:
            fit = self._accepts(scope, function, given) if len(options) > 1 else Assignable.YES
            if fit is not Assignable.NO:
                results.append(self._returned(scope, receiver, function, given))
            if fit is Assignable.YES:
                break
        return results[0] if len(set(results)) == 1 else None

    def _accepts(self, scope: Scope, function: Function, given: Given) -> Assignable:
        worst = Assignable.YES
        for parameter, actual in given:
            formal = self._slots.type_of(Slot(function, parameter.name))
            formal = formal and erased(formal)
            if formal is not None and not (actual and self._system.fits_covariantly(actual, formal)):
                worst = min(worst, self._system.assignable(actual, formal) if actual else Assignable.MAYBE)
        return worst

    def _returned(self, scope: Scope, receiver: Type | None, function: Function, given: Given) -> Type | None:
        found = self._by_planned_overload(function, given) or self._slots.type_of(Slot(function, RETURN))
        if found is None or not self.is_called_as_written(function):
            return None
        if (
            not types.is_partial(found)
            and _kinds_in(found) > 1
            and len(function.arguments) > 1
            and not function.module.is_stub
            and not self._slots.overloads(function)
        ):
            return None  # which of them comes back depends on the arguments, as with overloads
        if function.owner is not None:
            receiver = receiver or self._system.annotations.of_symbol(function.owner) or ANY
            found = self._system.seen_from(scope, receiver, function.owner, found)
        solution: Solution = {}
        for parameter, actual in given:
            if formal := self._slots.type_of(Slot(function, parameter.name)):
                self._system.generics.solve(formal, widened(actual or ANY), solution)
        solution = {name: self._system.join([value]) for name, value in solution.items()}
        keep = self._system.variables_in(scope)
        found = types.union(erased(each, keep) or ANY for each in types.members(substituted(found, solution)))
        if found == ANY:
            return None
        if isinstance(found, Named) and found.name in ("TypeGuard", "TypeIs"):
            return types.BOOL
        if found and self._decorators.is_context_manager(function):
            items = self._system.generics.arguments_as(found, types.ITERABLE)
            return Named("contextlib", "AbstractContextManager", () if ANY in items else items)
        is_coroutine = function.is_async and not function.body.yields
        return types.abstract("Coroutine", ANY, ANY, found) if found and is_coroutine else found

    def _by_planned_overload(self, function: Function, given: Given) -> Type | None:
        overloads, arguments = self._slots.overloads(function), dict(given)
        if overloads is None:
            return None
        if overloads.parameter not in arguments:
            return next((case.result for case in overloads.cases if case.is_default), None)
        actual = arguments[overloads.parameter]
        met = (
            case for case in overloads.cases if actual and self._system.is_assignable(actual, case.argument)
        )
        return next((case.result for case in met), None)

    def is_called_as_written(self, function: Function) -> bool:
        """Whether its decorators, if any, leave its result alone."""
        if not function.node.decorator_list or function.module.is_stub:
            return True
        return self._decorators.keeps_signature(function) or self._decorators.is_context_manager(function)


def _kinds_in(type_: Type) -> int:
    return len(set(types.members(widened(type_))) - {types.NONE})
