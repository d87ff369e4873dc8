"""One round's plan, as the search for contradictions sees it: its types, and which may be blamed."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.sources import EVIDENCE_NAMES
from typewright.annotator.model.plan import Decision, Plan, Slot
from typewright.annotator.verify.blame.typetext import TypeReader, is_unplaced
from typewright.annotator.verify.sites import Site
from typewright.types import Named, Type

_ATTACHED = re.compile(r"""\.(\w++) *+(?=(?::[^=\n]++)?(?:,[\w., ]++)?=(?!=))|["'](\w++)(?=["'])""")


@dataclass(frozen=True, slots=True)
class Contradiction:
    """Proof that a slot's planned type is wrong.

    Attributes:
        value: A type that the slot has to admit. Without one, all that can be done is to withdraw.
        part: The type inside the annotation that must admit it, such as the ``int`` of ``list[int]``.
        key: The keyword that must admit it, where the slot is a closed ``**kwargs``.
        rests_on: The planned slot that gave the value its type; if that one falls, so does the proof.
        statement: The ``return`` that gives the value.
    """

    slot: Slot
    reason: str
    value: Type | None = None
    part: Type | None = None
    key: str = ""
    rests_on: Slot | None = None
    statement: ast.AST | None = None


@dataclass(frozen=True)
class PlanView:
    """``open`` has the decisions that may still be corrected. ``must_pass``: new errors are not allowed."""

    knowledge: Knowledge
    reader: TypeReader
    plan: Plan
    open: Mapping[Slot, Decision]
    must_pass: bool

    def read(self, text: str, site: Site) -> Type | None:
        return self.reader.in_message(text, site.scope.module)

    def cannot_fit(self, value: Type, target: Type) -> bool:
        """Given that mypy refuses the value: whether every object of its type would be wrong."""
        return all(self._member_cannot_fit(member, target) for member in types.alternatives(value))

    def _member_cannot_fit(self, member: Type, target: Type) -> bool:
        if isinstance(member, Named) and is_unplaced(member):
            if any(each.name == member.name for group in self.plan.declarations.values() for each in group):
                return False  # a closed `**kwargs` is still a dict at run time
            names = (part.name for part in types.alternatives(target) if isinstance(part, Named))
            return all(name.rpartition(".")[2] != member.name for name in names)
        return self.knowledge.is_disjoint(member, target)

    def weakest(self, slots: Iterable[Slot | None]) -> Slot | None:
        """Of those that may be corrected, the first with the least trusted evidence."""
        return max((slot for slot in slots if slot and slot in self.open), key=self._rank, default=None)

    def _rank(self, slot: Slot) -> int:
        evidence = self.open[slot].evidence
        return EVIDENCE_NAMES.index(evidence) if evidence in EVIDENCE_NAMES else 0

    def is_closed_kwargs(self, slot: Slot) -> bool:
        return slot in self.open and types.is_a(self.open[slot].type, types.UNPACK)

    def may_be_attached(self, name: str) -> bool:
        """Whether the project gives something an attribute of that name, or has the name as a string."""
        return name in self.knowledge.cached(_attached)


def _attached(knowledge: Knowledge) -> frozenset[str]:
    texts = (module.source.text for module in knowledge.index.modules)
    return frozenset(set_ or quoted for text in texts for set_, quoted in _ATTACHED.findall(text))
