"""Widening a type to admit a value."""

from __future__ import annotations

from typewright import types
from typewright.types import NONE, Named, Type, union, widened
from typewright.types.system import TypeSystem


def widened_for(system: TypeSystem, type_: Type, value: Type, *, keep_kind: bool = False) -> Type:
    """A union of literals gains a literal; any other type gains the value's class.

    Lists and tuples merge into a ``Sequence``; with ``keep_kind``, not two lists or two tuples.
    """
    kinds = {getattr(member, "kind", None) for member in types.alternatives(type_)}
    if getattr(value, "kind", NONE) not in kinds:
        value = widened(value)
    if value == types.FLOAT and types.INT in types.members(type_):
        return union(value if member == types.INT else member for member in types.members(type_))
    sequences = [m for m in (*types.members(type_), value) if types.is_a(m, types.LIST, types.TUPLE)]
    is_one_kind = len({getattr(each, "name", "") for each in sequences}) == 1
    if len(sequences) == 2 and value in sequences and not (keep_kind and is_one_kind):
        items = (system.generics.arguments_as(each, types.SEQUENCE) for each in sequences)
        known = [item[0] for item in items if item and item[0] != types.ANY]
        merged = types.SEQUENCE.of(system.join(known)) if known else types.SEQUENCE
        return union(merged if member in sequences else member for member in types.members(type_))
    return union([type_, value])


def widened_at(system: TypeSystem, type_: Type, value: Type, part: Type | None) -> Type:
    """Widens one argument, such as the ``int`` of ``list[int]``; with no ``part``, the whole type."""
    if part is None:
        for member in types.members(type_):
            if loose := _with_any_where_different(system, member, value):
                return union(loose if each == member else each for each in types.members(type_))
        return system.join([widened_for(system, type_, value, keep_kind=True)])

    def opened(inner: Type) -> Type:
        if not isinstance(inner, Named):
            return inner
        return inner.of(*(system.join([arg, value]) if arg == part else arg for arg in inner.args))

    return types.transformed(type_, opened)


def _with_any_where_different(system: TypeSystem, container: Type, value: Type) -> Type | None:
    """``dict[Any, int]`` for ``dict[str, int]`` and ``dict[bytes, int]``: no other key type admits both."""
    if not isinstance(container, Named) or not types.is_a(container, types.DICT, types.MAPPING, types.SET):
        return None
    given = system.generics.arguments_as(value, container)
    if not given or len(given) != len(container.args):
        return None
    return container.of(
        *(
            own if other in (own, types.ANY) else types.ANY
            for own, other in zip(container.args, given, strict=True)
        )
    )
