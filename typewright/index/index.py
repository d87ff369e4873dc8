"""The symbol index: every module of the enclosing packages, and what each name in them refers to."""

from __future__ import annotations

import ast
import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path

from typewright.index.attributes import attribute_stores
from typewright.index.context import adopt_imported_context, context_files, dependent_files
from typewright.index.dependencies import Installed, stdlib_module
from typewright.index.hierarchy import Hierarchy
from typewright.index.mentions import Mentions, serves_only_types
from typewright.index.python2 import is_for_python_2
from typewright.index.scopes import read_module
from typewright.index.symbols import (
    Binding,
    Class,
    External,
    Function,
    Import,
    Module,
    Role,
    Scope,
    Symbol,
    Variable,
)
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.workspace.collector import collector_paused
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.layout import Layout, location_under
from typewright.workspace.source import read_source
from typewright.workspace.workspace import Workspace


class Index:
    """``modules`` has the project's own, stubs too; ``failures`` the files that could not be read.

    ``context`` has its tests and examples. Their names resolve into the project, never the other way, and
    they are in none of ``modules``, ``by_path``, ``packages``, ``mentions`` and ``hierarchy.subclasses``.
    ``find_installed`` gives a third party's module; without it their names are ``External``.
    """

    def __init__(
        self,
        modules: Iterable[Module],
        failures: Iterable[TypewrightError] = (),
        *,
        context: Iterable[Module] = (),
        context_failures: Iterable[TypewrightError] = (),
        find_installed: Callable[[str], Module | None] = lambda name: None,
        installed: Installed | None = None,
        layout: Layout | None = None,
    ) -> None:
        self.modules = list(modules)
        self.failures = list(failures)
        self.context = list(context)
        self.context_failures = list(context_failures)
        self._find_installed = find_installed
        self._installed, self._layout = installed, layout
        self._neighbours: dict[Path, Module | None] = {}
        self.by_path = {module.path: module for module in self.modules}
        self.hierarchy = Hierarchy(self.modules, self.resolve)
        self.stores = cache(attribute_stores)
        self.serves_only_types = cache(serves_only_types)
        self.mentions = Mentions(self.modules)
        self.context_mentions = Mentions(self.context)
        self.context_hierarchy = Hierarchy(self.context, self.resolve)
        self._context_by_name: dict[str, list[Module]] = {}
        for module in self.context:
            self._context_by_name.setdefault(module.name, []).append(module)
        self._by_name: dict[str, Module] = {}
        for module in sorted(self.modules, key=lambda module: module.is_stub):
            first = self._by_name.setdefault(module.name, module)
            if module.is_stub and first.path == module.path.with_suffix(".py"):
                first.stub = module
        self.packages = frozenset(name.partition(".")[0] for name in self._by_name)
        self._members: defaultdict[Scope, dict[str, Symbol | None]] = defaultdict(dict)
        self._builtins: dict[str, Symbol | None] = {}

    @cached_property
    def with_sources(self) -> Index:
        """The same project, whose imports lead to the code of installed packages instead of their types."""
        if self._installed is None:
            return self
        view = Index(self.modules, context=self.context, find_installed=self._installed.source)
        view.mentions, view.context_mentions = self.mentions, self.context_mentions
        return view

    def sources_asked_for(self) -> set[str]:
        """The installed modules that ``with_sources`` has looked for so far."""
        return self._installed.asked_for if self._installed else set()

    @cached_property
    def without_installed(self) -> Index:
        """The same project, in which every name of a third party is ``External``, as it is imported."""
        view = Index(self.modules, context=self.context)
        view.mentions, view.context_mentions, view.stores = self.mentions, self.context_mentions, self.stores
        return view

    def module(self, name: str) -> Module | None:
        """A module of the project, of the standard library or of an installed package."""
        top = name.partition(".")[0]
        if name in self._by_name or top in self._by_name:
            return self._by_name.get(name)
        if top in self.packages:  # a namespace package, which others may share
            return self._find_installed(name)
        return stdlib_module(name) or self._find_installed(name)

    def imported(self, importer: Module, name: str) -> Module | None:
        """As ``module``, but a test or an example can import the others too, first those beside it."""
        if not importer.is_context or name in self._by_name:
            return self.module(name)
        namesakes = self._context_by_name.get(name, [])
        beside = (each for each in namesakes if each.location.import_root == importer.location.import_root)
        found = next(beside, None) or self.module(name) or next(iter(namesakes), None)
        if found is None and importer.path in self._neighbours:
            roots = dict.fromkeys(each.location.import_root for each in (importer, *self._by_name.values()))
            files = (
                root / (name.replace(".", "/") + end) for root in roots for end in ("/__init__.py", ".py")
            )
            return next((self.neighbour(file) for file in files if os.path.isfile(file)), None)
        return found

    def neighbour(self, path: Path) -> Module | None:
        """A file that is not indexed, such as a script. Its imports lead on to other such files."""
        if path not in self._neighbours:
            self._neighbours[path] = None
            with contextlib.suppress(TypewrightError, RecursionError):
                location = self._layout.locate(path) if self._layout else location_under(path.parent, path)
                self._neighbours[path] = read_module(read_source(path), location, Role.CONTEXT)
        return self._neighbours[path]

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
        found = found or self.imported(holder, f"{holder.name}.{name}")
        if found is None and any(self.imported(holder, origin) is None for origin in holder.star_imports):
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
            source = self.imported(scope.module, origin)
            if (
                source
                and self.star_exports(source, name)
                and (found := self._own(source.stub or source, name))
            ):
                return found
        return None

    def _follow(self, binding: Binding, is_only: bool) -> Symbol | None:
        if isinstance(binding, Import):
            origin = self.imported(binding.scope.module, binding.origin) or External(binding.origin)
            if binding.attribute is None:
                return origin
            # `from . import a as b` means the submodule, though the package may go on to rebind `a`.
            if origin is binding.scope and (child := self.module(f"{binding.origin}.{binding.attribute}")):
                return child
            return self.member(origin, binding.attribute) or External(f"{binding.origin}.{binding.attribute}")
        is_settled = isinstance(binding, Variable) and (is_only or isinstance(binding.scope, Module))
        if is_settled and isinstance(binding, Variable) and binding.value and not binding.annotation:
            is_own_name = isinstance(binding.value, ast.Name) and binding.value.id == binding.name
            builtin = self._builtin(binding.name) if is_own_name and binding.scope.parent is None else None
            target = builtin or self.resolve(binding.scope, binding.value)  # `str = str` offers the built-in
            if isinstance(target, Module | Class | Function):
                return target
        return binding


def _decisive(bindings: list[Binding]) -> Binding:
    """The binding that a type checker would go by."""
    if len(bindings) > 1:
        bindings = [each for each in bindings if not is_for_python_2(each)] or bindings
    for binding in bindings if len(bindings) > 1 else ():
        if isinstance(binding, Import) and binding.for_checking_only:
            return binding
        if isinstance(binding, Variable) and binding.annotation:
            return binding
        if isinstance(binding, Function) and binding.is_property:
            return binding
    return bindings[-1]


def build_index(
    workspace: Workspace, files: Iterable[Path], *, installed_types: bool = False, context: bool = False
) -> Index:
    """Index the files, and the whole of the packages that they are in.

    With ``installed_types``, imports of typed third parties resolve. With ``context``, tests and examples are
    read as such, even those among ``files``; one that cannot be read is passed over.
    """
    asked = set(files)
    packages = {workspace.layout.locate(path).top_level for path in asked}
    paths = asked.union(*(walk(package, PYTHON_SUFFIXES) for package in packages if package.is_dir()))
    callers = context_files(workspace, paths) if context else set()
    if asked <= callers:  # a project of nothing but examples, say
        callers -= paths
    dependents = dependent_files(workspace) if context else set()
    callers |= dependents
    modules = []
    failures: defaultdict[Role, list[TypewrightError]] = defaultdict(list)
    with collector_paused():
        for path in progress.tracked("Reading files", sorted(paths | callers)):
            role = Role.CONTEXT if path in callers else Role.PROJECT
            try:
                modules.append(read_module(read_source(path), workspace.layout.locate(path), role))
            except TypewrightError as error:
                if path in dependents:  # it could not be verified
                    raise
                failures[role].append(error)
    for module in modules:
        module.is_dependent = module.path in dependents
    adopt_imported_context(modules, paths - dependents)
    installed = Installed(workspace.python)
    return Index(
        [module for module in modules if not module.is_context],
        failures[Role.PROJECT],
        context_failures=failures[Role.CONTEXT],
        context=[module for module in modules if module.is_context],
        find_installed=installed.types if installed_types else lambda name: None,
        installed=installed,
        layout=workspace.layout,
    )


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
