"""Which module a name is best imported from, going by what the project exports and how it imports."""

from __future__ import annotations

import ast
import keyword
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from typewright.annotator.render.versions import Version, has_module, has_name
from typewright.index.index import Index
from typewright.index.symbols import Class, External, Import, Module, last_name

# Made for annotations under `TYPE_CHECKING`, and known to every checker.
_FOR_CHECKERS = frozenset(
    f"Supports{each}"
    for each in "Read Write RichComparison AllComparisons DunderLT DunderGT DunderLE DunderGE".split()
)


class ImportSources:
    def __init__(self, index: Index, python: Version) -> None:
        """What ``typing`` lacks in that release comes from ``typing_extensions``."""
        self._index, self._python = index, python
        self._found: dict[tuple[str, str], list[str]] = {}

    def of(self, module: str, name: str) -> list[str]:
        """The modules from which a checker lets us import the name, best first."""
        if (module, name) not in self._found:
            self._found[module, name] = list(filter(_is_importable, self._candidates(module, name)))
        return self._found[module, name]

    def usual_binding(self, module: str, name: str) -> str | None:
        """``np`` if the project writes ``import numpy as np`` more often than it imports the name itself."""
        bindings = self._module_imports.get(module)
        if not bindings:
            return None
        binding, count = bindings.most_common(1)[0]
        return binding if count > self._name_imports[module, name] else None

    def prefers_relative(self, module: Module) -> bool:
        """Whether it imports its own package with dots; a module that does neither goes by the others."""
        own, by_package = self._relative_counts
        return (own[module] or by_package[module.name.partition(".")[0]]) > 0

    @cached_property
    def _relative_counts(self) -> tuple[Counter[Module], Counter[str]]:
        own: Counter[Module] = Counter()
        by_package: Counter[str] = Counter()
        for module, statement, origin in {
            (each.scope.module, each.statement, each.origin) for each in self._imports
        }:
            package = module.name.partition(".")[0]
            if isinstance(statement, ast.ImportFrom) and origin.partition(".")[0] == package:
                own[module] += 1 if statement.level else -1
                # A package's `__init__` gathers names with dots even where nothing else uses them.
                by_package[package] += 0 if module.location.is_package else 1 if statement.level else -1
        return own, by_package

    def _candidates(self, module: str, name: str) -> list[str]:
        if not has_name(self._python, module, name):
            return ["typing_extensions"]
        if not has_module(self._python, module) and module not in self._origins:
            return []
        definer = self._index.module(module)
        if definer is None and module not in self._origins and self._is_attribute(module):
            return []
        if definer and definer.is_stdlib and not self._can_be_imported(definer, name):
            return []
        symbol = definer and not definer.is_stdlib and self._index.member(definer, name)
        if symbol == External(f"{module}.{name}") and not name.startswith("_"):
            return []  # it comes through a star import that checkers cannot follow either
        if not symbol or symbol == External(f"{module}.{name}"):  # perhaps one that is yet to be declared
            return [module]
        package = module.partition(".")[0]
        exporters = [
            each.name
            for each in [*self._exporters.get(name, ()), *self._exporting_parents(module, name)]
            if each.name.partition(".")[0] == package and self._index.member(each, name) is symbol
        ]

        def rank(origin: str) -> tuple[bool, int, int, str]:
            return is_private(origin), -self._name_imports[origin, name], origin.count("."), origin

        return sorted({module, *exporters}, key=rank)

    def _is_attribute(self, module: str) -> bool:
        """``core.native`` cannot be imported from where ``core`` is a plain module, whatever it holds."""
        while module := module.rpartition(".")[0]:
            if outer := self._index.module(module):
                return not outer.location.is_package and not outer.is_stdlib
        return False

    def _can_be_imported(self, standard: Module, name: str) -> bool:
        """typeshed has helpers that no program can import."""
        if standard.name in ("typing", "collections.abc"):
            return not name.startswith("_")
        if standard.name == "_typeshed":
            return name in _FOR_CHECKERS
        found = self._index.member(standard, name)
        marks = map(last_name, found.node.decorator_list) if isinstance(found, Class) else ()
        return not (is_private(f"{standard.name}.{name}") or "type_check_only" in marks)

    def _exporting_parents(self, module: str, name: str) -> Iterator[Module]:
        """A dependency may move a class between its modules, but keeps the name that its package exports."""
        while module := module.rpartition(".")[0]:
            if (parent := self._index.module(module)) and _exports(parent, name):
                yield parent

    @cached_property
    def _imports(self) -> list[Import]:
        return [each for module in self._index.modules for each in module.imports if each.scope is module]

    @cached_property
    def _origins(self) -> frozenset[str]:
        """What the project imports anywhere, it knows how to get."""
        imports = [each for module in self._index.modules for each in module.imports]
        plain = (each.statement for each in imports if isinstance(each.statement, ast.Import))
        return frozenset(
            [*(each.origin for each in imports), *(a.name for each in plain for a in each.names)]
        )

    @cached_property
    def _name_imports(self) -> Counter[tuple[str, str | None]]:
        return Counter((each.origin, each.attribute) for each in self._imports)

    @cached_property
    def _module_imports(self) -> dict[str, Counter[str]]:
        found: dict[str, Counter[str]] = {}
        for each in self._imports:
            if each.attribute is None:
                found.setdefault(each.origin, Counter())[each.name] += 1
        return found

    @cached_property
    def _exporters(self) -> dict[str, list[Module]]:
        """Only explicit exports count: strict checkers refuse to import the others."""
        found: dict[str, list[Module]] = {}
        for module in self._index.modules:
            for name in module.exports or ():
                found.setdefault(name, []).append(module)
        for each in self._imports:
            module = each.scope.module
            if module.location.is_package and module.exports is None and _is_marked_as_export(each):
                found.setdefault(each.name, []).append(module)
        return found


def is_private(module: str) -> bool:
    return module.startswith("_") or "._" in module


def _is_importable(module: str) -> bool:
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in module.split("."))


def _exports(package: Module, name: str) -> bool:
    if package.exports is not None:
        return name in package.exports
    if name not in package.bindings:
        return bool(package.star_imports)
    return any(isinstance(each, Import) and _is_marked_as_export(each) for each in package.bindings[name])


def _is_marked_as_export(binding: Import) -> bool:
    statement = binding.statement
    return isinstance(statement, ast.ImportFrom) and any(
        a.name == a.asname == binding.name for a in statement.names
    )
