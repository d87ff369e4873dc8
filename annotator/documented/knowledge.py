"""Everything that a source of evidence may ask: what the code shows, and what people wrote about it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable

from typewright.annotator.documented.documentation import Documentation
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.votes import Grouping, Tally, as_vote
from typewright.annotator.model.plan import Slot
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.index.symbols import Function, Module
from typewright.index.visibility import Visibility
from typewright.types import Type
from typewright.workspace.settings import Settings


class Knowledge(Inference):
    """Where the run cannot annotate a slot, its docstring stands in."""

    def __init__(self, index: Index, settings: Settings, can_spell: Callable[[Function, Type], bool]) -> None:
        super().__init__(index, Decorators(index, settings), lambda slot: self.documentation.plain_type(slot))
        self.settings = settings
        self.can_spell = can_spell
        self.documentation: Documentation = Documentation(index, self.annotations, settings)
        self.visibility = Visibility(index)
        self.stubs: dict[str, Module] = {}

    def tally(self, groups: Callable[[Knowledge, Slot], Iterable[Hashable]], key: Hashable) -> Tally:
        """The annotations of the slots that ``groups`` puts under the key."""
        return self.slots.votes.tally(self.cached(_grouping, groups), key)

    def without_own_vote(self, tally: Tally, slot: Slot) -> Tally:
        """A weaker source may have typed the slot already, which says nothing more."""
        planned = self.slots.planned.get(slot)
        own = planned and as_vote(slot, planned)
        return {each: count - (each == own) for each, count in tally.items()} if own else tally


def _grouping(knowledge: Knowledge, groups: Callable[[Knowledge, Slot], Iterable[Hashable]]) -> Grouping:
    return functools.partial(groups, knowledge)
