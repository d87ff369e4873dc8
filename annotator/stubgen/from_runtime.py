"""Definitions written from what the running module reports: native code, and names made dynamically."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from typewright.annotator.stubgen import conventions, text
from typewright.annotator.stubgen.call_forms import call_forms
from typewright.annotator.stubgen.homes import Homes
from typewright.annotator.stubgen.incomplete import Cause, unmarked
from typewright.annotator.stubgen.runtime_types import RuntimeTypes
from typewright.annotator.stubgen.text import Block, Names
from typewright.runtime.probe import Runtime
from typewright.runtime.signatures import (
    Definition,
    Parameter,
    Signature,
    as_operator,
    is_operator,
    is_spellable,
)
from typewright.runtime.signatures_runtime import (
    HOOK_METHODS,
    OPTIONAL_METHODS,
    PROTOCOL_METHODS,
    RuntimeClass,
    RuntimeModule,
)
from typewright.runtime.transforms import DEFAULTS

_ANYTHING = Signature((Parameter("args", "*args"), Parameter("kwargs", "**kwargs")))
_SPECIAL_METHODS = PROTOCOL_METHODS | OPTIONAL_METHODS | HOOK_METHODS | {"__getattr__"}
_COMPARISONS = ("__lt__", "__le__", "__gt__", "__ge__")
_BIT_OPERATORS = ("__and__", "__or__", "__xor__", "__rand__", "__ror__", "__rxor__")
_BINDERS_OWN = ("_pybind11_", "_abc_")


def native_stub(module: RuntimeModule, runtime: Runtime, homes: Homes) -> str:
    members = {n: m for n, m in module.members.items() if _is_shown(n) or n in (module.exported or ())}
    submodules = {name: (module.name, name) for name in module.submodules if name in members}
    names = Names(module.name, members, submodules)
    writer = RuntimeWriter(runtime, RuntimeTypes(homes, names))
    for name in submodules:
        names.export(name)
    declared = [
        member
        for name, member in members.items()
        if is_spellable(name) and name not in submodules
        if member.kind != "module" or name in (module.exported or ())
    ]
    chosen = sorted(declared, key=lambda member: {"class": 1, "function": 2}.get(member.kind, 0))
    blocks = [writer.member(member) for member in chosen]
    body = text.joined([*blocks, *(block for _, block in names.additions())])
    listed = [f'"{name}"' for name in module.exported or () if name in members and is_spellable(name)]
    exports = [] if module.exported is None else text.bracketed("__all__ = [", listed, "]")
    return text.document(names.imports(), exports, body)


def _is_shown(name: str) -> bool:
    return is_spellable(name) and (name == "__version__" or not name.startswith(("__", *_BINDERS_OWN)))


@dataclass(frozen=True)
class RuntimeWriter:
    runtime: Runtime
    types: RuntimeTypes

    @property
    def names(self) -> Names:
        return self.types.names

    def member(self, member: Definition, owner: str = "") -> Block:
        """``owner`` is the qualified name of the class that it is in."""
        if member.kind == "function":
            return self.function(member, in_class=bool(owner))
        if member.kind == "class":
            return self._class_or_alias(member, f"{owner}.{member.name}".lstrip("."))
        if member.kind == "module":
            return [f"{member.name}: {self.names.of('types', 'ModuleType')}"]
        if "enum-member" in member.traits:
            return [f"{member.name} = {member.value}"]
        if owner and is_disabled(member):
            return self.disabled(member.name)
        if "class-variable" in member.traits:
            declared = self.types.annotation(member.annotation)
            return [f"{member.name}: {self.names.of('typing', 'ClassVar')}[{declared}]"]
        if member.kind == "property":
            result = self.types.annotation(member.annotation, is_result=True)
            if member.binding == "instance":
                getter, *rest = self.a_property(member.name, result, member.is_writable, member.doc)
                return [
                    getter,
                    *self.markers(member),
                    *rest,
                    *self.deleter(member.name, "deletable" in member.traits),
                ]
            result = result or self.names.unknown(Cause.attribute)
            return [f"{member.name}: {self.names.of('typing', 'ClassVar')}[{result}]"]
        return [f"{member.name}: {self.types.of_value(member.annotation, member.value)}"]

    def markers(self, member: Definition) -> Block:
        """The decorators for what is final or abstract at run time."""
        marks = {"final": ("typing", "final"), "abstract": ("abc", "abstractmethod")}
        return [f"@{self.names.of(*home)}" for trait, home in marks.items() if trait in member.traits]

    def disabled(self, name: str) -> Block:
        """A special method that is set to None, as ``__hash__`` is to make instances unhashable."""
        return [f"{name}: {self.names.of('typing', 'ClassVar')}[None]"]

    def deleter(self, name: str, exists: bool) -> Block:
        return [f"@{name}.deleter", *text.function(f"def {name}", ["self"], "None")] if exists else []

    def transform(self, member: Definition | None) -> Block:
        """The ``dataclass_transform`` that a running class or function has."""
        if member is None or member.transform is None:
            return []
        arguments = [f"{name}={not DEFAULTS[name]}" for name in sorted(member.transform.changed)]
        homes = (name.rpartition(".")[::2] for name in member.transform.field_specifiers)
        named = [self.names.of(*home) for home in homes if all(map(is_spellable, ".".join(home).split(".")))]
        if named:
            arguments.append(f"field_specifiers=({', '.join(named)},)")
        return [f"@{self.names.of('typing_extensions', 'dataclass_transform')}({', '.join(arguments)})"]

    def a_property(self, name: str, result: str, is_writable: bool | None, doc: str = "") -> Block:
        if is_writable is None:
            return [
                f"@{self.names.of('functools', 'cached_property')}",
                *text.function(f"def {name}", ["self"], result),
            ]
        getter = [f"@{self.names.builtin('property')}", *text.function(f"def {name}", ["self"], result, doc)]
        setter = text.function(f"def {name}", ["self", text.parameter("value", result, "")], "None")
        return [*getter, f"@{name}.setter", *setter] if is_writable else getter

    def function(self, member: Definition, *, in_class: bool) -> Block:
        binding = "class" if member.name == "__new__" else member.binding
        receiver = {"instance": "self", "class": "cls", "static": ""}[binding] if in_class else ""
        is_marked = in_class and binding != "instance" and member.name != "__new__"
        decorators = [f"@{self.names.builtin(f'{binding}method')}"] if is_marked else []
        decorators += self.markers(member) if in_class else []
        # Overloads that differ only in C++ are one to a type checker, which takes the first.
        overloads: dict[str, tuple[list[str], str]] = {}
        for signature in member.signatures or [_ANYTHING]:
            is_unsaid = member.name == "__new__" and signature.returns == "object"
            result = self.types.annotation(
                "typing_extensions.Self" if is_unsaid else signature.returns, is_result=True
            )
            for form in call_forms(_as_called(signature, member.name)):
                parameters = list(self._parameters(form, receiver))
                overloads.setdefault(unmarked(", ".join(parameters)), (parameters, result))
        if len(overloads) > 1:
            decorators.insert(0, f"@{self.names.of('typing', 'overload')}")
        head = f"{'async ' * bool(member.is_async)}def {member.name}"
        lines: Block = []
        for parameters, result in overloads.values():
            doc = member.doc if "native" in member.traits and not lines else ""
            lines += decorators + text.function(
                head, parameters, "None" if member.name == "__init__" else result, doc
            )
        return self.transform(member) + lines

    def _parameters(self, signature: Signature, receiver: str) -> Iterator[str]:
        given = signature.parameters
        if receiver:
            yield "_" * any(p.name == receiver for p in given) + receiver
        only = len(signature.of_kind("positional-only"))
        is_past_star = False
        for index, each in enumerate(given, 1):
            if each.kind == "keyword-only" and not is_past_star:
                yield "*"
            is_past_star |= not each.by_position
            annotation = self.types.of_parameter(each)
            yield text.parameter(each.stars + each.name, annotation, self.types.default(each.default))
            if index == only:
                yield "/"

    def _class_or_alias(self, member: Definition, qualname: str) -> Block:
        cls, home = self.runtime.classes.get(member.target), self.types.homes.of_class(member.target)
        if home is not None and home != (self.names.module, qualname):
            return [f"{member.name} = {self.names.of(*home)}"]
        if cls is None or (home is None and "." in qualname):
            return [f"{member.name}: {self.names.unknown(Cause.expression)}"]
        bases = [*self.bases(cls), *self.metaclass(cls)]
        members = self.members(cls)
        with self.names.inside_class(member.name for member in members):
            blocks = [self.member(each, qualname) for each in members]
        blocks = [each for each in blocks if not conventions.says_nothing(each)]
        is_final = ("final" in cls.traits or "__final__" in cls.members) and "enum" not in cls.traits
        decorators = [f"@{self.names.of('typing', 'final')}"] if is_final else []
        doc = "" if "enum" in cls.traits else cls.doc  # an enum's only lists its members
        return self.transform(cls) + decorators + text.class_block(f"class {member.name}", bases, blocks, doc)

    def bases(self, cls: RuntimeClass) -> list[str]:
        """A base that no module shows is replaced by its own bases."""
        found: list[str] = []
        for key in cls.bases:
            home = self.types.homes.of_class(key)
            if home is None:
                found += self.bases(self.runtime.classes[key])
            elif home != ("builtins", "object"):
                found.append(self.names.of(*home))
        return list(dict.fromkeys(found))

    def metaclass(self, cls: RuntimeClass) -> list[str]:
        """The keyword for a metaclass that no base has, and that callers can name."""
        bases = (self.runtime.classes[key] for key in cls.bases)
        is_inherited = any(base.metaclass == cls.metaclass for base in bases)
        home = None if is_inherited or "bound" in cls.traits else self.types.homes.of_class(cls.metaclass)
        return [f"metaclass={self.names.of(*home)}"] if home and home[0] not in ("builtins", "typing") else []

    def members(self, cls: RuntimeClass) -> list[Definition]:
        """The class's members that are worth declaring, with those of the bases that no module shows."""
        hidden = [self.runtime.classes[key] for key in cls.ancestors if not self.types.homes.of_class(key)]
        found: dict[str, Definition] = {}
        for owner in (cls, *(base for base in hidden if base.home != "pybind11_builtins")):
            public = set(owner.public_names())
            for name, member in owner.members.items():
                if name in public or _is_extra(owner, member):
                    found.setdefault(name, member)
        # A class that can be hashed again must say so, or it would inherit the None.
        hashes = [
            each.members["__hash__"] for each in self.runtime.lineage(cls) if "__hash__" in each.members
        ]
        if "__hash__" in cls.members and any(map(is_disabled, hashes)):
            found["__hash__"] = hashes[0]
        if "__entries" in cls.members:
            found |= _pybind11_enum(cls)
        order = {"class": 0, "function": 3, "property": 2}
        return sorted(
            found.values(), key=lambda m: (order.get(m.kind, 1), m.name not in ("__init__", "__new__"))
        )


def is_disabled(member: Definition) -> bool:
    return member.value == "None" and may_be_disabled(member.name)


def may_be_disabled(name: str) -> bool:
    return name == "__hash__" or name in _SPECIAL_METHODS


def _as_called(signature: Signature, name: str) -> Signature:
    return as_operator(signature) if is_operator(name) else signature


def _pybind11_enum(cls: RuntimeClass) -> dict[str, Definition]:
    """``py::enum_`` makes no ``enum.Enum``: it cannot be iterated, and its operators print ``object``."""
    own = cls.full_name
    operand = f"{own} | int" if "__and__" in cls.members else own  # an `enum class` does not convert
    variable = Definition(name="", kind="variable", annotation=own, traits=frozenset({"class-variable"}))
    found = {
        n: replace(variable, name=n)
        for n, m in cls.members.items()
        if "enum-member" in m.traits and is_spellable(n)
    }
    found["__members__"] = replace(variable, name="__members__", annotation=f"dict[str, {own}]")
    for name, result in (("name", "str"), ("value", "int")):
        found.setdefault(name, Definition(name=name, kind="property", annotation=result, is_writable=False))
    for name in filter(cls.members.__contains__, (*_COMPARISONS, *_BIT_OPERATORS, "__invert__")):
        operands = () if name == "__invert__" else (Parameter("other", "positional-only", operand),)
        signature = Signature(operands, "bool" if name in _COMPARISONS else "int")
        found[name] = replace(cls.members[name], signatures=(signature,), doc="")
    found["__init__"] = cls.members["__init__"]
    return found


def _is_extra(cls: RuntimeClass, member: Definition) -> bool:
    if "enum" in cls.traits:
        return member.name in ("__int__", "__index__") and member.kind == "function"
    if member.name in ("__init__", "__new__"):
        # A binder's class without a constructor has one that takes anything, and raises.
        is_told = not all(signature.takes_anything for signature in member.signatures)
        is_only_one = member.name == "__init__" or "__init__" not in cls.members
        return is_told or (is_only_one and "bound" not in cls.traits)
    if member.kind == "class":
        return _is_shown(member.name)
    is_method = member.kind in ("function", "property") or is_disabled(member)
    return is_method and (member.name in _SPECIAL_METHODS or _is_shown(member.name))
