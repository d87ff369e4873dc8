"""Counts existing and planned annotations, under the keys that a source of evidence chooses."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING

from typewright import types
from typewright.annotator.model.plan import Slot, slots_of
from typewright.types import Type

if TYPE_CHECKING:
    from typewright.annotator.inference.knowledge import Knowledge

Ballots = Callable[["Knowledge", Slot], Iterable[Hashable]]
"""Gives the keys that a slot's annotation is counted under; None among them is no key."""
Tally = Mapping[Type, int]


class Votes:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._tallies: dict[Ballots, dict[Hashable, dict[Type, int]]] = {}

    def tally(self, ballots: Ballots, key: Hashable) -> Tally:
        if ballots not in self._tallies:
            self._tallies[ballots] = {}
            for slot, type_ in (*self._knowledge.fact(_existing), *self._knowledge.planned.items()):
                self._count([ballots], slot, type_, 1)
        self._knowledge.dependencies.read((ballots, key))
        return self._tallies[ballots].get(key, {})

    def add(self, slot: Slot, type_: Type, weight: int) -> list[Hashable]:
        """Count a planned annotation, or with -1 take it back. Gives the keys of the tallies that changed."""
        return self._count(self._tallies, slot, type_, weight)

    def clear(self) -> None:
        self._tallies.clear()

    def _count(self, polls: Iterable[Ballots], slot: Slot, type_: Type, weight: int) -> list[Hashable]:
        parameter = slot.parameter
        if parameter is not None and parameter.is_variadic:
            return []
        # `None` in a parameter's type comes with its own default, and says nothing about another's.
        vote = type_ if parameter is None else self._knowledge.fact(_vote, type_)
        changed: list[Hashable] = []
        for ballots in polls:
            for key in filter(None, ballots(self._knowledge, slot)):
                tally = self._tallies[ballots].setdefault(key, {})
                tally[vote] = tally.get(vote, 0) + weight
                changed.append((ballots, key))
        return changed


def _vote(knowledge: Knowledge, type_: Type) -> Type:
    kept = [member for member in types.members(type_) if member != types.NONE]
    return types.union(kept) if kept else type_


def _existing(knowledge: Knowledge) -> list[tuple[Slot, Type]]:
    return [
        (slot, found)
        for module in knowledge.index.modules
        if not module.is_stub
        for function in module.functions
        if function.is_annotated
        for slot in slots_of(function)
        if slot.annotation is not None and not function.overloads and (found := knowledge.type_of(slot))
    ]


def winner(tally: Tally, fewest: int, share: float) -> Type | None:
    """The type with at least that many votes and that share of them, which must be over a half."""
    if not tally:
        return None
    most = max(tally.values())
    if most < fewest or most < share * sum(tally.values()):
        return None
    return next(type_ for type_, count in tally.items() if count == most)
