"""Finds the text that names a symbol in a scope, importing it where the module has no name for it.

``decimal.Decimal`` is ``D`` after ``from decimal import Decimal as D``, and ``decimal.Decimal`` after
``import decimal``. Otherwise it gets a new import: as ``Decimal``, or as ``_Decimal`` if that is taken.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from typewright.annotator.render.names.generics import Generics
from typewright.annotator.render.names.import_sources import ImportSources
from typewright.annotator.render.names.run_time import RunTimeImports
from typewright.annotator.render.names.star_imports import StarImports
from typewright.annotator.render.splices import binding_line, last_line
from typewright.index.index import Index
from typewright.index.symbols import Class, External, Function, Import, Module, Scope, Symbol, Variable
from typewright.types import Alias, Named, TypeVariable
from typewright.types.reading import Annotations

_ALWAYS_BY_NAME = frozenset(
    "collections collections.abc contextlib io pathlib types typing typing_extensions".split()
)
# Patterns that start with a word are searched for many times faster.
_DECLARED = tuple(re.compile(rf"{word}(?<!\w{word}) ([\w, ]+)") for word in ("global", "del"))
_WALRUS = re.compile(r"(?<![\w.])(\w+) ?:=")


class Unspellable(Exception):
    """No text in this scope refers to the type."""


class NewImport(NamedTuple):
    """``from module import name as alias``; without a name, ``import module as alias``."""

    module: str
    name: str = ""
    alias: str = ""


@dataclass(frozen=True)
class NamingContext:
    """What all the modules of a project share when they are rendered."""

    index: Index
    annotations: Annotations
    sources: ImportSources
    stars: StarImports
    generics: Generics
    run_time: RunTimeImports


class Place(NamedTuple):
    """Where an annotation stands.

    Attributes:
        scope: Where its names are looked up.
        hidden: Further names that are not the module's there.
        type_parameters_of: The full names of the generic definitions around it.
    """

    scope: Scope
    hidden: frozenset[str] = frozenset()
    type_parameters_of: frozenset[str] = frozenset()

    @staticmethod
    def in_body(scope: Scope) -> Place:
        generic = {
            level.full_name: given
            for level in (scope, *scope.enclosing())
            if (given := getattr(level.node, "type_params", None))
        }
        names = frozenset(each.name for given in generic.values() for each in given)
        return Place(scope, names, frozenset(generic))

    @staticmethod
    def in_header(function: Function) -> Place:
        return Place.in_body(function)._replace(scope=function.parent)

    @property
    def is_in_class(self) -> bool:
        return any(isinstance(scope, Class) for scope in (self.scope, *self.scope.enclosing()))

    def shadows(self, name: str) -> bool:
        level: Scope | None = self.scope
        while level is not None and level.parent is not None:
            is_seen = level is self.scope or isinstance(level, Function)
            if (is_seen and name in level.bindings) or (
                isinstance(level, Function) and name in level.parameters
            ):
                return True
            level = level.parent
        return name in self.hidden


class Namer:
    """Names symbols for one module. ``imports`` collects what they need, by the name that each binds.

    ``runs`` says whether an import can be made at run time. ``evaluated`` has the new imports that must be,
    and ``conditional`` those that are made where Python is recent enough.
    """

    def __init__(
        self,
        module: Module,
        context: NamingContext,
        declared: frozenset[str],
        runs: Callable[[NewImport], bool] = lambda _: False,
    ) -> None:
        self.imports: dict[str, NewImport] = {}
        self.evaluated: set[str] = set()
        self.conditional: set[str] = set()
        self.declared_at_run_time: set[str] = set()
        self._module, self._context, self._declared, self._runs = module, context, declared, cache(runs)
        self._index = context.index

    def name(self, place: Place, module: str, qualname: str) -> str:
        first, dot, rest = qualname.partition(".")
        if module == self._module.name:
            if own := self._own(place, qualname):
                return own
        elif module == "builtins" and self.is_builtin(place, first):
            if not hasattr(builtins, first):  # typeshed has `function`, which no program can name
                raise Unspellable
            return qualname
        if self._is_local(module, qualname):
            raise Unspellable
        return (self._existing(place, module, first) or self._imported(place, module, first)) + dot + rest

    def is_module(self, name: str) -> bool:
        return self._index.module(name) is not None or not self._is_first_party(name)

    def is_free(self, name: str, meaning: tuple[str, str] = ("", "")) -> bool:
        """Whether the module can be given the name without changing what it means anywhere."""
        module, stars = self._module, self._context.stars
        if name in module.bindings or name in self._declared or name in self._hidden_bindings:
            return False
        if self._index.lookup(module, name) or (
            module.location.is_package and self._index.module(f"{module.name}.{name}")
        ):
            return False
        if not self._index.star_receivers(module, name):
            return True
        replaced = stars.meanings_replaced(module, name)
        return not stars.is_ambiguous(name) and all(self._identity(each) == meaning for each in replaced)

    def bind(self, place: Place, wanted: NewImport, meaning: tuple[str, str]) -> str:
        """Add the import, under a private name if its own is taken."""
        plain = wanted.alias or wanted.name or wanted.module
        for name in _variants(plain):
            entry = wanted if name == plain else wanted._replace(alias=name)
            if place.shadows(name) or self.imports.get(name, entry) != entry:
                continue
            if name in self.imports or self.is_free(name, meaning):
                self.imports[name] = entry
                return name
        raise AssertionError("there is always another variant")

    def run_time_name(self, place: Place, name: str, above: int) -> str:
        """Text for a name of ``typing`` that is bound at run time, above that line."""
        for bound in filter(None, [name, self.module_binding(place, "typing")]):
            match self._module.bindings.get(bound):
                case [Import(origin="typing" | "typing_extensions") as found]:
                    is_run = found.statement in self._module.node.body and found.statement.lineno < above
                    if is_run and found.attribute in (None, name) and not place.shadows(bound):
                        return bound if found.attribute else f"{bound}.{name}"
        bound = self.bind(place, NewImport("typing", name), ("typing", name))
        self.evaluated.add(bound)
        return bound

    def exists(self, name: str) -> bool:
        """Whether the module has the name once it has run."""
        if name in self.imports:
            return name in self.evaluated or self._runs(self.imports[name])
        if name in self._declared:
            return name in self.declared_at_run_time
        is_builtin = name not in self._module.bindings and hasattr(builtins, name)
        return is_builtin or self._context.run_time.order.binds(self._module, name)

    def is_usable(self, name: str, above: int | None) -> bool:
        """Whether code on that line, or else below its definition, can build a type from the name."""
        module, order = self._module, self._context.run_time.order
        if name in self._declared or not self.exists(name):
            return name in self.declared_at_run_time
        if new := self.imports.get(name):
            source = self._index.module(new.module)
            is_planned = source is not None and not order.binds(source, new.name)
            return not source or is_planned or order.is_genuine(source, new.name)
        ends = [last_line(node) for node in module.node.body if not above or last_line(node) < above]
        is_bound = all(binding_line(each) <= max(ends, default=0) for each in module.bindings.get(name, ()))
        return is_bound and order.is_genuine(module, name)

    def reserve(self, wanted: str) -> str:
        """An unused name for a declaration of our own."""
        name = next(name for name in _variants(wanted) if name not in self.imports and self.is_free(name))
        self._declared |= {name}
        return name

    def module_binding(self, place: Place, module: str) -> str | None:
        """The module's name for another module, such as ``np``."""
        for text in self._module_bindings.get(module, ()):
            if not place.shadows(text.partition(".")[0]):
                return text
        return None

    def _own(self, place: Place, qualname: str) -> str | None:
        parts = qualname.split(".")
        if len(parts) == 1:  # perhaps one that is yet to be declared
            return None if place.shadows(parts[0]) else qualname
        # A class inside a function or a class is named from the outermost level that can be seen.
        for at, part in enumerate(parts):
            found = self._index.lookup(place.scope, part)
            is_it = found and self._identity(found) == (self._module.name, ".".join(parts[: at + 1]))
            if (
                is_it
                and part not in place.hidden
                and not self._is_local(self._module.name, qualname, after=at)
            ):
                return ".".join(parts[at:])
        return None

    def _is_local(self, module: str, qualname: str, after: int = 0) -> bool:
        """Whether the way to it leads through a function, past its first ``after`` names."""
        found = self._index.module(module) if "." in qualname else None
        return found is not None and any(
            qualname.startswith(f"{function.qualname}.") and function.qualname.count(".") >= after
            for function in found.functions
        )

    def is_builtin(self, place: Place, name: str) -> bool:
        if place.shadows(name) or name in self._declared:
            return False
        found = self._index.lookup(self._module, name)
        return found is not None and self._identity(found) == ("builtins", name)

    def _existing(self, place: Place, module: str, name: str) -> str | None:
        for candidate in (name, *self._renamed.get(name, ())):
            found = None if candidate in place.hidden else self._index.lookup(place.scope, candidate)
            if found and self._identity(found) == (module, name) and self._is_import(place, candidate):
                return candidate
        for origin in self._context.sources.of(module, name):
            binding = self.module_binding(place, origin)
            if binding and (not self._is_first_party(origin) or self._writes(binding, name)):
                return f"{binding}.{name}"
        if module == "collections.abc" and (binding := self.module_binding(place, "typing")):
            return f"{binding}.{name}" if f"{binding}.{name}" in self._module.source.text else None
        return None

    def _is_import(self, place: Place, name: str) -> bool:
        """Checkers take ``Kind = Other`` for an alias only at the top of a module, and bound once."""
        level = place.scope
        while name not in level.bindings and level.parent is not None:
            level = level.parent
        bound = level.bindings.get(name, ())
        if level is self._module and len(bound) == 1:
            return True
        return not bound or any(isinstance(each, Import) for each in bound)

    def _writes(self, binding: str, name: str) -> bool:
        """Whether the file already says ``nn.Layer``. The top package's name is in its examples anyway."""
        return binding not in self._index.packages and f"{binding}.{name}" in self._module.source.text

    def _imported(self, place: Place, module: str, name: str) -> str:
        sources = self._context.sources.of(module, name)
        sources = [origin for origin in sources if origin != self._module.name] or sources
        if not sources:
            raise Unspellable
        sources = [origin for origin in sources if self._runs(NewImport(origin, name))] or sources
        origin = next((origin for origin in sources if origin in self._origins), sources[0])
        if not self._is_first_party(origin) and origin not in _ALWAYS_BY_NAME and origin not in self._origins:
            usual = origin if origin == "builtins" else self._context.sources.usual_binding(origin, name)
            if usual:
                whole = NewImport(origin, alias="" if usual == origin else usual)
                return f"{self.bind(place, whole, (origin, ''))}.{name}"
        return self.bind(place, NewImport(origin, name), (module, name))

    def _is_first_party(self, module: str) -> bool:
        return module.partition(".")[0] in self._index.packages

    def _identity(self, symbol: Symbol) -> tuple[str, str] | None:
        """The module and name that a type value has for the symbol."""
        if isinstance(symbol, Module):
            return symbol.name, ""
        if isinstance(symbol, External) and "." not in symbol.full_name:
            return symbol.full_name, ""
        found = self._context.annotations.of_symbol(symbol)
        if isinstance(found, Named | Alias | TypeVariable):
            return found.module, found.name
        if isinstance(symbol, Class | Function):
            return symbol.module.name, symbol.qualname
        return (symbol.scope.module.name, symbol.name) if isinstance(symbol, Variable) else None

    @cached_property
    def _module_imports(self) -> list[Import]:
        return [
            each for bound in self._module.bindings.values() for each in bound if isinstance(each, Import)
        ]

    @cached_property
    def _origins(self) -> frozenset[str]:
        return frozenset(each.origin for each in self._module_imports if each.attribute)

    @cached_property
    def _renamed(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for each in self._module_imports:
            if each.attribute and each.attribute != each.name:
                found.setdefault(each.attribute, []).append(each.name)
        return found

    @cached_property
    def _module_bindings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for each in self._module_imports:
            full_name = ".".join(filter(None, [each.origin, each.attribute]))
            if getattr(self._index.lookup(self._module, each.name), "full_name", "") != full_name:
                continue
            found.setdefault(full_name, []).append(each.name)
            for alias in each.statement.names if isinstance(each.statement, ast.Import) else ():
                if not alias.asname and alias.name.startswith(f"{each.name}."):
                    found.setdefault(alias.name, []).append(alias.name)
        return found

    @cached_property
    def _hidden_bindings(self) -> frozenset[str]:
        """Names that may be bound in ways that the index does not see."""
        module = self._module
        if any(self._index.module(origin) is None for origin in module.star_imports):
            return frozenset(node.id for node in ast.walk(module.node) if isinstance(node, ast.Name))
        text = module.source.text
        patterns = (*_DECLARED, _WALRUS) if ":=" in text else _DECLARED
        pieces = (piece for pattern in patterns for piece in pattern.findall(text))
        return frozenset(name for piece in pieces for name in re.findall(r"\w+", piece))


def _variants(name: str) -> Iterator[str]:
    yield name
    stem = "_" + name.lstrip("_")  # two underscores would be mangled in a class
    yield stem
    yield from (f"{stem}{number}" for number in range(2, 1_000_000))
