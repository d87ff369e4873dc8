"""A class in a stub against the running class: its members, its constructor and its bases."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from typewright.checks.stubs.declarations import Declaration
from typewright.checks.stubs.definitions import Comparison, noun, wrong_kind
from typewright.checks.stubs.drift import Difference, Drift, Place, drifts
from typewright.index.symbols import Class
from typewright.runtime.signatures import UNKNOWN_VALUE, Definition, Signature, is_private
from typewright.runtime.signatures_runtime import RuntimeClass

_CONSTRUCTORS = ("__init__", "__new__")
# Declared for type checkers, or found on the metaclass or on each instance.
_NEED_NOT_EXIST = frozenset(
    """__annotations__ __buffer__ __class_getitem__ __dict__ __getattr__ __match_args__ __members__ __name__
    __qualname__ __release_buffer__ __slots__ __weakref__ _ignore_ _name_ _value_""".split()
)
_SETS_ANY_ATTRIBUTE = frozenset({"__dict__", "__setattr__", "setattr", "vars"})


def absent(place: Place) -> Drift:
    return Drift(place, "error", "stub-extra", "is in the stub, but does not exist at run time")


def undeclared(place: Place, what: str) -> Drift:
    return Drift(place, "error", "stub-missing", f"is {what} at run time, but the stub lacks it")


def compare_definition(
    run: Comparison, place: Place, found: Declaration, theirs: Definition, *, in_class: bool = False
) -> Iterator[Drift]:
    run.counts["definitions"] += 1
    if "conditional" in found.traits:  # we cannot tell which branch of the stub applies
        run.counts["not_verifiable"] += 1
    elif not isinstance(found.symbol, Class):
        yield from drifts(place, run.differences(found, theirs, in_class=in_class))
    elif theirs.kind == "class" and theirs.target in run.runtime.classes:
        yield from _ClassCheck(run, place, found, found.symbol, run.runtime.classes[theirs.target]).drifts()
    elif theirs.kind in ("opaque", "property") or "callable" in theirs.traits:
        run.counts["not_verifiable"] += 1
    else:
        yield from drifts(place, [wrong_kind("a class", noun(theirs))])


@dataclass(frozen=True)
class _ClassCheck:
    run: Comparison
    place: Place
    found: Declaration
    cls: Class
    actual: RuntimeClass

    @cached_property
    def members(self) -> dict[str, Declaration]:
        return self.run.stubs.members(self.cls)

    @cached_property
    def ours(self) -> list[Class]:
        """The class, and its ancestors in the stubs under check."""
        return [
            cls for cls in self.run.index.hierarchy.mro(self.cls) if self.run.index.is_checked(cls.module)
        ]

    @cached_property
    def has_unknown(self) -> bool:
        hierarchy = self.run.index.hierarchy
        foreign = {cls.name for cls in hierarchy.mro(self.cls) if cls not in self.ours} - {"ABC"}
        return bool(foreign) or hierarchy.has_unknown_base(self.cls)

    def inherited(self, name: str) -> Declaration | None:
        return next((self.run.stubs.members(cls)[name] for cls in self.ours if name in cls.bindings), None)

    @cached_property
    def theirs(self) -> list[RuntimeClass]:
        return self.run.runtime.lineage(self.actual)

    @cached_property
    def not_in_stub(self) -> list[RuntimeClass]:
        """The running class, and the ancestors that the stub leaves out and so must stand in for."""
        named = {cls.name for cls in self.ours[1:]}
        kept = [cls for cls in self.theirs[1:] if _short(cls) in named]
        covered = {id(each) for cls in kept for each in self.run.runtime.lineage(cls)}
        if self.has_unknown:
            return [self.actual]
        package = self.actual.home.partition(".")[0]
        others = (cls for cls in self.theirs[1:] if id(cls) not in covered and cls.home != "builtins")
        return [self.actual, *(cls for cls in others if cls.home.partition(".")[0] == package)]

    def lookup(self, name: str, start: int = 0) -> Definition | None:
        return next((cls.members[name] for cls in self.theirs[start:] if name in cls.members), None)

    def drifts(self) -> Iterator[Drift]:
        for name, member in self.members.items():
            yield from self._declared(self.place.inner(name, member), member)
        yield from drifts(self.place, self._bases())
        if "__getattr__" not in self.members:
            yield from self._undeclared()
        if self.members.keys().isdisjoint(_CONSTRUCTORS):
            yield from self._implied_constructor()

    def _declared(self, place: Place, ours: Declaration) -> Iterator[Drift]:
        if ours.name in _CONSTRUCTORS:
            self.run.counts["definitions"] += 1
            yield from drifts(place, self.run.signatures(ours, self._constructor(ours.name)))
            return
        mangled = f"_{_short(self.actual).lstrip('_')}{ours.name}"
        theirs = self.lookup(ours.name) or (self.lookup(mangled) if ours.name.startswith("__") else None)
        if theirs:
            yield from compare_definition(self.run, place, ours, theirs, in_class=True)
        elif ours.name not in _NEED_NOT_EXIST and not self.run.stubs.is_helper(ours):
            self.run.counts["definitions"] += 1
            yield from self._not_on_the_class(place, ours)

    def _not_on_the_class(self, place: Place, ours: Declaration) -> Iterator[Drift]:
        is_enum = "enum" in self.actual.traits
        has_value = ours.value not in ("", UNKNOWN_VALUE) or (is_enum and bool(ours.value))
        on_class = ours.qualifier == "ClassVar" or has_value or ours.kind == "class"
        mentions = [cls.mentions for cls in self.theirs]
        if not on_class and any(ours.name in names for names in mentions) and "open" in self.actual.traits:
            return  # a method sets it on the instance
        if not on_class and self.lookup("__getattr__"):
            self.run.counts["not_verifiable"] += 1
        elif on_class or ours.kind != "variable" or "open" not in self.actual.traits or is_enum:
            yield absent(place)
        elif "native" in self.actual.traits or any(names & _SETS_ANY_ATTRIBUTE for names in mentions):
            self.run.counts["not_verifiable"] += 1
        else:
            yield Drift(place, "warning", "stub-extra", "is in the stub, but no method of the class sets it")

    def _undeclared(self) -> Iterator[Drift]:
        for name in dict.fromkeys(name for cls in self.not_in_stub for name in cls.public_names()):
            theirs, inherited = self.lookup(name), self.inherited(name)
            if theirs is None or name in self.members:
                continue
            if inherited is None:
                if not (self.has_unknown and self.lookup(name, start=1)):
                    yield undeclared(self.place.inner(name), _member_noun(theirs))
            elif inherited.kind == "function":
                yield from self._overridden(name, self.run.differences(inherited, theirs, in_class=True))

    def _overridden(self, name: str, differences: Iterator[Difference]) -> Iterator[Drift]:
        errors = (replace(found, overload=None) for found in differences if found.severity == "error")
        for drift in drifts(self.place.inner(name), errors):
            yield replace(drift, text=f"is overridden at run time, and what the stub inherits {drift.text}")

    def _constructor(self, preferred: str = "__init__") -> Definition:
        """Whichever of ``__init__`` and ``__new__`` tells the parameters; a stub may declare either."""
        candidates = [self.lookup(name) for name in sorted(_CONSTRUCTORS, key=lambda name: name != preferred)]
        for each in filter(None, candidates):
            if not all(signature.takes_anything or not signature.parameters for signature in each.signatures):
                return each
        written = [cls.members[n] for cls in self.theirs[:-1] for n in _CONSTRUCTORS if n in cls.members]
        if not written and "native" not in self.actual.traits:  # `object` takes no arguments
            return Definition(name=preferred, kind="function", signatures=(Signature(()),))
        return next((each for each in written if each.name == "__init__"), Definition(name="", kind="opaque"))

    def _implied_constructor(self) -> Iterator[Drift]:
        """The constructor that a stub's class has by its fields, by inheritance, or from ``object``."""
        ours, theirs = self.found, self._constructor()
        if ours.signatures:
            fields = replace(ours, name="__init__")
            yield from drifts(self.place.inner("__init__"), self.run.signatures(fields, theirs))
            return
        is_own = any(cls.members.get(theirs.name) is theirs for cls in self.not_in_stub)
        if (
            not is_own
            or "enum" in self.actual.traits
            or self.run.stubs.has_trait(self.cls, "fields")
            or "shape" in ours.traits
        ):
            return
        if inherited := self.inherited("__init__") or self.inherited("__new__"):
            yield from self._overridden("__init__", self.run.signatures(inherited, theirs))
            return
        above = self.lookup(theirs.name, start=1) if self.has_unknown else None
        if _names(theirs) - _names(above):
            yield undeclared(self.place.inner(theirs.name), "a constructor with parameters")

    def _bases(self) -> Iterator[Difference]:
        actual = {_short(cls) for cls in self.theirs}
        for base in filter(None, map(self.run.stubs.of, self.run.index.hierarchy.bases(self.cls))):
            if base.symbol not in self.ours or base.traits & {"shape", "type-only"}:
                continue
            name = base.name
            if name not in actual and not is_private(name) and not self.run.stubs.has_trait(self.cls, "keys"):
                yield Difference(
                    "stub-base", f"derives from `{name}` in the stub, but not at run time", "warning"
                )


def _member_noun(member: Definition) -> str:
    if "enum-member" in member.traits:
        return "a member"
    return "a method" if member.kind == "function" else "an attribute"


def _short(cls: RuntimeClass) -> str:
    return cls.name.rpartition(".")[2]


def _names(function: Definition | None) -> set[str]:
    parameters = (p for signature in (function.signatures if function else ()) for p in signature.parameters)
    return {p.name for p in parameters if p.by_position or p.by_keyword}
