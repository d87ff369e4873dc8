"""How what a trace saw corrects what was inferred for the same slot."""

from __future__ import annotations

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.model.plan import Slot
from typewright.types import ANY, ELLIPSIS, Named, Type, union


def is_borne_out(inference: Inference, slot: Slot, inferred: Type) -> bool:
    """False for an inferred value that is unlike all that a trace saw there.

    Inference misses tests on the way, so such a value has more likely been ruled out than never been tried.
    If it does arrive, mypy proves that in verification.
    """
    seen = inference.observed(slot)
    if ANY in seen or all(each == types.NONE for each in seen):
        return True
    return any(
        types.is_a(inferred, each)
        or inference.is_assignable(each, inferred)
        or inference.common_base([each, inferred])
        for each in seen
        if isinstance(each, Named)
    )


def is_ruled_out(seen: Type, type_: Type) -> bool:
    """Some ``Iterator`` or ``Callable`` may be a ``str``; one that a trace could name no better is not."""
    is_abstract = isinstance(seen, Named) and seen.module == "collections.abc"
    members = types.alternatives(type_)
    return is_abstract and all(isinstance(each, Named) and each.module == "builtins" for each in members)


def with_observed_items(inference: Inference, slot: Slot, inferred: Type) -> Type:
    """``list[str]`` for an inferred ``list``, if that is what the trace saw."""
    seen = inference.observed(slot)
    return _filled(inferred, union(seen)) if seen else inferred


def _filled(inferred: Type, seen: Type) -> Type:
    def one(member: Type) -> Type:
        twin = next(
            (each for each in types.members(seen) if isinstance(each, Named) and types.is_a(member, each)),
            None,
        )
        if twin is None or not twin.args or not isinstance(member, Named):
            return member
        if not member.args:
            return twin
        if len(member.args) != len(twin.args) or (ELLIPSIS in member.args) != (ELLIPSIS in twin.args):
            return member
        pairs = zip(member.args, twin.args, strict=True)
        return member.of(*(theirs if ours == ANY else _filled(ours, theirs) for ours, theirs in pairs))

    return union(map(one, types.members(inferred)))
