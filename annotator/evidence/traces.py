"""A slot has the types that a trace saw there. Tests show only part of the truth; the code adds to it."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.returns import merged, returned
from typewright.annotator.inference.observed import without_given_items
from typewright.annotator.inference.parameters.arrivals import Origin, arrivals, family
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.roles import takes_any_arguments
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.inference.provenance import Given, given_back
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.types import ANY, CALLABLE, NONE, Type


def of_parameter(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    seen = _seen(knowledge, knowledge.cached(family, slot)) if knowledge.has_trace else []
    if not seen or slot.parameter is None or takes_any_arguments(slot.parameter):
        return None
    own = (Origin.DEFAULT, Origin.TESTED)
    values = [*seen, *(each.type for each in arrivals(knowledge, slot) if each.origin in own)]
    uses = uses_of(knowledge, slot)
    if CALLABLE in values and uses.attributes <= {"__call__"}:
        values = [each for each in values if not types.is_a(each, types.TYPE)]
    found = generalised(knowledge, slot, values)
    # An object that a test made up shows that a vaguely named value may be anything.
    if found is None or (slot.name in VAGUE_NAMES and ANY in seen and not uses.attributes):
        return None
    return Proposal(found, "a trace saw that")


def of_result(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """With what is known of the paths that no test took. What follows from the input is left unknown."""
    function = slot.function
    overrides = (Slot(other, slot.name) for other in knowledge.index.hierarchy.overrides(function))
    seen = _seen(knowledge, [slot, *overrides])
    if not seen or ANY in seen or given_back(knowledge, function) is Given.WHOLE:
        return None
    paths = [] if function.body.yields else filter(None, returned(knowledge, function))
    known = [
        m for path in paths for m in types.members(path) if m != ANY and knowledge.can_spell(function, m)
    ]
    found = merged(knowledge, function, [*known, *without_given_items(knowledge, function, seen)])
    return Proposal(found, "a trace saw that") if found else None


def _seen(knowledge: Knowledge, relatives: list[Slot]) -> list[Type]:
    """What one override takes or gives, the method that it overrides should too."""
    seen = list(dict.fromkeys(each for relative in relatives for each in knowledge.observed(relative)))
    return [] if set(seen) <= {NONE, ANY} else seen
