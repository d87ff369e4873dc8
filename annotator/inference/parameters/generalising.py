"""From the values that arrive at a parameter to the type that a person would give it.

``list[str]`` and ``tuple[str, str]`` become ``Iterable[str]`` if the body only loops over the value, and
``Sequence[str]`` if it takes its length too. ``Circle`` and ``Square`` become ``Shape`` if that has all that
the body uses.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.needs import supports
from typewright.annotator.inference.parameters.roles import is_hook
from typewright.annotator.inference.parameters.uses import Access, uses_of
from typewright.annotator.inference.simplifying import simplified
from typewright.annotator.model.plan import Slot
from typewright.types import ANY, ITERABLE, MAPPING, NONE, SEQUENCE, Named, Type
from typewright.types.widening import (
    COLLECTION,
    COLLECTIONS,
    ITERABLES,
    MAPPINGS,
    MUTABLE_MAPPING,
    SEQUENCES,
    SETS,
    widen,
)

MAX_MEMBERS = 4
_STREAM_KINDS = {"TextIOBase": "TextIO", "BufferedIOBase": "BinaryIO", "RawIOBase": "BinaryIO"}


def generalised(inference: Inference, slot: Slot, values: Iterable[Type]) -> Type | None:
    """Without ``None``, which is added like any other value that arrives. None if they are too diverse."""
    given = list(values)
    found = types.union(each for each in given if _is_choice(each))
    others = [each for each in given if not _is_choice(each) and each not in types.alternatives(found)]
    members = (m for each in others for m in types.members(types.widened(each)) if m not in (NONE, ANY))
    general = [general_form(inference, slot, as_stream(inference, m)) for m in dict.fromkeys(members)]
    if any(types.is_a(member, types.CALLABLE) for member in general):
        general = [types.CALLABLE if types.is_a(m, types.TYPE, types.CALLABLE) else m for m in general]
    if any(types.is_a(member, *MAPPINGS) for member in general):
        general = [_as_mapping(inference, member) for member in general]
    # An empty container says nothing of the items, so it comes last.
    for member in sorted(general, key=lambda member: not types.arguments(member)):
        found = widen(inference, found, member, functools.partial(supports, inference, slot))
    plain = simplified(inference, slot.function, found)
    is_plain = plain and plain != types.NEVER and len(types.members(types.widened(plain))) <= MAX_MEMBERS
    return plain if is_plain else None


def _as_mapping(inference: Inference, member: Type) -> Type:
    """Beside a ``dict``, a class of the project's own shows that any mapping will do."""
    kinds = (kind for kind in (MUTABLE_MAPPING, MAPPING) if inference.is_assignable(member, kind))
    return member if types.is_a(member, *MAPPINGS) else next(kinds, member)


def _is_choice(type_: Type) -> bool:
    return sum(isinstance(member, types.Literal) for member in types.alternatives(type_)) > 1


def as_stream(inference: Inference, member: Type) -> Type:
    """Any text file will do where one is passed, and any binary file."""
    cls = inference.annotations.class_of(member)
    line = inference.index.hierarchy.mro(cls) if cls else ()
    names = {_STREAM_KINDS.get(each.name, each.name) for each in line if each.module.is_stdlib}
    return next((types.special(name) for name in ("TextIO", "BinaryIO") if name in names), member)


def general_form(inference: Inference, slot: Slot, member: Type) -> Type:
    """A container as the most general kind that the code allows. A hook keeps the kind that it is given."""
    if not isinstance(member, Named) or not types.is_a(member, *COLLECTIONS, *MAPPINGS):
        return member
    uses = uses_of(inference, slot)
    access = Access.ANYTHING if inference.cached(is_hook, slot.function) else uses.access
    if types.is_a(member, *MAPPINGS):
        changed = types.DICT if member.name == "OrderedDict" else member.of()
        kind = {Access.ANYTHING: changed, Access.EXPOSE: MUTABLE_MAPPING}.get(access, MAPPING)
        return (MAPPING if member.name == "Mapping" else kind).of(*member.args)
    if access is Access.EXPOSE and member.name == "frozenset":
        access = Access.READ  # users cannot change it
    if _is_record(member, access, slot.name) and "__iter__" not in uses.attributes:
        return member
    if access is Access.ITERATE or slot.name == "iterable" or types.is_a(member, *ITERABLES):
        kind = types.ITERATOR if "__next__" in uses.attributes else ITERABLE
    elif member.name == "range" or (
        types.is_a(member, *SEQUENCES) and Access.READ <= access <= Access.EXPOSE
    ):
        kind = SEQUENCE
    elif access is Access.READ and types.is_a(member, *SETS) and "__getitem__" not in uses.attributes:
        kind = COLLECTION
    else:
        kind = member.of()
    has_items = member.args or member.name == "range"
    item = inference.operations.element(slot.function, member) if has_items else None
    return inference.operations.container(kind, [item])


def _is_record(collection: Named, access: Access, name: str) -> bool:
    """Whether it is a tuple whose items are told apart by their place."""
    items = collection.args
    is_fixed = types.is_a(collection, types.TUPLE) and bool(items) and types.ELLIPSIS not in items
    is_list = len(items) == 1 or (set(items) == {types.STR} and name.endswith("s"))
    return is_fixed and (len(set(items)) > 1 or (access is Access.ANYTHING and not is_list))
