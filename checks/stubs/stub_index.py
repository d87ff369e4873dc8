"""The shared index, with the stubs under check ahead of whatever else describes their modules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from typewright.checks.stubs.locating import StubTree
from typewright.index.dependencies import Installed
from typewright.index.index import Index
from typewright.index.scopes import read_module
from typewright.index.symbols import Import, Module
from typewright.report.errors import TypewrightError
from typewright.runtime.probe import Interpreter
from typewright.runtime.signatures import is_reexport
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import read_source


class StubIndex(Index):
    """``unread`` has the stubs that were needed and could not be read, by module."""

    def __init__(
        self, trees: Mapping[str, Sequence[StubTree]], interpreter: Interpreter, python: Path
    ) -> None:
        installed = Installed(python, interpreter.path)

        def find_installed(name: str) -> Module | None:
            """A module of the packages under check that has no stub is read from its source."""
            return installed.types(name) or (
                installed.source(name) if name.partition(".")[0] in trees else None
            )

        super().__init__((), find_installed=find_installed)
        self.platform = interpreter.platform
        self.unread: dict[str, TypewrightError] = {}
        self._trees = trees
        self._stubs: dict[str, Module | None] = {}
        self._offered: dict[Module, dict[str, Module]] = {}

    def module(self, name: str) -> Module | None:
        return self.stub(name) or super().module(name)

    def trees(self, name: str) -> Sequence[StubTree]:
        return self._trees.get(name.partition(".")[0], ())

    def tree(self, name: str) -> StubTree | None:
        return next((tree for tree in self.trees(name) if tree.find(name)), None)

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

    def may_be_starred(self, stub: Module, name: str, seen: frozenset[Module] = frozenset()) -> bool:
        """Whether an ``import *`` of a module that is not under check may bring the name."""
        for origin in map(self.module, stub.star_imports):
            if origin is None:
                return True
            if self.is_checked(origin):
                if origin not in seen and self.may_be_starred(origin, name, seen | {stub}):
                    return True
            elif (origin.has_computed_exports or self.star_exports(origin, name)) and self.member(
                origin, name
            ):
                return True
        return False

    def is_imported(self, name: str) -> bool:
        """Whether one of the stubs that were read imports from the module."""
        stubs = list(filter(None, self._stubs.values()))
        return any(name in (*stub.star_imports, *(each.origin for each in stub.imports)) for stub in stubs)
