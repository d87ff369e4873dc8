"""The callers that we know are a sample, so what is merely their habit is left out of a parameter's type.

Tests that pass ``type=int`` and ``type=bool`` show that it takes a class, not that it takes those two.
"""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.items import HOLDING_ANYTHING
from typewright.annotator.inference.parameters.reads import all_reads
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.types import ANY, ELLIPSIS, Named, Type, union

_INVARIANT = (types.LIST, types.SET, types.DICT)
_PLAIN_CLASSES = (types.BOOL, types.INT, types.FLOAT, types.STR, types.BYTES, types.TUPLE, *_INVARIANT)


def without_accidents(inference: Inference, slot: Slot, type_: Type) -> Type:
    def one(member: Type) -> Type:
        if not isinstance(member, Named) or not member.args:
            return member
        if types.is_a(member, types.TUPLE) and set(member.args) <= {types.TYPE, ELLIPSIS}:
            return member.of(types.TYPE, ELLIPSIS)
        if (
            types.is_a(member, types.TUPLE)
            and ELLIPSIS in member.args
            and not _needs_a_tuple(inference, slot)
        ):
            member = types.SEQUENCE.of(member.args[0])
        if slot.name in HOLDING_ANYTHING and not _has_own_class(inference, member):
            return member.of()
        # A `list[int | str]` would refuse a `list[str]`.
        is_mixed = types.is_a(member, *_INVARIANT) and len(types.members(member.args[-1])) > 1
        if is_mixed and not _is_choice(member.args[-1]):
            return member.of(*member.args[:-1], ANY) if member.args[:-1] else member.of()
        return member

    general = types.transformed(type_, lambda part: types.TYPE if _is_plain_class(part) else part)
    return union(map(one, types.members(general)))


def _needs_a_tuple(inference: Inference, slot: Slot) -> bool:
    """Whether it is added to another, put in a format, used as a key or told from other values."""
    holders = (parent(read) for _, read in inference.cached(all_reads, slot))
    is_used_so = any(isinstance(each, ast.BinOp | ast.Compare | ast.Return | ast.Tuple) for each in holders)
    return is_used_so or bool(set(inference.cached(tests_of_slot, slot).handled) - {types.NONE})


def _is_plain_class(type_: Type) -> bool:
    held = types.arguments(type_) if types.is_a(type_, types.TYPE) else ()
    return any(types.is_a(each, *_PLAIN_CLASSES) for arg in held for each in types.members(arg))


def _has_own_class(inference: Inference, type_: Type) -> bool:
    classes = map(inference.annotations.class_of, types.parts(type_))
    return any(cls and not cls.module.is_stdlib for cls in classes)


def _is_choice(type_: Type) -> bool:
    return all(isinstance(member, types.Literal) for member in types.members(type_))
