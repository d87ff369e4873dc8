"""Pairing a run's errors with known ones, one to one. Each pass forgives one kind of edit, never two."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from typewright.checks.gate.baseline import Entry
from typewright.checks.gate.occurrences import Occurrence
from typewright.checks.gate.reading import Outline

_QUALIFIER = re.compile(r"\b(?:\w+\.)+(?=\w)")
_QUOTED_NAME = re.compile(r'"(\w+)"')


@dataclass(frozen=True)
class _Pass:
    """``key`` is what must be equal, beside the checker and the code."""

    key: Callable[[Entry], Hashable]
    is_rename: bool = False
    is_move: bool = False


def _unqualified(entry: Entry) -> str:
    return _QUALIFIER.sub("", entry.message)


_PASSES = (
    _Pass(lambda entry: entry),
    _Pass(lambda entry: (entry.path, entry.scope, entry.exact, entry.loose)),
    _Pass(lambda entry: (entry.path, entry.scope, entry.exact)),  # reworded
    _Pass(lambda entry: (entry.path, entry.scope, entry.loose, entry.message)),  # a variable renamed
    _Pass(lambda entry: (entry.path, entry.scope, entry.loose), is_rename=True),  # one that the message names
    # The same statement elsewhere. The most similar goes first, and something else must agree too.
    _Pass(lambda entry: (entry.exact, entry.scope, entry.message), is_move=True),
    _Pass(lambda entry: (entry.exact, entry.path, entry.message), is_move=True),
    _Pass(lambda entry: (entry.exact, entry.scope), is_move=True),
    _Pass(lambda entry: (entry.exact, entry.path, entry.scope.rpartition(".")[2]), is_move=True),
    _Pass(lambda entry: (entry.exact, entry.path), is_move=True),
    _Pass(lambda entry: (entry.exact, _unqualified(entry)), is_move=True),
    _Pass(lambda entry: (entry.exact, entry.loose), is_move=True),
)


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


def match(
    occurrences: Sequence[Occurrence],
    entries: Sequence[Entry],
    outline: Callable[[str], Outline],
    age: Callable[[Occurrence], float],
) -> Outcome:
    """``outline`` reads an entry's file as it is today. Of errors that fit one entry, the oldest gets it."""
    outline = functools.cache(outline)
    errors, known = dict(enumerate(occurrences)), dict(enumerate(entries))
    matched: list[Entry] = []
    duplicates: dict[int, Occurrence] = {}
    moved = 0
    for step in _PASSES:
        errors_by_key: dict[Hashable, list[int]] = {}
        for number, (entry, _) in errors.items():
            errors_by_key.setdefault((entry.checker, entry.code, step.key(entry)), []).append(number)
        entries_by_key: dict[Hashable, list[int]] = {}
        for number, entry in known.items():
            key = entry.checker, entry.code, step.key(entry)
            if key in errors_by_key and _allows(step, entry, errors[errors_by_key[key][0]].entry, outline):
                entries_by_key.setdefault(key, []).append(number)
        for shared, candidates in entries_by_key.items():
            competing = errors_by_key[shared]
            if len(competing) > len(candidates):
                competing.sort(key=lambda number: age(errors[number]))
                last = errors[competing[len(candidates) - 1]]
                duplicates |= {
                    number: last
                    for number in competing[len(candidates) :]
                    if age(errors[number]) == age(last)
                }
            for position, number in zip(competing, candidates, strict=False):
                moved += errors.pop(position).entry != known[number]
                matched.append(known.pop(number))
    places = {place: duplicates[number] for place, number in enumerate(errors) if number in duplicates}
    return Outcome(list(errors.values()), matched, list(known.values()), moved, places)


def _allows(step: _Pass, known: Entry, error: Entry, outline: Callable[[str], Outline]) -> bool:
    if step.is_move:
        return known.scope not in outline(known.path).scopes
    if step.is_rename:  # a function that is still there was not renamed: the call is another one
        dropped = set(_QUOTED_NAME.findall(known.message)) - set(_QUOTED_NAME.findall(error.message))
        return dropped.isdisjoint(outline(known.path).names)
    return True
