"""Base classes, subclasses and the methods that override one another."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain

from typewright.index.symbols import Class, Function, Module, Scope, Symbol, last_name

_MARKER_BASES = frozenset({"Generic", "Protocol", "object"})


class Hierarchy:
    def __init__(
        self, modules: Sequence[Module], resolve: Callable[[Scope, ast.expr], Symbol | None]
    ) -> None:
        self._modules = modules
        self._resolve = resolve
        self._orders: dict[Class, list[Class]] = {}
        self._bases: dict[Class, list[Symbol | None]] = {}
        self._has_unknown_base: dict[Class, bool] = {}
        self.overridden = cache(self._overridden)
        self.overrides = cache(self._overrides)

    def bases(self, cls: Class) -> list[Symbol | None]:
        """The direct bases, without ``object``, ``Generic`` and ``Protocol``."""
        if cls not in self._bases:
            self._bases[cls] = []
            heads = [base.value if isinstance(base, ast.Subscript) else base for base in cls.node.bases]
            found = [
                self._resolve(cls.parent, head) for head in heads if last_name(head) not in _MARKER_BASES
            ]
            # In `class A(A)` the base is an earlier binding of the name.
            self._bases[cls] = [None if base is cls else base for base in found]
        return self._bases[cls]

    def mro(self, cls: Class) -> list[Class]:
        """The class and its known ancestors, in the order in which attributes are looked up."""
        if cls not in self._orders:
            # A loop, bases first: generated code has chains deeper than Python's stack.
            pending = [cls]
            while pending:
                current = pending[-1]
                self._orders.setdefault(current, [current])  # what a class that extends itself sees
                bases = [base for base in self.bases(current) if isinstance(base, Class)]
                if unseen := next((base for base in bases if base not in self._orders), None):
                    pending.append(unseen)
                else:
                    self._orders[pending.pop()] = _merged(current, [self._orders[base] for base in bases])
        return self._orders[cls]

    def known_mro(self, cls: Class, after: Class | None = None) -> Iterator[Class]:
        """The order from past ``after``, up to where a base that we cannot read may come next."""
        order = self.mro(cls)
        for ancestor in order[order.index(after) if after in order else 0 :]:
            if ancestor is not after:
                yield ancestor
            if not isinstance(next(iter(self.bases(ancestor)), ancestor), Class):
                return

    def has_unknown_base(self, cls: Class) -> bool:
        if cls not in self._has_unknown_base:
            bases = (base for ancestor in self.mro(cls) for base in self.bases(ancestor))
            self._has_unknown_base[cls] = not all(isinstance(base, Class) for base in bases)
        return self._has_unknown_base[cls]

    def subclasses(self, cls: Class) -> list[Class]:
        """Every subclass in the project, however distant."""
        return self._all_subclasses.get(cls, [])

    def _overridden(self, method: Function) -> list[Function]:
        """The ancestors' methods of the same name, nearest first."""
        return _namesakes(method, self.mro(method.owner)[1:]) if method.owner else []

    def _overrides(self, method: Function) -> list[Function]:
        """The methods that take its place: its subclasses', and those of the mixins that they put first."""
        if method.owner is None:
            return []
        below = self.subclasses(method.owner)
        mixed = (self.mro(cls) for cls in below if len(self.bases(cls)) > 1)
        before = (each for order in mixed for each in order[: order.index(method.owner)])
        own = (each for each in before if not each.module.is_dependency)
        return _namesakes(method, list(dict.fromkeys([*below, *own])))

    @cached_property
    def _all_subclasses(self) -> dict[Class, list[Class]]:
        below: dict[Class, list[Class]] = {}
        for module in self._modules:
            for cls in module.classes:
                for ancestor in self.mro(cls)[1:]:
                    below.setdefault(ancestor, []).append(cls)
        return below


def _merged(cls: Class, orders: Sequence[list[Class]]) -> list[Class]:
    """Keeping each ancestor's last place puts shared bases after all their subclasses, as C3 does."""
    backwards = dict.fromkeys(chain.from_iterable(map(reversed, reversed(orders))))
    backwards.pop(cls, None)
    return [cls, *reversed(backwards)]


def _namesakes(method: Function, classes: Sequence[Class]) -> list[Function]:
    """One for each class that has it; a setter is matched with setters only."""
    found = []
    for cls in classes:
        for other in reversed(cls.bindings.get(method.name, ())):
            if isinstance(other, Function) and other.is_accessor == method.is_accessor:
                found.append(other)
                break
    return found
