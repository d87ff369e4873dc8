"""What ``--revise`` has changed, for the report."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from typewright.annotator.model.plan import Confidence, Decision, Plan, Slot, VariableSlot
from typewright.annotator.render.rendered import Rendered
from typewright.types import Type
from typewright.types.printing import describe


class Revised(NamedTuple):
    slot: Slot | VariableSlot
    previous: Type
    decision: Decision

    @property
    def details(self) -> dict[str, object]:
        return {"previous": describe(self.previous), "reason": self.decision.reason}

    @property
    def is_signature(self) -> bool:
        return isinstance(self.slot, Slot) and self.decision.type == self.previous

    def message(self, subject: str) -> str:
        if isinstance(self.slot, Slot) and self.is_signature:
            return f"{self.slot.function.qualname}: its type comment becomes annotations"
        type_, evidence, reason, _ = self.decision
        old = "" if type_ == self.previous else f", in place of `{describe(self.previous)}`"
        return f"{subject} is `{describe(type_)}`{old} ({evidence}): {reason}"


def revisions(plan: Plan, changes: Iterable[Rendered]) -> list[Revised]:
    found: dict[Slot | VariableSlot, Revised] = {}
    written = {each.original: each for each in changes}
    for slot, type_ in (pair for each in written.values() for it in each.converted for pair in it.types):
        found[slot] = Revised(
            slot, type_, Decision(type_, "comments", "a type comment said so", Confidence.HIGH)
        )
    for slot, previous in plan.previous.items():
        rendered = written.get(slot.function.module)
        if rendered and slot in plan.decisions and slot not in rendered.skipped:
            found[slot] = Revised(slot, previous, plan.decisions[slot])
    return list(found.values())


def for_people(revised: Iterable[Revised]) -> list[Revised]:
    """Of the slots whose type only moves out of a comment, one for each function."""
    firsts: dict[object, Revised] = {}
    for each in revised:
        slot = each.slot
        firsts.setdefault(slot.function if isinstance(slot, Slot) and each.is_signature else slot, each)
    return list(firsts.values())
