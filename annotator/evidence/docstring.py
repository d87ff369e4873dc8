"""The type that the docstring gives, sharpened by its prose, the guards and the project's aliases."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.generalising import variable_for
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.documented.sharpening import sharpened
from typewright.annotator.evidence.returns import checked_result
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Confidence, Slot
from typewright.docstrings import prose


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    documented, parameter = knowledge.documentation.of(slot), slot.parameter
    if documented is None or documented.type is None:
        return None
    found: types.Type | None = documented.type
    if variable := variable_for(knowledge, slot, documented.type):
        return Proposal(variable, f"the docstring says `{documented.phrase}` both in and out", is_final=True)
    if slot.name == RETURN:
        found = checked_result(knowledge, slot.function, documented.type)
        if found and not slot.function.body.yields and prose.may_be_none(documented.text):
            found = types.union([found, types.NONE])
    elif parameter and parameter.is_variadic and types.is_a(found, types.TUPLE, types.LIST, types.SEQUENCE):
        found = knowledge.operations.element(slot.function, found)
    elif parameter:
        tests = knowledge.cached(tests_of_slot, slot)
        found = sharpened(
            knowledge, slot.function, slot.name, documented.type, documented.text, parameter.default, tests
        )
    confidence = Confidence.LOW if documented.is_prose else None
    return (
        Proposal(found, f"the docstring says `{documented.phrase}`", confidence=confidence) if found else None
    )
