"""The end of the backward data flow: which definitions a read of a function, a class or a module touches."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from typewright.annotator.safety import syntax
from typewright.annotator.safety.access import EVERY_MEMBER, Access
from typewright.annotator.safety.patterns import UNKNOWN, matches
from typewright.index.bodies import parent
from typewright.index.calls import constructor
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Scope, Variable, last_name


class Step(NamedTuple):
    scope: Scope
    node: ast.expr
    access: Access


class Origin(NamedTuple):
    definition: Scope
    is_guess: bool


Sources = Iterator[Step | Origin]


class Definitions:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._namesakes = functools.cache(self._find_namesakes)
        self._members = functools.cache(lambda *key: list(dict.fromkeys(self._find_members(*key))))

    def of(self, definition: Scope, access: Access) -> Sources:
        if access.is_signature or definition.module.is_dependency:
            return
        if isinstance(definition, Function) and access.path in ((), ("__call__",)):
            yield Origin(definition, access.is_guess)
            yield from _wrapped(definition, access)
        elif access.path:
            yield from self._members(definition, access._replace(calls=()))
        elif isinstance(definition, Class):
            owners = self._index.hierarchy.mro(definition)
            yield from (Origin(cls, access.is_guess) for cls in owners if not cls.module.is_dependency)
            if not access.of_fields and (creator := constructor(self._index, definition)):
                yield from self.of(creator.function, access)
        elif access.of_fields or access.of_namespace:
            yield Origin(definition, access.is_guess)

    def _find_members(self, holder: Scope, access: Access) -> Sources:
        wanted, rest = access.path[0], access._replace(path=access.path[1:])
        owners: Sequence[Scope] = self._index.hierarchy.mro(holder) if isinstance(holder, Class) else [holder]
        if isinstance(holder, Module):
            # A whole namespace, as a shell or a template gets it, is no sign that each function is meant.
            rest = rest._replace(is_guess=rest.is_guess or (access.is_strict and wanted == EVERY_MEMBER))
            owners = [holder, *filter(None, map(self._index.module, holder.star_imports))]
        for owner in (each for each in owners if not each.module.is_dependency):
            names = [name for name in owner.bindings if matches(wanted, name)] if "*" in wanted else [wanted]
            for name in names:
                for binding in owner.bindings.get(name, ()):
                    found = binding if isinstance(binding, Scope) else self._index.lookup(owner, name)
                    # Through a property's name, what it returns is read, and not its getter.
                    is_value = isinstance(found, Function) and found.is_property
                    if isinstance(found, Variable) and found.value and name == wanted:
                        yield Step(found.scope, found.value, rest)
                    elif isinstance(found, Function | Class) and not (
                        is_value and (name == wanted or access.is_strict)
                    ):
                        yield from self.of(found, rest)
            if wanted in owner.bindings:
                break

    def may_lead_to(self, member: str, access: Access) -> bool:
        """Whether an unknown object's member of that name can be what is read, or the class that holds it."""
        if access.is_signature or access.is_full:
            return False
        is_function = not (access.path or access.of_namespace) and member in self._functions_by_name
        return "*" in member or is_function or member in self._class_names

    @cached_property
    def _class_names(self) -> set[str]:
        return {cls.name for module in self._index.mentions.modules for cls in module.classes}

    def of_modules(self, patterns: set[str], access: Access) -> Sources:
        for pattern in sorted(patterns):
            relative = pattern.startswith(".")
            wanted = UNKNOWN + pattern.lstrip(".") if relative else pattern
            is_exact = UNKNOWN not in pattern or (access.of_module and bool(pattern.strip(f"{UNKNOWN}.")))
            each_access = access._replace(calls=(), is_guess=access.is_guess or not is_exact)
            if each_access.is_guess and access.is_strict:
                continue
            for module in self._index.mentions.modules:
                if matches(wanted, module.name) and (access.path or is_exact):
                    yield from self.of(module, each_access)

    def namesakes(self, access: Access) -> Sources:
        """Users can hand the project's own objects back to it, so ``plugin.run`` may be any ``run``."""
        if len(access.path) == 1 and access.path[0][:2] not in ("__", EVERY_MEMBER) and not access.is_strict:
            yield from self._namesakes(access.path[0])

    def _find_namesakes(self, wanted: str) -> list[Origin]:
        by_name = self._functions_by_name
        names = [name for name in by_name if matches(wanted, name)] if "*" in wanted else [wanted]
        return [
            Origin(each, True) for name in names for each in by_name.get(name, ()) if not each.is_property
        ]

    @cached_property
    def _functions_by_name(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for function in (each for module in self._index.mentions.modules for each in module.functions):
            found.setdefault(function.name, []).append(function)
        return found


def _wrapped(wrapper: Function, access: Access) -> Sources:
    """``wraps``, in any of its forms, gives a wrapper the annotations of another function."""
    for node in wrapper.node.decorator_list:
        if isinstance(node, ast.Call) and last_name(node) == "wraps" and node.args:
            yield Step(wrapper.parent, node.args[0], access)
    for use in wrapper.parent.body.loads.get(wrapper.name, ()) if wrapper.is_local else ():
        match outer := parent(use):
            case ast.Call(called) if called is not use:
                others = [
                    *syntax.fellow_arguments(use),
                    *(called.args if isinstance(called, ast.Call) else ()),
                ]
                yield from (Step(wrapper.parent, each, access) for each in others)
            case ast.Attribute(_, "__annotations__" | "__signature__" | "__wrapped__", ast.Store()):
                names = (node for value in syntax.values_stored(outer) for node in ast.walk(value))
                yield from (
                    Step(wrapper.parent, each, access) for each in names if isinstance(each, ast.Name)
                )
