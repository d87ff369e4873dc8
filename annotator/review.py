"""Ranks the new public types by how likely each is to refuse a user's working code.

A risk is the product of three weights: what the type's form shuts out, how weak its evidence is, and how
much the name is used. They were fitted on the campaigns; docs/benchmarks.md has the result.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.arrivals import CONSTRUCTORS
from typewright.annotator.inference.parameters.needs import OF_EVERY_OBJECT, can_be_none, supports
from typewright.annotator.inference.parameters.roles import is_hook
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.model.plan import Confidence, Decision, Slot, VariableSlot
from typewright.index.symbols import Function
from typewright.types import ANY, NONE, Type
from typewright.types.printing import describe
from typewright.types.widening import COLLECTIONS, MAPPINGS, admits

_BY_CONFIDENCE = {Confidence.LOW: 1.0, Confidence.MEDIUM: 0.7, Confidence.HIGH: 0.4}
_SHARE_LISTED, _FEWEST_LISTED = 0.1, 10


class Refusal(NamedTuple):
    weight: float
    value: str


class Risk(NamedTuple):
    """``refuses`` names a value or a use that may well work, and that the type rules out."""

    slot: Slot | VariableSlot
    decision: Decision
    refuses: str


# For each class, what users often pass in its place.
_NEIGHBOURS: dict[Type, list[tuple[Type, Refusal]]] = {
    types.INT: [(types.FLOAT, Refusal(0.7, "`1.5`"))],
    types.FLOAT: [(types.Named("decimal", "Decimal"), Refusal(0.5, "`Decimal(1)`"))],
    types.STR: [
        (types.PATH_LIKE.of(types.STR), Refusal(0.7, '`Path("a")`')),
        (types.BYTES, Refusal(0.7, '`b"a"`')),
    ],
    types.BYTES: [(types.builtin("bytearray"), Refusal(1, "`bytearray(1)`"))],
    types.LIST: [(types.TUPLE, Refusal(2, "a tuple"))],
    types.TUPLE: [(types.LIST, Refusal(2, "a list"))],
    types.SET: [(types.builtin("frozenset"), Refusal(2, "a `frozenset`"))],
    types.DICT: [(types.MAPPING, Refusal(2, "a mapping that is not a `dict`"))],
    types.SEQUENCE: [(types.SET, Refusal(1, "a set"))],
}


def review_list(inference: Inference, public: Mapping[Slot | VariableSlot, Decision]) -> list[Risk]:
    """The riskiest tenth of the ``public`` annotations, the riskiest first."""
    scored: list[tuple[float, Risk]] = []
    for slot, decision in public.items():
        if ANY not in types.members(decision.type):
            refusal = max(_refusals(inference, slot, decision.type), key=lambda r: r.weight, default=None)
            if refusal:
                score = refusal.weight * _BY_CONFIDENCE[decision.confidence] * _popularity(inference, slot)
                scored.append((score, Risk(slot, decision, refusal.value)))
    scored.sort(key=lambda each: -each[0])
    return [risk for _, risk in scored[: max(int(_SHARE_LISTED * len(public)), _FEWEST_LISTED)]]


def _popularity(inference: Inference, slot: Slot | VariableSlot) -> float:
    """What the project's tests use most, its users do too."""
    name, index = slot.name, inference.index
    if isinstance(slot, Slot):
        owner = slot.function.owner
        name = owner.name if owner and slot.function.name in CONSTRUCTORS else slot.function.name
    uses = len(index.context_mentions.of(name))
    if isinstance(slot, Slot) and inference.cached(is_hook, slot.function):
        uses += 4 * len([*index.hierarchy.overrides(slot.function), slot.function])
    is_inherited = isinstance(slot, Slot) and _repeats_its_base(inference, slot.function)
    return math.log2(2 + uses) / (1 + 2 * is_inherited)


def _repeats_its_base(inference: Inference, function: Function) -> bool:
    return function.name not in CONSTRUCTORS and bool(inference.index.hierarchy.overridden(function))


def _refusals(inference: Inference, slot: Slot | VariableSlot, type_: Type) -> Iterator[Refusal]:
    kinds = [each for each in types.alternatives(type_) if each != NONE]
    if isinstance(slot, Slot) and slot.parameter:
        yield from _of_parameter(inference, slot, type_, kinds)
        return
    if kinds and types.admits_none(type_):
        yield Refusal(2, "any use without a check for `None`")
    elif len({types.widened(each) for each in kinds}) > 1:
        yield Refusal(2, f"a use as `{describe(kinds[0])}` without a check")
    if isinstance(slot, VariableSlot) and kinds:
        yield Refusal(1.5, "an assignment of another class")


def _of_parameter(inference: Inference, slot: Slot, type_: Type, kinds: list[Type]) -> Iterator[Refusal]:
    if not kinds or types.OBJECT in kinds or kinds == [types.BOOL]:
        return
    if types.is_a(type_, types.UNPACK):
        yield Refusal(0.6, "a keyword that it does not list")
        return
    is_list = len({types.widened(each) for each in kinds}) > 1  # a list of kinds is seldom complete
    if inference.cached(is_hook, slot.function):
        yield Refusal(2 + is_list, "an override whose parameter has a narrower type")
    found = [each for kind in kinds for each in _of_member(inference, slot, type_, kind)]
    may_lack_none = not types.admits_none(type_) and not types.is_a(type_, types.CALLABLE)
    if may_lack_none and can_be_none(inference, slot):
        found.append(Refusal(0.6, "`None`"))
    yield from found
    if is_list:
        yield Refusal(4, max(found).value if found else "a value of any other class")


def _of_member(inference: Inference, slot: Slot, type_: Type, member: Type) -> Iterator[Refusal]:
    if isinstance(member, types.Literal):
        yield Refusal(2, f"any other `{describe(types.widened(member))}`, even in a variable")
    if not isinstance(member, types.Named):
        return
    for other, refusal in _NEIGHBOURS.get(member.of(), ()):
        if not admits(inference, type_, other) and supports(inference, slot, other):
            yield refusal
    items = [each for each in member.args if each not in (ANY, types.ELLIPSIS)]
    if items and types.is_a(member, *COLLECTIONS, *MAPPINGS):
        yield Refusal(1.5, f"an item or key that is not `{describe(items[-1])}`")
    if items and types.is_a(member, types.CALLABLE):
        yield Refusal(1, "a function with another signature")
    if (cls := inference.annotations.class_of(member)) and cls.module.name not in ("builtins", "typing"):
        used = "`, `".join(sorted(uses_of(inference, slot).attributes - OF_EVERY_OBJECT)[:3])
        yield Refusal(1, f"an object of another class that has `{used}`" if used else "any other class")
