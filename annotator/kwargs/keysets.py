"""Sets of keywords that may be infinite: "only these", or "every keyword but these"."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class KeySet:
    """``names`` are the members or, of an infinite set, the only keywords that are not."""

    names: frozenset[str]
    is_infinite: bool = False

    def __contains__(self, key: str) -> bool:
        return (key in self.names) != self.is_infinite

    def __bool__(self) -> bool:
        return self.is_infinite or bool(self.names)

    def __invert__(self) -> KeySet:
        return KeySet(self.names, not self.is_infinite)

    def __and__(self, other: KeySet) -> KeySet:
        if self.is_infinite and other.is_infinite:
            return KeySet(self.names | other.names, is_infinite=True)
        listed, rest = (other, self) if self.is_infinite else (self, other)
        return only(name for name in listed.names if name in rest)

    def __or__(self, other: KeySet) -> KeySet:
        return ~(~self & ~other)

    def __sub__(self, other: KeySet) -> KeySet:
        return self & ~other


def only(names: Iterable[str]) -> KeySet:
    return KeySet(frozenset(names))


NO_KEY = only(())
EVERY_KEY = ~NO_KEY
