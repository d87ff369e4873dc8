"""The plan: a type, its evidence and a reason for each slot. Diffs and explanations are views of it."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from typewright.index.symbols import Class, Function, Import, Module, Parameter, Scope, last_name
from typewright.index.type_comments import TypeComment
from typewright.types import Named, Type, TypeVariable

RETURN = "return"
BODY_ERROR = "body-error"
CONTRADICTED = "contradicted"
COMPLETE = "complete"  # the evidence of the `Any` that `--complete` writes


class Slot(NamedTuple):
    """A place for an annotation: a parameter, by its name without stars, or ``RETURN``."""

    function: Function
    name: str

    @property
    def parameter(self) -> Parameter | None:
        return self.function.parameters.get(self.name)

    @property
    def annotation(self) -> ast.expr | None:
        """What the source already has there."""
        parameter = self.parameter
        return parameter.node.annotation if parameter else self.function.node.returns

    @property
    def lines(self) -> range:
        """Those of its parameter or annotation; for a bare result, the last one of the header."""
        if node := (self.parameter.node if self.parameter else self.annotation):
            return range(node.lineno, (node.end_lineno or 0) + 1)
        text, header = self.function.module.source.lines, self.function.header_lines
        last = max(line for line in header if text[line - 1].partition("#")[0].strip())
        return range(last, last + 1)


class VariableSlot(NamedTuple):
    """The assignment that declares a variable or an attribute: ``x = ...`` or ``self.x = ...``.

    For an attribute that nothing assigns, it is a statement that reads it.
    """

    scope: Scope
    statement: ast.Assign | ast.Return | ast.Expr
    target: ast.Name | ast.Attribute

    @property
    def name(self) -> str:
        return last_name(self.target)

    @property
    def value(self) -> ast.expr | None:
        """What the statement assigns to it, unless it unpacks that or only reads."""
        statement = self.statement
        return statement.value if self.target in getattr(statement, "targets", ()) else None

    @property
    def owner(self) -> Scope:
        """The class of an attribute; else the scope of the assignment."""
        is_attribute = isinstance(self.target, ast.Attribute)
        return (is_attribute and self.scope.parent) or self.scope


def slots_of(function: Function) -> Iterator[Slot]:
    for parameter in function.arguments:
        yield Slot(function, parameter.name)
    yield Slot(function, RETURN)


def matching_slot(slot: Slot, other: Function) -> Slot | None:
    """The same slot of a function with a like signature: by name, or by place if it was only renamed."""
    parameter = slot.parameter
    if parameter is None:
        is_alike = other.is_async == slot.function.is_async and other.is_property == slot.function.is_property
        return Slot(other, RETURN) if is_alike and not other.overloads else None
    twin = other.parameters.get(slot.name)
    if twin is None and len(other.arguments) == len(slot.function.arguments):
        twin = other.arguments[slot.function.arguments.index(parameter)]
        twin = None if twin.name in slot.function.parameters else twin
    if twin is None or twin.is_variadic != parameter.is_variadic or other.overloads:
        return None
    return Slot(other, twin.name)


def at_same_place(slot: Slot, other: Function) -> Slot | None:
    """The parameter of the other function that gets the same positional argument."""
    if slot.parameter is None or not slot.parameter.is_positional:
        return None
    place = slot.function.arguments.index(slot.parameter)
    twins = other.arguments[place : place + 1]
    return next((Slot(other, each.name) for each in twins if each.is_positional), None)


class Confidence(enum.IntEnum):
    LOW = enum.auto()
    MEDIUM = enum.auto()
    HIGH = enum.auto()


class Decision(NamedTuple):
    """``evidence`` is the name of the source, as ``--only`` takes it; ``reason`` is for a person."""

    type: Type
    evidence: str
    reason: str
    confidence: Confidence = Confidence.MEDIUM


@dataclass(frozen=True, slots=True)
class Bare:
    """Why a slot gets no annotation. The summary counts by ``kind``; ``--explain`` shows ``reason``."""

    kind: str
    reason: str


@dataclass(frozen=True, slots=True)
class Key:
    name: str
    type: Type
    required: bool = False


@dataclass(frozen=True, slots=True)
class NewTypedDict:
    """A TypedDict to declare, which annotations refer to as ``Named(module, name)``."""

    name: str
    keys: tuple[Key, ...]
    bases: tuple[Named, ...] = ()


@dataclass(frozen=True, slots=True)
class NewTypeVariable:
    """A ``TypeVar`` or ``ParamSpec`` to declare, referred to as ``TypeVariable(module, name)``.

    ``is_for_class``: a class is generic in it. It then exists at run time, and defaults to ``Any``.
    """

    name: str
    is_param_spec: bool = False
    bound: Type | None = None
    constraints: tuple[Type, ...] = ()
    is_covariant: bool = False
    is_for_class: bool = False
    is_contravariant: bool = False


class Method(NamedTuple):
    """A protocol's method. ``positional`` are positional-only, so that any class's names for them will do."""

    name: str
    positional: tuple[Type, ...]
    keywords: tuple[Key, ...]
    result: Type
    spec: TypeVariable | None = None  # it takes `*args: P.args, **kwargs: P.kwargs`
    ordinary: tuple[Key, ...] = ()  # by position or by name


@dataclass(frozen=True, slots=True)
class NewProtocol:
    """A protocol to declare, referred to as ``Named(module, name)``. A ``required`` attribute is writable."""

    name: str
    attributes: tuple[Key, ...]
    methods: tuple[Method, ...]
    variables: tuple[TypeVariable, ...] = ()


@dataclass(frozen=True, slots=True)
class NewAlias:
    """An alias to declare, referred to as ``Alias(module, name, meaning)``."""

    name: str
    meaning: Type


Declaration = NewTypedDict | NewTypeVariable | NewProtocol | NewAlias


class GenericClass(NamedTuple):
    """The type parameters that a class gains, in order.

    ``arguments`` has an entry for each base as written: the type arguments that it gains, or none.
    """

    cls: Class
    variables: tuple[TypeVariable, ...]
    arguments: tuple[tuple[Type, ...], ...]


class Case(NamedTuple):
    """What a function returns for one type of argument. ``is_default``: also where that is left out.

    ``receiver`` is the annotation of ``self`` in the overload of a constructor.
    """

    argument: Type
    result: Type
    is_default: bool
    receiver: Type | None = None


class Overloads(NamedTuple):
    """One signature for each case of the parameter, and then ``signature``, the type of each slot.

    ``is_exhaustive``: the cases cover every call, so that last one is left out.
    """

    parameter: Parameter
    cases: tuple[Case, ...]
    signature: tuple[Type | None, ...]
    is_exhaustive: bool = False


class Conversion(NamedTuple):
    """The type comments of one function or assignment, and the annotations that say the same."""

    module: Module
    comments: tuple[TypeComment, ...]
    statement: ast.stmt
    types: tuple[tuple[Slot | VariableSlot, Type], ...]


@dataclass
class Edits:
    """Everything to add to one module.

    Attributes:
        annotations: The type for each slot.
        variables: The type for each variable.
        declarations: New private names, bases before the TypedDicts that extend them.
        new_keys: Keys to add to the module's existing TypedDicts, by qualified name within it.
        overloads: The signatures to put above functions.
        generic_classes: The classes that gain type parameters.
        exports: The imports to mark as exports.
        replaced: The slots among ``annotations`` whose existing type gives way.
        conversions: The type comments that become annotations, where ``annotations`` has no other.
        ignores: Error codes to silence, by line of the text as it is rendered without any of them.
    """

    annotations: dict[Slot, Type] = field(default_factory=dict)
    variables: dict[VariableSlot, Type] = field(default_factory=dict)
    declarations: list[Declaration] = field(default_factory=list)
    new_keys: dict[str, tuple[Key, ...]] = field(default_factory=dict)
    overloads: list[Overloads] = field(default_factory=list)
    generic_classes: list[GenericClass] = field(default_factory=list)
    exports: frozenset[Import] = frozenset()
    replaced: set[Slot] = field(default_factory=set)
    conversions: list[Conversion] = field(default_factory=list)
    ignores: dict[int, frozenset[str]] = field(default_factory=dict)


@dataclass
class Plan:
    """``spellings`` has what is written for a decision, where that is a new alias.

    ``plain_classes`` says why each class that would be generic stays as it is.
    ``previous`` has the existing types that a decision may replace.
    ``tentative`` has those of its slots that keep theirs if the decision causes any new error.
    ``conversions`` are no decisions: mypy reads those types already, so nothing can contradict them anew.
    """

    decisions: dict[Slot, Decision] = field(default_factory=dict)
    bare: dict[Slot, Bare] = field(default_factory=dict)
    variables: dict[VariableSlot, Decision] = field(default_factory=dict)
    declarations: dict[Module, list[Declaration]] = field(default_factory=dict)
    new_keys: dict[Module, dict[str, tuple[Key, ...]]] = field(default_factory=dict)
    overloads: dict[Function, Overloads] = field(default_factory=dict)
    generic_classes: dict[Class, GenericClass] = field(default_factory=dict)
    plain_classes: Mapping[Class, str] = field(default_factory=dict)
    spellings: dict[tuple[Slot, Type], Type] = field(default_factory=dict)
    exports: dict[Module, frozenset[Import]] = field(default_factory=dict)
    previous: Mapping[Slot, Type] = field(default_factory=dict)
    tentative: set[Slot] = field(default_factory=set)
    conversions: Sequence[Conversion] = ()

    def edits(self) -> dict[Module, Edits]:
        """The plan by module, for the modules that it changes."""
        found: dict[Module, Edits] = {}
        for slot, decision in self.decisions.items():
            written = self.spellings.get((slot, decision.type), decision.type)
            found.setdefault(slot.function.module, Edits()).annotations[slot] = written
        for slot in self.decisions.keys() & self.previous.keys():
            found[slot.function.module].replaced.add(slot)
        for conversion in self.conversions:
            found.setdefault(conversion.module, Edits()).conversions.append(conversion)
        for variable, decision in self.variables.items():
            found.setdefault(variable.scope.module, Edits()).variables[variable] = decision.type
        for module, declarations in self.declarations.items():
            found.setdefault(module, Edits()).declarations = declarations
        for module, keys in self.new_keys.items():
            found.setdefault(module, Edits()).new_keys = keys
        for function, overloads in self.overloads.items():
            found.setdefault(function.module, Edits()).overloads.append(overloads)
        for cls, generic in self.generic_classes.items():
            found.setdefault(cls.module, Edits()).generic_classes.append(generic)
        for module, exports in self.exports.items():
            found.setdefault(module, Edits()).exports = exports
        return found
