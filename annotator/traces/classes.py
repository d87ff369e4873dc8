"""From the classes that a run used to the types that an annotation can name."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping

from typewright.annotator.traces.model import LONG_TUPLE, MOCK, TEST_CLASS, Shape
from typewright.index.symbols import External, Symbol
from typewright.types import (
    ANY,
    BOOL,
    CALLABLE,
    ELLIPSIS,
    ITERATOR,
    NONE,
    TUPLE,
    Named,
    Type,
    abstract,
    special,
)
from typewright.types.system import TypeSystem

# Classes that have no public name, or that are one of several which people write as one type.
_WRITTEN_AS: dict[str, Named] = {
    "None": NONE,
    "True": BOOL,
    "False": BOOL,
    LONG_TUPLE: TUPLE,
    "generator": abstract("Generator"),
    "async_generator": abstract("AsyncGenerator"),
    "coroutine": abstract("Coroutine"),
    "dict_keys": abstract("KeysView"),
    "dict_values": abstract("ValuesView"),
    "dict_items": abstract("ItemsView"),
    "module": Named("types", "ModuleType"),
    "code": Named("types", "CodeType"),
    "frame": Named("types", "FrameType"),
    "traceback": Named("types", "TracebackType"),
    "ellipsis": Named("types", "EllipsisType"),
    "mappingproxy": Named("types", "MappingProxyType"),
    **dict.fromkeys(("function", "functools:partial"), CALLABLE),
    **dict.fromkeys(("pathlib:PosixPath", "pathlib:WindowsPath"), Named("pathlib", "Path")),
    **dict.fromkeys(("enumerate", "filter", "map", "reversed", "zip"), ITERATOR),
    **dict.fromkeys(("io:TextIOWrapper", "io:StringIO"), special("TextIO")),
    **dict.fromkeys(
        ("io:BytesIO", "io:FileIO", "io:BufferedReader", "io:BufferedWriter"), special("BinaryIO")
    ),
    "io:BufferedRandom": special("BinaryIO"),
}
_FILES = (special("TextIO"), special("BinaryIO"))
# These stand for the absence of a value.
_PLACEHOLDERS = frozenset({MOCK, "object", "NotImplementedType"})
_NO_BASES = frozenset({"abc:ABC", "typing:Generic", "typing:Protocol"})


class ObservedClasses:
    def __init__(self, system: TypeSystem, bases: Mapping[str, tuple[str, ...]]) -> None:
        self._system = system
        self._bases = bases
        self.resolved = functools.cache(self._resolved)
        self._nearest = functools.cache(self._nearest_public)

    def lineage(self, name: str) -> list[str]:
        """The class and its ancestors, as they were in the run."""
        return [name, *(base for base in self._bases.get(name, ()) if base not in _NO_BASES)]

    def is_made_up(self, shape: Shape) -> bool:
        """Whether tests define its class, and that is unrelated to the project's."""
        return shape.name.startswith(TEST_CLASS) and self._nearest(shape.name) is None

    def types_of(self, shapes: Iterable[Shape]) -> list[Type]:
        """One type for each class, with its items: ``list[int | str]`` for ``[1]``, ``["a"]`` and ``[]``.

        A class that no annotation can name is ``Any``. Mocks and sentinels are left out.
        """
        groups: dict[Type, list[Shape]] = {}
        for shape in sorted(shapes, key=lambda shape: shape.name):
            if (head := self._nearest(shape.name)) is not None:
                groups.setdefault(head, []).append(shape)
        return [self._with_items(head, group) for head, group in groups.items()]

    def _with_items(self, head: Type, group: list[Shape]) -> Type:
        filled = [shape for shape in group if any(shape.args)]
        if not isinstance(head, Named) or not filled:
            return head
        if head == TUPLE and not _are_records(group):
            item = self._union(each for shape in filled for arg in shape.args for each in arg)
            return head if item == ANY else head.of(item, ELLIPSIS)
        columns = zip(*(shape.args for shape in filled), strict=True)
        args = [self._union(frozenset().union(*column)) for column in columns]
        return head if set(args) == {ANY} and head != TUPLE else head.of(*args)

    def _union(self, shapes: Iterable[Shape]) -> Type:
        found = self.types_of(set(shapes))
        return ANY if not found or ANY in found or found == [NONE] else self._system.join(found)

    def _nearest_public(self, name: str) -> Type | None:
        if name in _PLACEHOLDERS:
            return None
        lineage = [found for each in self.lineage(name) if (found := self.written_as(each))]
        if name.startswith(TEST_CLASS):
            # It stands in for the project's class that it extends. One that extends `dict` is no mere dict.
            return next((each for each in lineage if self._is_own(each) or each in _FILES), None)
        return next((each for each in lineage if self._is_own(each) or _is_public(each)), ANY)

    def _is_own(self, named: Named) -> bool:
        return named.module.partition(".")[0] in self._system.index.packages

    def written_as(self, name: str) -> Named | None:
        return ITERATOR if name.startswith("itertools:") else _WRITTEN_AS.get(name) or self.resolved(name)

    def _resolved(self, name: str) -> Named | None:
        """The class itself, if a checker can find it."""
        module, _, qualname = name.rpartition(":")
        if not all(map(str.isidentifier, qualname.split("."))):  # local to a function, or a test's
            return None
        index = self._system.index
        symbol: Symbol | None = index.module(module or "builtins")
        if symbol is None:  # native, or installed without types
            is_there = index.with_sources.module(module.partition(".")[0]) and not self._is_own(
                Named(module, "")
            )
            return Named(module, qualname) if is_there else None
        for word in qualname.split("."):
            symbol = symbol and index.member(symbol, word)
        found = self._system.annotations.of_symbol(symbol)
        return found if isinstance(found, Named) and not isinstance(symbol, External) else None


def _are_records(tuples: list[Shape]) -> bool:
    """Whether they all have one length, of two or more. Empty and long tuples have one argument."""
    lengths = {len(shape.args) for shape in tuples if shape.args}
    return len(lengths) == 1 and lengths != {1}


def _is_public(named: Named) -> bool:
    return not any(word.startswith("_") for word in named.full_name.split("."))
