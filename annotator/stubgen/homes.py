"""Where each class that the runtime names can be imported from, once the stubs are written."""

from __future__ import annotations

import builtins
import os
import re
import sys
import types
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from typewright.annotator.stubgen.native_types import read_values
from typewright.index.index import Index
from typewright.index.symbols import Class, Module, Symbol, Variable, last_name
from typewright.runtime.printed_types import PrintedTypes
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import Definition, is_private, is_spellable
from typewright.runtime.signatures_runtime import RuntimeClass, RuntimeModule
from typewright.types import Named, Type
from typewright.workspace.settings import Settings

Home = tuple[str, str]
"""A module, and a qualified name in it."""
UNRESOLVED = "<native>"
"""Stands as the module of a type that has no Python name."""

# Such as `module`, which says that it is a builtin and is found as `types.ModuleType`.
_NAMED_IN_TYPES = {
    cls.__name__: name
    for name, cls in reversed(vars(types).items())
    if isinstance(cls, type) and cls.__module__ == "builtins" and not hasattr(builtins, cls.__name__)
}


class Homes:
    """A native class lives where one of the given modules shows it, whatever ``__module__`` it claims."""

    def __init__(
        self,
        runtime: Runtime,
        index: Index,
        native: Iterable[RuntimeModule],
        path: Sequence[Path],
        settings: Settings,
    ) -> None:
        self._runtime, self._index, self._path = runtime, index, path
        self.types = PrintedTypes(index, self._class_named, self._without_python_name)
        self._modules = {module.name: module for module in native}
        self._by_key: dict[str, Home] = {}
        sightings = [
            (key, (name, qualname))
            for name, module in self._modules.items()
            for key, qualname in self._classes_in(module.members, "", frozenset(), name)
        ]
        filled = [
            (key, (module.name, qualname))
            for module in index.modules
            for key, qualname in self._classes_in(self.added_to(module), "", frozenset(), module.name)
        ]
        for group in (sightings, filled):
            for key, home in sorted(group, key=lambda sighting: self._rank(*sighting)):
                self._by_key.setdefault(key, home)
        classes = {key: runtime.classes[key] for key in self._by_key}
        self._by_name = {".".join(home): home for home in self._by_key.values()}
        self._by_name |= {f"{cls.home}.{cls.name}": self._by_key[key] for key, cls in classes.items()}
        self._by_last_name: dict[str, list[str]] = {}
        for key, cls in classes.items():
            self._by_last_name.setdefault(cls.name.rpartition(".")[2], []).append(key)
        self.configured = read_values(settings, index, self._class_named)

    def _class_named(self, name: str) -> Type | None:
        return (home := self.of_name(name)) and Named(*home)

    def _without_python_name(self, name: str) -> Type:
        """The setting may name one instance of a template, or all of them."""
        keys = {"".join(key.split()): key for key in self.configured}
        bare = "".join(name.split())
        key = keys.get(bare) or keys.get(re.sub(r"<.*>$", "", bare))
        return self.configured[key] if key else Named(UNRESOLVED, name)

    def namesake(self, native_type: str) -> str | None:
        """The one bound class with the same last name, such as ``pkg.Tensor`` for ``c10::Tensor``."""
        *namespaces, last = native_type.split("::")

        def fits(module: str, qualname: str) -> bool:
            """The native submodule and the classes that it is in must be among the namespaces."""
            parent, _, submodule = module.rpartition(".")
            outer = {*qualname.split(".")[:-1], *[submodule] * (parent in self._modules)}
            return bool(namespaces) and outer.issubset(namespaces)

        homes = [home for key in self._by_last_name.get(last, ()) if fits(*(home := self._by_key[key]))]
        return ".".join(homes[0]) if len(homes) == 1 else None

    def added_to(self, module: Module) -> dict[str, Definition]:
        """The classes and functions that an extension put into a Python module."""
        actual = self._runtime.modules.get(module.name)
        return {
            name: member
            for name, member in (actual.members if actual else {}).items()
            if member.home == module.name and name not in module.bindings
            if member.kind == "class" or "native" in member.traits
            if not name.startswith("__") and is_spellable(name) and not self._is_starred(module, name)
        }

    def _is_starred(self, module: Module, name: str) -> bool:
        origins = filter(None, map(self._runtime.modules.get, module.star_imports))
        return any(name in origin.members for origin in origins) and not name.startswith("_")

    def _classes_in(
        self, members: Mapping[str, Definition], prefix: str, outer: frozenset[str], module: str
    ) -> Iterator[tuple[str, str]]:
        for name, member in members.items():
            cls = self._runtime.classes.get(member.target) if member.kind == "class" else None
            is_shown = is_spellable(name) and not name.startswith("__") and member.target not in outer
            if (
                cls
                and is_shown
                and "imported" not in member.traits
                and (cls.home == module or self._is_ours(cls))
            ):
                yield member.target, prefix + name
                if cls.name.rpartition(".")[2] == name:
                    yield from self._classes_in(
                        cls.members, f"{prefix}{name}.", outer | {member.target}, module
                    )

    def _is_ours(self, cls: RuntimeClass) -> bool:
        if cls.home in self._modules:
            return True
        if cls.home == "builtins":  # what a C type without a dot in its name claims
            return not hasattr(builtins, cls.name) and cls.name not in _NAMED_IN_TYPES
        return "native" in cls.traits and cls.home.partition(".")[0] not in sys.stdlib_module_names

    def _rank(self, key: str, home: Home) -> tuple[bool, bool, int]:
        cls = self._runtime.classes[key]
        return cls.name != home[1], cls.home != home[0], home[1].count(".")

    def of_class(self, key: str) -> Home | None:
        cls = self._runtime.classes.get(key)
        if cls is None or key in self._by_key:
            return self._by_key.get(key)
        module = self._runtime.modules.get(cls.home)
        # A pure Python class is often replaced by a compiled one of its name.
        namesake = module.members.get(cls.name) if module else None
        is_replaced = namesake is not None and namesake.kind == "class" and namesake.target != key
        return None if is_replaced else self.of_name(cls.full_name)

    def of_enum_member(self, text: str) -> Home | None:
        """For ``Mode.Safe``, where just one of the classes fits."""
        *_, owner, member = text.split(".")
        keys = [
            key for key in self._by_last_name.get(owner, ()) if member in self._runtime.classes[key].members
        ]
        if len(keys) != 1 or not is_spellable(member):
            return None
        module, qualname = self._by_key[keys[0]]
        return module, f"{qualname}.{member}"

    def of_name(self, dotted: str) -> Home | None:
        if home := self._by_name.get(dotted) or self._by_name.get(f"builtins.{dotted}"):
            return home
        if name := _NAMED_IN_TYPES.get(dotted.removeprefix("builtins.")):
            return "types", name
        parts = dotted.split(".") if "." in dotted else ["builtins", dotted]
        splits = [(".".join(parts[:at]), ".".join(parts[at:])) for at in range(len(parts) - 1, 0, -1)]
        if not all(map(is_spellable, parts)) or splits[0][0] in self._modules:
            return None
        if known := next((home for home in splits if self._index.module(home[0])), None):
            return known if _is_type(self._index.find(".".join(parts))) else None
        if parts[0] in sys.stdlib_module_names or parts[0] == "pybind11_builtins" or is_private(parts[-1]):
            return None
        is_installed = any(os.path.isdir(folder / parts[0]) for folder in self._path)
        if parts[0] not in self._runtime.imported and not is_installed:  # an alias, such as `np`
            return None
        # Another library's: by convention its modules are in lower case, and its outer classes are not.
        return next((home for home in reversed(splits) if home[1][0].isupper()), splits[0])


def _is_type(symbol: Symbol | None) -> bool:
    """A class may share its name with its one instance, as ``sys.version_info`` does."""
    if isinstance(symbol, Variable):
        is_alias = symbol.annotation is None or last_name(symbol.annotation) == "TypeAlias"
        return is_alias or symbol.scope.module.name in ("typing", "typing_extensions")
    return isinstance(symbol, Class)
