"""Plans overloads where a flag, a literal, ``None`` or a class decides which member of a union is returned.

``unique(numbers, counts=False) -> list[int] | tuple[list[int], list[int]]`` gets one signature for
``Literal[False]``, one for ``Literal[True]``, and the union for a ``bool`` that is not known.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import partial

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference import flow
from typewright.annotator.inference.assuming import OTHER, Assumption, compared_constants
from typewright.annotator.inference.narrowing import tested_classes
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import RETURN, Case, Overloads, Plan, Slot, slots_of
from typewright.index.symbols import Function, Parameter, last_name
from typewright.types import NONE, Literal, Type

# With more, the signatures are harder to read than the narrowing that they save.
_MOST_CASES, _MOST_PARAMETERS = 3, 12
# Their last argument takes the place of `None`.
_LOOKUPS = ("get", "getattr", "getenv", "next", "pop")
_BINDING_DECORATORS = ("classmethod", "staticmethod")


class OverloadPlanner:
    """``can_write`` says whether overloads can be put above the function."""

    def __init__(self, knowledge: Knowledge, can_write: Callable[[Function], bool]) -> None:
        self._knowledge, self._can_write = knowledge, can_write

    def of(self, function: Function) -> Overloads | None:
        """By the types planned so far. Only a result that this run writes gets any."""
        slot = Slot(function, RETURN)
        result = self._knowledge.type_of(slot) if slot in self._knowledge.slots.open else None
        if isinstance(result, types.Union) and (found := self._split(function, result)):
            return Overloads(*found, tuple(map(self._knowledge.type_of, slots_of(function))))
        return None

    def splits(self, function: Function, result: Type) -> bool:
        return self._split(function, result) is not None

    def _split(self, function: Function, result: Type) -> tuple[Parameter, tuple[Case, ...]] | None:
        return self._knowledge.slots.dependencies.remembered(self._best, function, result)

    def add_to(self, plan: Plan, corrections: Corrections) -> None:
        for slot, decision in plan.decisions.items():
            found = (
                self.of(slot.function)
                if slot.name == RETURN and isinstance(decision.type, types.Union)
                else None
            )
            if found and found not in corrections.overloads and slot.function not in plan.overloads:
                plan.overloads[slot.function] = found

    def _best(self, function: Function, result: Type) -> tuple[Parameter, tuple[Case, ...]] | None:
        inner = (
            each for each in function.module.functions if each.body.shared and function in each.enclosing()
        )
        stored = {*function.body.stores, *(name for each in inner for name in each.body.shared)}
        tested = [p for p in function.arguments if not p.is_variadic and p.name not in stored]
        if not 0 < len(tested) <= _MOST_PARAMETERS or not self._is_eligible(function):
            return None
        for base in self._knowledge.index.hierarchy.overridden(function)[:1]:
            if not base.overloads:  # its callers go by the base's signatures, so it repeats them
                inherited = self.of(base) if self._knowledge.type_of(Slot(base, RETURN)) == result else None
                twin = inherited and function.parameters.get(inherited.parameter.name)
                return (twin, inherited.cases) if inherited and twin else None
        options = [(each, cases) for each in tested if (cases := self._cases(each, result))]
        return max(options, key=lambda option: len(option[1]), default=None)

    def _is_eligible(self, function: Function) -> bool:
        """Each override has to repeat the overloads, and a metaclass might see each definition."""
        knowledge, owner = self._knowledge, function.owner
        hierarchy = knowledge.index.hierarchy
        if function.body.yields or len(function.parent.bindings.get(function.name, ())) != 1:
            return False
        if owner is not None:
            ours = (cls for cls in hierarchy.mro(owner) if not cls.module.is_stdlib)
            metaclasses = {last_name(each.value) for cls in ours for each in cls.node.keywords}
            if hierarchy.has_unknown_base(owner) or metaclasses - {"ABCMeta"}:
                return False
            for override in hierarchy.overrides(function):
                is_alike = override.parameters.keys() == function.parameters.keys()
                if not is_alike or Slot(override, RETURN) not in knowledge.slots.open:
                    return False
        wrappers = [d for d in knowledge.decorators.applied_to(function) if d.name not in _BINDING_DECORATORS]
        return (
            knowledge.visibility.is_public(function)
            and knowledge.decorators.keeps_signature(function)
            and all(each.effect.is_plain_function for each in wrappers)
            and "abstractmethod" not in function.decorator_names
            and self._can_write(function)
        )

    def _cases(self, parameter: Parameter, result: Type) -> tuple[Case, ...]:
        declared = self._knowledge.type_of(Slot(parameter.function, parameter.name))
        constants, rest = _constants_and_rest(parameter, declared) if declared else ([], types.NEVER)
        slot = Slot(parameter.function, parameter.name)
        is_tested = set(self._knowledge.cached(tests_of_slot, slot).handled) - {NONE}
        others = [] if rest == types.NEVER else types.members(rest) if is_tested else [rest]
        if not constants and len(others) < 2:
            return ()
        values = [getattr(each, "value", None) for each in constants]
        assumed = [*zip(constants, values, strict=True), *((each, OTHER) for each in others)]
        returned = {
            given: self._returned(
                Assumption(
                    parameter.function,
                    parameter.name,
                    value,
                    values,
                    partial(self._is_instance, parameter.function, given),
                ),
                given,
                result,
            )
            for given, value in assumed
        }
        if types.union(returned.values()) != result:
            return ()  # the type has a member that the code does not explain
        # A `str` may be any of the constants, so it is left to the last signature.
        # A type variable may be too, but then carries the constant into its own result.
        open_ = [
            each
            for each in others
            if not isinstance(each, types.TypeVariable)
            and not all(self._knowledge.is_disjoint(constant, each) for constant in constants)
        ]
        if [returned.pop(each) for each in open_] == [NONE] and len(set(returned.values())) == 1:
            return ()  # the constants are just the valid arguments, and all give the same
        groups: dict[Type, list[Type]] = {}
        for given, found in returned.items():
            if found not in (result, types.NEVER):
                groups.setdefault(found, []).append(given)
        if len(groups) > _MOST_CASES or groups.keys() <= {NONE}:
            return ()
        default = _constant_type(parameter.default)
        cases = [Case(_folded(given), found, default in given) for found, given in groups.items()]
        if not all(self._knowledge.can_spell(parameter.function, each.argument) for each in cases):
            return ()
        return tuple(sorted(cases, key=lambda case: not case.is_default))

    def _is_instance(self, function: Function, given: Type, classes: ast.expr) -> bool | None:
        tested = types.union(tested_classes(self._knowledge, function, classes) or [types.ANY])
        if tested != types.ANY and self._knowledge.is_assignable(given, tested):
            return True
        return False if self._knowledge.is_disjoint(given, tested) else None

    def _returned(self, assumption: Assumption, given: Type, result: Type) -> Type:
        """The members of the result that can be returned under the assumption."""
        function, members = assumption.function, types.members(result)
        nodes, reaches_end = assumption.results()
        if reaches_end and self._knowledge.exits.runs_off_its_end(function):
            nodes.append(None)
        found: set[Type] = set()
        for node in nodes:
            value = NONE if node is None else self._knowledge.infer_inside(function, node)
            if isinstance(node, ast.Name) and node.id == assumption.subject:
                is_constant = assumption.value is not OTHER
                value = given if is_constant or value is None else types.without_none(value)
            possible = members
            if isinstance(node, ast.Call) and (argument := _argument(node, assumption.subject)):
                value = self._knowledge.result_with(function, node, argument, given)
                if last_name(node) in _LOOKUPS and argument is node.args[-1] and given != NONE:
                    possible = tuple(each for each in members if each != NONE)
            for each in types.alternatives(value or types.ANY):
                found.update(self._holding(function, each, node, possible))
        return types.union(each for each in members if each in found)

    def _holding(
        self, function: Function, value: Type, node: ast.expr | None, members: tuple[Type, ...]
    ) -> list[Type]:
        knowledge = self._knowledge
        if value == types.ANY:
            # What is returned alone here, and in a tuple elsewhere, is not that tuple.
            is_item = node is not None and ast.dump(node) in _tuple_items(function)
            # The `None` of a lookup stands for the key that is missing, not for an item.
            ruled_out = [*[types.TUPLE] * is_item, *[NONE] * isinstance(node, ast.Subscript)]
            return [each for each in members if not types.is_a(each, *ruled_out)]
        if value in members:
            return [value]
        value = knowledge.concrete(function, value)
        possible = [m for m in members if not knowledge.is_disjoint(value, knowledge.concrete(function, m))]
        return [m for m in possible if knowledge.is_assignable(value, m)] or possible or list(members)


def _argument(call: ast.Call, name: str) -> ast.expr | None:
    given = (*call.args, *(keyword.value for keyword in call.keywords))
    return next((each for each in given if isinstance(each, ast.Name) and each.id == name), None)


def _constants_and_rest(parameter: Parameter, declared: Type) -> tuple[list[Type], Type]:
    """The parameter's type as the constants that its function tells apart, and all else."""
    members = types.alternatives(declared)
    constants: list[Type] = [each for each in members if each == NONE or isinstance(each, Literal)]
    if types.BOOL in members:
        constants += map(types.literal, (False, True))
    compared = [types.literal(v) for v in compared_constants(parameter) if isinstance(v, str | bytes | int)]
    default = _constant_type(parameter.default)
    if compared and isinstance(default, Literal):
        compared.append(default)
    constants += (each for each in compared if each.kind in members)
    rest = types.union(each for each in members if each not in constants and each != types.BOOL)
    return list(dict.fromkeys(constants)), rest


def _constant_type(node: ast.expr | None) -> Type | None:
    if isinstance(node, ast.Constant) and node.value is None:
        return NONE
    return types.literal_of(node) if node else None


def _folded(given: Iterable[Type]) -> Type:
    """``bool`` for both of its values."""
    both, members = set(map(types.literal, (False, True))), list(given)
    return types.union(types.BOOL if both <= {*members} and each in both else each for each in members)


def _tuple_items(function: Function) -> set[str]:
    values = (each.value for each in function.body.returns if each.value)
    branches = (each for value in values for each in flow.branches(value))
    return {ast.dump(item) for each in branches if isinstance(each, ast.Tuple) for item in each.elts}
