"""The last resort: the type of a default, or of what the body puts in place of ``None``."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES, is_wider_elsewhere
from typewright.annotator.inference.parameters.arrivals import fallbacks
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.types import Type, widened

_SCALARS = (types.BOOL, types.INT, types.FLOAT, types.STR, types.BYTES)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    found = telling(_default(knowledge, slot))
    is_enough = found and (found == types.BOOL or not is_wider_elsewhere(knowledge, slot, found))
    return Proposal(found, "its default has that type") if found and is_enough else None


def of_fallback(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """A default that is no plain constant is one value among many, like a caller's."""
    default = _default(knowledge, slot)
    if default is None or telling(default) or slot.name in VAGUE_NAMES:
        return None
    values = [default if types.arguments(default) or default == types.CALLABLE else None]
    values += (each for each in fallbacks(knowledge, slot) if each != types.TUPLE)
    found = generalised(knowledge, slot, (each for each in values if each and each != types.OBJECT))
    return Proposal(found, "the value that it has by default is one") if found else None


def _default(knowledge: Knowledge, slot: Slot) -> Type | None:
    parameter = slot.parameter
    is_plain = parameter and slot.name not in ("default", "default_value")
    return knowledge.default_type(parameter) if parameter and is_plain else None


def telling(default: Type | None) -> Type | None:
    """The type that a default of this type stands for, if any."""
    if default is None:
        return None
    return widened(default) if widened(default) in _SCALARS or isinstance(default, types.Alias) else None
