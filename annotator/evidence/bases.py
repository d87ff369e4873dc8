"""An override takes its base method's types. Where that has none, it takes what the overrides share."""

from __future__ import annotations

from collections.abc import Hashable

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.returns import checked_result, returned
from typewright.annotator.inference.flow import is_placeholder
from typewright.annotator.inference.votes import majority
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.symbols import Function
from typewright.types import Type
from typewright.types.generics import erased, substituted

_UNRELATED = frozenset({"__init__", "__new__", "__init_subclass__"})
# From each end of a long chain. The methods between take their types from those above them.
_BASES_ASKED = 10
_QUORUM = 2, 0.9  # the fewest votes, and the least share of them


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function = slot.function
    if function.owner is None or function.name in _UNRELATED:
        return None
    hierarchy = knowledge.index.hierarchy
    bases = hierarchy.overridden(function)
    for base in dict.fromkeys([*bases[:_BASES_ASKED], *bases[-_BASES_ASKED:]]):
        if found := _inherited(knowledge, slot, base):
            if slot.name == RETURN and _knows_better(knowledge, function, base, found):
                return None
            return Proposal(found, f"it overrides `{base.qualname}`")
    if slot.name in VAGUE_NAMES:
        return None
    if found := _from_overrides(knowledge, slot):
        return Proposal(found, "its overrides agree")
    if found := _from_family(knowledge, slot):
        return Proposal(found, f"the other implementations of `{function.name}` agree")
    return None


def _from_overrides(knowledge: Knowledge, slot: Slot) -> Type | None:
    function = slot.function
    if slot.name == RETURN and not is_placeholder(function):
        return None
    twins = [
        twin
        for other in knowledge.index.hierarchy.overrides(function)
        if (twin := matching_slot(slot, other))
    ]
    typed = [
        knowledge.rebind_to_scope(function, it, t.function) for t in twins if (it := knowledge.type_of(t))
    ]
    return typed[0] if len(set(typed)) == 1 and 2 * len(typed) > len(twins) else None


def _from_family(knowledge: Knowledge, slot: Slot) -> Type | None:
    groups = _groups(knowledge, slot)
    found = majority(knowledge.tally(_groups, *groups), *_QUORUM) if groups else None
    if found and slot.name == RETURN:
        found = None if found == types.NONE else checked_result(knowledge, slot.function, found)
    return found and knowledge.rebind_to_scope(slot.function, found, slot.function)


def _groups(knowledge: Knowledge, slot: Slot) -> list[Hashable]:
    root = slot.function.owner and knowledge.cached(_root, slot.function)
    return [(root, slot.name)] if root else []


def _root(knowledge: Knowledge, method: Function) -> Function | None:
    """The project's own method that heads a family of overrides."""
    hierarchy = knowledge.index.hierarchy
    line = hierarchy.overridden(method) or [method] * bool(hierarchy.overrides(method))
    return line[-1] if line and method.name not in _UNRELATED and not line[-1].module.is_stdlib else None


def _knows_better(knowledge: Knowledge, function: Function, base: Function, inherited: Type) -> bool:
    """``dict.copy`` returns a dict, but a subclass's ``copy`` may return its own kind."""
    if not base.module.is_stdlib or function.body.yields:
        return False
    return set(returned(knowledge, function)) == {types.SELF} and inherited != types.SELF


def matching_slot(slot: Slot, other: Function) -> Slot | None:
    """The same slot of a function with a like signature: by name, or by place if it was only renamed."""
    parameter = slot.parameter
    if parameter is None:
        is_alike = other.is_async == slot.function.is_async and other.is_property == slot.function.is_property
        return Slot(other, RETURN) if is_alike and not other.overloads else None
    twin = other.parameters.get(slot.name)
    if twin is None and len(other.arguments) == len(slot.function.arguments):
        twin = other.arguments[slot.function.arguments.index(parameter)]
        twin = None if twin.name in slot.function.parameters else twin
    if twin is None or twin.is_variadic != parameter.is_variadic or other.overloads:
        return None
    return Slot(other, twin.name)


def _inherited(knowledge: Knowledge, slot: Slot, base: Function) -> Type | None:
    twin = matching_slot(slot, base)
    found = twin and knowledge.type_of(twin)
    instance = knowledge.generics.instance(slot.function.owner) if slot.function.owner else None
    if found is None or instance is None or base.owner is None:
        return None
    if slot.name == RETURN and (
        found == types.NEVER or (found == types.NONE and _returns_a_value(slot.function))
    ):
        return None
    own = frozenset(knowledge.generics.variables(base.owner))
    found = erased(found, own)
    solution = knowledge.generics.solution_in(instance, base.owner)
    return found and erased(substituted(found, solution), knowledge.variables_in(slot.function))


def _returns_a_value(function: Function) -> bool:
    return any(
        each.value is not None and getattr(each.value, "value", 0) is not None
        for each in function.body.returns
    )
