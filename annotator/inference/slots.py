"""The type of each slot. Existing and planned annotations look alike here, so that a second run, which
finds the planned ones in the source, comes to the same conclusions."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Hashable, Iterable

from typewright import types
from typewright.annotator.inference.dependencies import Dependencies
from typewright.annotator.inference.new_names import EITHER_TEXT, is_shorthand, is_text_variable
from typewright.annotator.inference.votes import Votes
from typewright.annotator.model.plan import Confidence, Overloads, Slot, slots_of
from typewright.index.symbols import Function, Role
from typewright.types import Named, Type
from typewright.types.system import TypeSystem

_CORRECTED = "corrected"


class SlotTypes:
    """``open`` has the slots that the run may annotate; ``planned``, the types chosen so far.

    ``assumed`` has those that it solves as well, but does not write.
    ``previous`` has what a slot that may be revised says while nothing else is planned for it.
    ``trust`` has the confidence of the evidence for a planned or refused type, apart from what that read.
    ``fallback`` gives the type of a bare slot that the run cannot annotate.
    ``overloads`` gives the planned ones, and ``splits`` says whether a result would get any.
    """

    def __init__(self, system: TypeSystem, fallback: Callable[[Slot], Type | None]) -> None:
        self.open: dict[Slot, None] = {}
        self.assumed: dict[Slot, None] = {}
        self.previous: dict[Slot, Type] = {}
        self.planned: dict[Slot, Type] = {}
        self.confidence: dict[Slot, Confidence] = {}
        self.trust: dict[Slot, Confidence] = {}
        self.corrected: set[Slot] = set()
        self.arrived: dict[Slot, Type] = {}
        self._variables: dict[ast.AST, Type] = {}
        self._adopted: dict[ast.AST, Type] = {}
        self.dependencies = Dependencies()
        self.votes = Votes(self.dependencies, lambda: [*self._existing, *self.planned.items()])
        self.overloads: Callable[[Function], Overloads | None] = lambda function: None
        self.splits: Callable[[Function, Type], bool] = lambda function, result: False
        self._system = system
        self._fallback = fallback
        self._fixed: dict[Slot, Type | None] = {}

    def is_solved(self, slot: Slot) -> bool:
        """Whether this run works out its type."""
        return slot in self.open or slot in self.assumed

    def type_of(self, slot: Slot) -> Type | None:
        if slot in self.open or slot in self.assumed:
            self.dependencies.read(slot, self.confidence.get(slot, Confidence.HIGH))
            return self.planned.get(slot) or self._known_before(slot)
        if slot not in self._fixed:
            self._fixed[slot] = self._written(slot)
        return self._fixed[slot]

    def stated(self, slot: Slot) -> Type | None:
        """The slot's annotation, or else its documented type. No plan changes it."""
        return (
            (self._known_before(slot) or self._fallback(slot)) if self.is_solved(slot) else self.type_of(slot)
        )

    def as_written(self, slot: Slot, asker: Slot) -> Type | None:
        """The planned type, if a correction may keep ``asker`` bare: a second run would find it written."""
        self.dependencies.read((_CORRECTED, asker))
        return self.type_of(slot) if asker in self.corrected and slot in self.open else None

    def note_corrected(self, slots: Iterable[Slot]) -> list[Hashable]:
        fresh = [slot for slot in slots if slot not in self.corrected]
        self.corrected.update(fresh)
        return self.dependencies.changed([(_CORRECTED, slot) for slot in fresh])

    def _known_before(self, slot: Slot) -> Type | None:
        found = self.previous.get(slot)
        return None if found is None or found == types.ANY else as_read_back(found)

    def restate(self, slot: Slot, type_: Type) -> list[Hashable]:
        was, self.previous[slot] = self.previous[slot], type_
        return self.dependencies.changed([slot] if was != type_ else [])

    def value_of(self, slot: Slot) -> Type | None:
        """As ``type_of``, but a bare parameter holds what is known to arrive there, or anything else."""
        if (found := self.type_of(slot)) or slot not in self.arrived:
            return found
        self.dependencies.doubt(Confidence.MEDIUM)
        return types.union([self.arrived[slot], types.ANY])

    def learn(self, slot: Slot, type_: Type, confidence: Confidence = Confidence.HIGH) -> list[Hashable]:
        """Plan an annotation, and give the keys of the answers that may now be different."""
        type_ = self.planned[slot] = as_read_back(type_)
        self.confidence[slot] = confidence
        return self.dependencies.changed([slot, *self.votes.add(slot, type_, 1)])

    def of_variable(self, target: ast.AST) -> Type | None:
        """The annotation that verification has settled for an assignment's target."""
        self.dependencies.read(target)
        return self._variables.get(target) or self._adopted.get(target)

    def adopt_variables(self, planned: Iterable[tuple[ast.AST, Type]]) -> list[Hashable]:
        """Let planned annotations stand for their variables' values from now on, as once written."""
        fresh = {target: as_read_back(type_) for target, type_ in planned if target not in self._adopted}
        self._adopted |= fresh
        return self.dependencies.changed(list(fresh))

    def learn_variables(self, settled: Iterable[tuple[ast.AST, Type]]) -> list[Hashable]:
        old, new = self._variables, {target: as_read_back(type_) for target, type_ in settled}
        self._variables = new
        return self.dependencies.changed(
            [target for target in old | new if old.get(target) != new.get(target)]
        )

    def note_arrivals(self, slot: Slot, type_: Type | None) -> list[Hashable]:
        """Let values flow through a bare parameter."""
        if type_ is None:
            del self.arrived[slot]
        else:
            self.arrived[slot] = type_
        return self.dependencies.changed([slot])

    def unlearn(self, slot: Slot) -> list[Hashable]:
        self.confidence.pop(slot, None)
        return self.dependencies.changed([slot, *self.votes.add(slot, self.planned.pop(slot), -1)])

    def _written(self, slot: Slot) -> Type | None:
        if slot in self.previous:
            return as_read_back(self.previous[slot])
        if slot.annotation is None:
            return self._fallback(slot) if slot.function.module.role is Role.PROJECT else None
        found = self._system.annotations.read_in_signature(slot.function, slot.annotation)
        if found and _is_chosen_text(found):  # the run that wrote it had solved without it
            return None
        return found and as_read_back(found)

    @functools.cached_property
    def _existing(self) -> list[tuple[Slot, Type]]:
        return [
            (slot, found)
            for module in self._system.index.modules
            if not module.is_stub
            for function in module.functions
            if function.is_annotated or (self.previous and function.has_type_comment)
            for slot in slots_of(function)
            if (slot.annotation is not None or slot in self.previous) and not self.is_solved(slot)
            if not function.overloads and (found := self.type_of(slot))
        ]


def as_read_back(type_: Type) -> Type:
    return types.transformed(type_, _without_filler)


def _is_chosen_text(type_: Type) -> bool:
    return types.is_partial(type_) and any(map(is_text_variable, types.members(type_)))


def _without_filler(part: Type) -> Type:
    """``list[Any]`` is how a plain ``list`` gets written, and must read back as the same type."""
    if is_shorthand(part):
        return as_read_back(part.meaning)
    if _is_chosen_text(part):
        return types.union(EITHER_TEXT if is_text_variable(each) else each for each in types.members(part))
    if not isinstance(part, Named) or not part.args or not set(part.args) <= {types.ANY, types.ELLIPSIS}:
        return part
    return part if types.is_a(part, types.TUPLE) and types.ELLIPSIS not in part.args else part.of()
