"""What a trace holds. It names types and never values, except ``True``, ``False`` and ``None``."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

# With the parameters' names and ``self.NAME``, these are the places at which a value is seen.
RETURN, YIELD = "return", "yield"
ATTRIBUTE = "self."
MOCK, TEST_CLASS = "<mock>", "<test>"
LONG_TUPLE = "tuple..."


class Shape(NamedTuple):
    """A value's class, as ``int`` or ``pkg.m:Circle``, and for each type argument the shapes seen there."""

    name: str
    args: tuple[frozenset[Shape], ...] = ()

    @property
    def is_test_double(self) -> bool:
        return self.name.startswith((MOCK, TEST_CLASS))


class Sighting(NamedTuple):
    """The values of one call that belong together, by place; or one attribute's value after a call.

    ``is_expected_to_fail``: the test expected an exception just then, so a value may be wrong on purpose.
    """

    values: tuple[tuple[str, Shape], ...]
    is_expected_to_fail: bool = False


class FunctionKey(NamedTuple):
    """The hash also tells apart functions of one name, such as a property's getter and setter."""

    module: str
    qualname: str
    hash: str


@dataclass
class Trace:
    """``bases`` has each class's ancestors, nearest first. ``functions`` has a test for each sighting."""

    bases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    functions: dict[FunctionKey, dict[Sighting, str]] = field(default_factory=dict)

    # Of two accounts the least is kept, so that the order of processes and files does not matter.
    def add_class(self, name: str, bases: tuple[str, ...]) -> None:
        self.bases[name] = min(bases, self.bases.get(name, bases))

    def add(self, key: FunctionKey, sighting: Sighting, witness: str) -> None:
        known = self.functions.setdefault(key, {})
        known[sighting] = min(filter(None, (witness, known.get(sighting))), default="")
