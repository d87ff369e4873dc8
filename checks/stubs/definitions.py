"""One name in a stub against the same name at run time: functions, properties and variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from typewright.checks.stubs.declarations import Declaration, Declarations
from typewright.checks.stubs.drift import Difference
from typewright.checks.stubs.overloads import as_operator, compare_signatures
from typewright.checks.stubs.stub_index import StubIndex
from typewright.checks.stubs.values import cannot_fit, outline, plain_types_differ, values_differ
from typewright.runtime.printed_types import PrintedTypes
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import Definition, Signature, is_operator
from typewright.types.reading import Annotations

_IMPLICITLY_BOUND = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_METHODS = {"instance": "an instance method", "class": "a class method", "static": "a static method"}
_NOUNS = {"descriptor": "an attribute", "variable": "a plain value"}


def noun(definition: Definition) -> str:
    return _NOUNS.get(definition.kind, f"a {definition.kind}")


def wrong_kind(ours: str, theirs: str) -> Difference:
    return Difference("stub-kind", f"is {ours} in the stub, but {theirs} at run time")


class Comparison:
    """Both sides of a run. ``counts`` has the ``definitions`` compared, and those ``not_verifiable``."""

    def __init__(self, index: StubIndex, runtime: Runtime) -> None:
        self.index, self.runtime = index, runtime
        self.counts: Counter[str] = Counter()
        annotations = Annotations(index)
        self.stubs = Declarations(index, annotations)
        self._printed = PrintedTypes(
            index, lambda name: annotations.of_symbol(index.find(name if "." in name else f"builtins.{name}"))
        )

    def differences(self, ours: Declaration, theirs: Definition, *, in_class: bool) -> Iterator[Difference]:
        """For anything but a class."""
        theirs = replace(theirs, type=self._printed.parse(theirs.annotation))
        if ours.kind == "function":
            yield from self._function(ours, theirs, in_class)
        elif ours.kind == "property":
            yield from _property(ours, theirs)
        elif ours.kind == "variable":
            yield from _variable(ours, theirs)
        elif ours.kind == "opaque":  # under a decorator that we do not know
            self.counts["not_verifiable"] += 1

    def _function(self, ours: Declaration, theirs: Definition, in_class: bool) -> Iterator[Difference]:
        if theirs.kind not in ("function", "class", "opaque") and "callable" not in theirs.traits:
            yield wrong_kind("a method" if in_class else "a function", noun(theirs))
            return
        if theirs.kind == "function":
            if in_class and ours.name not in _IMPLICITLY_BOUND and _bindings_differ(ours, theirs):
                yield wrong_kind(_METHODS[ours.binding], _METHODS[theirs.binding])
                return
            if None not in (ours.is_async, theirs.is_async) and ours.is_async != theirs.is_async:
                yield wrong_kind(*("`async`" if side.is_async else "not `async`" for side in (ours, theirs)))
        yield from self.signatures(ours, theirs)

    def signatures(self, found: Declaration, theirs: Definition) -> Iterator[Difference]:
        ours, actual = found.signatures, tuple(map(self._typed, theirs.signatures))
        if not actual or all(signature.takes_anything for signature in actual):
            self.counts["not_verifiable"] += 1
            return
        if is_operator(found.name):
            if any(signature.of_kind("*args") for signature in (*ours, *actual)):
                return  # `__exit__(self, *args)` is as good as any spelling
            ours, actual = tuple(map(as_operator, ours)), tuple(map(as_operator, actual))
        if not any(signature.of_kind("**kwargs") for signature in actual):
            ours = tuple(map(self.stubs.unpacked, ours))
        yield from compare_signatures(ours, actual, is_native="native" in theirs.traits)

    def _typed(self, signature: Signature) -> Signature:
        parameters = tuple(replace(p, type=self._printed.parse(p.annotation)) for p in signature.parameters)
        return replace(signature, parameters=parameters, result=self._printed.parse(signature.returns))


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


def _variable(ours: Declaration, theirs: Definition) -> Iterator[Difference]:
    if theirs.kind in ("function", "class", "module") and outline(ours.type):
        yield wrong_kind(f"of type `{ours.annotation}`", noun(theirs))
    elif theirs.kind == "property":
        is_constant = ours.qualifier in ("Final", "ClassVar", "ReadOnly") or theirs.binding == "static"
        if theirs.is_writable is False and not is_constant:
            text = "can be assigned in the stub, but is a read-only property at run time"
            yield Difference("stub-writable", text)
        yield from _types(ours, theirs)
    elif theirs.kind == "variable":
        is_member = "enum-member" in theirs.traits
        is_fixed = is_member or ours.qualifier == "Final"
        if is_fixed and ours.value and values_differ(ours.value, theirs.value):
            text = f"is `{ours.value}` in the stub, but `{theirs.value}` at run time"
            yield Difference("stub-value", text, "error" if is_member else "warning")
        elif cannot_fit(theirs.type, ours.type):
            yield _type_warning(ours, theirs)


def _types(ours: Definition, theirs: Definition) -> Iterator[Difference]:
    if plain_types_differ(ours.type, theirs.type):
        yield _type_warning(ours, theirs)


def _type_warning(ours: Definition, theirs: Definition) -> Difference:
    text = f"has the type `{ours.annotation}` in the stub, but `{theirs.annotation}` at run time"
    return Difference("stub-type", text, "warning")
