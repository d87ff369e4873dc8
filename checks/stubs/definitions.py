"""One name in a stub against the same name at run time: functions, properties and variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from typewright.checks.stubs.declarations import Declaration, Declarations
from typewright.checks.stubs.drift import Difference, Drift, Place, drifts
from typewright.checks.stubs.overloads import compare_signatures
from typewright.checks.stubs.stub_index import StubIndex
from typewright.checks.stubs.stubtest import StubtestOverlap
from typewright.checks.stubs.tally import Tally, Unverified
from typewright.checks.stubs.type_rules import TypeRules
from typewright.checks.stubs.values import implied_type, spelled_value, values_differ
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import Definition, Transform, as_operator, is_operator
from typewright.runtime.transforms import DEFAULTS
from typewright.types.system import TypeSystem
from typewright.workspace.workspace import Workspace

Outcomes = Iterator[Difference | Unverified]
_IMPLICITLY_BOUND = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_METHODS = {"instance": "an instance method", "class": "a class method", "static": "a static method"}
_NOUNS = {"descriptor": "an attribute", "variable": "a plain value"}


def noun(definition: Definition) -> str:
    return _NOUNS.get(definition.kind, f"a {definition.kind}")


def wrong_kind(ours: str, theirs: str) -> Difference:
    return Difference("stub-kind", f"is {ours} in the stub, but {theirs} at run time")


@dataclass(frozen=True)
class Run:
    """What all the stubs of a run share. ``counts`` has the figures about the allowlist."""

    workspace: Workspace
    runtime: Runtime
    counts: Counter[str] = field(default_factory=Counter)
    tally: Tally = field(default_factory=Tally)
    overlap: StubtestOverlap = field(default_factory=StubtestOverlap)


class Comparison:
    """The stubs of one place against the running code."""

    def __init__(self, run: Run, index: StubIndex) -> None:
        self.workspace, self.runtime, self.index = run.workspace, run.runtime, index
        self.tally, self.overlap = run.tally, run.overlap
        system = TypeSystem(index)
        self.stubs = Declarations(index, system.annotations)
        self.types = TypeRules(system, self.stubs, run.runtime)

    def drifts(self, place: Place, outcomes: Outcomes) -> Iterator[Drift]:
        """Count the definition, and give its differences as drifts."""
        return drifts(place, self.tally.record(place.name, outcomes))

    def differences(self, ours: Declaration, theirs: Definition, *, in_class: bool) -> Outcomes:
        """For anything but a class."""
        if ours.kind in ("function", "property"):
            yield from _markers(ours, theirs)
        if ours.kind == "function":
            yield from self._function(ours, theirs, in_class)
        elif ours.kind == "property":
            yield from self._property(ours, theirs)
        elif ours.kind == "variable":
            yield from self._variable(ours, theirs)
        elif ours.kind == "opaque":
            yield Unverified.unknown_decorator

    def _function(self, ours: Declaration, theirs: Definition, in_class: bool) -> Outcomes:
        if theirs.kind not in ("function", "class", "opaque") and "callable" not in theirs.traits:
            yield wrong_kind("a method" if in_class else "a function", noun(theirs))
            return
        if theirs.kind == "function":
            if in_class and ours.name not in _IMPLICITLY_BOUND and _bindings_differ(ours, theirs):
                yield wrong_kind(_METHODS[ours.binding], _METHODS[theirs.binding])
                return
            if None not in (ours.is_async, theirs.is_async) and ours.is_async != theirs.is_async:
                yield _async_difference(ours, theirs)
            yield from transform_differences(ours.transform, theirs.transform)
        yield from self.signatures(ours, theirs)

    def constructor(self, ours: Declaration, theirs: Definition) -> Outcomes:
        if ours.name == theirs.name:
            yield from _markers(ours, theirs)
        yield from self.signatures(ours, theirs)

    def signatures(self, found: Declaration, theirs: Definition) -> Outcomes:
        ours, actual = found.signatures, tuple(map(self.types.typed, theirs.signatures))
        if not actual or all(signature.takes_anything for signature in actual):
            yield Unverified.no_signature
            return
        if is_operator(found.name):
            if any(signature.of_kind("*args") for signature in (*ours, *actual)):
                return  # `__exit__(self, *args)` is as good as any spelling
            ours, actual = tuple(map(as_operator, ours)), tuple(map(as_operator, actual))
        if not any(signature.of_kind("**kwargs") for signature in actual):
            ours = tuple(map(self.stubs.unpacked, ours))
        is_borrowed = not self.index.is_checked(found.scope.module)
        yield from compare_signatures(
            ours, actual, self.types, is_native="native" in theirs.traits, is_borrowed=is_borrowed
        )

    def _property(self, ours: Declaration, theirs: Definition) -> Iterator[Difference]:
        if theirs.kind == "function":
            yield wrong_kind("a property", "a method")
        elif theirs.kind == "variable":
            yield from self._value(ours, theirs)
        elif theirs.kind == "property":
            if ours.is_writable and theirs.is_writable is False:
                yield Difference("stub-writable", "has a setter in the stub, but is read-only at run time")
            elif ours.is_writable is False and theirs.is_writable:
                text = "is read-only in the stub, but has a setter at run time"
                yield Difference("stub-writable", text, "warning")
            yield from self._getter(ours, theirs)

    def _variable(self, ours: Declaration, theirs: Definition) -> Iterator[Difference]:
        if theirs.kind in ("function", "class", "module") and self.types.is_data(ours.type):
            yield wrong_kind(f"of type `{ours.annotation}`", noun(theirs))
        elif theirs.kind == "property":
            is_constant = ours.qualifier in ("Final", "ClassVar", "ReadOnly") or theirs.binding == "static"
            if theirs.is_writable is False and not is_constant:
                text = "can be assigned in the stub, but is a read-only property at run time"
                yield Difference("stub-writable", text)
            yield from self._getter(ours, theirs)
        elif theirs.kind == "variable":
            is_fixed = "enum-member" in theirs.traits or ours.qualifier == "Final"
            if is_fixed and ours.value and values_differ(ours.value, theirs.value):
                yield Difference(
                    "stub-value", f"is `{ours.value}` in the stub, but `{theirs.value}` at run time"
                )
            else:
                yield from self._value(ours, theirs)

    def _value(self, ours: Declaration, theirs: Definition) -> Iterator[Difference]:
        declared = ours.type if ours.annotation else implied_type(ours.value)
        if not self.types.rejects(declared, theirs.value, theirs.classes):
            return
        # An enum's member may be declared with the type of its value, or with the enum.
        if "enum-member" in theirs.traits and not self.types.rejects(declared, "", theirs.classes):
            return
        written = f"has the type `{ours.annotation}`" if ours.annotation else f"is `{ours.value}`"
        text = f"{written} in the stub, but is {spelled_value(theirs.value, theirs.classes)} at run time"
        yield Difference("stub-type", text, "warning" if "placeholder" in theirs.traits else "error")

    def _getter(self, ours: Definition, theirs: Definition) -> Iterator[Difference]:
        actual = self.types.read(theirs.annotation)
        if severity := self.types.result(ours.type, actual, is_native="native" in theirs.traits):
            text = f"has the type `{ours.annotation}` in the stub, but `{theirs.annotation}` at run time"
            yield Difference("stub-type", text, severity)


def _markers(ours: Definition, theirs: Definition) -> Iterator[Difference]:
    """A stub may be stricter than the runtime, where these are often left out."""
    for trait in ("abstract", "final"):
        if trait in theirs.traits and trait not in ours.traits:
            yield Difference(f"stub-{trait}", f"is {trait} at run time, but not in the stub")


def transform_differences(ours: Transform | None, theirs: Transform | None) -> Iterator[Difference]:
    """A stub may have a ``dataclass_transform`` that the source lacks: it does nothing at run time."""
    if theirs is None:
        return
    if ours is None:
        text = (
            "has `@dataclass_transform` at run time, but not in the stub, so checkers miss its constructors"
        )
        yield Difference("stub-transform", text)
        return
    for name in sorted(ours.changed ^ theirs.changed):
        actual = DEFAULTS[name] != (name in theirs.changed)
        yield Difference("stub-transform", f"has `{name}={actual}` at run time, but not in the stub")
    # Counted, because a stub may know a specifier under another name.
    if len(ours.field_specifiers) < len(set(theirs.field_specifiers)):
        listed = ", ".join(theirs.field_specifiers)
        text = f"has the field specifiers {listed} at run time, but fewer in the stub"
        yield Difference("stub-transform", text)


def _async_difference(ours: Definition, theirs: Definition) -> Difference:
    if "async-generator" in theirs.traits:
        text = "is an async generator at run time, which cannot be awaited; declare it with a plain `def`"
        return Difference("stub-kind", text)
    return wrong_kind(*("`async`" if side.is_async else "not `async`" for side in (ours, theirs)))


def _bindings_differ(ours: Definition, theirs: Definition) -> bool:
    # pybind11 and nanobind have no class methods, and callers cannot tell one from a static method.
    both_unbound = "native" in theirs.traits and "instance" not in (ours.binding, theirs.binding)
    return ours.binding != theirs.binding and not both_unbound
