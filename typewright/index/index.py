"""The symbol index: every module of the enclosing packages, and what each name in them refers to."""

from __future__ import annotations

import ast
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from typewright.index.hierarchy import Hierarchy
from typewright.index.mentions import Mentions
from typewright.index.outlines import read_outline
from typewright.index.scopes import read_module
from typewright.index.stdlib import stdlib_module
from typewright.index.symbols import (
    Binding,
    Class,
    External,
    Function,
    Import,
    Module,
    Scope,
    Symbol,
    Variable,
)
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.workspace.collector import collector_paused
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.layout import location_under
from typewright.workspace.notes import Notes
from typewright.workspace.source import read_source
from typewright.workspace.workspace import Workspace

# With fewer files around those that were asked for, parsing them whole takes no time worth saving.
_MANY_FILES = 50


class Index:
    """``modules`` has the project's own, stubs too; ``failures`` the files that could not be read."""

    def __init__(
        self, modules: Iterable[Module], failures: Iterable[TypewrightError] = (), notes: Notes | None = None
    ) -> None:
        self.modules = list(modules)
        self.failures = list(failures)
        self.by_path = {module.path: module for module in self.modules}
        self.hierarchy = Hierarchy(self.modules, self.resolve)
        self.notes = notes or Notes()
        self.mentions = Mentions(self.modules, self.notes)
        self._by_name: dict[str, Module] = {}
        for module in sorted(self.modules, key=lambda module: module.is_stub):
            first = self._by_name.setdefault(module.name, module)
            if module.is_stub and first.path == module.path.with_suffix(".py"):
                first.stub = module
        self.packages = frozenset(name.partition(".")[0] for name in self._by_name)
        self._members: defaultdict[Scope, dict[str, Symbol | None]] = defaultdict(dict)
        self._builtins: dict[str, Symbol | None] = {}

    def module(self, name: str) -> Module | None:
        """A module of the project or of the standard library."""
        if name.partition(".")[0] in self.packages:
            return self._by_name.get(name)
        return stdlib_module(name)

    def find(self, dotted: str) -> Symbol | None:
        """What an absolute name such as ``pkg.nn.Layer`` refers to."""
        first, *rest = dotted.split(".")
        found: Symbol | None = self.module(first) or External(first)
        for name in rest:
            found = found and self.member(found, name)
        return found

    def resolve(self, scope: Scope, node: ast.expr) -> Symbol | None:
        """What a name or a dotted name refers to, through imports and plain ``a = b`` assignments."""
        if isinstance(node, ast.Name):
            return self.lookup(scope, node.id)
        if isinstance(node, ast.Attribute):
            holder = self.resolve(scope, node.value)
            return holder and self.member(holder, node.attr)
        return None

    def qualified(self, scope: Scope, node: ast.expr) -> str:
        """The full name of what the expression refers to, such as ``functools.wraps``; empty if unknown."""
        return getattr(self.resolve(scope, node), "full_name", "")

    def lookup(self, scope: Scope, name: str) -> Symbol | None:
        """What a name means in a scope, by Python's rules."""
        level: Scope | None = scope
        while level is not None and level.parent is not None:
            if isinstance(level, Function) and name in level.parameters:
                return level.parameters[name]
            if name in level.bindings and (level is scope or not isinstance(level, Class)):
                return self._own(level, name)
            level = level.parent
        if (found := self._own(scope.module, name)) or name in scope.module.bindings:
            return found
        return self._builtin(name)

    def member(self, holder: Symbol, name: str) -> Symbol | None:
        """An attribute of a module or of a class, inherited ones included."""
        if isinstance(holder, Class):
            owner = next((cls for cls in self.hierarchy.mro(holder) if name in cls.bindings), None)
            return owner and self._own(owner, name)
        if isinstance(holder, External):
            return self.module(f"{holder.full_name}.{name}") or External(f"{holder.full_name}.{name}")
        if not isinstance(holder, Module):
            return None
        found = (holder.stub and self._own(holder.stub, name)) or self._own(holder, name)
        found = found or self.module(f"{holder.name}.{name}")
        if found is None and any(self.module(origin) is None for origin in holder.star_imports):
            return External(f"{holder.name}.{name}")
        return found

    def star_exports(self, module: Module, name: str) -> bool:
        """Whether ``from module import *`` may bring the name."""
        return name in module.exports if module.exports is not None else not name.startswith("_")

    def star_receivers(self, module: Module, name: str) -> list[Module]:
        """The other modules that a new name in this one would reach through star imports."""
        found = [module]
        for each in found:  # grows as it goes
            if self.star_exports(each, name):
                found += [other for other in self._star_importers.get(each.name, ()) if other not in found]
        return found[1:]

    @cached_property
    def renamed_imports(self) -> dict[str, list[Import]]:
        """Each ``from m import name as other``, by ``name``."""
        found: dict[str, list[Import]] = {}
        for binding in (binding for module in self.modules for binding in module.imports):
            if binding.attribute and binding.attribute != binding.name:
                found.setdefault(binding.attribute, []).append(binding)
        return found

    @cached_property
    def _star_importers(self) -> dict[str, list[Module]]:
        found: dict[str, list[Module]] = {}
        for module in self.modules:
            for origin in module.star_imports:
                found.setdefault(origin, []).append(module)
        return found

    def _builtin(self, name: str) -> Symbol | None:
        if name not in self._builtins:
            builtins = stdlib_module("builtins")
            assert builtins is not None
            is_defined = any(not isinstance(each, Import) for each in builtins.bindings.get(name, ()))
            is_public = not name.startswith("_") or name.endswith("_")
            self._builtins[name] = self._own(builtins, name) if is_defined and is_public else None
        return self._builtins[name]

    def _own(self, scope: Scope, name: str) -> Symbol | None:
        members = self._members[scope]
        if name not in members:
            members[name] = None  # a cycle of imports or assignments refers to nothing
            members[name] = self._bound(scope, name)
        return members[name]

    def _bound(self, scope: Scope, name: str) -> Symbol | None:
        if bindings := scope.bindings.get(name):
            return self._follow(_decisive(bindings), len(bindings) == 1)
        for origin in reversed(scope.star_imports) if isinstance(scope, Module) else ():
            source = self.module(origin)
            if (
                source
                and self.star_exports(source, name)
                and (found := self._own(source.stub or source, name))
            ):
                return found
        return None

    def _follow(self, binding: Binding, is_only: bool) -> Symbol | None:
        if isinstance(binding, Import):
            origin = self.module(binding.origin) or External(binding.origin)
            if binding.attribute is None:
                return origin
            return self.member(origin, binding.attribute) or External(f"{binding.origin}.{binding.attribute}")
        is_settled = isinstance(binding, Variable) and (is_only or isinstance(binding.scope, Module))
        if is_settled and isinstance(binding, Variable) and binding.value and not binding.annotation:
            target = self.resolve(binding.scope, binding.value)
            if isinstance(target, Module | Class | Function):
                return target
        return binding


def _decisive(bindings: list[Binding]) -> Binding:
    """The binding that a type checker would go by."""
    for binding in bindings if len(bindings) > 1 else ():
        if isinstance(binding, Import) and binding.for_checking_only:
            return binding
        if isinstance(binding, Variable) and binding.annotation:
            return binding
        if isinstance(binding, Function) and binding.is_property:
            return binding
    return bindings[-1]


def build_index(workspace: Workspace, files: Iterable[Path]) -> Index:
    """Index the files, and the whole of the packages that they are in. The caller saves the notes."""
    paths = dict.fromkeys(files)
    asked = set(paths)
    for package in sorted({workspace.layout.locate(path).top_level for path in paths}):
        if package.is_dir():
            paths.update(dict.fromkeys(walk(package, PYTHON_SUFFIXES)))
    modules, failures = [], []
    notes = Notes(workspace.cache if len(paths) - len(asked) >= _MANY_FILES else None)
    with collector_paused():
        for path in progress.tracked("Reading files", sorted(paths)):
            try:
                source, location = read_source(path), workspace.layout.locate(path)
                is_whole = path in asked or not notes.are_kept
                modules.append(
                    read_module(source, location) if is_whole else read_outline(source, location, notes)
                )
            except TypewrightError as error:
                failures.append(error)
            except RecursionError:
                failures.append(TypewrightError("is nested too deeply to be read", path, code="too-large"))
    return Index(modules, failures, notes)


def read_stubs(folder: Path) -> dict[str, Module]:
    """The ``.pyi`` files under a folder, by the name of the module that each describes."""
    if not folder.is_dir():
        raise TypewrightError("no such folder of stubs", folder)
    folder = Path(os.path.abspath(folder))
    is_package = (folder / "__init__.pyi").exists() or folder.name.endswith("-stubs")
    root = folder.parent if is_package else folder
    found = {}
    for path in walk(folder, (".pyi",)):
        location = location_under(root, path)
        found[location.name] = read_module(read_source(path), location)
    if not found:
        raise TypewrightError("holds no .pyi files", folder)
    return found
