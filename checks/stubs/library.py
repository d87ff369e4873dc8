"""The stubs of the packages being checked, read once each, and what the names in them refer to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from typewright.checks.stubs.locating import StubTree
from typewright.report.errors import TypewrightError
from typewright.runtime.signatures import Definition, Interface, is_private
from typewright.runtime.signatures_source import Platform, read_interface
from typewright.workspace.source import read_source

_EMPTY_BASES = frozenset({"ABC", "Generic", "Protocol", "TypedDict", "object"})
_LONGEST_CHAIN = 30


@dataclass(frozen=True, eq=False)
class Stub:
    path: Path
    interface: Interface

    @property
    def is_incomplete(self) -> bool:
        return "__getattr__" in self.interface.members


@dataclass(frozen=True)
class Declared:
    """A definition, and the stub that holds it."""

    stub: Stub
    definition: Definition


@dataclass(frozen=True)
class Lineage:
    """A class and its ancestors. With ``has_unknown``, one of them is not in the stubs that we read."""

    classes: tuple[Declared, ...]
    has_unknown: bool

    def member(self, name: str) -> Declared | None:
        owners = (cls for cls in self.classes if name in cls.definition.members)
        return next((Declared(cls.stub, cls.definition.members[name]) for cls in owners), None)

    def has_trait(self, trait: str) -> bool:
        return any(trait in cls.definition.traits for cls in self.classes)


@dataclass
class Library:
    """``failures`` are the stubs that were needed and could not be read."""

    trees: dict[str, list[StubTree]]
    platform: Platform
    failures: dict[str, TypewrightError] = field(default_factory=dict)
    _stubs: dict[str, Stub | None] = field(default_factory=dict)
    _names: dict[Stub, dict[str, Declared]] = field(default_factory=dict)

    def tree(self, module: str) -> StubTree | None:
        return next(
            (tree for tree in self.trees.get(module.partition(".")[0], ()) if tree.find(module)), None
        )

    def stub(self, module: str) -> Stub | None:
        if module not in self._stubs:
            self._stubs[module] = None
            if (tree := self.tree(module)) and (path := tree.find(module)):
                try:
                    self._stubs[module] = Stub(path, read_interface(read_source(path), module, self.platform))
                except TypewrightError as error:
                    self.failures[module] = error
        return self._stubs[module]

    def names(self, stub: Stub) -> dict[str, Declared]:
        """Every name in the stub, with those that ``import *`` brings."""
        if stub not in self._names:
            own = {name: Declared(stub, member) for name, member in stub.interface.members.items()}
            self._names[stub] = own  # what a cycle of imports sees
            starred: dict[str, Declared] = {}
            for origin in filter(None, map(self.stub, stub.interface.stars)):
                listed = origin.interface.exported
                offered = self.offered(origin)
                wanted = [name for name in offered if name[0] != "_"] if listed is None else listed
                starred.update((name, offered[name]) for name in wanted if name in offered)
            self._names[stub] = starred | own
        return self._names[stub]

    def offered(self, stub: Stub) -> dict[str, Declared]:
        """The names that others may use: an import counts only where it is marked as exported."""
        listed = set(stub.interface.exported or ())
        return {
            name: found
            for name, found in self.names(stub).items()
            if found.definition.kind != "import"
            or found.stub is not stub
            or "exported" in found.definition.traits
            or name in listed
        }

    def has_unknown_stars(self, stub: Stub, seen: frozenset[Stub] = frozenset()) -> bool:
        origins = [self.stub(name) for name in stub.interface.stars]
        inner = (origin for origin in origins if origin and origin not in seen)
        return None in origins or any(self.has_unknown_stars(origin, seen | {stub}) for origin in inner)

    def follow(self, found: Declared | None, depth: int = 0) -> Declared | None:
        """The definition behind an import or an alias; None where it is not in the stubs that we read."""
        if found is None or found.definition.kind not in ("import", "alias"):
            return found
        if found.definition.kind == "alias":
            return self.resolve(found.stub, found.definition.target, depth + 1)
        return self._absolute(found.definition.target.split("."), depth + 1)

    def resolve(self, stub: Stub, dotted: str, depth: int = 0) -> Declared | None:
        first, *rest = dotted.split(".")
        found = self.names(stub).get(first)
        if found is None or depth > _LONGEST_CHAIN:
            return None
        if found.definition.kind == "import":
            return self._absolute([*found.definition.target.split("."), *rest], depth + 1)
        found = self.follow(found, depth)
        for name in rest:
            inner = found and found.definition.members.get(name)
            found = Declared(found.stub, inner) if found and inner else None
        return found

    def _absolute(self, parts: list[str], depth: int) -> Declared | None:
        for split in range(len(parts) - 1, 0, -1):
            if stub := self.stub(".".join(parts[:split])):
                return self.resolve(stub, ".".join(parts[split:]), depth)
        return None

    def lineage(self, cls: Declared) -> Lineage:
        found = list(self._ancestry(cls, set()))
        return Lineage(tuple(filter(None, found)), None in found)

    def _ancestry(self, cls: Declared, seen: set[int]) -> Iterator[Declared | None]:
        if id(cls.definition) in seen:
            return
        seen.add(id(cls.definition))
        yield cls
        for written in cls.definition.bases:
            base = self.resolve(cls.stub, written)
            if base and base.definition.kind == "class":
                yield from self._ancestry(base, seen)
            elif written.rpartition(".")[2] not in _EMPTY_BASES:
                yield None

    def is_helper(self, found: Declared) -> bool:
        """Whether a definition serves type checkers alone, so that the runtime need not have it."""
        definition = found.definition
        if definition.traits & {"type-only", "conditional"}:
            return True
        return is_private(definition.name) and (definition.kind == "alias" or self.is_shape(found))

    def is_shape(self, found: Declared) -> bool:
        """Whether it is a protocol, a TypedDict or a NewType."""
        return "shape" in found.definition.traits or self.lineage(found).has_trait("keys")
