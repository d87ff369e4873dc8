"""Sets of keywords that may be endless: "only these", or "every keyword but these"."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class KeySet:
    """``names`` are the members or, of an endless set, the only keywords that are not."""

    names: frozenset[str]
    endless: bool = False

    def __contains__(self, key: str) -> bool:
        return (key in self.names) != self.endless

    def __bool__(self) -> bool:
        return self.endless or bool(self.names)

    def __invert__(self) -> KeySet:
        return KeySet(self.names, not self.endless)

    def __and__(self, other: KeySet) -> KeySet:
        if self.endless and other.endless:
            return KeySet(self.names | other.names, endless=True)
        listed, rest = (other, self) if self.endless else (self, other)
        return only(name for name in listed.names if name in rest)

    def __or__(self, other: KeySet) -> KeySet:
        return ~(~self & ~other)

    def __sub__(self, other: KeySet) -> KeySet:
        return self & ~other


def only(names: Iterable[str]) -> KeySet:
    return KeySet(frozenset(names))


NO_KEY = only(())
EVERY_KEY = ~NO_KEY
