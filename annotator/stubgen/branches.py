"""Definitions that differ between environments, written under the tests that every type checker decides."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from typewright.annotator.stubgen import text
from typewright.annotator.stubgen.conditions import (
    MAIN,
    NUMBERED,
    OTHER,
    PLATFORMS,
    Environment,
    Environments,
)
from typewright.annotator.stubgen.text import Block, Names

_Key = TypeVar("_Key")
Cases = Mapping[Environments, Block]
"""One definition's lines in each group of environments. The groups do not overlap."""


def laid_out(definitions: Iterable[Cases], names: Names) -> Iterator[Block]:
    """The definitions in order. Neighbours that differ in the same way share one ``if``."""
    merged = (cases for cases in map(_merged, definitions) if any(cases.values()))
    for groups, neighbours in itertools.groupby(merged, key=frozenset):
        if len(groups) == 1:
            yield from (block for cases in neighbours for block in cases.values())
        else:
            run = list(neighbours)
            blocks = {group: text.joined(cases[group] for cases in run) for group in groups}
            yield _by_platform({at: block for group, block in blocks.items() for at in group}, names)


def only_in(where: Environments, block: Block, within: Environments) -> Cases:
    return {part: lines for part, lines in ((within & where, block), (within - where, [])) if part}


def _merged(cases: Cases) -> Cases:
    if len(cases) == 1:
        return cases
    groups: dict[tuple[str, ...], Environments] = {}
    for group, block in cases.items():
        groups[tuple(block)] = groups.get(tuple(block), frozenset()) | group
    return {group: list(block) for block, group in groups.items()}


def _by_platform(blocks: Mapping[Environment, Block], names: Names) -> Block:
    platforms: dict[tuple[str, ...], list[str]] = {}
    for name in PLATFORMS:
        if versions := {at.minor: block for at, block in blocks.items() if at.platform == name}:
            platforms.setdefault(tuple(_by_version(versions, names)), []).append(name)

    # The platforms that have no name here are in the `else`.
    *named, (rest, _) = sorted(
        platforms.items(), key=lambda item: (OTHER in item[1], not set(NUMBERED).isdisjoint(item[1]))
    )
    groups = [group for _, group in named]

    def test(group: list[str], is_in: bool) -> str:
        settled = {name for earlier in groups[: groups.index(group) + 1] for name in earlier}
        others = [name for name in MAIN if name not in settled]
        return _platform_test(f"{names.of('sys', None)}.platform", group, others, is_in=is_in)

    return _chain([(list(lines), group) for lines, group in named], list(rest), test)


def _platform_test(subject: str, group: list[str], others: list[str], *, is_in: bool) -> str:
    """pyright cannot decide ``startswith``, so a test that needs it also rules out the ``others`` by name."""
    sign, opposite, negation = ("==", "!=", "") if is_in else ("!=", "==", "not ")
    outer, inner = (" or ", " and ") if is_in else (" and ", " or ")
    tests = [f'{subject} {sign} "{name}"' for name in group if name not in NUMBERED]
    prefixes = [f'{negation}{subject}.startswith("{name}")' for name in group if name in NUMBERED]
    if not prefixes or not others:
        return outer.join([*tests, *prefixes])
    either = f"({outer.join(prefixes)})" if prefixes[1:] else prefixes[0]
    guarded = inner.join([*(f'{subject} {opposite} "{name}"' for name in others), either])
    return outer.join([*tests, f"({guarded})"]) if tests else guarded


def _by_version(blocks: Mapping[int, Block], names: Names) -> Block:
    runs = itertools.groupby(sorted(blocks), key=blocks.__getitem__)
    (oldest, _), *later = [(block, next(minors)) for block, minors in runs]

    def test(minors: list[int], is_in: bool) -> str:
        return f"{names.of('sys', None)}.version_info {'>=' if is_in else '<'} (3, {min(minors)})"

    return _chain([(block, [minor]) for block, minor in reversed(later)], oldest, test)


def _chain(
    branches: list[tuple[Block, list[_Key]]], rest: Block, test: Callable[[list[_Key], bool], str]
) -> Block:
    """An ``if`` chain. A branch with nothing in it becomes a negated test around those after it."""
    if not branches:
        return rest
    (block, keys), *others = branches
    otherwise = _chain(others, rest, test)
    if not block:
        return [f"if {test(keys, False)}:", *text.indented(otherwise)]
    lines = [f"if {test(keys, True)}:", *text.indented(block)]
    if others:
        return [*lines, f"el{otherwise[0]}", *otherwise[1:]]
    return [*lines, "else:", *text.indented(rest)] if rest else lines
