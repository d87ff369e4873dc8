"""Counts existing and planned annotations, under the keys that a source of evidence chooses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from typewright.annotator import types
from typewright.annotator.plan import RETURN, Slot, slots_of
from typewright.annotator.types import Type

if TYPE_CHECKING:
    from typewright.annotator.knowledge import Knowledge

Ballots = Callable[["Knowledge", Slot], Iterable[Hashable]]
"""Gives the keys that a slot's annotation is counted under; None among them is no key."""
Tallies = dict[Hashable, Counter[Type]]


class Votes:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._tallies: dict[Ballots, Tallies] = {}

    def tally(self, ballots: Ballots, key: Hashable) -> Counter[Type]:
        if ballots not in self._tallies:
            self._tallies[ballots] = {}
            for slot, type_ in (*self._knowledge.fact(_existing), *self._knowledge.planned.items()):
                self._count(ballots, slot, type_)
        self._knowledge.dependencies.read((ballots, key))
        return self._tallies[ballots].get(key) or _NO_VOTES

    def add(self, slot: Slot, type_: Type) -> Iterator[Hashable]:
        """Count a newly planned annotation, and give the keys under which tallies that changed were read."""
        for ballots in self._tallies:
            yield from ((ballots, key) for key in self._count(ballots, slot, type_))

    def clear(self) -> None:
        self._tallies.clear()

    def _count(self, ballots: Ballots, slot: Slot, type_: Type) -> list[Hashable]:
        parameter = slot.parameter
        if parameter is not None and parameter.is_variadic:
            return []
        # `None` in a parameter's type comes with its own default, and says nothing about another's.
        vote = type_ if slot.name == RETURN else self._knowledge.fact(_vote, type_)
        keys = [key for key in ballots(self._knowledge, slot) if key is not None]
        tallies = self._tallies[ballots]
        for key in keys:
            if key not in tallies:
                tallies[key] = Counter()
            tallies[key][vote] += 1
        return keys


_NO_VOTES: Counter[Type] = Counter()


def _vote(knowledge: Knowledge, type_: Type) -> Type:
    kept = [member for member in types.members(type_) if member != types.NONE]
    return types.union(kept) if kept else type_


def _existing(knowledge: Knowledge) -> list[tuple[Slot, Type]]:
    return [
        (slot, found)
        for module in knowledge.index.modules
        if not module.is_stub
        for function in module.functions
        for slot in slots_of(function)
        if slot.annotation is not None and not function.overloads and (found := knowledge.type_of(slot))
    ]


def winner(tally: Counter[Type], fewest: int, share: float) -> Type | None:
    """The type with at least that many votes and that share of them, which must be over a half."""
    if not tally:
        return None
    best = max(tally, key=tally.__getitem__)
    return best if tally[best] >= fewest and tally[best] >= share * tally.total() else None
