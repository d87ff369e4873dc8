"""Whether code outside the project is meant to use a function, class or variable."""

from __future__ import annotations

from functools import cached_property

from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Scope, Symbol


class Visibility:
    def __init__(self, index: Index) -> None:
        self._index = index

    def is_public(self, definition: Function | Class) -> bool:
        """Whether a public module offers it, or its class, under a public name."""
        *inner, outermost, _ = definition, *definition.enclosing()
        if definition.is_local or any(_is_private(scope.name) for scope in inner):
            return False
        return outermost in self._offered

    def is_public_variable(self, owner: Module | Class, name: str) -> bool:
        if isinstance(owner, Class):
            return not _is_private(name) and self.is_public(owner)
        is_listed = name in owner.exports if owner.exports else not _is_private(name)
        is_own = is_listed and not any(map(_is_private, owner.name.split(".")))
        found = self._index.member(owner, name)
        return is_own or (found is not None and found in self._offered)

    @cached_property
    def _offered(self) -> set[Symbol | Scope | None]:
        found: set[Symbol | Scope | None] = set()
        for module in self._index.modules:
            if not any(map(_is_private, module.name.split("."))):
                found.update(self._index.member(module, name) for name in self._names(module, set()))
        # A public class offers what it inherits.
        for symbol in list(found):
            if isinstance(symbol, Class):
                found.update(self._index.hierarchy.mro(symbol))
        return found

    def _names(self, module: Module, seen: set[Module]) -> list[str]:
        if module.exports:
            return module.exports
        seen.add(module)
        is_front = module.location.is_package
        own = (name for name, bound in module.bindings.items() if is_front or isinstance(bound[-1], Scope))
        starred = filter(None, map(self._index.module, module.star_imports if is_front else ()))
        inherited = (name for origin in starred if origin not in seen for name in self._names(origin, seen))
        return [name for name in (*own, *inherited) if not _is_private(name)]


def _is_private(name: str) -> bool:
    return name.startswith("_") and not (name.startswith("__") and name.endswith("__"))
