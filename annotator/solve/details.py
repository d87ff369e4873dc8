"""Adds to a parameter's type what the body shows: keys, items, a callback's arguments, floats and paths."""

from __future__ import annotations

from typewright import types
from typewright.annotator.evidence.wording import by_name
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.implied import (
    called_as,
    meets_floats,
    needs_an_integer,
    takes_any_path,
)
from typewright.annotator.inference.parameters.items import item_of
from typewright.annotator.inference.parameters.reads import has_text_keys
from typewright.annotator.model.plan import Slot
from typewright.types import Named, Type, union

_COLLECTIONS = (types.LIST, types.SET, types.TUPLE, types.SEQUENCE, types.ITERABLE)
# A `Path` would drop the trailing separator that these may depend on.
_PARTS_OF_A_PATH = ("pattern", "prefix", "suffix")


def detailed(inference: Inference, slot: Slot, type_: Type, is_stated: bool) -> Type:
    """A type that a person stated only gains arguments; another may also become more general."""

    def one(member: Type) -> Type:
        if member in (types.DICT, types.MAPPING) and isinstance(member, Named):
            return member.of(types.STR, types.ANY) if inference.cached(has_text_keys, slot) else member
        if member in _COLLECTIONS and isinstance(member, Named) and (item := item_of(inference, slot)):
            return member.of(item, *[types.ELLIPSIS] * (member == types.TUPLE))
        if member == types.CALLABLE:
            return called_as(inference, slot)
        if member == types.INT and not is_stated:
            is_quantity = by_name(slot.name) == types.FLOAT and not needs_an_integer(inference, slot)
            return types.FLOAT if is_quantity or meets_floats(inference, slot) else member
        is_text = is_stated or slot.name.endswith(_PARTS_OF_A_PATH)
        if member == types.STR and not is_text and takes_any_path(inference, slot):
            return union([member, types.PATH_LIKE.of(types.STR)])
        return member

    return union(map(one, types.members(type_)))
