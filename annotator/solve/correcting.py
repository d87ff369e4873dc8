"""Applies what verification has learnt to the answer for one slot."""

from __future__ import annotations

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.classes import as_named
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import CONTRADICTED, RETURN, Bare, Decision, Slot
from typewright.annotator.solve.result_types import is_usable_result
from typewright.types import Literal, Type
from typewright.types.printing import describe
from typewright.types.widening import widen, widen_argument

# A type that callers contradict in more ways than this was not nearly right.
_MOST_ADDED = 2


def corrected(
    knowledge: Knowledge, slot: Slot, decision: Decision, corrections: Corrections
) -> Decision | Bare:
    """The values that mypy found arriving are one more lower bound."""
    bounds = corrections.bounds.get(slot, ())
    wider = types.NEVER if any(each.replaces for each in bounds) else decision.type
    reason = ""
    for bound in bounds:
        before, value = wider, _as_named(knowledge, slot, bound.value)
        if bound.value == types.ANY:  # `X | Any` is how typeshed asks for no check for `None`
            wider = types.union([types.without_none(wider), types.ANY])
        elif bound.argument is None:
            wider = widen(knowledge, wider, value)
        else:
            wider = widen_argument(knowledge, wider, bound.argument, value)
        reason = reason or (bound.reason if wider != before else "")
    if wider != decision.type:
        if not _is_nearly_right(knowledge, slot, decision.type, wider):
            return Bare(CONTRADICTED, f"{describe(decision.type)} was withdrawn: {reason}")
        decision = decision._replace(type=wider, reason=f"{decision.reason}; widened because {reason}")
    return corrections.withdrawal(slot, decision) or decision


def _as_named(knowledge: Knowledge, slot: Slot, value: Type) -> Type:
    """One subclass that reaches ``extensions`` stands for every ``Extension``."""
    one = slot._replace(name=slot.name.removesuffix("s"))
    if slot.name == RETURN:
        return value
    return types.transformed(value, lambda part: as_named(knowledge, one, part, check=one == slot))


def _is_nearly_right(knowledge: Knowledge, slot: Slot, planned: Type, wider: Type) -> bool:
    added = [
        m for m in types.members(wider) if m not in types.members(planned) and not isinstance(m, Literal)
    ]
    if wider in (types.NONE, types.NEVER, types.ANY) or len(added) > _MOST_ADDED:
        return False
    if slot.name == RETURN and not is_usable_result(knowledge, slot.function, wider):
        return False
    return knowledge.can_spell(slot.function, wider)
