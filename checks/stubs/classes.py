"""A class in a stub against the running class: its own facts, its members and its constructor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from typewright.checks.stubs.declarations import Declaration
from typewright.checks.stubs.definitions import Comparison, Outcomes, noun, transform_differences, wrong_kind
from typewright.checks.stubs.drift import Difference, Drift, Place, drifts
from typewright.checks.stubs.inheritance import Ancestry
from typewright.checks.stubs.tally import Unverified
from typewright.index.symbols import Class, last_name
from typewright.runtime.signatures import UNKNOWN_VALUE, Definition, Signature, is_private, literal
from typewright.runtime.signatures_runtime import RuntimeClass
from typewright.runtime.transforms import written_transform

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
    run.tally.record(place.name)
    if "conditional" in found.traits:
        run.tally.record(place.name, [Unverified.unknown_condition])
    elif not isinstance(found.symbol, Class):
        run.overlap.compared(place.name, found, theirs)
        yield from run.drifts(place, run.differences(found, theirs, in_class=in_class))
    elif theirs.kind == "class" and theirs.target in run.runtime.classes:
        ancestry = Ancestry(run, found.symbol, run.runtime.classes[theirs.target])
        yield from _ClassCheck(run, place, found, ancestry).drifts()
    elif theirs.kind in ("opaque", "property") or "callable" in theirs.traits:
        run.tally.record(place.name, [Unverified.dynamic])
    else:
        yield from drifts(place, [wrong_kind("a class", noun(theirs))])


@dataclass(frozen=True)
class _ClassCheck:
    run: Comparison
    place: Place
    found: Declaration
    ancestry: Ancestry

    @property
    def actual(self) -> RuntimeClass:
        return self.ancestry.actual

    @cached_property
    def members(self) -> dict[str, Declaration]:
        return self.run.stubs.members(self.ancestry.cls)

    @cached_property
    def wrong_base(self) -> Drift | None:
        difference = self.ancestry.base_difference
        return Drift(self.place, "error", difference.code, difference.text) if difference else None

    def drifts(self) -> Iterator[Drift]:
        self.run.overlap.saw(self.place.name, [*self.members, *self.actual.members])
        is_compiled = any("compiled" in member.traits for member in self.actual.members.values())
        if not self.ancestry.metaclasses and not is_compiled and "open" in self.actual.traits:
            self.run.overlap.compared(self.place.name, self.found, self.actual)
        found = [drift for name, member in self.members.items() for drift in self._declared(name, member)]
        if "__getattr__" not in self.members:
            found += self._undeclared()
        if self.members.keys().isdisjoint(_CONSTRUCTORS):
            found += self._implied_constructor()
        found += self._wrongly_inherited()
        own = [*self._final(), *self._transform(), *self.ancestry.metaclass_differences()]
        is_explained = any(drift.cause is self.wrong_base for drift in found)
        if self.ancestry.only_in_stub and self.ancestry.base_difference and not is_explained:
            own.append(self.ancestry.base_difference)
        yield from (*drifts(self.place, own), *found)

    def _final(self) -> Iterator[Difference]:
        if "final" not in self.found.traits and "enum" not in self.actual.traits:
            if "final" in self.actual.traits:
                yield Difference(
                    "stub-final", "cannot be subclassed at run time, but lacks `@final` in the stub"
                )
            elif "__final__" in self.actual.members:
                yield Difference("stub-final", "is `@final` at run time, but not in the stub")

    def _transform(self) -> Iterator[Difference]:
        ours = filter(None, map(written_transform, self.ancestry.ours))
        theirs = filter(None, (cls.transform for cls in self.ancestry.not_in_stub))
        return transform_differences(next(ours, None), next(theirs, None))

    def _declared(self, name: str, ours: Declaration) -> Iterator[Drift]:
        place = self.place.inner(name, ours)
        if name in _CONSTRUCTORS:
            theirs = self._constructor(name)
            if theirs.name != name and theirs.name in self.members:  # that one is compared under its own name
                theirs = self.ancestry.lookup(name) or theirs
            self.run.overlap.compared(place.name, ours, theirs)
            yield from self.run.drifts(place, self.run.constructor(ours, theirs))
            return
        if name == "__slots__":
            yield from drifts(place, self._slots(ours))
            return
        behind = self.run.stubs.follow(ours)
        if behind and behind.scope is ours.scope:  # a second name for a method
            ours = behind
        mangled = f"_{self.actual.short_name.lstrip('_')}{name}" if name.startswith("__") else name
        if (
            found := self.ancestry.lookup(name)
            or self.ancestry.lookup(mangled)
            or self._from_metaclass(name, ours)
        ):
            yield from compare_definition(self.run, place, ours, self._placeholder(found), in_class=True)
        elif name not in _NEED_NOT_EXIST and not self.run.stubs.is_helper(ours):
            self.run.tally.record(place.name)
            yield from self._not_on_the_class(place, ours)

    def _placeholder(self, theirs: Definition) -> Definition:
        """A class's value for an attribute that its methods set says little of what instances hold."""
        is_set = theirs.kind == "variable" and any(theirs.name in cls.stores for cls in self.ancestry.theirs)
        return replace(theirs, traits=theirs.traits | {"placeholder"}) if is_set else theirs

    def _from_metaclass(self, name: str, ours: Declaration) -> Definition | None:
        """What the metaclass provides can be used on the class, though not on its instances."""
        theirs = self.ancestry.on_metaclass(name)
        if theirs is None or (ours.kind in ("function", "property") and ours.binding == "instance"):
            return None
        binding = ours.binding if ours.kind == "function" else "static"
        return replace(theirs, binding=binding, traits=theirs.traits | {"of-metaclass"})

    def _slots(self, ours: Declaration) -> Iterator[Difference]:
        written = literal(ours.value)
        if not written or not isinstance(written[0], Iterable):
            return
        names = {written[0]} if isinstance(written[0], str) else set(map(str, written[0]))
        if self.actual.slots is None:
            if "open" in self.actual.traits:
                yield Difference("stub-value", "is in the stub, but the class has no slots at run time")
        elif odd := sorted(names.symmetric_difference(self.actual.slots)):
            yield Difference("stub-value", f"lists {', '.join(odd)} on one side only")

    def _not_on_the_class(self, place: Place, ours: Declaration) -> Iterator[Drift]:
        is_enum = "enum" in self.actual.traits
        has_value = ours.value not in ("", UNKNOWN_VALUE) or (is_enum and bool(ours.value))
        on_class = ours.qualifier == "ClassVar" or has_value or ours.kind == "class"
        mentions = [cls.mentions for cls in self.ancestry.theirs]
        if not on_class and any(ours.name in names for names in mentions) and "open" in self.actual.traits:
            return  # a method sets it on the instance
        if self._may_be_dynamic(on_class=on_class):
            self.run.tally.record(place.name, [Unverified.dynamic])
        elif ours.kind == "class" and is_private(ours.name):
            yield stub_only(place)
        elif ours.kind == "variable" and not on_class and is_private(ours.name):
            yield replace(absent(place), severity="warning")  # such as a field of a Cython class
        elif on_class or ours.kind != "variable" or "open" not in self.actual.traits or is_enum:
            yield absent(place)
        elif "native" in self.actual.traits or any(names & _SETS_ANY_ATTRIBUTE for names in mentions):
            self.run.tally.record(place.name, [Unverified.dynamic])
        else:
            yield Drift(place, "warning", "stub-extra", "is in the stub, but no method of the class sets it")

    def _may_be_dynamic(self, *, on_class: bool) -> bool:
        if on_class:
            return "enum" not in self.actual.traits and self.ancestry.on_metaclass("__getattr__") is not None
        return self.ancestry.lookup("__getattr__") is not None or self.run.runtime.is_facade(self.actual)

    def _undeclared(self) -> Iterator[Drift]:
        # A type checker knows the methods that these decorators add.
        decorators = set(map(last_name, self.ancestry.cls.node.decorator_list))
        is_generated = "total_ordering" in decorators or "fields" in self.found.traits
        owners: dict[str, RuntimeClass] = {}
        for cls in self.ancestry.not_in_stub:
            for name in (*cls.public_names(), *([] if is_generated else cls.optional_methods())):
                owners.setdefault(name, cls)
        for name, owner in owners.items():
            theirs, inherited = self.ancestry.lookup(name), self.ancestry.inherited(name)
            if theirs is None or name in self.members:
                continue
            if inherited is None:
                if not (self.ancestry.has_unknown and self.ancestry.lookup(name, start=1)) and self._is_real(
                    theirs
                ):
                    cause = self.wrong_base if owner is not self.actual else None
                    yield replace(undeclared(self.place.inner(name), _member_noun(theirs)), cause=cause)
            elif inherited.kind in ("function", "property"):
                yield from self._overridden(inherited, self.run.differences(inherited, theirs, in_class=True))

    def _is_real(self, method: Definition) -> bool:
        """A C type has one slot for ``__add__`` and ``__radd__``, and shows both if either works."""
        stem = method.name.strip("_")
        twins = {"setitem": ["delitem"], "delitem": ["setitem"]}.get(stem, [f"r{stem}"])
        if "slot" not in method.traits:
            return True
        is_reflected = stem.startswith("r") and self.ancestry.lookup(f"__{stem[1:]}__") is not None
        return not is_reflected and not any(self.ancestry.inherited(f"__{twin}__") for twin in twins)

    def _overridden(self, inherited: Declaration, outcomes: Outcomes) -> Iterator[Drift]:
        place = self.place.inner(inherited.name)
        differences = self.run.tally.record(place.name, outcomes)
        errors = (replace(found, overload=None) for found in differences if found.severity == "error")
        for drift in drifts(place, errors):
            cause = None
            if self.run.index.is_checked(inherited.scope.module):
                name = f"{inherited.scope.full_name}.{inherited.name}"
                at = Place(name, inherited.path, inherited.line, inherited.column)
                cause = replace(drift, place=at, text=f"{drift.text}, where subclasses override it")
            text = f"is overridden at run time, and what the stub inherits {drift.text}"
            yield replace(
                drift, text=text, cause=self.wrong_base if inherited.scope in self._false_bases else cause
            )

    @cached_property
    def _false_bases(self) -> list[Class]:
        mro, actual = self.run.index.hierarchy.mro, {cls.short_name for cls in self.ancestry.theirs}
        found = (cls for base in self.ancestry.only_in_stub for cls in mro(base) if cls.name not in actual)
        return [cls for cls in found if self.run.index.is_checked(cls.module)]

    def _wrongly_inherited(self) -> Iterator[Drift]:
        """The methods that the stub promises through a base that the running class does not have."""
        if self.run.runtime.is_facade(self.actual) or self.ancestry.lookup("__getattr__"):
            return
        inherited = {n: m for cls in self._false_bases for n, m in self.run.stubs.members(cls).items()}
        for name, member in inherited.items():
            is_method = member.kind in ("function", "property") and name not in _NEED_NOT_EXIST
            if is_method and name not in self.members and not self.ancestry.lookup(name):
                yield replace(absent(self.place.inner(name)), cause=self.wrong_base)

    def _constructor(self, preferred: str = "__init__") -> Definition:
        """Whichever of ``__init__`` and ``__new__`` tells the parameters; a stub may declare either."""
        if self.ancestry.on_metaclass("__call__") and self.run.runtime.is_facade(self.actual):
            return Definition(name="", kind="opaque")
        order = sorted(_CONSTRUCTORS, key=lambda name: name != preferred)
        for each in filter(None, map(self.ancestry.lookup, order)):
            if not all(signature.takes_anything or not signature.parameters for signature in each.signatures):
                return each
        written = [
            cls.members[n] for cls in self.ancestry.theirs[:-1] for n in _CONSTRUCTORS if n in cls.members
        ]
        if not written and "native" not in self.actual.traits:  # `object` takes no arguments
            return Definition(name=preferred, kind="function", signatures=(Signature(()),))
        return next((each for each in written if each.name == "__init__"), Definition(name="", kind="opaque"))

    def _implied_constructor(self) -> Iterator[Drift]:
        """The constructor that a stub's class has by its fields, by inheritance, or from ``object``."""
        ours, theirs = self.found, self._constructor()
        if ours.signatures:
            fields = replace(ours, name="__init__")
            yield from self.run.drifts(self.place.inner("__init__"), self.run.signatures(fields, theirs))
            return
        owner = next(
            (cls for cls in self.ancestry.not_in_stub if cls.members.get(theirs.name) is theirs), None
        )
        has_fields = self.run.stubs.has_trait(self.ancestry.cls, "fields")
        if owner is None or has_fields or "enum" in self.actual.traits or "shape" in ours.traits:
            return
        cause = self.wrong_base if owner is not self.actual else None
        if inherited := self.ancestry.inherited("__init__") or self.ancestry.inherited("__new__"):
            found = self._overridden(inherited, self.run.signatures(inherited, theirs))
            yield from (replace(drift, cause=cause or drift.cause) for drift in found)
            return
        above = self.ancestry.lookup(theirs.name, start=1) if self.ancestry.has_unknown else None
        if _names(theirs) - _names(above):
            missing = undeclared(self.place.inner(theirs.name), "a constructor with parameters")
            yield replace(missing, cause=cause)


def stub_only(place: Place) -> Drift:
    return Drift(
        place, "warning", "stub-extra", "does not exist at run time; mark it with `@type_check_only`"
    )


def _member_noun(member: Definition) -> str:
    if "enum-member" in member.traits:
        return "a member"
    return "a method" if member.kind == "function" else "an attribute"


def _names(function: Definition | None) -> set[str]:
    parameters = (p for signature in (function.signatures if function else ()) for p in signature.parameters)
    return {p.name for p in parameters if p.by_position or p.by_keyword}
