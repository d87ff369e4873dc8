"""The last resort: the type of a default, or of what the body puts in place of ``None``."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES, is_wider_elsewhere
from typewright.annotator.inference.parameters.arrivals import fallbacks
from typewright.annotator.inference.parameters.generalising import generalised
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Confidence, Slot
from typewright.types import Type, widened

_SCALARS = (types.BOOL, types.INT, types.FLOAT, types.STR, types.BYTES)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    parameter = slot.parameter
    if parameter is None or parameter.is_variadic or slot.name in ("default", "default_value"):
        return None
    default = knowledge.default_type(parameter)
    if found := telling(default):
        is_enough = found == types.BOOL or not is_wider_elsewhere(knowledge, slot, found)
        return Proposal(found, "its default has that type") if is_enough else None
    values = [default if types.arguments(default) else None, *fallbacks(knowledge, slot)]
    found = generalised(knowledge, slot, (each for each in values if each and each != types.OBJECT))
    if found is None or slot.name in VAGUE_NAMES:
        return None
    return Proposal(found, "the value that it has by default is one", confidence=Confidence.LOW)


def telling(default: Type | None) -> Type | None:
    """The type that a default of this type stands for, if any."""
    if default is None:
        return None
    return widened(default) if widened(default) in _SCALARS or isinstance(default, types.Alias) else None
