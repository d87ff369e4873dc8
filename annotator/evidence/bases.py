"""An override takes its base method's types. Where that has none, it takes what the overrides share."""

from __future__ import annotations

from collections.abc import Hashable

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.returns import checked_result, covering, from_body, returned
from typewright.annotator.inference.flow import is_placeholder
from typewright.annotator.inference.parameters.arrivals import CONSTRUCTORS
from typewright.annotator.inference.parameters.needs import supports
from typewright.annotator.inference.votes import majority
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot, at_same_place, matching_slot
from typewright.index.endings import falls_through
from typewright.index.symbols import Function
from typewright.types import Type
from typewright.types.assignability import Assignable
from typewright.types.generics import erased, substituted

# From each end of a long chain. The methods between take their types from those above them.
_BASES_ASKED = 10
_QUORUM = 2, 0.9  # the fewest votes, and the least share of them


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function = slot.function
    if function.owner is None or function.name in CONSTRUCTORS:
        return None
    hierarchy = knowledge.index.hierarchy
    getter = function.name == "__missing__" and knowledge.index.member(function.owner, "__getitem__")
    if isinstance(getter, Function) and (found := _inherited(knowledge, slot, getter)) and found != types.ANY:
        return Proposal(found, "it stands in for `__getitem__`")
    bases = hierarchy.overridden(function)
    for base in dict.fromkeys([*bases[:_BASES_ASKED], *bases[-_BASES_ASKED:]]):
        if found := _inherited(knowledge, slot, base):
            if slot.name == RETURN and _knows_better(knowledge, function, base, found):
                return None
            if slot.name != RETURN and not base.module.is_dependency and not supports(knowledge, slot, found):
                return None
            if slot.name == RETURN and knowledge.slots.is_solved(Slot(base, RETURN)):
                found = _own_part(knowledge, function, found)
            return Proposal(found, f"it overrides `{base.qualname}`")
    if slot.name in VAGUE_NAMES:
        return None
    if found := _from_overrides(knowledge, slot):
        reason = "its overrides agree"
    else:
        found, reason = _from_family(knowledge, slot), f"the other implementations of `{function.name}` agree"
    return Proposal(found, reason) if found and not _may_be_narrowed(knowledge, slot, found) else None


def _may_be_narrowed(knowledge: Knowledge, slot: Slot, found: Type) -> bool:
    """An override often takes a subclass of what its base takes, so one alone shows nothing."""
    cls = knowledge.annotations.class_of(types.without_none(found))
    if slot.name == RETURN or cls is None or len(knowledge.index.hierarchy.overrides(slot.function)) > 1:
        return False
    return any(not base.module.is_dependency for base in knowledge.index.hierarchy.mro(cls)[1:])


def _own_part(knowledge: Knowledge, function: Function, inherited: Type) -> Type:
    """A base method's ``None`` is often its own, and then says nothing of an override's."""
    may_be_none = is_placeholder(function) or any(
        each and types.NONE in types.members(each) for each in returned(knowledge, function)
    )
    return inherited if may_be_none or inherited == types.NONE else types.without_none(inherited)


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
    found = typed[0] if len(set(typed)) == 1 and 2 * len(typed) > len(twins) else None
    if slot.name != RETURN or not typed or None in typed:
        return found
    found = found or (covering(knowledge, function, typed) if len(typed) == len(twins) else None)
    # A hook that does nothing, and is not always replaced, does return `None`.
    is_hook = falls_through(function.node.body) and "abstractmethod" not in function.decorator_names
    heirs = knowledge.index.hierarchy.subclasses(function.owner) if function.owner else []
    is_used = any(knowledge.index.member(each, function.name) is function for each in heirs)
    return types.union([found, types.NONE]) if found and is_hook and is_used else found


def _from_family(knowledge: Knowledge, slot: Slot) -> Type | None:
    groups = _groups(knowledge, slot)
    found = majority(knowledge.tally(_groups, *groups), *_QUORUM) if groups else None
    if found and slot.name == RETURN:
        found = None if found == types.NONE else checked_result(knowledge, slot.function, found)
    return found and knowledge.rebind_to_scope(slot.function, found, slot.function)


def _groups(knowledge: Knowledge, slot: Slot) -> list[Hashable]:
    root = slot.function.owner and knowledge.cached(root_of, slot.function)
    return [(root, slot.name)] if root else []


def root_of(knowledge: Knowledge, method: Function) -> Function | None:
    """The project's own method that heads a family of overrides."""
    hierarchy = knowledge.index.hierarchy
    line = hierarchy.overridden(method) or [method] * bool(hierarchy.overrides(method))
    return (
        line[-1] if line and method.name not in CONSTRUCTORS and not line[-1].module.is_dependency else None
    )


def _knows_better(knowledge: Knowledge, function: Function, base: Function, inherited: Type) -> bool:
    """Whether the override's own body contradicts the base's result, or says more than one that we
    inferred or that a dependency has."""
    is_inferred = knowledge.slots.is_solved(Slot(base, RETURN)) and not knowledge.documentation.of(
        Slot(base, RETURN)
    )
    if not is_inferred and function.body.yields:
        return False
    own = from_body(knowledge, function)
    if own is None or own == types.NONE or not knowledge.can_spell(function, own):
        return False
    if is_inferred:
        return own != types.NEVER and not (isinstance(own, types.Named) and types.is_a(inherited, own))
    if not base.module.is_dependency:
        return not all(_may_fit(knowledge, member, inherited) for member in types.members(own))
    # `dict.copy` returns a dict, but a subclass's `copy` may return its own kind.
    return knowledge.is_disjoint(own, inherited) or (own == types.SELF and inherited != types.SELF)


def _may_fit(knowledge: Knowledge, value: Type, target: Type) -> bool:
    """An ``Iterable`` is no ``list``, but a ``list`` of unknown items may be any."""
    kinds = types.union(
        each.of() if isinstance(each, types.Named) else each for each in types.members(target)
    )
    is_of_its_kind = not isinstance(value, types.Named) or knowledge.is_assignable(value.of(), kinds)
    return is_of_its_kind and knowledge.assignable(value, target) is not Assignable.NO


def _inherited(knowledge: Knowledge, slot: Slot, base: Function) -> Type | None:
    twin = matching_slot(slot, base)
    found = knowledge.type_of(twin) if twin else _in_every_overload(knowledge, slot, base)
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


def _in_every_overload(knowledge: Knowledge, slot: Slot, base: Function) -> Type | None:
    """The key of ``get`` or ``pop``, whose overloads differ only in their other parameters."""
    twins = [at_same_place(slot, each) for each in base.overloads]
    found = {twin and knowledge.type_of(twin) for twin in twins}
    return found.pop() if len(found) == 1 else None


def _returns_a_value(function: Function) -> bool:
    return any(
        each.value is not None and getattr(each.value, "value", 0) is not None
        for each in function.body.returns
    )
