"""An unconditional ``assert``, or a test that raises, lists all that a parameter may be."""

from __future__ import annotations

from typewright.annotator import types
from typewright.annotator.aliases import aliased
from typewright.annotator.documentation import tidied
from typewright.annotator.evidence.proposal import Proposal
from typewright.annotator.knowledge import Knowledge
from typewright.annotator.plan import Slot
from typewright.annotator.uses import tests_of_slot


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    tests = knowledge.fact(tests_of_slot, slot)
    if not set(tests.demanded) - {types.NONE}:
        return None
    found = tidied(knowledge.fitting.join(tests.demanded), is_input=True)
    return Proposal(aliased(knowledge, slot.function, slot.name, found), f"line {tests.line} demands it")
