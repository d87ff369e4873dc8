"""From the values that arrive at a parameter to the type that a person would give it.

``list[str]`` and ``tuple[str, str]`` become ``Iterable[str]`` if the body only loops over the value, and
``Sequence[str]`` if it takes its length too. ``Circle`` and ``Square`` become ``Shape`` if that has all that
the body uses.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterable

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.needs import is_truth_test, needed_by, needs, supports
from typewright.annotator.inference.parameters.reads import all_reads, passed_through, reads_of
from typewright.annotator.inference.simplifying import simplified
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.calls import bind
from typewright.index.symbols import Scope, last_name
from typewright.types import ANY, ITERABLE, MAPPING, NONE, SEQUENCE, Named, Type

_MAX_MEMBERS = 3
_RANGE = types.builtin("range")
_SEQUENCES = (types.LIST, types.TUPLE, SEQUENCE, _RANGE)
_SETS = (types.SET, types.builtin("frozenset"), types.abstract("Set"), types.abstract("Collection"))
_STREAMS = (
    ITERABLE,
    types.ITERATOR,
    *map(types.abstract, ("Generator", "KeysView", "ValuesView", "ItemsView")),
)
_STREAM_KINDS = {"TextIOBase": "TextIO", "BufferedIOBase": "BinaryIO", "RawIOBase": "BinaryIO"}
_DICTS = (types.DICT, MAPPING, Named("collections", "OrderedDict"))
_ITERATING = frozenset(
    "all any chain deque enumerate extend filter frozenset iter join list map max min set sorted sum "
    "tuple zip".split()
)
_READING = frozenset("__getitem__ __len__ count get index items keys values".split())


class Access(enum.IntEnum):
    """The most that a function does with a container."""

    NONE = enum.auto()
    ITERATE = enum.auto()
    READ = enum.auto()
    ANYTHING = enum.auto()


def generalised(inference: Inference, slot: Slot, values: Iterable[Type]) -> Type | None:
    """Without ``None``, which is added like any other value that arrives. None if they are too diverse."""
    given = list(values)
    choices = types.union(each for each in given if _is_choice(each))
    others = [each for each in given if not _is_choice(each) and each not in types.alternatives(choices)]
    members = [m for each in others for m in types.members(types.widened(each)) if m not in (NONE, ANY)]
    members = list(dict.fromkeys(as_stream(inference, member) for member in members))
    if slot.parameter:
        members = _containers(inference, slot, members)
    if any(types.is_a(member, types.CALLABLE) for member in members):
        members = [types.CALLABLE if types.is_a(m, types.TYPE, types.CALLABLE) else m for m in members]
    members = _with_common_base(inference, slot, members)
    found = simplified(inference, slot.function, inference.join([choices, *members]))
    is_plain = found and found != types.NEVER and len(types.members(types.widened(found))) <= _MAX_MEMBERS
    return found if is_plain else None


def _is_choice(type_: Type) -> bool:
    return sum(isinstance(member, types.Literal) for member in types.alternatives(type_)) > 1


def access(inference: Inference, slot: Slot) -> Access:
    return inference.remembered(_access, slot) or Access.NONE


def as_stream(inference: Inference, member: Type) -> Type:
    """Any text file will do where one is passed, and any binary file."""
    cls = inference.annotations.class_of(member)
    line = inference.index.hierarchy.mro(cls) if cls else ()
    names = {_STREAM_KINDS.get(each.name, each.name) for each in line if each.module.is_stdlib}
    return next((types.special(name) for name in ("TextIO", "BinaryIO") if name in names), member)


def _containers(inference: Inference, slot: Slot, members: list[Type]) -> list[Type]:
    collections = [m for m in members if types.is_a(m, *_SEQUENCES, *_SETS, *_STREAMS)]
    dicts = [m for m in members if types.is_a(m, *_DICTS)]
    rest = [m for m in members if m not in collections and m not in dicts]
    needed = access(inference, slot) if collections or dicts else Access.NONE
    if dicts:
        rest.append(_mapping(inference, dicts, needed))
    is_looped_over = "__iter__" in inference.cached(needs, slot)
    if not collections or (_are_records(collections, needed) and not is_looped_over):
        return [*collections, *rest]
    collections = [SEQUENCE.of(types.INT) if each == _RANGE else each for each in collections]
    filled = [each for each in collections if types.arguments(each)]
    items = [inference.operations.element(slot.function, each) for each in filled]
    kinds = {each.of() for each in collections if isinstance(each, Named)}
    if needed is Access.ITERATE or not kinds <= {*_SEQUENCES, *_SETS}:
        kind = types.ITERATOR if "__next__" in inference.cached(needs, slot) else ITERABLE
    elif len(kinds) == 1 and (needed is not Access.READ or not kinds <= {*_SEQUENCES}):
        kind = kinds.pop()
    else:
        kind = SEQUENCE if kinds <= {*_SEQUENCES} else types.abstract("Collection")
    return [inference.operations.container(kind, items), *rest]


def _mapping(inference: Inference, dicts: list[Type], needed: Access) -> Type:
    is_changed = needed is Access.ANYTHING and not any(types.is_a(each, MAPPING) for each in dicts)
    filled = [args for each in dicts if len(args := types.arguments(each)) == 2]
    keys, values = [key for key, _ in filled], [value for _, value in filled]
    # Values of several types show that any will do.
    is_uniform = len({member for each in values for member in types.members(each)} - {NONE}) == 1
    return inference.operations.container(
        types.DICT if is_changed else MAPPING, keys, values if is_uniform else []
    )


def _are_records(collections: list[Type], needed: Access) -> bool:
    """Whether they are tuples of one shape, whose items are told apart by their place."""
    items = types.arguments(collections[0])
    is_fixed = types.is_a(collections[0], types.TUPLE) and bool(items) and types.ELLIPSIS not in items
    return is_fixed and len(collections) == 1 and (needed is Access.ANYTHING or len(set(items)) > 1)


def _with_common_base(inference: Inference, slot: Slot, members: list[Type]) -> list[Type]:
    def is_class(member: Type) -> bool:
        cls = inference.annotations.class_of(member)
        return cls is not None and (not cls.module.is_stdlib or cls.name.endswith(("Error", "Exception")))

    for group in ([m for m in members if is_class(m)], [m for m in members if types.is_a(m, types.TYPE)]):
        base = inference.common_base(group) if len(group) > 1 else None
        if base and (slot.parameter is None or supports(inference, slot, base)):
            members = [base if member in group else member for member in members]
    return members


def _access(inference: Inference, slot: Slot) -> Access:
    found = Access.NONE
    reads = inference.cached(all_reads, slot)
    own = [(slot.function, read) for read in inference.cached(reads_of, slot)]
    for scope, read in dict.fromkeys([*own, *reads]):
        one = _access_by(inference, scope, read)
        # What is kept in an attribute may be looped over many times.
        found = max(found, Access.READ if one is Access.ITERATE and isinstance(read, ast.Attribute) else one)
        if found is Access.ANYTHING:
            break
    return found


def _access_by(inference: Inference, scope: Scope, read: ast.expr) -> Access:
    value = passed_through(read)
    outer = parent(value)
    if name := needed_by(value):
        is_changed = not isinstance(getattr(outer, "ctx", ast.Load()), ast.Load)
        is_read = name in _READING and not is_changed
        return Access.ITERATE if name == "__iter__" else Access.READ if is_read else Access.ANYTHING
    if is_truth_test(value):
        return Access.NONE
    match outer:
        case ast.Starred() | ast.YieldFrom():
            return Access.ITERATE
        case ast.Compare(_, [ast.In() | ast.NotIn()], [right]) if right is value:
            return Access.READ
        case ast.keyword(None) | ast.Call(ast.Name("reversed")):
            return Access.READ
        case ast.Assign([ast.Name() | ast.Attribute()]) | ast.Compare() | ast.FormattedValue():
            return Access.NONE
        case ast.Call(ast.Name("isinstance" | "repr" | "str")):
            return Access.NONE
        case ast.Call() | ast.keyword():
            call = outer if isinstance(outer, ast.Call) else parent(outer)
            return (
                _access_in_call(inference, scope, call, value) if isinstance(call, ast.Call) else Access.READ
            )
    return Access.ANYTHING


def _access_in_call(inference: Inference, scope: Scope, call: ast.Call, value: ast.expr) -> Access:
    callee = inference.likely_callee(scope, call)
    if callee is None or callee.function.module.is_dependency:
        name = last_name(call)
        return (
            Access.ITERATE
            if name in _ITERATING
            else Access.READ
            if name in ("dict", "update")
            else Access.ANYTHING
        )
    parameter = next((parameter for parameter, given in bind(callee, call) if given is value), None)
    if parameter is None or parameter.is_variadic:
        return Access.ANYTHING
    slot = Slot(callee.function, parameter.name)
    declared = inference.type_of(slot) if slot.annotation else None
    if declared is None:
        return access(inference, slot)
    members = types.alternatives(declared)
    if any(types.is_a(member, ITERABLE) for member in members):
        return Access.ITERATE
    return (
        Access.READ if any(types.is_a(member, SEQUENCE, MAPPING) for member in members) else Access.ANYTHING
    )
