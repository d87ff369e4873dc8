"""A parameter that is named after one of the project's classes or aliases, and is used as one."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.aliases import named_for
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.inference.needs import is_converted_to, is_used_as, needs, supports
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.types import Type
from typewright.types.printing import describe


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    parameter = slot.parameter
    if parameter is None or parameter.is_variadic or slot.name in VAGUE_NAMES:
        return None
    found = _class(knowledge, slot) or _alias(knowledge, slot)
    default = knowledge.default_type(parameter)
    if found is None or (default and default != types.NONE and knowledge.is_disjoint(default, found)):
        return None
    return Proposal(found, f"it is named after `{describe(found)}`")


def _class(knowledge: Knowledge, slot: Slot) -> Type | None:
    """One word, such as ``value``, is the name of too many things to go by alone."""
    vocabulary = knowledge.documentation.vocabulary
    for spelling in vocabulary.spellings(slot.name.lower().replace("_", "")):
        found = vocabulary.meaning(slot.function.module, spelling)
        cls = knowledge.annotations.class_of(found)
        if found and cls and not cls.module.is_stdlib:
            is_at_hand = (
                knowledge.index.lookup(slot.function, spelling) is cls and cls.module is slot.function.module
            )
            is_likely = "_" in slot.name.strip("_") and (is_at_hand or knowledge.cached(needs, slot))
            if is_used_as(knowledge, slot, cls) or (is_likely and supports(knowledge, slot, found)):
                return found
    return None


def _alias(knowledge: Knowledge, slot: Slot) -> Type | None:
    found = named_for(knowledge, slot.function, slot.name)
    if found is None:
        return None
    holds_data = any(
        (cls := knowledge.annotations.class_of(member))
        and cls.name.lower() == slot.name.lower()
        and not is_converted_to(knowledge, slot, member)
        for member in types.alternatives(found)
    )
    return found if not holds_data and supports(knowledge, slot, found) else None
