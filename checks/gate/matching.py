"""Pairing a run's errors with known ones, one to one.

``Edits`` says whether an error and an entry can be a pair. The passes here only find the candidates, the most
alike first, so that an entry goes to the error that it was recorded for.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.edits import Edits
from typewright.checks.gate.messages import canonical
from typewright.checks.gate.occurrences import Occurrence

_Key = Callable[[Entry], Hashable]
_PLACES: tuple[_Key, ...] = (lambda it: (it.path, it.scope), lambda it: it.scope, lambda it: None)
# With each key, whether to try it on the parts of the error's expression too.
_LIKENESSES: tuple[tuple[_Key, bool], ...] = (
    (lambda it: (it.statement, it.expression, it.names, it.message), False),
    (lambda it: (it.expression, it.names, canonical(it.message)), False),
    (lambda it: (it.expression, it.names), True),
    (lambda it: it.expression, True),
    (lambda it: (it.statement, it.message), False),
    (lambda it: it.statement, False),
)


@dataclass(frozen=True)
class Outcome:
    """``duplicates`` has, by position in ``new``, a known error that could as well be the new one."""

    new: list[Occurrence]
    pairs: list[tuple[Entry, Occurrence]]
    unmatched: list[Entry]
    duplicates: dict[int, Occurrence]


def match(
    occurrences: Sequence[Occurrence],
    entries: Sequence[Entry],
    edits: Edits,
    age: Callable[[Occurrence], float],
) -> Outcome:
    """Of errors that fit one entry, that with the lowest ``age`` gets it."""
    matcher = _Matcher(occurrences, edits, age)
    left = list(entries)
    for place in _PLACES:
        stayed: list[Entry] = []
        if place is not _PLACES[0] and matcher.errors:
            stayed = [known for known in left if not edits.is_gone(known)]
            left = list(filter(edits.is_gone, left))
        for likeness, with_parts in _LIKENESSES:
            if left and matcher.errors:
                left = matcher.pair(left, place, likeness, with_parts=with_parts)
        left += stayed
    pairs, errors = matcher.pairs, matcher.errors
    # mypy prints a message once for each line, so wrapping a statement shows more errors, and joining fewer.
    if errors:
        covered = {_repeat(now.entry, now.place) for known, now in pairs if _is_taller(now.entry, known)}
        errors = {at: now for at, now in errors.items() if _repeat(now.entry, now.place) not in covered}
    if left:
        joined = {_repeat(known): now for known, now in pairs if _is_taller(known, now.entry)}
        pairs += [(known, joined[_repeat(known)]) for known in left if _repeat(known) in joined]
        left = [known for known in left if _repeat(known) not in joined]
    duplicates = {nth: matcher.duplicates[at] for nth, at in enumerate(errors) if at in matcher.duplicates}
    return Outcome(list(errors.values()), pairs, left, duplicates)


def _repeat(entry: Entry, place: str = "") -> Hashable:
    return place, entry.checker, entry.path, entry.scope, entry.code, entry.message, entry.statement


def _is_taller(first: Entry, second: Entry) -> bool:
    """An entry of format 1 has no height: under any checker, it stands for all repeats in its statement."""
    drops_repeats = first.checker.startswith("mypy") or not second.lines
    return drops_repeats and first.statement == second.statement and first.lines > second.lines


class _Matcher:
    """``errors`` are those without an entry yet. They and ``duplicates`` go by an occurrence's position."""

    def __init__(
        self, occurrences: Sequence[Occurrence], edits: Edits, age: Callable[[Occurrence], float]
    ) -> None:
        self._edits, self._age = edits, age
        self.errors = dict(enumerate(occurrences))
        self.pairs: list[tuple[Entry, Occurrence]] = []
        self.duplicates: dict[int, Occurrence] = {}

    def pair(self, entries: Iterable[Entry], place: _Key, likeness: _Key, *, with_parts: bool) -> list[Entry]:
        """Pair the errors and entries that agree in both keys, and return the entries that are left."""

        def key(entry: Entry) -> Hashable:
            return self._edits.kind(entry), place(entry), likeness(entry)

        errors_by_key: dict[Hashable, list[int]] = {}
        for number, error in self.errors.items():
            parts = error.parts if with_parts else ()
            forms = (error.entry._replace(expression=digest, names=names) for digest, names in parts)
            for each in {key(error.entry), *map(key, forms)}:
                errors_by_key.setdefault(each, []).append(number)
        entries_by_key: dict[Hashable, list[Entry]] = {}
        for known in entries:
            entries_by_key.setdefault(key(known), []).append(known)
        return [
            known
            for each, candidates in entries_by_key.items()
            for known in self._pair_group(errors_by_key.get(each, []), candidates)
        ]

    def _pair_group(self, numbers: list[int], candidates: list[Entry]) -> Iterator[Entry]:
        errors, explain, age = self.errors, self._edits.explain, self._age
        numbers = [number for number in numbers if number in errors]
        is_contested = len(numbers) > len(candidates)
        if is_contested:
            numbers = [at for at in numbers if any(explain(known, errors[at]) for known in candidates)]
            is_contested = len(numbers) > 1
        if is_contested:
            numbers.sort(key=lambda number: age(errors[number]))
        taken: list[tuple[Entry, Occurrence]] = []
        for known in candidates:
            chosen = next((number for number in numbers if explain(known, errors[number])), None)
            if chosen is None:
                yield known
            else:
                numbers.remove(chosen)
                taken.append((known, errors.pop(chosen)))
        self.pairs += taken
        for number in numbers if is_contested else ():
            error = errors[number]
            alike = (it for known, it in reversed(taken) if age(it) == age(error) and explain(known, error))
            if duplicate := next(alike, None):
                self.duplicates[number] = duplicate
