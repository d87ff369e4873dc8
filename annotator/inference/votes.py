"""Counts existing and planned annotations, under the keys that a source of evidence chooses."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping

from typewright import types
from typewright.annotator.inference.dependencies import Dependencies
from typewright.annotator.model.plan import Slot
from typewright.types import Type

Grouping = Callable[[Slot], Iterable[Hashable]]
"""Gives the keys that a slot's annotation is counted under; None among them is no key."""
Tally = Mapping[Type, int]


class Votes:
    def __init__(self, dependencies: Dependencies, typed: Callable[[], Iterable[tuple[Slot, Type]]]) -> None:
        self._dependencies = dependencies
        self._typed = typed
        self._tallies: dict[Grouping, dict[Hashable, dict[Type, int]]] = {}

    def tally(self, grouping: Grouping, key: Hashable) -> Tally:
        if grouping not in self._tallies:
            self._tallies[grouping] = {}
            for slot, type_ in self._typed():
                self._count([grouping], slot, type_, 1)
        self._dependencies.read((grouping, key))
        return self._tallies[grouping].get(key, {})

    def add(self, slot: Slot, type_: Type, weight: int) -> list[Hashable]:
        """Count a planned annotation, or with -1 take it back. Gives the keys of the tallies that changed."""
        return self._count(self._tallies, slot, type_, weight)

    def _count(self, groupings: Iterable[Grouping], slot: Slot, type_: Type, weight: int) -> list[Hashable]:
        parameter = slot.parameter
        if parameter is not None and parameter.is_variadic:
            return []
        type_ = as_vote(slot, type_)
        changed: list[Hashable] = []
        for grouping in groupings:
            for key in filter(None, grouping(slot)):
                tally = self._tallies[grouping].setdefault(key, {})
                tally[type_] = tally.get(type_, 0) + weight
                changed.append((grouping, key))
        return changed


def as_vote(slot: Slot, type_: Type) -> Type:
    """``None`` in a parameter's type comes with its own default, and says nothing about another's."""
    if slot.parameter is None or not isinstance(type_, types.Union):
        return type_
    return types.union(member for member in type_.members if member != types.NONE)


def majority(tally: Tally, min_votes: int, min_share: float) -> Type | None:
    """The type with at least that many votes and that share of them, which must be over a half."""
    most = max(tally.values(), default=0)
    if most < min_votes or most < min_share * sum(tally.values()):
        return None
    return next(type_ for type_, count in tally.items() if count == most)
