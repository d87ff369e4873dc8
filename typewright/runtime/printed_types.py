"""Types as a running module prints them, read into type values.

``Annotated[list[c10d::Work], FixedSize(2)] | None`` is read as ``list[Incomplete] | None``.
"""

from __future__ import annotations

import ast
import re
import typing
from collections.abc import Callable

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Scope, dotted_name
from typewright.types import Named, Type
from typewright.types.reading import Annotations
from typewright.workspace.source import expression

INCOMPLETE = Named("_typeshed", "Incomplete")
ANY_ARRAY = Named("nanobind", "ndarray")
"""An array of any library, passed by DLPack. nanobind's bare ``ndarray`` takes that or a buffer."""
_BUFFER = Named("typing_extensions", "Buffer")
# What binders print, and what a person would write for it.
_SYNONYMS = {
    "typing.SupportsInt": types.INT,
    "typing.SupportsIndex": types.INT,
    "typing.SupportsFloat": types.FLOAT,
    "typing.SupportsComplex": types.COMPLEX,
    "types.CapsuleType": types.OBJECT,
    "collections.abc.Buffer": _BUFFER,
    "Buffer": _BUFFER,
    "buffer": _BUFFER,
    "ndarray": types.union([_BUFFER, ANY_ARRAY]),
    "capsule": types.OBJECT,
    "handle": types.OBJECT,
    "function": types.CALLABLE,
    "iterable": types.ITERABLE,
    "iterator": types.ITERATOR,
    "sequence": types.SEQUENCE,
    "module": Named("types", "ModuleType"),
    "NoneType": types.NONE,
}
_GENERIC_HOMES = frozenset("builtins collections collections.abc numpy.typing os re typing".split())
_SCALARS = (types.BOOL, types.INT, types.FLOAT, types.STR)
# Applied where each character of a template's arguments has been replaced by a NUL.
_CPP_NAME = re.compile(
    r"(?<!\w)(?:(?:const|class|enum|struct) )*"
    r"((?:\(anonymous namespace\)|\w*+)(?:::(?:\(anonymous namespace\)|\w+)|\0+)+)(?: const|[ *&])*"
)
_PLACEHOLDER = re.compile(r"_native_(\d+)_")
_LONGEST_TYPE = 2000


class PrintedTypes(Annotations):
    """``find`` gives the class that has a full name, and ``unknown`` a type for any other name."""

    def __init__(
        self,
        index: Index,
        find: Callable[[str], Type | None],
        unknown: Callable[[str], Type] = lambda name: INCOMPLETE,
    ) -> None:
        super().__init__(index)
        self._find, self._unknown = find, unknown
        self._cpp_names: list[str] = []
        self._parsed: dict[str, Type] = {}

    def parse(self, text: str) -> Type:
        if text not in self._parsed:
            node = expression(self._as_python(text)) if len(text) < _LONGEST_TYPE else None
            builtins = self._index.module("builtins")
            found = self.read(builtins, node) if node and builtins else self._unknown(text)
            is_type = found != types.ELLIPSIS and not isinstance(found, types.Parameters)
            self._parsed[text] = found if is_type else INCOMPLETE
        return self._parsed[text]

    def read(self, scope: Scope, node: ast.expr) -> Type:
        if name := dotted_name(node):
            return self._named(name) or self._unknown(
                _PLACEHOLDER.sub(lambda found: self._cpp_names[int(found[1])], name)
            )
        found = super().read(scope, node)
        if isinstance(node, ast.Subscript) and isinstance(found, Named | None):
            head = self.read(scope, node.value)
            if not isinstance(head, Named):
                return head
            # `int[3]` is an older binder's way to give the length of an array.
            if head in _SCALARS or head.args or head.module not in _GENERIC_HOMES:
                return head
            return found or (head if head == types.TUPLE else INCOMPLETE)
        return found or INCOMPLETE

    def _named(self, name: str) -> Type | None:
        if name in typing.__all__ and len(name) > 1:  # older binders leave the module out
            name = f"typing.{name}"
        if name in _SYNONYMS:
            return _SYNONYMS[name]
        return self.of_symbol(self._index.find(name)) if name.startswith("typing.") else self._find(name)

    def _as_python(self, text: str) -> str:
        """With a placeholder for each C++ name, and without an array's ``[dtype=..., shape=...]``."""
        masked, count = text, 1
        while count:
            masked, count = re.subn(r"<[^<>]*>", lambda found: "\0" * len(found[0]), masked)

        def placeholder(found: re.Match[str]) -> str:
            self._cpp_names.append(text[slice(*found.span(1))])
            return f"_native_{len(self._cpp_names) - 1}_"

        return re.sub(r"\[[^][=]*=[^][]*\]", "", _CPP_NAME.sub(placeholder, masked))
