"""The shared index, with the stubs under check ahead of whatever else describes their modules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from typewright.checks.stubs.locating import StubTree
from typewright.index.index import Index
from typewright.index.platforms import Platform
from typewright.index.scopes import read_module
from typewright.index.symbols import Import, Module
from typewright.report.errors import TypewrightError
from typewright.runtime.signatures import is_reexport
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import read_source


class StubIndex(Index):
    """``unread`` has the stubs that were needed and could not be read, by module."""

    def __init__(self, trees: Mapping[str, Sequence[StubTree]], platform: Platform) -> None:
        super().__init__(())
        self.platform = platform
        self.unread: dict[str, TypewrightError] = {}
        self._trees = trees
        self._stubs: dict[str, Module | None] = {}
        self._offered: dict[Module, dict[str, Module]] = {}

    def module(self, name: str) -> Module | None:
        return self.stub(name) or super().module(name)

    def tree(self, name: str) -> StubTree | None:
        return next((tree for tree in self._trees.get(name.partition(".")[0], ()) if tree.find(name)), None)

    def stub(self, name: str) -> Module | None:
        if name not in self._stubs:
            self._stubs[name] = None
            if (tree := self.tree(name)) and (path := tree.find(name)):
                location = ModuleLocation(name, tree.base.parent, is_package=path.stem == "__init__")
                try:
                    self._stubs[name] = read_module(read_source(path), location, platform=self.platform)
                except TypewrightError as error:
                    self.unread[name] = error
        return self._stubs[name]

    def is_checked(self, module: Module) -> bool:
        return self._stubs.get(module.name) is module

    def offered(self, stub: Module) -> dict[str, Module]:
        """The names that others may use, each with the stub that binds it. A plain import is no export."""
        if stub not in self._offered:
            listed = set(stub.exports or ())
            own = self._offered[stub] = {  # also what a cycle of star imports sees
                name: stub
                for name, (*_, last) in stub.bindings.items()
                if not isinstance(last, Import) or is_reexport(last) or name in listed
            }
            starred = {
                name: home
                for origin in filter(None, map(self.stub, stub.star_imports))
                for name, home in self.offered(origin).items()
                if self.star_exports(origin, name) and name not in stub.bindings
            }
            self._offered[stub] = starred | own
        return self._offered[stub]

    def has_unknown_stars(self, stub: Module, seen: frozenset[Module] = frozenset()) -> bool:
        origins = [self.stub(name) for name in stub.star_imports]
        inner = (origin for origin in origins if origin and origin not in seen)
        return None in origins or any(self.has_unknown_stars(origin, seen | {stub}) for origin in inner)
