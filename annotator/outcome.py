"""What an ``annotate`` run came to, for its report and for the steps of a release."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from typewright.annotator.inference.inference import Inference
from typewright.annotator.model.plan import (
    RETURN,
    Decision,
    Plan,
    Slot,
    VariableSlot,
)
from typewright.annotator.model.verification import Verification
from typewright.annotator.render.rendered import Rendered
from typewright.annotator.revisions import Revised, revisions
from typewright.annotator.safety.readers import ReaderCost
from typewright.annotator.solve.selection import Selection
from typewright.annotator.traces.observations import Observations
from typewright.index.index import Index
from typewright.index.symbols import Class, Module
from typewright.index.visibility import Visibility
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, display_path


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a run came to.

    Attributes:
        changes: The new text of the modules that were changed, or would be.
        unwritten: The new text of those that could not be written.
        skipped: The slots whose type could not be put in the text.
        findings: What planning found, at places in the original text.
        verification: What verification found, at places in the new text.
        unresolved: How often docstrings use each name that refers to nothing.
        readers: How many slots each reader of annotations keeps bare.
    """

    index: Index
    inference: Inference
    targets: Sequence[Module]
    selection: Selection
    plan: Plan
    changes: Mapping[Module, Rendered]
    unwritten: Mapping[Module, Rendered] = field(default_factory=dict)
    skipped: frozenset[Slot]
    findings: Sequence[Finding]
    verification: Verification
    failures: Sequence[TypewrightError]
    unresolved: Counter[str]
    readers: Sequence[ReaderCost] = ()
    observations: Observations | None
    has_tests: bool
    is_verified: bool
    is_written: bool = False

    @property
    def overloaded(self) -> int:
        return sum(len(each.overloads) for each in self.changes.values())

    @cached_property
    def unresolved_signatures(self) -> int:
        """The public functions on which ``get_type_hints`` would now miss a name."""
        functions = (function for each in self.changes.values() for function in each.unresolved)
        return sum(map(self._visibility.is_public, functions))

    @cached_property
    def variables(self) -> dict[VariableSlot, Decision]:
        """Those that get their annotation."""
        written = {variable for each in self.changes.values() for variable in each.variables}
        return {variable: each for variable, each in self.plan.variables.items() if variable in written}

    @cached_property
    def revised(self) -> list[Revised]:
        return revisions(self.plan, self.changes.values())

    @cached_property
    def _visibility(self) -> Visibility:
        return Visibility(self.index)

    def is_public(self, slot: Slot | VariableSlot) -> bool:
        if isinstance(slot, Slot):
            return self._visibility.is_public(slot.function)
        owner = slot.owner
        return isinstance(owner, Module | Class) and self._visibility.is_public_variable(owner, slot.name)

    def position(self, slot: Slot | VariableSlot) -> tuple[str, int, int]:
        """In the file as it now is on disk."""
        module = slot.function.module if isinstance(slot, Slot) else slot.scope.module
        changed = self.changes.get(module) if self.is_written else None
        return display_path(module.path), *(changed or Rendered(module, module.source)).position_of(slot)


def subject_of(slot: Slot | VariableSlot) -> str:
    if isinstance(slot, Slot):
        return f"{slot.function.qualname}: `{slot.parameter.starred_name if slot.parameter else RETURN}`"
    return f"{slot.owner.qualname or slot.owner.name}: the variable `{slot.name}`"
