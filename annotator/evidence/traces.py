"""A slot has the types that a trace saw there. Tests show only part of the truth; the code adds to it."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.returns import merged, returned
from typewright.annotator.inference.parameters.arrivals import Origin, arrivals, family
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.inference.parameters.needs import needs
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.types import ANY, CALLABLE, NONE, Type


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    # What one override takes or gives, the method that it overrides should too.
    relatives = knowledge.cached(family, slot) if slot.parameter else _with_overrides(knowledge, slot)
    seen = list(dict.fromkeys(each for relative in relatives for each in knowledge.observed(relative)))
    if set(seen) <= {NONE, ANY} or (ANY in seen and not slot.parameter):
        return None
    found = _parameter(knowledge, slot, seen) if slot.parameter else _result(knowledge, slot, seen)
    return Proposal(found, "a trace saw that") if found else None


def _with_overrides(knowledge: Knowledge, slot: Slot) -> list[Slot]:
    return [slot, *(Slot(other, slot.name) for other in knowledge.index.hierarchy.overrides(slot.function))]


def _parameter(knowledge: Knowledge, slot: Slot, seen: list[Type]) -> Type | None:
    plain = (
        each.type for each in arrivals(knowledge, slot) if each.origin in (Origin.DEFAULT, Origin.TESTED)
    )
    values, wanted = [*seen, *plain], knowledge.cached(needs, slot)
    if CALLABLE in values and wanted <= {"__call__"}:
        values = [each for each in values if not types.is_a(each, types.TYPE)]
    found = generalised(knowledge, slot, values)
    # Where the body asks nothing of a vaguely named value, and tests pass unrelated ones, anything will do.
    is_mixed = ANY in seen or (found is not None and len(types.members(found)) > 1)
    takes_anything = slot.name in VAGUE_NAMES and not wanted and is_mixed
    return None if takes_anything else found


def _result(knowledge: Knowledge, slot: Slot, seen: list[Type]) -> Type | None:
    """With what is known of the paths that no test took."""
    function = slot.function
    paths = [] if function.body.yields else filter(None, returned(knowledge, function))
    known = [member for path in paths for member in types.members(path) if member != ANY]
    return merged(
        knowledge, function, [*(each for each in known if knowledge.can_spell(function, each)), *seen]
    )
