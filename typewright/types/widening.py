"""Widening a type to admit a value."""

from __future__ import annotations

from typewright import types
from typewright.types import NONE, Type, union, widened
from typewright.types.system import TypeSystem


def widened_for(system: TypeSystem, type_: Type, value: Type) -> Type:
    """A union of literals gains a literal; any other type gains the value's class."""
    kinds = {getattr(member, "kind", None) for member in types.alternatives(type_)}
    if getattr(value, "kind", NONE) not in kinds:
        value = widened(value)
    if value == types.FLOAT and types.INT in types.members(type_):
        return union(value if member == types.INT else member for member in types.members(type_))
    sequences = [m for m in (*types.members(type_), value) if types.is_a(m, types.LIST, types.TUPLE)]
    if len(sequences) == 2 and value in sequences:
        items = (system.generics.arguments_as(each, types.SEQUENCE) for each in sequences)
        known = [item[0] for item in items if item and item[0] != types.ANY]
        merged = types.SEQUENCE.of(system.join(known)) if known else types.SEQUENCE
        return union(merged if member in sequences else member for member in types.members(type_))
    return union([type_, value])
