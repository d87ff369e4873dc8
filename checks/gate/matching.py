"""Pairing a run's errors with known ones, one to one. Each pass forgives one kind of edit, never two."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.messages import canonical, changed_names
from typewright.checks.gate.occurrences import Occurrence
from typewright.checks.gate.reading import Outline

_QUALIFIER = re.compile(r"\b(?:\w+\.)+(?=\w)")
_QUOTED_NAME = re.compile(r'["`](\w+)["`]')
_COMPARED = Entry._fields.index("lines")  # reformatting leaves an entry up to date
_Condition = Literal["moved", "name gone", "same meaning", "other version"]


@dataclass(frozen=True)
class _Pass:
    """``key`` is what must be equal, beside the checker and the code. ``_Matcher._meets`` has the rest."""

    key: Callable[[Entry], Hashable]
    conditions: tuple[_Condition, ...] = ()


_PASSES = (
    _Pass(lambda it: (it.path, it.scope, it.message, it.statement, it.exact)),
    _Pass(lambda it: (it.path, it.scope, it.exact, canonical(it.message))),  # a neighbouring argument edited
    _Pass(lambda it: (it.path, it.scope, it.exact), ("same meaning",)),  # a type renamed or moved
    _Pass(lambda it: (it.path, it.scope, it.loose, it.message)),  # a variable renamed
    _Pass(lambda it: (it.path, it.scope, it.loose), ("name gone",)),  # one that the message names
    _Pass(lambda it: (it.path, it.scope, it.exact), ("other version",)),  # reworded
    _Pass(lambda it: (it.path, it.scope, it.statement), ("other version",)),  # and pointing elsewhere
    # The same statement elsewhere. The most similar goes first.
    _Pass(lambda it: (it.statement, it.exact, it.scope, it.message), ("moved",)),
    _Pass(lambda it: (it.statement, it.exact, it.path, it.message), ("moved",)),
    _Pass(lambda it: (it.statement, it.exact, it.path), ("moved", "same meaning")),
    _Pass(lambda it: (it.statement, it.exact), ("moved", "same meaning")),
    _Pass(lambda it: (it.statement, it.scope), ("moved", "other version")),
    _Pass(lambda it: (it.statement, it.path), ("moved", "other version")),
)
# Format 1 knows an error by its whole statement, and forgives any wording.
_FORMAT_1_PASSES = (
    _Pass(lambda it: it),
    _Pass(lambda it: (it.path, it.scope, it.exact, it.loose)),
    _Pass(lambda it: (it.path, it.scope, it.exact)),
    _Pass(lambda it: (it.path, it.scope, it.loose, it.message)),
    _Pass(lambda it: (it.path, it.scope, it.loose), ("name gone",)),
    _Pass(lambda it: (it.exact, it.scope, it.message), ("moved",)),
    _Pass(lambda it: (it.exact, it.path, it.message), ("moved",)),
    _Pass(lambda it: (it.exact, it.scope), ("moved",)),
    _Pass(lambda it: (it.exact, it.path, it.scope.rpartition(".")[2]), ("moved",)),
    _Pass(lambda it: (it.exact, it.path), ("moved",)),
    _Pass(lambda it: (it.exact, _QUALIFIER.sub("", it.message)), ("moved",)),
    _Pass(lambda it: (it.exact, it.loose), ("moved",)),
)


@dataclass(frozen=True)
class Today:
    """What matching asks about the project as it is now.

    Attributes:
        outline: Reads the file of an entry's path.
        age: Lowest for the oldest line. Of errors that fit one entry, the oldest gets it.
        is_rename: Whether the first name has become the second.
        other_versions: The checkers whose entries were recorded with another version.
    """

    outline: Callable[[str], Outline]
    age: Callable[[Occurrence], float]
    is_rename: Callable[[str, str], bool]
    other_versions: Collection[str]


@dataclass(frozen=True)
class Outcome:
    """``moved`` counts the matches that are not exact.

    ``duplicates`` has, by position in ``new``, a known error that could as well be the new one.
    """

    new: list[Occurrence]
    matched: list[Entry]
    unmatched: list[Entry]
    moved: int
    duplicates: dict[int, Occurrence]


def match(occurrences: Sequence[Occurrence], entries: Sequence[Entry], today: Today) -> Outcome:
    matcher = _Matcher(occurrences, today)
    errors = {number: occurrence.entry for number, occurrence in enumerate(occurrences)}
    unmatched = matcher.pair(errors, [entry for entry in entries if not entry.is_format_1], _PASSES)
    if old := [entry for entry in entries if entry.is_format_1]:
        # There, one entry stands for all repeats of a message in its statement.
        firsts = {_repeat_key(occurrences[number]): number for number in reversed(errors)}
        errors = {number: occurrences[number].as_format_1() for number in sorted(firsts.values())}
        unmatched += matcher.pair(errors, old, _FORMAT_1_PASSES)
    pairs = matcher.pairs
    left = [number for number in range(len(occurrences)) if number not in pairs]
    if left:
        covered = {
            _repeat_key(occurrences[at]) for at in pairs if _covers_repeats(pairs[at], occurrences[at])
        }
        left = [number for number in left if _repeat_key(occurrences[number]) not in covered]
    duplicates = {place: matcher.duplicates[at] for place, at in enumerate(left) if at in matcher.duplicates}
    new = [occurrences[number] for number in left]
    return Outcome(new, list(pairs.values()), unmatched, matcher.moved, duplicates)


def _repeat_key(occurrence: Occurrence) -> Hashable:
    return occurrence.place, occurrence.as_format_1()


def _covers_repeats(known: Entry, occurrence: Occurrence) -> bool:
    """mypy drops a repeated message on one line, so wrapping an unchanged statement can show more errors."""
    now = occurrence.entry
    is_wrapped = known.statement == now.statement and known.lines < now.lines
    return known.is_format_1 or (is_wrapped and known.checker.startswith("mypy"))


class _Matcher:
    """``pairs`` and ``duplicates`` go by an occurrence's position."""

    def __init__(self, occurrences: Sequence[Occurrence], today: Today) -> None:
        self._occurrences, self._today = occurrences, today
        self._outline = functools.cache(today.outline)
        self.pairs: dict[int, Entry] = {}
        self.duplicates: dict[int, Occurrence] = {}
        self.moved = 0

    def pair(
        self, errors: dict[int, Entry], entries: Iterable[Entry], passes: Sequence[_Pass]
    ) -> list[Entry]:
        """Take the errors that match out of ``errors``, and return the entries that are left."""
        left = list(entries)
        for step in passes:
            if not left or not errors:
                break
            errors_by_key: dict[Hashable, list[int]] = {}
            for number, error in errors.items():
                errors_by_key.setdefault((error.checker, error.code, step.key(error)), []).append(number)
            entries_by_key: dict[Hashable, list[Entry]] = {}
            for known in left:
                entries_by_key.setdefault((known.checker, known.code, step.key(known)), []).append(known)
            left = []
            for key, candidates in entries_by_key.items():
                left += self._pair_group(step, errors, errors_by_key.get(key, []), candidates)
        return left

    def _pair_group(
        self, step: _Pass, errors: dict[int, Entry], numbers: list[int], candidates: list[Entry]
    ) -> Iterator[Entry]:
        """Pair errors and entries of one key, and yield the entries that are left."""

        def fits(known: Entry, number: int) -> bool:
            return all(self._meets(condition, known, errors[number]) for condition in step.conditions)

        def age(number: int) -> float:
            return self._today.age(self._occurrences[number])

        is_contested = len(numbers) > len(candidates)
        if is_contested:
            numbers.sort(key=age)
        for known in candidates:
            chosen = next((number for number in numbers if fits(known, number)), None)
            if chosen is None:
                yield known
                continue
            numbers.remove(chosen)
            self.pairs[chosen] = known
            self.moved += errors.pop(chosen)[:_COMPARED] != known[:_COMPARED]
            if is_contested:
                alike = (number for number in numbers if age(number) == age(chosen) and fits(known, number))
                self.duplicates |= dict.fromkeys(alike, self._occurrences[chosen])

    def _meets(self, condition: _Condition, known: Entry, error: Entry) -> bool:
        match condition:
            case "moved":
                return known.scope not in self._outline(known.path).scopes
            case "other version":
                return known.checker in self._today.other_versions
            case "name gone":  # a function that is still there was not renamed: the call is another one
                if not known.is_format_1 and known.exact == error.exact:
                    return False
                dropped = set(_QUOTED_NAME.findall(known.message)) - set(_QUOTED_NAME.findall(error.message))
                return dropped.isdisjoint(self._outline(known.path).names)
            case "same meaning":
                pairs = changed_names(known.message, error.message)
                return pairs is not None and all(self._is_rename(*pair, known, error) for pair in pairs)

    def _is_rename(self, old: str, new: str, known: Entry, error: Entry) -> bool:
        if (old, new) in zip(known.scope.split("."), error.scope.split("."), strict=False):
            return True
        # The callee's parameter, which some checkers name for a positional argument.
        is_parameter = re.search(rf'\bto parameter ["`]{re.escape(old)}["`]', known.message)
        if is_parameter and known.statement == error.statement:
            return True
        return self._today.is_rename(old, new)
