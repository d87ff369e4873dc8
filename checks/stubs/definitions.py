"""One name in a stub against the same name at run time: functions, properties and variables."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from typewright.checks.stubs.drift import Difference
from typewright.checks.stubs.library import Declared, Library
from typewright.checks.stubs.overloads import as_operator, compare_signatures
from typewright.checks.stubs.values import cannot_fit, outline, plain_types_differ, values_differ
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import (
    UNKNOWN_VALUE,
    Definition,
    Parameter,
    Signature,
    dotted_name,
    is_operator,
    last_name,
)
from typewright.workspace.source import expression

_IMPLICITLY_BOUND = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_METHODS = {"instance": "an instance method", "class": "a class method", "static": "a static method"}
_NOUNS = {"descriptor": "an attribute", "variable": "a plain value"}


def noun(definition: Definition) -> str:
    return _NOUNS.get(definition.kind, f"a {definition.kind}")


def wrong_kind(ours: str, theirs: str) -> Difference:
    return Difference("stub-kind", f"is {ours} in the stub, but {theirs} at run time")


def qualifier(definition: Definition) -> str:
    """``Final``, ``ClassVar`` or whatever else a variable's annotation starts with."""
    return last_name(expression(definition.annotation))


@dataclass(frozen=True)
class Comparison:
    """Both sides of a run. ``counts`` has the ``definitions`` compared, and those ``not_verifiable``."""

    library: Library
    runtime: Runtime
    counts: Counter[str] = field(default_factory=Counter)

    def differences(self, found: Declared, theirs: Definition, *, in_class: bool) -> Iterator[Difference]:
        """For anything but a class."""
        ours = found.definition
        if ours.kind == "function":
            yield from self._function(found, theirs, in_class)
        elif ours.kind == "property":
            yield from _property(ours, theirs)
        elif ours.kind == "variable":
            yield from _variable(ours, theirs)
        elif ours.kind == "opaque":  # under a decorator that we do not know
            self.counts["not_verifiable"] += 1

    def _function(self, found: Declared, theirs: Definition, in_class: bool) -> Iterator[Difference]:
        ours = found.definition
        if theirs.kind not in ("function", "class", "opaque") and "callable" not in theirs.traits:
            yield wrong_kind("a method" if in_class else "a function", noun(theirs))
            return
        if theirs.kind == "function":
            if in_class and ours.name not in _IMPLICITLY_BOUND and _bindings_differ(ours, theirs):
                yield wrong_kind(_METHODS[ours.binding], _METHODS[theirs.binding])
                return
            if None not in (ours.is_async, theirs.is_async) and ours.is_async != theirs.is_async:
                yield wrong_kind(*("`async`" if side.is_async else "not `async`" for side in (ours, theirs)))
        yield from self.signatures(found, theirs)

    def signatures(self, found: Declared, theirs: Definition) -> Iterator[Difference]:
        ours, actual = found.definition.signatures, theirs.signatures
        if not actual or all(signature.takes_anything for signature in actual):
            self.counts["not_verifiable"] += 1
            return
        if is_operator(found.definition.name):
            if any(signature.of_kind("*args") for signature in (*ours, *actual)):
                return  # `__exit__(self, *args)` is as good as any spelling
            ours, actual = tuple(map(as_operator, ours)), tuple(map(as_operator, actual))
        if not any(signature.of_kind("**kwargs") for signature in actual):
            ours = tuple(self._unpacked(found, signature) for signature in ours)
        yield from compare_signatures(ours, actual, is_native="native" in theirs.traits)

    def _unpacked(self, found: Declared, signature: Signature) -> Signature:
        """The signature with a keyword for each key of its ``**kwargs: Unpack[...]``."""
        node = next((expression(parameter.annotation) for parameter in signature.of_kind("**kwargs")), None)
        if not (isinstance(node, ast.Subscript) and last_name(node) == "Unpack"):
            return signature
        shape = self.library.resolve(found.stub, dotted_name(node.slice))
        keys = [
            Parameter(
                key.name, "keyword-only", default="" if _is_required(cls.definition, key) else UNKNOWN_VALUE
            )
            for cls in (self.library.lineage(shape).classes if shape else ())
            for key in cls.definition.members.values()
        ]
        return replace(signature, parameters=(*signature.parameters[:-1], *keys)) if shape else signature


def _is_required(shape: Definition, key: Definition) -> bool:
    return qualifier(key) == "Required" or (
        qualifier(key) != "NotRequired" and "optional-keys" not in shape.traits
    )


def _bindings_differ(ours: Definition, theirs: Definition) -> bool:
    # pybind11 and nanobind have no class methods, and callers cannot tell one from a static method.
    both_unbound = "native" in theirs.traits and "instance" not in (ours.binding, theirs.binding)
    return ours.binding != theirs.binding and not both_unbound


def _property(ours: Definition, theirs: Definition) -> Iterator[Difference]:
    if theirs.kind == "function":
        yield wrong_kind("a property", "a method")
    elif theirs.kind == "property":
        if ours.is_writable and theirs.is_writable is False:
            yield Difference("stub-writable", "has a setter in the stub, but is read-only at run time")
        elif ours.is_writable is False and theirs.is_writable:
            yield Difference(
                "stub-writable", "is read-only in the stub, but has a setter at run time", "warning"
            )
        yield from _types(ours, theirs)


def _variable(ours: Definition, theirs: Definition) -> Iterator[Difference]:
    if theirs.kind in ("function", "class", "module") and outline(ours.annotation):
        yield wrong_kind(f"of type `{ours.annotation}`", noun(theirs))
    elif theirs.kind == "property":
        is_constant = qualifier(ours) in ("Final", "ClassVar", "ReadOnly") or theirs.binding == "static"
        if theirs.is_writable is False and not is_constant:
            text = "can be assigned in the stub, but is a read-only property at run time"
            yield Difference("stub-writable", text)
        yield from _types(ours, theirs)
    elif theirs.kind == "variable":
        is_member = "enum-member" in theirs.traits
        is_fixed = is_member or qualifier(ours) == "Final"
        if is_fixed and ours.value and values_differ(ours.value, theirs.value):
            text = f"is `{ours.value}` in the stub, but `{theirs.value}` at run time"
            yield Difference("stub-value", text, "error" if is_member else "warning")
        elif cannot_fit(theirs.annotation, ours.annotation):
            yield _type_warning(ours, theirs)


def _types(ours: Definition, theirs: Definition) -> Iterator[Difference]:
    if plain_types_differ(ours.annotation, theirs.annotation):
        yield _type_warning(ours, theirs)


def _type_warning(ours: Definition, theirs: Definition) -> Difference:
    text = f"has the type `{ours.annotation}` in the stub, but `{theirs.annotation}` at run time"
    return Difference("stub-type", text, "warning")
