"""The upper bound of a parameter: all that the code does with its value, wherever it is handed on.

For ``def save(rows, out): _write(out, sorted(rows))``, ``rows`` is only looped over, and ``out`` needs the
attributes that ``_write`` uses.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from typewright import types
from typewright.annotator.inference import flow
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.checks import narrowed_at, tests_of_slot
from typewright.annotator.inference.parameters.needs import is_truth_test, needed_by
from typewright.annotator.inference.parameters.reads import (
    SHOWING,
    every_read,
    is_class_test,
    passed_through,
    stored_attribute,
)
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.calls import Callee, accepts, bind, dispatch, method_of
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Kind, Scope, last_name
from typewright.types import Type
from typewright.types.widening import COLLECTION, COLLECTIONS, MAPPINGS

_ITERATING = frozenset(
    "all any chain deque enumerate extend filter frozenset iter join list map max min set sorted sum "
    "tuple zip".split()
)
_READING = frozenset("__getitem__ __len__ count get index items keys values".split())
_TAKE_ANYTHING = SHOWING | {"format", "id", "setattr", "delattr", "vars"}
_KEEPING = frozenset("append appendleft insert put".split())


_CONTAINERS = (*COLLECTIONS, *MAPPINGS)
_PLAIN = (types.STR, types.BYTES, types.special("IO"))


class Demand(enum.IntEnum):
    """The most that the code asks of a value."""

    NOTHING = enum.auto()
    SHOWN = enum.auto()  # formatted or compared, as any object can be
    KEPT = enum.auto()  # stored or returned
    USED = enum.auto()


class Access(enum.IntEnum):
    """The most that the code does with a value, if that is a container."""

    NONE = enum.auto()
    ITERATE = enum.auto()
    READ = enum.auto()
    EXPOSE = enum.auto()  # kept in a public attribute, through which users may change it
    ANYTHING = enum.auto()


class Uses(NamedTuple):
    """What the code does with a value.

    Attributes:
        attributes: Those that some path uses, outside any test for a class.
        limits: The declared types of the parameters that it is handed to.
        branches: Some test asks for its class or for an attribute.
        tested: The kinds of text and stream that such tests ask for.
        computes: It is an operand, or is ordered.
        escapes: It is stored, returned or handed to code that we cannot see, which may need more of it.
        is_stored: It is kept in a public attribute, where users may need more of it.
        item_demand: The most that the code asks of its items.
    """

    demand: Demand = Demand.NOTHING
    access: Access = Access.NONE
    attributes: frozenset[str] = frozenset()
    limits: frozenset[Type] = frozenset()
    branches: bool = False
    tested: tuple[Type, ...] = ()
    computes: bool = False
    escapes: bool = False
    is_stored: bool = False
    item_demand: Demand = Demand.NOTHING

    @property
    def takes_anything(self) -> bool:
        """Whether no use that we can see would fail on some value."""
        return not (self.attributes or self.limits or self.branches or self.computes)


_UNKNOWN = Uses(Demand.USED, Access.ANYTHING, escapes=True, item_demand=Demand.USED)
_SHOWN = Uses(Demand.SHOWN, item_demand=Demand.SHOWN)
_KEPT = Uses(Demand.KEPT, Access.ANYTHING, escapes=True, item_demand=Demand.KEPT)


def uses_of(inference: Inference, slot: Slot) -> Uses:
    """A value that comes back to the same parameter meets nothing new there."""
    return inference.remembered(_uses_of, slot) or Uses()


def _uses_of(inference: Inference, slot: Slot) -> Uses:
    function = slot.function
    found = list(_of_reads(inference, inference.cached(every_read, slot)))
    tested = inference.cached(tests_of_slot, slot).handled
    found.append(Uses(tested=tuple(each for each in tested if each in _PLAIN)))
    if function.module.is_stub or "locals" in function.body.loads:
        found.append(_UNKNOWN)
    if slot.parameter and slot.parameter.is_variadic:
        return Uses(max((each.item_demand for each in found), default=Demand.NOTHING), escapes=True)
    return _combined(found)


def _combined(found: Iterable[Uses]) -> Uses:
    every = [Uses(), *found]
    return Uses(
        max(each.demand for each in every),
        max(each.access for each in every),
        frozenset().union(*(each.attributes for each in every)),
        frozenset().union(*(each.limits for each in every)),
        any(each.branches for each in every),
        tuple(dict.fromkeys(tested for each in every for tested in each.tested)),
        any(each.computes for each in every),
        any(each.escapes for each in every),
        any(each.is_stored for each in every),
        max(each.item_demand for each in every),
    )


def _of_reads(inference: Inference, reads: Iterable[Mention]) -> Iterator[Uses]:
    loops = 0
    for scope, read in reads:
        found = _of_read(inference, scope, passed_through(read))
        if found.demand >= Demand.KEPT and (picked := inference.cached(narrowed_at, scope, read)):
            is_container = any(
                each == types.ANY or types.is_a(each, *_CONTAINERS) for each in types.members(picked)
            )
            access = found.access if is_container else Access.NONE
            found = found._replace(access=access, attributes=frozenset(), limits=frozenset(), tested=())
        if found.access is Access.ITERATE:
            loops += 1
            # An iterator would be empty the second time, and an attribute may be looped over many times.
            if loops > 1 or isinstance(read, ast.Attribute):
                found = found._replace(access=Access.READ)
        yield found


def _of_read(inference: Inference, scope: Scope, value: ast.expr) -> Uses:
    outer = parent(value)
    if is_class_test(value):
        return Uses(branches=True)
    if name := needed_by(value):
        is_read = name in _READING and isinstance(getattr(outer, "ctx", ast.Load()), ast.Load)
        access = Access.ITERATE if name == "__iter__" else Access.READ if is_read else Access.ANYTHING
        item_demand = _item_demand(inference, scope, value, name)
        return Uses(Demand.USED, access, frozenset({name}), item_demand=item_demand)
    if is_truth_test(value):
        return Uses()
    match outer:
        case ast.Compare(_, [ast.Is() | ast.IsNot()]):
            return Uses()
        case ast.Compare(_, [ast.In() | ast.NotIn()], [right]) if right is value:
            return Uses(Demand.USED, Access.READ, frozenset({"__contains__"}), item_demand=Demand.SHOWN)
        case ast.Compare(_, [ast.Eq() | ast.NotEq()]):
            return _SHOWN
        case ast.Compare():
            is_ordered = not isinstance(outer.ops[0], ast.In | ast.NotIn)
            return Uses(Demand.USED, computes=is_ordered, item_demand=Demand.USED)
        case ast.FormattedValue(format_spec=None):
            return _SHOWN
        case ast.Starred() | ast.YieldFrom():
            return _spread(inference, scope, outer)
        case ast.keyword(None):
            return _UNKNOWN._replace(access=Access.READ)
        case ast.Assign([ast.Name(copy)]):
            is_own = isinstance(scope, Function) and copy in scope.parameters
            is_followed = is_own or (
                len(scope.body.stores[copy]) == 1 and not isinstance(value, ast.Attribute)
            )
            return Uses() if is_followed else _UNKNOWN  # such a copy's reads are among the value's
        case ast.Assign([ast.Attribute(attr=name), *_]):
            if isinstance(scope, Function) and stored_attribute(scope, value) and name.startswith("_"):
                return Uses(Demand.KEPT, item_demand=Demand.KEPT)  # its reads are among the value's
            return _KEPT._replace(access=Access.EXPOSE, is_stored=True)
        case ast.Call() | ast.keyword():
            call = outer if isinstance(outer, ast.Call) else parent(outer)
            return _in_call(inference, scope, call, value) if isinstance(call, ast.Call) else _UNKNOWN
    if _is_formatted(inference, scope, value):
        return _SHOWN._replace(access=Access.ANYTHING)  # `%` takes a tuple apart, but not a list
    if isinstance(outer, ast.Tuple | ast.List | ast.Set | ast.Dict):
        is_operand = isinstance(parent(outer), ast.BinOp) and not isinstance(outer, ast.List)  # of `%`
        is_argument = is_operand or isinstance(parent(outer), ast.Call | ast.keyword)
        return _UNKNOWN if is_argument and last_name(_call_of(outer) or outer) not in _KEEPING else _KEPT
    if isinstance(outer, ast.Return | ast.Yield | ast.Assign | ast.AnnAssign):
        return _KEPT
    computes = isinstance(outer, ast.BinOp | ast.AugAssign | ast.UnaryOp)
    return _UNKNOWN._replace(computes=computes, escapes=not isinstance(outer, ast.AugAssign))


def _call_of(argument: ast.AST) -> ast.Call | None:
    holder = parent(argument)
    holder = parent(holder) if isinstance(holder, ast.keyword) else holder
    return holder if isinstance(holder, ast.Call) else None


def _is_formatted(inference: Inference, scope: Scope, value: ast.expr) -> bool:
    """Whether it fills a ``%`` format that asks for no number."""
    operand = outer if isinstance(outer := parent(value), ast.Tuple) else value
    match parent(operand):
        case ast.BinOp(text, ast.Mod(), right) | ast.AugAssign(text, ast.Mod(), right) if right is operand:
            if isinstance(text, ast.Constant):
                return isinstance(text.value, str)
            is_pack = isinstance(scope, Function) and last_name(value) == getattr(
                scope.node.args.vararg, "arg", None
            )
            return is_pack or inference.infer(scope, text) == types.STR
    return False


def _spread(inference: Inference, scope: Scope, holder: ast.expr) -> Uses:
    call = _call_of(holder)
    is_shown = call is not None and last_name(call) in _TAKE_ANYTHING
    item_demand = Demand.SHOWN if is_shown else Demand.USED if call else Demand.KEPT
    return Uses(Demand.USED, Access.ITERATE, frozenset({"__iter__"}), item_demand=item_demand)


def _item_demand(inference: Inference, scope: Scope, container: ast.expr, name: str) -> Demand:
    outer = parent(container)
    if name == "__len__":
        return Demand.NOTHING
    match outer:
        case ast.For(ast.Name(item)) | ast.comprehension(ast.Name(item)) if item != last_name(container):
            reads: list[ast.expr] = [*scope.body.loads.get(item, ())]
        case ast.Subscript(_, key, ast.Load()) if not isinstance(key, ast.Slice):
            reads = [outer]
        case _:
            return Demand.USED
    if any(needed_by(read) or isinstance(parent(read), ast.Assign) for read in reads):
        return Demand.USED
    found = _combined(_of_read(inference, scope, passed_through(read)) for read in reads)
    return Demand.USED if found.branches else found.demand


def _in_call(inference: Inference, scope: Scope, call: ast.Call, value: ast.expr) -> Uses:
    callee, name = inference.likely_callee(scope, call), last_name(call)
    if callee and not callee.function.module.is_dependency:
        return _handed_to(inference, scope, callee, call, value)
    if callee is None and (own := dispatch(inference.index, scope, call)) and own.method:
        below = (
            method_of(inference.index, cls, name) for cls in inference.index.hierarchy.subclasses(own.cls)
        )
        if supplied := list(dict.fromkeys(filter(None, below))):  # the class leaves it to its subclasses
            return _combined(_handed_to(inference, scope, each, call, value) for each in supplied)
    if name in _TAKE_ANYTHING or (name == "getattr" and call.args[0] is value and len(call.args) > 2):
        return _SHOWN if name != "setattr" or call.args[0] is value else _KEPT
    if name in _KEEPING:
        return _KEPT
    if name in _ITERATING and (
        call.args == [value] or name in ("chain", "enumerate", "filter", "map", "zip")
    ):
        item_demand = Demand.KEPT if name in ("deque", "extend", "list", "tuple") else Demand.USED
        return Uses(Demand.USED, Access.ITERATE, frozenset({"__iter__"}), item_demand=item_demand)
    if name in ("dict", "update", "reversed"):
        return Uses(Demand.USED, Access.READ, item_demand=Demand.USED)
    limit = callee and accepted_by(inference, callee, call, value)
    return _limited_to(limit) if limit else _UNKNOWN


def accepted_by(inference: Inference, callee: Callee, call: ast.Call, value: ast.expr) -> Type | None:
    """What any of a dependency's signatures takes there."""
    options = [Callee(other, callee.bound) for other in callee.function.overloads] or [callee]
    slots = [
        Slot(option.function, parameter.name)
        for option in options
        for parameter, given in (bind(option, call) if accepts(option, call) else ())
        if given is value
    ]
    found = [inference.type_of(slot) or types.ANY for slot in slots]
    parts = (part for each in found for part in types.members(each))
    is_open = any(part == types.ANY or isinstance(part, types.TypeVariable) for part in parts)
    return types.union(found) if found and not is_open else None


def _limited_to(limit: Type) -> Uses:
    members = types.alternatives(limit)
    if any(types.is_a(member, types.ITERABLE) for member in members):
        access = Access.ITERATE
    else:
        is_read = any(types.is_a(m, types.SEQUENCE, types.MAPPING, COLLECTION) for m in members)
        access = Access.READ if is_read else Access.ANYTHING
    if limit == types.OBJECT:
        return _SHOWN
    return Uses(Demand.USED, access, limits=frozenset({limit}), item_demand=Demand.USED)


def _handed_to(inference: Inference, scope: Scope, callee: Callee, call: ast.Call, value: ast.expr) -> Uses:
    """An override may be the one that runs."""
    parameter = next((parameter for parameter, given in bind(callee, call) if given is value), None)
    if parameter is None or parameter.kind is Kind.VAR_KEYWORD:
        return _UNKNOWN
    slot = Slot(callee.function, parameter.name)
    found = uses_of(inference, slot)
    if parameter.is_variadic:
        return _SHOWN if found.demand <= Demand.SHOWN else _UNKNOWN._replace(demand=found.demand)
    is_replaced = callee.function.name != "__init__" and inference.index.hierarchy.overrides(callee.function)
    if is_replaced or flow.is_placeholder(callee.function):
        found = _combined([found, _UNKNOWN._replace(access=Access.READ)])
    giver = Slot(scope, value.id) if isinstance(scope, Function) and isinstance(value, ast.Name) else None
    planned = giver and inference.slots.as_written(slot, giver)
    if declared := planned or inference.slots.stated(slot):
        limited = _limited_to(declared)
        access = limited.access if slot.annotation or planned else found.access
        if isinstance(types.without_none(declared), types.Union):  # one member says nothing of the others
            access = max(access, found.access)
        return found._replace(access=access, limits=limited.limits)
    return found
