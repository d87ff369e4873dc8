"""The signature model, filled from what the probe saw in a running module."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typewright.index.symbols import Import, Module, Variable
from typewright.runtime.native_signatures import parse_docstring, parse_signature
from typewright.runtime.signatures import (
    PARAMETER_KINDS,
    Definition,
    Parameter,
    Signature,
    Transform,
    is_reexport,
    is_spellable,
)
from typewright.runtime.transforms import DEFAULTS

TYPE_OBJECTS = ("typing.", "typing_extensions.", "types.GenericAlias", "types.UnionType", "collections.abc._")
"""How the classes of aliases and type variables begin."""
_NEVER_AN_INSTANCE = re.compile(r"(?:bool|bytes|float|int|str|typing\.Supports\w+)(?: |$)")
_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()
_PROTOCOLS = """call len iter next reversed contains getitem setitem delitem enter exit aenter aexit aiter
    anext await neg pos abs invert int float complex index round bytes fspath""".split()
PROTOCOL_METHODS = frozenset(
    f"__{name}__" for name in [*_PROTOCOLS, *(side + name for name in _ARITHMETIC for side in ("", "r"))]
)
"""The special methods without which a type checker rejects a working use of an object."""
_OPTIONAL = "lt le gt ge bool get set delete trunc floor ceil".split()
OPTIONAL_METHODS = frozenset(f"__{name}__" for name in [*_OPTIONAL, *(f"i{name}" for name in _ARITHMETIC)])
"""Special methods that matter too, but that a C type shows whether or not they work."""
HOOK_METHODS = frozenset({"__copy__", "__deepcopy__", "__length_hint__", "__missing__", "__set_name__"})
"""Special methods that only Python's own machinery calls. No type checker asks for them."""


@dataclass(frozen=True, kw_only=True)
class RuntimeModule:
    """``exported`` is its ``__all__``."""

    name: str
    members: Mapping[str, Definition]
    exported: tuple[str, ...] | None
    file: Path | None
    is_native: bool
    submodules: tuple[str, ...]

    def public_names(self, source: Module | None) -> list[str]:
        """What the module offers to others. Its source tells that from what it imported for itself."""
        if self.exported is not None:
            return [name for name in self.exported if name in self.members]
        return [
            name for name, member in self.members.items() if name[:1] != "_" and self._owns(member, source)
        ]

    def _owns(self, member: Definition, source: Module | None) -> bool:
        if member.kind == "module" or not is_spellable(member.name):
            return False
        if self.is_native:
            return "imported" not in member.traits
        if source is None:
            return member.home == self.name
        if written := source.bindings.get(member.name):
            imports = [each for each in written if isinstance(each, Import)]
            if imports and (len(imports) == len(written) or member.home != self.name):
                return any(map(is_reexport, imports))
            if member.kind != "variable":
                return True
            # What only a loop, a `try` or an `if` sets is mostly the module's own working.
            statements = (each.statement for each in written if isinstance(each, Variable))
            is_plain = any(each in source.node.body and not hasattr(each, "body") for each in statements)
            return is_plain and not member.annotation.startswith(TYPE_OBJECTS)
        if (
            member.kind == "variable" and not source.star_imports
        ):  # a native module or `globals()` put it here
            return not member.annotation.startswith(TYPE_OBJECTS)
        top = self.name.partition(".")[0]
        return member.home == self.name or (
            member.home in source.star_imports and member.home.startswith(f"{top}.")
        )


@dataclass(frozen=True, kw_only=True)
class RuntimeClass(Definition):
    """A running class.

    Attributes:
        bases: Keys of classes, as are ``ancestors`` (in lookup order) and ``metaclass``.
        mentions: The names that its methods' code uses, and ``stores`` the attributes that it assigns.
        slots: Its own ``__slots__``, where it has any.
    """

    members: Mapping[str, Definition]
    bases: tuple[str, ...]
    ancestors: tuple[str, ...]
    metaclass: str
    mentions: frozenset[str]
    stores: frozenset[str]
    slots: tuple[str, ...] | None

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def full_name(self) -> str:
        return f"{self.home}.{self.name}"

    def optional_methods(self, among: frozenset[str] = OPTIONAL_METHODS) -> list[str]:
        """Comparisons, in-place operators and the like, where someone wrote them for this class."""
        return [
            name
            for name, member in self.members.items()
            if name in among and member.kind == "function"
            if "slot" not in member.traits and "enum" not in self.traits
        ]

    def public_names(self) -> list[str]:
        """The class's own members that callers may use. An enum's helpers are the same for every enum."""
        is_enum = "enum" in self.traits
        return [
            name
            for name, member in self.members.items()
            if (name in PROTOCOL_METHODS and member.kind == "function" and not is_enum)
            or (name[:1] != "_" and is_spellable(name))
            if "annotated" not in member.traits
            if not (is_enum and name in ("name", "value") and "enum-member" not in member.traits)
        ]


def read_module(answer: Mapping[str, Any], prefix: str) -> RuntimeModule:
    """``prefix`` goes before the keys of classes."""
    return RuntimeModule(
        name=answer["module"],
        members={name: _definition(name, entry, prefix) for name, entry in answer["members"].items()},
        exported=None if answer["exported"] is None else tuple(answer["exported"]),
        file=Path(answer["file"]) if answer["file"] else None,
        is_native=answer["native"],
        submodules=tuple(answer["submodules"]),
    )


def read_class(answer: Mapping[str, Any], prefix: str) -> RuntimeClass:
    return RuntimeClass(
        name=answer["name"],
        kind="class",
        home=answer["home"],
        doc=answer["doc"],
        bases=tuple(prefix + key for key in answer["bases"]),
        ancestors=tuple(prefix + key for key in answer["ancestors"]),
        members={name: _definition(name, entry, prefix) for name, entry in answer["members"].items()},
        metaclass=prefix + answer["metaclass"],
        mentions=frozenset(answer["mentions"]),
        stores=frozenset(answer["stores"]),
        slots=None if answer["slots"] is None else tuple(answer["slots"]),
        transform=_transform(answer),
        traits=frozenset(answer["traits"]),
    )


def _transform(entry: Mapping[str, Any]) -> Transform | None:
    if (record := entry.get("transform")) is None:
        return None
    changed = (name for name, default in DEFAULTS.items() if record["switches"].get(name, default) != default)
    return Transform(frozenset(changed), tuple(record["field_specifiers"]))


def _definition(name: str, entry: Mapping[str, Any], prefix: str) -> Definition:
    signatures, doc = _signatures(entry)
    binding = entry.get("binding", "static")
    if (
        "docstring" in entry
        and entry["kind"] == "function"
        and signatures
        and all(map(_has_no_receiver, signatures))
    ):
        binding = "static"
    if binding != "static" or name == "__new__":
        signatures = tuple(signature.bound() for signature in signatures)
    is_property = entry["kind"] == "property"
    is_native = "texts" in entry or "docstring" in entry
    return Definition(
        name=name,
        kind=entry["kind"],
        signatures=() if is_property else signatures,
        binding=binding,
        is_async=entry.get("async"),
        is_writable=entry.get("writable"),
        annotation=signatures[0].returns if is_property and signatures else entry.get("annotation", ""),
        value=entry.get("value", ""),
        classes=tuple(entry.get("classes", ())),
        target=(prefix if entry["kind"] == "class" else "") + entry.get("target", ""),
        home=entry.get("home", ""),
        doc=doc,
        transform=_transform(entry),
        traits=frozenset([*entry.get("traits", ()), *["native"] * is_native]),
    )


def _has_no_receiver(signature: Signature) -> bool:
    """A free function that pybind11 bound as a method works only when it is called on the class."""
    return all(p.name == "self" and _NEVER_AN_INSTANCE.match(p.annotation) for p in signature.parameters[:1])


def _signatures(entry: Mapping[str, Any]) -> tuple[tuple[Signature, ...], str]:
    doc = entry.get("doc", "")
    if "docstring" in entry:
        return parse_docstring(*entry["docstring"])
    if "texts" in entry:
        parsed = tuple(filter(None, (parse_signature(text, marks_unnamed=True) for text in entry["texts"])))
        return (parsed if len(parsed) == len(entry["texts"]) else ()), doc
    if "parameters" in entry:
        parameters = tuple(
            Parameter(name, PARAMETER_KINDS[kind], annotation, default, classes=tuple(classes))
            for name, kind, annotation, default, classes in entry["parameters"]
        )
        return (Signature(parameters, entry["returns"]),), doc
    return (), doc
