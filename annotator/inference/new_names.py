"""Names for new declarations. One thing gets one name in a project, however often it is asked for."""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable
from typing import TypeGuard

from typewright.annotator.model.plan import Declaration, NewProtocol, Slot
from typewright.index.index import Index
from typewright.index.symbols import Module
from typewright.types import BYTES, NONE, STR, Alias, Type, TypeVariable, members, parts, union

FEWEST_MEMBERS = 3  # of a union that gets an alias
TEXT_VARIABLE, EITHER_TEXT = "_TextT", union([STR, BYTES])


def is_text_variable(type_: Type) -> bool:
    """Whether it is the one that we declare for a class whose constructor chooses its kind of text."""
    return isinstance(type_, TypeVariable) and type_.name.rstrip("0123456789") == TEXT_VARIABLE


def is_shorthand(type_: Type) -> TypeGuard[Alias]:
    """Whether it is an alias such as we declare for a long union, which is only a way to spell that."""
    if not isinstance(type_, Alias) or not re.fullmatch(r"_\w+Like\d*", type_.name):
        return False
    plain = not any(isinstance(part, Alias | TypeVariable) for part in parts(type_.meaning))
    return plain and NONE not in members(type_.meaning) and len(members(type_.meaning)) >= FEWEST_MEMBERS


class NewNames:
    """``declarations`` has the protocols and records that evidence has proposed, by module and name.

    ``shapes`` has what each parameter asks of the protocol that it shares with others.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self._given: dict[tuple[Module, Hashable], str] = {}
        self._taken: set[tuple[Module, str]] = set()
        self.homes: dict[Hashable, Module] = {}
        self.shapes: dict[Hashable, dict[Slot, NewProtocol]] = {}
        self.declarations: dict[tuple[str, str], Declaration] = {}

    def of(self, module: Module, thing: Hashable, *words: str) -> str:
        """A private name in CamelCase."""
        stem = "".join(part[:1].upper() + part[1:] for word in words for part in word.split("_"))
        return self.like(module, thing, f"_{stem}")

    def like(self, module: Module, thing: Hashable, wanted: str) -> str:
        """``wanted``, with a number if the module's text or another thing has it."""
        if (module, thing) not in self._given:
            names = itertools.chain([wanted], (f"{wanted}{number}" for number in itertools.count(2)))
            name = self._given[module, thing] = next(each for each in names if self._is_free(module, each))
            self._taken.add((module, name))
        return self._given[module, thing]

    def _is_free(self, module: Module, name: str) -> bool:
        # The pattern starts with the name, which makes the search many times faster.
        is_used = (module, name) in self._taken or re.search(rf"{name}\b(?<!\w{name})", module.source.text)
        return not is_used and not self._index.lookup(module, name)
