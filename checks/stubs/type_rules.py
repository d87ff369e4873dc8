"""The stub's types against the runtime's: those that a binding prints, and those of its values.

A stub says ``def centre(shape: Box) -> str`` and pybind11 prints ``centre(shape: geo.Box) -> geo.Dot``.
Both become type values over the stub's own classes: ``geo.Box`` is whichever class of the stubs describes
the running one. No ``Dot`` is a ``str``, so the result is an error. Types that only overlap, such as ``int``
and ``float``, are a warning, and whatever cannot be resolved is passed over.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from typewright import types
from typewright.checks.stubs.declarations import Declaration, Declarations
from typewright.checks.stubs.values import cannot_fit, literal_type, outline, plain_types_differ
from typewright.index.symbols import Class, last_name
from typewright.report.finding import Severity
from typewright.runtime.printed_types import INCOMPLETE, PrintedTypes
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import Definition, Signature, is_private, literal
from typewright.runtime.signatures_runtime import RuntimeClass
from typewright.types import ANY, BYTES, NONE, OBJECT, STR, Literal, Named, Type, alternatives, is_a, union
from typewright.types.system import TypeSystem

_NUMBERS = (types.BOOL, types.INT, types.FLOAT, types.COMPLEX)
# A binding converts these into one another, whichever it prints.
_COLLECTIONS = (
    *map(types.builtin, ("list", "tuple", "set", "frozenset")),
    *map(types.abstract, ("Sequence", "MutableSequence", "Set", "Collection", "Iterator")),
)
_ALSO_CONVERTED: Mapping[Type, tuple[Type, ...]] = {
    Named("os", "PathLike"): (STR, BYTES),
    Named("pathlib", "Path"): (STR, BYTES, Named("os", "PathLike")),
    Named("datetime", "timedelta"): (types.FLOAT,),
}
_STRUCTURAL_MODULES = frozenset({"collections.abc", "numbers", "types", "typing"})


class TypeRules:
    def __init__(self, system: TypeSystem, stubs: Declarations, runtime: Runtime) -> None:
        self._system, self._stubs, self._runtime = system, stubs, runtime
        self._by_runtime_name: dict[str, Type] = {}
        self._canonical: dict[Type, Type] = {}
        self._facades: set[Type] = set()
        self._printed = PrintedTypes(system.index, self._find)
        for name, module in runtime.modules.items():
            if stub := stubs.index.stub(name):
                self._pair_classes(stubs.offered(stub), module.members)

    def _pair_classes(self, ours: Mapping[str, Declaration], theirs: Mapping[str, Definition]) -> None:
        """A class is known by the object that it describes: ``__module__`` often names another place."""
        for name, found in ours.items():
            cls = self._runtime.classes.get(theirs[name].target) if name in theirs else None
            behind = cls and self._stubs.follow(found)
            if cls and behind and isinstance(behind.symbol, Class):
                named = self._system.annotations.of_symbol(behind.symbol)
                if named and named not in self._canonical:
                    self._canonical[named] = self._by_runtime_name.setdefault(cls.full_name, named)
                    if self._runtime.is_facade(cls):
                        self._facades.add(named)
                    self._pair_classes(self._stubs.members(behind.symbol), cls.members)

    def _find(self, name: str) -> Type | None:
        full_name = name if "." in name else f"builtins.{name}"
        if full_name in self._by_runtime_name:
            return self._by_runtime_name[full_name]
        found = self._system.annotations.of_symbol(self._system.index.find(full_name))
        return found if isinstance(found, types.Alias) or self._class(found) else None

    def _class(self, type_: Type | None) -> Class | None:
        return self._system.annotations.class_of(type_)

    def describes_any(self, cls: Class, running: Sequence[RuntimeClass]) -> bool:
        """Whether the stub's class stands for one of the running ones, under whatever name."""
        named = self._system.annotations.of_symbol(cls)
        canonical = named and self._canonical.get(named)
        return canonical is not None and any(
            self._by_runtime_name.get(c.full_name) == canonical for c in running
        )

    def read(self, printed: str) -> Type:
        return types.transformed(self._printed.parse(printed), lambda t: ANY if t == INCOMPLETE else t)

    def typed(self, signature: Signature) -> Signature:
        """A signature of the runtime, with the meanings of its annotations."""
        parameters = tuple(replace(p, type=self.read(p.annotation)) for p in signature.parameters)
        return replace(signature, parameters=parameters, result=self.read(signature.returns))

    def clash(self, ours: Type, theirs: Type) -> bool:
        """Whether a binding's parameter takes no value of the stub's type."""
        given = [each for each in alternatives(self._argument(ours)) if each != NONE]
        wanted = self._argument(theirs, is_runtime=True)
        return cannot_fit(ours, theirs) or (bool(given) and all(self._differs(t, wanted) for t in given))

    def parameter(self, ours: Type, theirs: Type, *, is_native: bool, has_none: bool) -> Severity | None:
        """How wrong a parameter's type is. ``has_none`` is whether its default is ``None``."""
        ignored = [NONE] * has_none + [BYTES] * (is_native and STR in alternatives(ours))
        if is_native and self.clash(ours, theirs):
            return "warning" if self._may_convert(ours, theirs) else "error"
        if is_native and any(self._is_base_of(each, theirs) for each in alternatives(ours)):
            return "error"
        wanted = self._argument(theirs, is_runtime=True)
        # A type caster may take more than it prints, so one more member in a union proves nothing.
        extra = (t for t in alternatives(self._argument(ours)) if t not in (NONE, *ignored))
        if is_native and any(self._differs(each, wanted) for each in extra):
            return "warning"
        return "warning" if plain_types_differ(ours, theirs, ignored) else None

    def result(self, ours: Type, theirs: Type, *, is_native: bool) -> Severity | None:
        """How wrong the type of a result or of a property is."""
        declared, actual = self._known(ours), alternatives(self._known(theirs))
        if is_native and declared != types.NEVER:
            wrong = [each for each in actual if self._differs(each, declared)]
            if wrong:
                return "warning" if wrong == [NONE] and len(actual) > 1 else "error"
        return "warning" if plain_types_differ(ours, theirs) else None

    def _differs(self, one: Type, other: Type) -> bool:
        return self._system.is_disjoint(one, other) and self._system.is_disjoint(other, one)

    def _is_base_of(self, ours: Type, theirs: Type) -> bool:
        """Whether the stub admits any instance of a bound class, where only a subclass will do."""
        base = self._class(self._canonical.get(ours))
        wanted = [self._class(each) for each in alternatives(theirs) if each != NONE]
        mro = self._system.index.hierarchy.mro
        return bool(base and wanted) and all(cls is not None and base in mro(cls)[1:] for cls in wanted)

    def _may_convert(self, ours: Type, theirs: Type) -> bool:
        """Bindings take bytes for a string, and enums and integers for one another."""
        given, wanted = set(alternatives(ours)), set(alternatives(theirs))
        if BYTES in given and STR in wanted:
            return True
        pairs = ((given, wanted), (wanted, given))
        return any(
            not one.isdisjoint(_NUMBERS) and any(map(self._is_number_like, other)) for one, other in pairs
        )

    def _is_number_like(self, type_: Type) -> bool:
        cls = self._class(type_)
        names = ("__index__", "__int__", "__float__", "_value_")
        return cls is not None and any(self._system.index.member(cls, name) for name in names)

    def _known(self, type_: Type) -> Type:
        """The type with ``Any`` for each part that has no class to go by."""

        def known(part: Type) -> Type:
            if isinstance(part, types.Alias):
                return self._known(part.meaning)
            if not isinstance(part, Named) or part in (NONE, types.ELLIPSIS, types.NEVER):
                return part
            if is_a(part, types.special("TypeGuard"), types.special("TypeIs")):
                return types.BOOL
            if part in self._facades or (self._class(part) is None and not is_a(part, types.CALLABLE)):
                return ANY
            head = self._canonical.get(part.of())
            return head.of(*part.args) if isinstance(head, Named) else part

        return types.transformed(type_, known)

    def _argument(self, type_: Type, *, is_runtime: bool = False) -> Type:
        """The type as a binding's conversions see it."""

        def converted(part: Type) -> Type:
            if not isinstance(part, Named):
                return part
            if is_a(part, *_COLLECTIONS):
                items = [each for each in part.args if each != types.ELLIPSIS]
                return types.ITERABLE.of(union(items)) if items else types.ITERABLE
            if is_a(part, types.DICT, types.abstract("MutableMapping")):
                return types.MAPPING.of(*part.args)
            cls = self._class(part)
            if is_runtime and cls and not cls.module.is_stdlib and part not in self._canonical:
                return ANY  # not bound here, so a caster makes it: an array from any sequence, say
            return union([part, *_ALSO_CONVERTED.get(part.of(), ())]) if is_runtime else part

        return types.transformed(self._known(type_), converted)

    def is_data(self, declared: Type) -> bool:
        """Whether no function, class or module can have the type."""

        def is_data(type_: Type) -> bool:
            cls, index = self._class(type_), self._system.index
            if cls is None or type_ in (ANY, OBJECT) or self._is_structural(type_, cls):
                return False
            is_callable = any(index.member(cls, name) for name in ("__call__", "__get__", "__getattr__"))
            return not is_callable and not index.hierarchy.has_unknown_base(cls)

        members = alternatives(self._known(declared))
        return bool(outline(declared)) or all(each == NONE or is_data(each) for each in members)

    def rejects_default(self, declared: Type, text: str, classes: Sequence[str]) -> bool:
        """As ``rejects``, but a marker for "not given" is no business of callers."""
        name = classes[0].rpartition(".")[2] if classes else ""
        is_marker = is_private(name) or name == "ellipsis" or "sentinel" in name.lower()
        return not is_marker and self.rejects(declared, text, classes)

    def rejects(self, declared: Type, text: str, classes: Sequence[str]) -> bool:
        """Whether a value cannot have the type. ``classes`` names its class and that one's ancestors."""
        wanted = self._known(declared)
        if value := literal(text):
            is_flag = type(value[0]) is int and value[0] in (0, 1) and types.BOOL in alternatives(wanted)
            return not is_flag and self._system.is_disjoint(literal_type(value[0]), wanted)
        own = [found for name in classes if (found := self._find(name)) and found != OBJECT]
        return bool(own) and not any(self._is_instance(own, classes, each) for each in alternatives(wanted))

    def _is_instance(self, own: Sequence[Type], names: Sequence[str], wanted: Type) -> bool:
        target, hierarchy = self._class(wanted), self._system.index.hierarchy
        if isinstance(wanted, Literal) or wanted == NONE:
            return getattr(wanted, "kind", NONE) in own
        if (
            target is None
            or wanted in (ANY, OBJECT)
            or any(name.rpartition(".")[2] == target.name for name in names)
        ):
            return True
        if self._is_structural(wanted, target) or wanted in _NUMBERS:
            is_exact = self._find(names[0]) is not None  # or else it has members that we do not know
            return not is_exact or any(not self._system.is_disjoint(each, wanted) for each in own)
        known = filter(None, map(self._class, own))
        return any(target in hierarchy.mro(cls) or hierarchy.has_unknown_base(cls) for cls in known)

    def _is_structural(self, type_: Type, cls: Class) -> bool:
        """Whether a value can have the type without deriving from it."""
        is_stub_only = not cls.module.is_dependency and type_ not in self._canonical
        return (
            is_stub_only
            or getattr(type_, "module", "") in _STRUCTURAL_MODULES
            or self._stubs.has_trait(cls, "keys")
            or "Protocol" in map(last_name, cls.node.bases)
        )
