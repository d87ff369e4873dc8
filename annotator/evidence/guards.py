"""An unconditional ``assert``, or a test that raises, lists all that a parameter may be."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.aliases import aliased
from typewright.annotator.documented.documentation import tidied
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.reads import reads_of
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic:
        return None
    tests = knowledge.cached(tests_of_slot, slot)
    if not set(tests.demanded) - {types.NONE}:
        return None
    found, holders = knowledge.join(tests.demanded), map(parent, knowledge.cached(reads_of, slot))
    is_unpacked = any(isinstance(h, ast.Assign) and isinstance(h.targets[0], ast.Tuple) for h in holders)
    if not (is_unpacked and types.STR in tests.demanded):  # its parts are not several such texts
        found = tidied(found, is_input=True)
    return Proposal(aliased(knowledge, slot.function, slot.name, found), f"line {tests.line} demands it")
