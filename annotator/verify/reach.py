"""Which modules an annotation can matter to. mypy skips the function bodies of all the others."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator

from typewright.project.index import Index
from typewright.project.symbols import Class, Function, Module

# Below this many characters of source, checking everything costs little more than starting mypy.
_SMALL_PROJECT = 1_000_000
_MOST_SEARCHES = 80
_WORD = re.compile(r"\.?[^\W\d]\w*")


class Reach:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.is_small = sum(len(module.source.text) for module in index.modules) < _SMALL_PROJECT
        self._words: dict[str, frozenset[str]] = {}

    def words(self, functions: Iterable[Function]) -> frozenset[str]:
        """What other code must say to meet the functions' types: ``name``, or ``.name`` for a member."""
        return frozenset(word for function in functions for word in self._words_of(function))

    def is_everything(self, changed: Collection[Module]) -> bool:
        return self.is_small or 2 * len(changed) > len(self._index.modules)

    def modules(self, changed: Collection[Module], words: frozenset[str]) -> list[Module]:
        if self.is_everything(changed):
            return self._index.modules
        return [m for m in self._index.modules if m in changed or self.mentions(m.source.text, words)]

    def mentions(self, text: str, words: frozenset[str]) -> bool:
        if len(words) <= _MOST_SEARCHES and not any(word in text for word in words):
            return False
        if text not in self._words:
            found = set(_WORD.findall(text))
            self._words[text] = frozenset(found.union([word.lstrip(".") for word in found]))
        return not self._words[text].isdisjoint(words)

    def _words_of(self, function: Function) -> Iterator[str]:
        owner = function.owner
        if owner is None:
            yield from [] if function.is_local else [function.name]
            return
        family: list[Class] = [owner, *self._index.hierarchy.subclasses(owner)]
        if function.name.startswith("__"):
            yield from (cls.name for cls in family)
        else:
            yield f".{function.name}"
            yield from (base.parent.name for base in self._index.hierarchy.overrides(function))
        yield from (f".{node.attr}" for node in function.body.attributes if isinstance(node.ctx, ast.Store))
