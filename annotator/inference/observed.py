"""How what a trace saw corrects what was inferred for the same slot."""

from __future__ import annotations

from collections.abc import Sequence

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.provenance import Given, given_back
from typewright.annotator.model.plan import Slot
from typewright.index.symbols import Function
from typewright.types import ANY, ELLIPSIS, Named, Type, union


def is_borne_out(inference: Inference, slot: Slot, inferred: Type) -> bool:
    """False for an inferred value that is unlike all that a trace saw there.

    Inference misses tests on the way, so such a value has more likely been ruled out than never been tried.
    If it does arrive, mypy proves that in verification.
    """
    seen = inference.observed(slot)
    if ANY in seen or inferred == types.NONE or all(each == types.NONE for each in seen):
        return True
    return any(
        types.is_a(inferred, each)
        or inference.fits_covariantly(each, inferred)
        or inference.common_base([each, inferred])
        for each in seen
        if isinstance(each, Named)
    )


def with_observed_items(inference: Inference, slot: Slot, inferred: Type) -> Type:
    """``list[str]`` for an inferred ``list``, if that is what the trace saw."""
    seen = inference.observed(slot)
    return _filled(inferred, union(without_given_items(inference, slot.function, seen))) if seen else inferred


def without_given_items(inference: Inference, function: Function, seen: Sequence[Type]) -> Sequence[Type]:
    """The results that were seen, less the items that only show what the tests put in."""
    if given_back(inference, function) is Given.NOTHING:
        return seen

    def emptied(result: Type) -> Type:
        if not isinstance(result, Named) or not result.args:
            return result
        is_record = types.is_a(result, types.TUPLE) and ELLIPSIS not in result.args
        return result.of(*[ANY] * len(result.args)) if is_record else result.of()

    return [emptied(each) for each in seen]


def _filled(inferred: Type, seen: Type) -> Type:
    def one(member: Type) -> Type:
        twin = next(
            (each for each in types.members(seen) if isinstance(each, Named) and types.is_a(member, each)),
            None,
        )
        if twin is None or not twin.args or not isinstance(member, Named):
            return member
        if not member.args:  # the length of a tuple of unknown items may follow from the input too
            return member if set(twin.args) == {ANY} else twin
        if len(member.args) != len(twin.args) or (ELLIPSIS in member.args) != (ELLIPSIS in twin.args):
            return member
        pairs = zip(member.args, twin.args, strict=True)
        return member.of(*(theirs if ours == ANY else _filled(ours, theirs) for ours, theirs in pairs))

    return union(map(one, types.members(inferred)))
