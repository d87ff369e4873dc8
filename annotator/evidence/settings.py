"""The ``parameter-types`` setting: a type for every parameter of a name."""

from __future__ import annotations

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.types import Type


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    found = slot.parameter and knowledge.cached(parameter_types).get(slot.name)
    return Proposal(found, f"`parameter-types` maps `{slot.name}`") if found else None


def parameter_types(knowledge: Knowledge) -> dict[str, Type]:
    table = dict(knowledge.settings.parameter_types)
    return knowledge.documentation.vocabulary.read_table("parameter-types", table)
