"""A parameter that is named after one of the project's classes or aliases, and is used as one."""

from __future__ import annotations

from typewright.annotator import types
from typewright.annotator.aliases import named_for
from typewright.annotator.evidence.proposal import Proposal
from typewright.annotator.inference.fitting import Fit
from typewright.annotator.knowledge import Knowledge
from typewright.annotator.plan import Slot
from typewright.annotator.reconciling import default_type
from typewright.annotator.usage import supports


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    function, parameter = slot.function, slot.parameter
    if parameter is None or parameter.is_variadic:
        return None
    vocabulary = knowledge.documentation.vocabulary
    found: types.Type | None = named_for(knowledge, function, slot.name)
    for spelling in vocabulary.spellings(slot.name.lower().replace("_", "")):
        found = found or vocabulary.meaning(function.module, spelling)
    default = default_type(knowledge, parameter)
    if found is None or (default and default != types.NONE and knowledge.fit(default, found) is Fit.NO):
        return None
    if not supports(knowledge, slot, found):
        return None
    return Proposal(found, f"it is named after `{types.describe(found)}`")
