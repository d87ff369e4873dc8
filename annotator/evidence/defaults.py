"""The last resort: the type of a default value. ``None``, sentinels and empty containers say nothing."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import is_wider_elsewhere
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.types import Type, widened

_SCALARS = (types.BOOL, types.INT, types.FLOAT, types.STR, types.BYTES)


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    found = telling(knowledge.default_type(slot.parameter)) if slot.parameter else None
    if found is None or slot.name in ("default", "default_value"):
        return None
    if found != types.BOOL and is_wider_elsewhere(knowledge, slot, found):
        return None
    return Proposal(found, "its default has that type")


def telling(default: Type | None) -> Type | None:
    """The type that a default of this type stands for, if any."""
    if default is None:
        return None
    return widened(default) if widened(default) in _SCALARS or isinstance(default, types.Alias) else None
