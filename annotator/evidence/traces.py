"""A slot has the types that a trace saw there. Tests show only part of the truth; the code adds to it."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.returns import merged, returned
from typewright.annotator.inference.parameters.arrivals import Origin, arrivals
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.types import ANY, NONE, Type


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    seen = list(knowledge.observed(slot))
    if ANY in seen or seen in ([], [NONE]):
        return None
    found = _parameter(knowledge, slot, seen) if slot.parameter else _result(knowledge, slot, seen)
    return Proposal(found, "a trace saw that") if found else None


def _parameter(knowledge: Knowledge, slot: Slot, seen: list[Type]) -> Type | None:
    others = (
        each.type for each in arrivals(knowledge, slot) if each.origin in (Origin.DEFAULT, Origin.TESTED)
    )
    return generalised(knowledge, slot, [*seen, *others])


def _result(knowledge: Knowledge, slot: Slot, seen: list[Type]) -> Type | None:
    """With what is known of the paths that no test took."""
    function = slot.function
    paths = [] if function.body.yields else filter(None, returned(knowledge, function))
    known = [member for path in paths for member in types.members(path) if member != ANY]
    return merged(knowledge, function, [*known, *seen])
