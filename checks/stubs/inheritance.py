"""The ancestors and the metaclass of a class, in its stub and at run time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from typewright.checks.stubs.declarations import Declaration
from typewright.checks.stubs.definitions import Comparison
from typewright.checks.stubs.drift import Difference
from typewright.index.symbols import Class, last_name
from typewright.runtime.signatures import Definition, is_private
from typewright.runtime.signatures_runtime import RuntimeClass

# Their metaclasses follow from a base class that a stub spells in its own way, or do nothing for callers.
_IMPLIED_METACLASS_HOMES = frozenset({"builtins", "enum", "typing", "typing_extensions"})
_BINDER_METACLASSES = ("pybind11_type", "nb_type", "_common_types_metatype")


@dataclass(frozen=True)
class Ancestry:
    run: Comparison
    cls: Class
    actual: RuntimeClass

    @cached_property
    def ours(self) -> list[Class]:
        """The stub's class and its ancestors, the standard library's and other packages' included."""
        return [cls for cls in self.run.index.hierarchy.mro(self.cls) if cls.full_name != "builtins.object"]

    @cached_property
    def theirs(self) -> list[RuntimeClass]:
        return self.run.runtime.lineage(self.actual)

    @cached_property
    def metaclasses(self) -> list[RuntimeClass]:
        """The running metaclass and its ancestors, without ``type``."""
        lineage = self.run.runtime.lineage(self.run.runtime.classes[self.actual.metaclass])
        return [cls for cls in lineage if cls.full_name not in ("builtins.type", "builtins.object")]

    @cached_property
    def has_unknown(self) -> bool:
        """Whether a base in the stub is one that we cannot read, and so may declare anything."""
        hierarchy = self.run.index.hierarchy
        return hierarchy.has_unknown_base(self.cls) or any(cls.full_name == "typing.Any" for cls in self.ours)

    @cached_property
    def not_in_stub(self) -> list[RuntimeClass]:
        """The running class, and the ancestors that the stub leaves out and so must stand in for."""
        if self.has_unknown:
            return [self.actual]
        named = {cls.name for cls in self.ours[1:]}
        kept = [cls for cls in self.theirs[1:] if cls.short_name in named]
        covered = {id(each) for cls in kept for each in self.run.runtime.lineage(cls)}
        package = self.actual.home.partition(".")[0]
        others = (cls for cls in self.theirs[1:] if id(cls) not in covered and cls.home != "builtins")
        return [self.actual, *(cls for cls in others if cls.home.partition(".")[0] == package)]

    @cached_property
    def only_in_stub(self) -> list[Class]:
        """The stub's direct bases that the running class should have and lacks."""
        if self.run.stubs.has_trait(self.cls, "keys"):
            return []
        actual = {cls.short_name for cls in self.theirs}
        bases = map(self.run.stubs.of, self.run.index.hierarchy.bases(self.cls))
        return [
            base.symbol
            for base in bases
            if base and isinstance(base.symbol, Class) and self.run.index.is_checked(base.scope.module)
            if not base.traits & {"shape", "type-only"} and not is_private(base.name)
            if base.name not in actual and not self.run.types.describes_any(base.symbol, self.theirs)
        ]

    @cached_property
    def base_difference(self) -> Difference | None:
        """What explains the members that one side inherits and the other does not."""
        lacking = sorted((cls.short_name for cls in self.not_in_stub[1:]), key=is_private)
        if self.only_in_stub:
            theirs = f"from `{lacking[0]}`" if lacking else "not"
            text = f"derives from `{self.only_in_stub[0].name}` in the stub, but {theirs} at run time"
        elif lacking:
            text = f"derives from `{lacking[0]}` at run time, but not in the stub"
        else:
            return None
        # A stub may well fold a private base into its subclasses, so there the members are what is missing.
        is_folded = not self.only_in_stub and is_private(lacking[0])
        return Difference("stub-missing" if is_folded else "stub-base", text, "warning")

    def lookup(self, name: str, start: int = 0) -> Definition | None:
        return next((cls.members[name] for cls in self.theirs[start:] if name in cls.members), None)

    def on_metaclass(self, name: str) -> Definition | None:
        return next((cls.members[name] for cls in self.metaclasses if name in cls.members), None)

    def inherited(self, name: str) -> Declaration | None:
        return next((self.run.stubs.members(cls)[name] for cls in self.ours if name in cls.bindings), None)

    def metaclass_differences(self) -> Iterator[Difference]:
        written = {
            cls: keyword.value
            for cls in self.ours
            for keyword in cls.node.keywords
            if keyword.arg == "metaclass"
        }
        names = [cls.short_name for cls in self.metaclasses]
        is_binders = "bound" in self.actual.traits or any(n.startswith(_BINDER_METACLASSES) for n in names)
        if is_binders or self.has_unknown:
            return
        declared = self.run.index.resolve(self.cls.parent, written[self.cls]) if self.cls in written else None
        # Stubs often say ABCMeta only to mark a class as abstract.
        if isinstance(declared, Class) and declared.name not in ("type", "ABCMeta", *names):
            theirs = f"`{names[0]}`" if names else "none"
            text = f"has the metaclass `{declared.name}` in the stub, but {theirs} at run time"
            yield Difference(
                "stub-metaclass", text, "warning" if names and is_private(declared.name) else "error"
            )
        elif names and not written and self._introduces_metaclass():
            text = f"has the metaclass `{names[0]}` at run time, but none in the stub"
            yield Difference("stub-metaclass", text, "warning" if is_private(names[0]) else "error")

    def _introduces_metaclass(self) -> bool:
        """Whether this class of the stub is the one to declare it, and not one of its bases."""
        named = {cls.name for cls in self.ours[1:]}
        return not (
            self.metaclasses[0].home in _IMPLIED_METACLASS_HOMES
            or any(
                cls.metaclass == self.actual.metaclass and cls.short_name in named for cls in self.theirs[1:]
            )
            or any("Protocol" in map(last_name, cls.node.bases) for cls in self.ours)
        )
