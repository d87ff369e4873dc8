"""The parameters that fill a class with values which it asks nothing of, and later hands back.

A class holds them in a container, in a plain attribute, or as the results of a function that it was given.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from typewright import types
from typewright.annotator.declarations.storage import COPYING, Column, Contents, contents, is_used
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence import docstring, settings, stubs
from typewright.annotator.evidence.classes import names_a_class
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.wording import by_name
from typewright.annotator.inference import containers
from typewright.annotator.inference.parameters.implied import called_as
from typewright.annotator.inference.parameters.needs import is_truth_test
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import parent
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, last_name
from typewright.types import Named, Type, TypeVariable

# These stand for the class's own variables, whose names must be free in its module.
KEY, VALUE, ITEM, HELD, RESULT = (TypeVariable("", n) for n in "_KT _VT _ItemT _ValueT _ResultT".split())
_HOLDING_NAMES = VAGUE_NAMES | {"content", "payload", "wrapped"}
_SPREADING = ("__init__", "extend", "update")
_SAYING_NOTHING = (types.ANY, types.OBJECT, types.ITERABLE, types.CALLABLE)
_SCALARS = (types.STR, types.BYTES, types.INT, types.FLOAT)
_OF_A_FUNCTION = ("__doc__", "__module__", "__name__", "__qualname__")


class Holding(NamedTuple):
    """``column`` has the values of the last variable."""

    variables: tuple[TypeVariable, ...]
    filling: dict[Slot, Type]
    column: Column


def holding(knowledge: Knowledge, cls: Class) -> Holding | None:
    """None unless just one attribute keeps what the class is given."""
    found = [each for name in knowledge.index.stores(cls) if (each := _in_attribute(knowledge, cls, name))]
    return found[0] if len(found) == 1 else None


def _in_attribute(knowledge: Knowledge, cls: Class, name: str) -> Holding | None:
    if any(name in knowledge.index.stores(each) for each in knowledge.index.hierarchy.mro(cls)[1:]):
        return None
    stores, reads = knowledge.index.stores(cls)[name], knowledge.members.reads(cls).get(name, [])
    values: list[Mention] = [
        (store.scope, store.value) for store in stores if store.value and not _is_none(store.value)
    ]
    if len(values) < sum(not _is_none(store.value) for store in stores) or not values:
        return None
    if all(map(parameter_at, values)):
        return _as_results(knowledge, values, reads) or _as_it_is(knowledge, values, reads)
    kinds = {_container_kind(value) for _, value in values}
    if len(kinds) != 1 or None in kinds:
        return None
    held = contents(reads, is_mapping=kinds == {True})
    held.spread += (
        (scope, call.args[0]) for scope, call in values if isinstance(call, ast.Call) and call.args
    )
    is_open = held.is_clear and _is_handed_back_unstated(knowledge, held.items)
    return _in_container(knowledge, held) if is_open else None


def _is_handed_back_unstated(knowledge: Knowledge, column: Column) -> bool:
    """A getter that is documented as ``list[str]`` says what the class holds."""
    results = (Slot(each, RETURN) for each in column.givers)
    stated = (each.type for slot in results if (each := docstring.propose(knowledge, slot)))
    items = (part for each in stated for part in types.parts(each) if not types.arguments(part))
    return column.is_handed_back and not any(types.is_a(each, *_SCALARS) for each in items)


def _as_it_is(knowledge: Knowledge, values: list[Mention], reads: Sequence[Mention]) -> Holding | None:
    whole = Column(stored=values, taken=[*reads])
    if not _is_handed_back_unstated(knowledge, whole) or not all(
        last_name(value) in _HOLDING_NAMES for _, value in values
    ):
        return None
    filling = _filling(knowledge, whole, HELD)
    return Holding((HELD,), filling, whole) if filling else None


def _as_results(knowledge: Knowledge, values: list[Mention], reads: Sequence[Mention]) -> Holding | None:
    """For a class that is built around one function, as a lazy value or a cached property is."""
    slot = parameter_at(values[0])
    if (
        slot is None
        or len(values) > 1
        or slot.function.name != "__init__"
        or not is_unstated(knowledge, slot)
    ):
        return None
    if slot.parameter is not slot.function.arguments[0] or slot.parameter.default is not None:
        return None
    results = Column()
    for scope, read in reads:
        match parent(read):
            case ast.Call(called) as call if called is read:
                results.taken.append((scope, call))
            case ast.Attribute(attr=name) if name not in _OF_A_FUNCTION:
                return None
    taken = called_as(knowledge, slot)
    if not isinstance(taken, Named) or not results.is_handed_back:
        return None
    function = taken.of(taken.args[0] if taken.args else types.ELLIPSIS, RESULT)
    return Holding((RESULT,), {slot: function}, results)


def _in_container(knowledge: Knowledge, held: Contents) -> Holding | None:
    variable = VALUE if held.is_mapping else ITEM
    items, spread = _filling(knowledge, held.items, variable), list(map(parameter_at, held.spread))
    if items is None or not all(slot and is_unstated(knowledge, slot) for slot in spread):
        return None
    sought = Column(held.keys.sought, [], held.keys.taken)
    is_free = held.is_mapping and not any(is_used(node) for _, node in sought.values)
    keys = _filling(knowledge, sought, KEY) if is_free else None
    keys = keys if keys and all(slot.name in VAGUE_NAMES for slot in keys) else {}
    variables = (KEY, variable) if keys else (variable,)
    whole = _source(variables if keys or not held.is_mapping else (types.ANY, variable))
    filling = keys | items | {slot: as_given(slot, whole) for slot in spread if slot}
    return Holding(variables, filling, held.items) if held.items.stored or spread else None


def _filling(knowledge: Knowledge, column: Column, variable: Type) -> dict[Slot, Type] | None:
    """The parameters that go in or are looked for. None if anything else goes in."""
    stored = list(map(parameter_at, column.stored))
    if not all(slot and takes_anything(knowledge, slot, column) for slot in stored):
        return None
    sought = [each for each in map(parameter_at, column.sought) if each and takes_anything(knowledge, each)]
    return {slot: as_given(slot, variable) for slot in filter(None, (*stored, *sought))}


def first_contents(
    knowledge: Knowledge, cls: Class, arguments: Sequence[Type]
) -> Iterator[tuple[Slot, Type]]:
    """The constructor's parameter that a container is filled from, given its keys and items."""
    for init in (each for each in cls.methods if each.name == "__init__"):
        for parameter in (each for each in init.arguments if not each.is_variadic):
            slot, reads = Slot(init, parameter.name), init.body.loads.get(parameter.name, ())
            uses = [read for read in reads if not is_truth_test(read) and not _is_none_test(read)]
            if uses and all(_is_emptied_into(init, read) for read in uses) and is_unstated(knowledge, slot):
                yield slot, as_given(slot, _source(arguments))
                break


def _is_emptied_into(init: Function, read: ast.expr) -> bool:
    match parent(read):
        case ast.Call(called, [first, *_]) if first is read:
            return last_name(called) in (*COPYING, *_SPREADING)
        case ast.AugAssign(ast.Name(name), ast.BitOr() | ast.Add()):
            return name == next(iter(init.parameters))
        case ast.For(ast.Name(item), _, [ast.Expr(ast.Call(ast.Attribute(), [ast.Name(given)]))]):
            return item == given
    return False


def _source(arguments: Sequence[Type]) -> Type:
    """What ``list`` or ``dict`` can be made from."""
    if len(arguments) == 1:
        return types.ITERABLE.of(*arguments)
    return types.union([types.MAPPING.of(*arguments), types.ITERABLE.of(types.TUPLE.of(*arguments))])


def takes_anything(knowledge: Knowledge, slot: Slot, column: Column | None = None) -> bool:
    """Whether the code, the docstring and the name all leave its type open, but for the column's bound."""
    parameter = slot.parameter
    if (
        parameter is None
        or parameter.is_variadic
        or not (parameter.default is None or _is_none(parameter.default))
    ):
        return False
    if by_name(slot.name) or names_a_class(knowledge, slot.name):
        return False
    return is_unstated(knowledge, slot) and needs_only_the_bound(knowledge, slot, column or Column())


def needs_only_the_bound(knowledge: Knowledge, slot: Slot, column: Column) -> bool:
    """Whether the column shows every use of the parameter that some value would not allow."""
    uses, outer = uses_of(knowledge, slot), [parent(node) for _, node in column.values]
    members = {each.attr for each in outer if isinstance(each, ast.Attribute)}
    computes = uses.computes and not any(isinstance(each, ast.Compare) for each in outer)
    limits = () if column.is_sorted else uses.limits
    return not (uses.attributes - members or computes or limits or uses.branches)


def is_unstated(knowledge: Knowledge, slot: Slot) -> bool:
    """A docstring's bare ``iterable`` or ``callable`` leaves open what a type variable says."""
    stated = (each.propose(knowledge, slot) for each in (settings, stubs, docstring))
    named = [knowledge.documentation.described(slot)[0], *(each.type for each in stated if each)]
    is_open = all(types.without_none(each) in _SAYING_NOTHING for each in named if each)
    return slot in knowledge.slots.open and is_open and not knowledge.documentation.unresolved(slot)


def parameter_at(mention: Mention) -> Slot | None:
    """The parameter that the expression is, if nothing rebinds it."""
    scope, node = mention
    if not isinstance(scope, Function) or not isinstance(node, ast.Name) or node.id in scope.body.stores:
        return None
    parameter = scope.parameters.get(node.id)
    return Slot(scope, node.id) if parameter and parameter is not scope.receiver else None


def as_given(slot: Slot, type_: Type) -> Type:
    if slot.function.name == "__contains__":  # as `Container` has it
        return types.OBJECT
    is_optional = slot.parameter and _is_none(slot.parameter.default)
    return types.union([type_, types.NONE]) if is_optional else type_


def _is_none(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_none_test(read: ast.expr) -> bool:
    return isinstance(test := parent(read), ast.Compare) and _is_none(test.comparators[0])


def _container_kind(value: ast.expr) -> bool | None:
    """Whether it makes a mapping or a collection; None if it makes neither, or fills it itself."""
    name = last_name(value) if isinstance(value, ast.Call) else type(value).__name__.lower()
    is_copy = isinstance(value, ast.Call) and 0 < len(value.args) <= 1 + (name == "deque")
    if not (containers.is_empty(value) or is_copy) or name == "defaultdict":
        return None
    if name in (each.name for each in containers.MAPPINGS):
        return True
    return False if name in ("iter", "tuple", *(each.name for each in containers.COLLECTIONS)) else None
