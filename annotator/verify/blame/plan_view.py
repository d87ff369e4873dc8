"""One round's plan, as the search for contradictions sees it: its types, and which may be blamed."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.sources import EVIDENCE_NAMES
from typewright.annotator.model.plan import Confidence, Decision, Plan, Slot, VariableSlot
from typewright.annotator.verify.blame.typetext import TypeReader, is_unplaced
from typewright.annotator.verify.drafts import Draft, called_as, is_checked
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import Site
from typewright.index.symbols import Function, Module, Scope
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
    """``open`` and ``variables`` have the decisions that may still be corrected.

    Attributes:
        targets: The modules that may be edited.
        must_pass: Whether new errors are forbidden. Finding out may take a run of a checker.
    """

    knowledge: Knowledge
    reader: TypeReader
    draft: Draft
    targets: Collection[Module]
    can_annotate: Callable[[VariableSlot, Type], bool]
    must_pass: Callable[[], bool]

    @property
    def plan(self) -> Plan:
        return self.draft.plan

    @property
    def open(self) -> Mapping[Slot, Decision]:
        return self.draft.written

    @property
    def variables(self) -> Mapping[VariableSlot, Decision]:
        return self.draft.variables

    @cached_property
    def opened(self) -> set[Function]:
        """The functions that get their first annotation, and so are checked from now on."""
        return {function for function in self.draft.functions if not function.is_annotated}

    @cached_property
    def changed_modules(self) -> set[Module]:
        return {slot.function.module for slot in self.open}

    @cached_property
    def slots_by_callee(self) -> dict[str, list[Slot]]:
        found: dict[str, list[Slot]] = {}
        for slot in self.open:
            found.setdefault(called_as(slot.function), []).append(slot)
        return found

    @cached_property
    def variable_groups(self) -> dict[Scope | str, list[tuple[VariableSlot, Type]]]:
        """A function's variables under that function, and the others under their names."""
        found: dict[Scope | str, list[tuple[VariableSlot, Type]]] = {}
        for variable, decision in self.variables.items():
            group = variable.owner if isinstance(variable.owner, Function) else variable.name
            found.setdefault(group, []).append((variable, decision.type))
        return found

    def decision(self, slot: Slot | VariableSlot) -> Decision | None:
        return self.draft.written.get(slot) if isinstance(slot, Slot) else self.draft.variables.get(slot)

    def trust(self, slot: Slot) -> Confidence:
        """The confidence of its own evidence. What it inherits would differ in a second run."""
        return self.knowledge.slots.trust.get(slot, self.open[slot].confidence)

    def is_guess(self, slot: Slot | VariableSlot) -> bool:
        return isinstance(slot, Slot) and slot in self.open and self.trust(slot) is Confidence.LOW

    def may_annotate(self, variable: VariableSlot) -> bool:
        if variable in self.draft.variables:
            return True
        is_ours = variable.scope.module in self.targets and is_checked(variable.scope, self.draft.functions)
        return is_ours and self.can_annotate(variable, types.ANY)

    def variable_at(self, error: Error) -> VariableSlot | None:
        """The variable whose new annotation is on the error's line."""
        found = error.rewritten.variables_at(error.said.line) if error.rewritten else ()
        return next((variable for variable in found if variable in self.variables), None)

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

    def _rank(self, slot: Slot) -> tuple[int, int]:
        evidence = self.open[slot].evidence
        return -self.trust(slot), EVIDENCE_NAMES.index(evidence) if evidence in EVIDENCE_NAMES else 0

    def is_closed_kwargs(self, slot: Slot) -> bool:
        return slot in self.open and types.is_a(self.open[slot].type, types.UNPACK)

    def may_be_attached(self, name: str) -> bool:
        """Whether the project gives something an attribute of that name, or has the name as a string."""
        return name in self.knowledge.cached(_attached)


def _attached(knowledge: Knowledge) -> frozenset[str]:
    texts = (module.source.text for module in knowledge.index.modules)
    return frozenset(set_ or quoted for text in texts for set_, quoted in _ATTACHED.findall(text))
