"""Declares in a module what the plan's types took from its stub, and only the stub has."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from typewright import types
from typewright.annotator.declarations.stub_variables import stub_declaration
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.kwargs.declared import TypedDicts
from typewright.annotator.model.plan import (
    RETURN,
    Bare,
    Declaration,
    Key,
    Method,
    NewAlias,
    NewProtocol,
    NewTypedDict,
    Plan,
    Slot,
    slots_of,
)
from typewright.index.symbols import Class, Function, Kind, Module, Variable, last_name
from typewright.types import ANY, Alias, Named, Type, TypeVariable


class _Undeclarable(Exception):
    """Its argument is the name."""


def declare_from_stubs(knowledge: Knowledge, plan: Plan, editable: Collection[Module]) -> None:
    """A slot whose type needs what cannot be declared stays bare."""
    for slot, decision in list(plan.decisions.items()):
        needed: dict[tuple[Module, str], Declaration] = {}
        try:
            _collect(knowledge, [decision.type], editable, needed, set())
        except _Undeclarable as error:
            del plan.decisions[slot]
            plan.bare[slot] = Bare("unwritable", f"only the stub has `{error}`, and it cannot be copied")
            continue
        for (module, name), declaration in needed.items():
            declared = plan.declarations.get(module, [])
            if all(each.name != name for each in declared):
                plan.declarations[module] = [*declared, declaration]


def _collect(
    knowledge: Knowledge,
    wanted: Iterable[Type],
    editable: Collection[Module],
    needed: dict[tuple[Module, str], Declaration],
    seen: set[tuple[str, str]],
) -> None:
    """Each after those that it names."""
    for part in (
        p for each in wanted for p in types.parts(each) if isinstance(p, Named | Alias | TypeVariable)
    ):
        if part.module.partition(".")[0] not in knowledge.index.packages or (part.module, part.name) in seen:
            continue
        seen.add((part.module, part.name))
        module = knowledge.index.module(part.module)
        stub = knowledge.stubs.get(part.module) or (module and module.stub)
        if not stub or part.name not in stub.bindings or (module and part.name in module.bindings):
            continue
        declaration = knowledge.cached(_declaration, stub, part.name)
        if declaration is None and module and knowledge.index.lookup(module, part.name):
            continue  # a star import brings it
        if declaration is None or module is None or module not in editable:
            raise _Undeclarable(part.name)
        _collect(knowledge, _named_in(declaration), editable, needed, seen)
        needed[module, part.name] = declaration


def _declaration(knowledge: Knowledge, stub: Module, name: str) -> Declaration | None:
    symbol = knowledge.index.lookup(stub, name)
    meaning = knowledge.annotations.of_symbol(symbol)
    if isinstance(meaning, TypeVariable):
        return stub_declaration(knowledge, stub, name)
    if isinstance(meaning, Alias):
        return NewAlias(name, meaning.meaning)
    if record := TypedDicts(knowledge.index, knowledge.annotations).of(symbol):
        return None if record.is_generic else NewTypedDict(name, tuple(f.key for f in record.fields.values()))
    is_protocol = isinstance(symbol, Class) and {*map(last_name, symbol.node.bases)} == {"Protocol"}
    return _protocol(knowledge, symbol) if isinstance(symbol, Class) and is_protocol else None


def _protocol(knowledge: Knowledge, cls: Class) -> NewProtocol | None:
    """Only one that means the same as we write it: with no setter, overload or ``*args``."""
    attributes, methods = [], []
    for name, bindings in cls.bindings.items():
        match bindings:
            case [Function(is_property=True) as getter]:
                attributes.append(Key(name, _read(knowledge, Slot(getter, RETURN))))
            case [Function() as function] if method := _method(knowledge, function):
                methods.append(method)
            case [Variable(annotation=node)] if node and last_name(node) != "ClassVar":
                attributes.append(Key(name, knowledge.annotations.read(cls, node) or ANY, required=True))
            case _:
                return None
    return NewProtocol(cls.name, tuple(attributes), tuple(methods), tuple(knowledge.generics.variables(cls)))


def _method(knowledge: Knowledge, function: Function) -> Method | None:
    if function.is_async or function.node.decorator_list:
        return None
    positional, ordinary, keywords = list[Key](), list[Key](), list[Key]()
    for slot in slots_of(function):
        if (parameter := slot.parameter) is None:
            continue
        key = Key(slot.name, _read(knowledge, slot), parameter.default is None)
        if parameter.kind is Kind.POSITIONAL_ONLY or slot.name.startswith("__"):
            positional.append(key)
        else:
            (ordinary if parameter.is_positional else keywords).append(key)
    if any(each.is_variadic for each in function.arguments) or not all(key.required for key in positional):
        return None
    result = _read(knowledge, Slot(function, RETURN))
    return Method(
        function.name, tuple(key.type for key in positional), tuple(keywords), result, None, tuple(ordinary)
    )


def _read(knowledge: Knowledge, slot: Slot) -> Type:
    node = slot.annotation
    return (node and knowledge.annotations.read_in_signature(slot.function, node)) or ANY


def _named_in(declaration: Declaration) -> Iterator[Type]:
    match declaration:
        case NewAlias(_, meaning):
            yield meaning
        case NewTypedDict(_, keys):
            yield from (key.type for key in keys)
        case NewProtocol(_, attributes, methods, variables):
            yield from (*variables, *(key.type for key in attributes))
            for each in methods:
                yield from (
                    *each.positional,
                    *(key.type for key in (*each.ordinary, *each.keywords)),
                    each.result,
                )
        case _:
            yield from filter(None, [declaration.bound, *declaration.constraints])
