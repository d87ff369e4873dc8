"""When evidence may replace an ``Any`` that is already written.

Its author may have meant it, and users may rely on it. So it takes more than a bare slot does.
"""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.parameters.arrivals import CONSTRUCTORS
from typewright.annotator.inference.parameters.uses import Demand, uses_of
from typewright.annotator.model.evidence import EvidenceKind
from typewright.annotator.model.plan import Slot, matching_slot
from typewright.types import ANY, Named, Type
from typewright.types.filling import filled
from typewright.types.widening import COLLECTIONS, MAPPINGS, unrelated_kinds


def replacement(knowledge: Knowledge, slot: Slot, previous: Type, answer: Type, kind: EvidenceKind) -> Type:
    """The previous type, with as much of the answer in place of its ``Any`` as the evidence bears."""
    function = slot.function
    bases = [] if function.name in CONSTRUCTORS else knowledge.index.hierarchy.overridden(function)
    inherited = (matching_slot(slot, base) for base in bases)
    if kind is EvidenceKind.GUESS or any(each and _is_any(knowledge, each) for each in inherited):
        return previous  # an override promises what its base does
    if kind is EvidenceKind.INHERITED and slot.parameter and not bases:
        return previous  # an override may take less than its base
    if kind.is_stated:
        return filled(knowledge, previous, answer)
    if slot.parameter is None:
        # `dict[str, Any]` leaves room for the keys that a subclass, a user or a later release adds.
        is_open = previous != ANY and knowledge.visibility.is_public(function)
        return filled(knowledge, previous, types.transformed(answer, _without_values) if is_open else answer)
    uses = uses_of(knowledge, slot)
    if types.without_none(previous) != ANY:
        is_collection = any(types.is_a(each, *COLLECTIONS) for each in types.members(previous))
        is_needed = is_collection and uses.item_demand is Demand.USED
        return filled(knowledge, previous, answer) if is_needed else previous
    # A body that tells classes apart, or gets several and needs nothing of them, takes anything.
    needs_nothing = not (uses.attributes or uses.limits or uses.computes)
    if uses.branches or (needs_nothing and unrelated_kinds(knowledge, answer) > 1):
        return previous
    if uses.item_demand is not Demand.USED:
        answer = types.union(_without_items(each) for each in types.members(answer))
    return filled(knowledge, previous, answer)


def _is_any(knowledge: Knowledge, slot: Slot) -> bool:
    is_written = slot.annotation is not None or slot in knowledge.slots.previous
    return is_written and types.without_none(knowledge.type_of(slot) or ANY) == ANY


def _without_items(type_: Type) -> Type:
    return (
        type_.of() if isinstance(type_, Named) and types.is_a(type_, *COLLECTIONS) else _without_values(type_)
    )


def _without_values(type_: Type) -> Type:
    is_mapping = isinstance(type_, Named) and types.is_a(type_, *MAPPINGS) and type_.args
    return type_.of(type_.args[0], ANY) if isinstance(type_, Named) and is_mapping else type_
