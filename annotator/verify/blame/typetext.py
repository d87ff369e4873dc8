"""Reads the types that mypy names in its messages back into values."""

from __future__ import annotations

import ast
import re
from functools import cached_property

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Class, Import, Module, Scope, dotted_name
from typewright.snippets.modules.model import PACKAGE
from typewright.types import ELLIPSIS, Named, Type
from typewright.types.reading import Annotations, external_type
from typewright.workspace.source import quoted_expression

_UNKNOWN_MODULE = "?"
_STANDARD_MODULES = (
    "builtins typing collections types os pathlib io datetime decimal fractions re functools".split()
)
DOUBLE = Named(_UNKNOWN_MODULE, "a test's own class")
_EMPTY_TUPLE = re.compile(r"[Tt]uple\[(?:\(\))?\]")
_ANY_CALLABLE = types.CALLABLE.of(ELLIPSIS, types.ANY)


def is_unplaced(type_: Type) -> bool:
    """Whether it is a class of which only the short name is known."""
    return isinstance(type_, Named) and type_.module == _UNKNOWN_MODULE


def _is_script(module: Module) -> bool:
    """Whether it is a test or an example, in a file or in a docstring."""
    return module.is_context or module.name.startswith(f"{PACKAGE}.")


class TypeReader(Annotations):
    """Reads them as annotations whose names need no import. ``annotations`` reads the source's."""

    def __init__(self, index: Index, annotations: Annotations) -> None:
        super().__init__(index)
        self._annotations = annotations

    def in_message(self, text: str, near: Module) -> Type | None:
        """mypy shortens names unless two in one message clash; those of ``near`` are tried first."""
        text = text.strip('"')
        if text.startswith(("def ", "overloaded function")):
            return _ANY_CALLABLE
        if text == "Module":
            return Named("types", "ModuleType")
        node = quoted_expression(_EMPTY_TUPLE.sub("tuple[Never, ...]", text.replace("<nothing>", "Never")))
        found = self.read(near, node) if node else None
        return found or (_ANY_CALLABLE if text.startswith("Callable[") else None)

    def read(self, scope: Scope, node: ast.expr) -> Type | None:
        match node:
            case ast.Subscript(ast.Name("Literal" | "Optional" | "Union" as form), inside):
                nodes = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                is_enum = form == "Literal" and any(map(dotted_name, nodes))
                return None if is_enum else self._applied(scope, types.special(form), nodes)
            case ast.Name() | ast.Attribute():
                return self._named(dotted_name(node), scope.module)
        return super().read(scope, node)

    def _named(self, name: str, near: Module) -> Type | None:
        if name == "Module" and name not in self._by_short_name:
            return Named("types", "ModuleType")
        if _is_script(near) and (cls := self._in_context(name, near)):
            bases = (base for base in self._index.hierarchy.mro(cls) if not _is_script(base.module))
            base = next(bases, None)
            return self._annotations.of_symbol(base) if base and not base.module.is_dependency else DOUBLE
        if "." in name:
            return self._annotations.of_symbol(self._index.find(name)) or external_type(name)
        if name == "function":
            return _ANY_CALLABLE
        if name in ("Any", "Never", "NoReturn", "Self"):
            return types.NEVER if name == "Never" else types.special(name)
        own = self._by_short_name.get(name, [])
        is_added = not near.is_context and self._index.serves_only_types(near, name)
        seen = None if is_added else self._index.lookup(near, name)
        if isinstance(seen, Class) and seen.name == name and not seen.is_local:
            return self._annotations.of_symbol(seen)
        for module in filter(None, map(self._index.module, _STANDARD_MODULES)):
            is_own = any(not isinstance(bound, Import) for bound in module.bindings.get(name, ()))
            if (
                is_own
                and not own
                and (found := self._annotations.of_symbol(self._index.member(module, name)))
            ):
                return found
        if len(own) == 1 and not own[0].is_local:
            return self._annotations.of_symbol(own[0])
        # Type variables are not classes, and may stand for anything.
        return types.ANY if len(name.strip("_")) == 1 else Named(_UNKNOWN_MODULE, name)

    def _in_context(self, name: str, near: Module) -> Class | None:
        """A class that a test or an example defines."""
        holder, _, short = name.rpartition(".")
        seen = self._index.lookup(near, short)
        if (holder and self._index.module(holder)) or (
            not holder and isinstance(seen, Class) and not _is_script(seen.module)
        ):
            return None
        modules = [near] if not holder and short in self._by_short_name else [near, *self._index.context]
        return next((cls for module in modules for cls in module.classes if cls.name == short), None)

    @cached_property
    def _by_short_name(self) -> dict[str, list[Class]]:
        found: dict[str, list[Class]] = {}
        for module in self._index.modules:
            for cls in module.classes:
                found.setdefault(cls.name, []).append(cls)
        return found
