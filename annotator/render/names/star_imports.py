"""Where a module's new names would travel through star imports, and what they would replace there."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from typewright.index.dependencies import stdlib_module
from typewright.index.index import Index
from typewright.index.symbols import Module, Symbol

_USUAL_SOURCES = ("typing", "collections")


class StarImports:
    def __init__(self, index: Index) -> None:
        self._index = index

    def meanings_replaced(self, module: Module, name: str) -> list[Symbol]:
        """What the name stands for today in those modules."""
        index = self._index
        found = (
            index.lookup(each, name) or index.module(f"{each.name}.{name}")
            for each in index.star_receivers(module, name)
        )
        return [symbol for symbol in found if symbol]

    def is_ambiguous(self, name: str) -> bool:
        """Whether two modules might each be given the name, for different classes."""
        standard = any((source := stdlib_module(each)) and name in source.bindings for each in _USUAL_SOURCES)
        return self._class_names[name] + standard > 1

    @cached_property
    def _class_names(self) -> Counter[str]:
        classes = (cls for module in self._index.modules for cls in module.classes if cls.parent is module)
        return Counter(cls.name for cls in classes)
