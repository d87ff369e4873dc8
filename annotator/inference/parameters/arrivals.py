"""The values that reach a parameter: its default, those that its body tests for, and what callers pass.

For ``def read(path, encoding=None)``, called as ``read(p, "utf-8")`` and ``read(p, options.encoding)``,
``None`` and ``str`` arrive at ``encoding``, and something unknown does too.
"""

from __future__ import annotations

import ast
import enum
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from typewright import types
from typewright.annotator.inference import flow
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.observed import is_borne_out
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.keywords import forwarded_arguments
from typewright.annotator.inference.parameters.needs import converters
from typewright.annotator.inference.parameters.reads import (
    fills_default,
    inner_reads,
    passed_through,
    reads_of,
)
from typewright.annotator.inference.references import CallSite
from typewright.annotator.model.plan import Slot, matching_slot
from typewright.index.bodies import parent
from typewright.index.calls import bind, has_starred_arguments
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Kind, Scope
from typewright.types import ANY, NONE, Type
from typewright.types.widening import unrelated_kinds

CONSTRUCTORS = frozenset({"__init__", "__new__", "__init_subclass__"})
# More calls than this to one function add little, and cost much.
_MAX_CALLS = 20
_DISPLAYS = (ast.Constant, ast.JoinedStr, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Lambda)


class Origin(enum.Enum):
    DEFAULT = "is the default"
    FALLBACK = "takes its place when it is not given"
    TESTED = "is tested for"
    CONVERTED = "takes part in its conversion"
    CONSTANT = "is passed by a caller"
    INFERRED = "is inferred for a caller's argument"
    DESCRIBED = "is named in its description"
    POSSIBLE = "is one of the types that a caller's argument has"
    OBSERVED = "was seen in a trace"


class Arrival(NamedTuple):
    type: Type
    origin: Origin


class Passed(NamedTuple):
    """``has_unknown``: some caller passes a value whose type is not known."""

    values: tuple[Arrival, ...] = ()
    has_unknown: bool = False


def arrivals(inference: Inference, slot: Slot, *, inferred: bool = True) -> list[Arrival]:
    """Without ``inferred``, only those that are plain to see."""
    default = slot.parameter and inference.default_type(slot.parameter)
    found = (
        [Arrival(each, Origin.DEFAULT) for each in types.members(default) if each != types.OBJECT]
        if default
        else []
    )
    found += inference.cached(_plain_arrivals, slot)
    if inferred and slot.parameter and slot.parameter.kind is not Kind.VAR_KEYWORD:
        found += (Arrival(each, Origin.FALLBACK) for each in fallbacks(inference, slot))
        found += (Arrival(each, Origin.CONVERTED) for each in _converted(inference, slot))
        found += (
            each
            for each in passed(inference, slot).values
            if each.origin is Origin.CONSTANT or is_borne_out(inference, slot, each.type)
        )
    return found


def passed(inference: Inference, slot: Slot, *, with_tests: bool = True) -> Passed:
    return inference.remembered(_passed, slot, with_tests) or Passed(has_unknown=True)


def fallbacks(inference: Inference, slot: Slot) -> Iterator[Type]:
    """The types of ``b`` in ``a or b`` and in ``if a is None: a = b``."""
    for value in inference.cached(_fallback_values, slot):
        if found := inference.infer(slot.function, value):
            yield from types.members(found)


def _converted(inference: Inference, slot: Slot) -> Iterator[Type]:
    """What its converter takes; and after ``if isinstance(x, str): x = compile(x)``, what that gives."""
    receivers = [*filter(None, [namesake_receiver(inference, slot)])]
    receivers = [each for each in receivers if unrelated_kinds(inference, inference.type_of(each) or ANY) > 1]
    for converter in (*inference.cached(converters, slot), *receivers):
        if accepted := inference.type_of(converter):
            yield from types.members(types.without_none(accepted))
    for store in slot.function.body.stores.get(slot.name, ()):
        statement = parent(store)
        match statement and parent(statement):
            case ast.If(
                ast.Call(ast.Name("isinstance"), [ast.Name(slot.name), _]), [ast.Assign() as only], []
            ):
                found = inference.infer(slot.function, only.value) if only is statement else None
                if found and parent(parent(only) or only) is slot.function.node:
                    yield from types.members(found)


def namesake_receiver(inference: Inference, slot: Slot) -> Slot | None:
    """The parameter of the same name that gets the value, if that is its only use."""
    reads = inference.cached(reads_of, slot)
    holder = parent(reads[0]) if len(reads) == 1 else None
    call = parent(holder) if isinstance(holder, ast.keyword) else holder
    callee = inference.callee(slot.function, call) if isinstance(call, ast.Call) else None
    if callee and isinstance(call, ast.Call) and not callee.function.module.is_dependency:
        for parameter, value in bind(callee, call):
            if value is reads[0] and parameter.name == slot.name and not parameter.is_variadic:
                return Slot(callee.function, parameter.name)
    return None


def _fallback_values(inference: Inference, slot: Slot) -> list[ast.expr]:
    body, found = slot.function.body, []
    for store in body.stores.get(slot.name, ()):
        statement = parent(store)
        if isinstance(statement, ast.Assign) and fills_default(statement, slot.name):
            # If `else` rebinds a given value too, the fallback has the type that both are turned into.
            otherwise = getattr(parent(statement), "orelse", ())
            is_converted = any(parent(each) in otherwise for each in body.stores[slot.name])
            found += (
                []
                if is_converted or isinstance(statement.value, ast.BoolOp | ast.IfExp)
                else [statement.value]
            )
    for read in body.loads.get(slot.name, ()):
        match parent(read):
            case ast.BoolOp(ast.Or(), [first, other]) if first is read and _is_value(passed_through(read)):
                found.append(other)
            case ast.IfExp(test, one, other) if read in (one, other):
                if slot.name in (flow.tests_for_absence(test), _tests_for_presence(test)):
                    found.append(other if read is one else one)
    return found


def _tests_for_presence(test: ast.expr) -> str:
    match test:
        case ast.Compare(ast.Name(name), [ast.IsNot()], [ast.Constant(None)]) | ast.Name(name):
            return name
    return ""


def _is_value(node: ast.expr) -> bool:
    return not isinstance(
        parent(node), ast.If | ast.While | ast.IfExp | ast.UnaryOp | ast.BoolOp | ast.Assert
    )


def _plain_arrivals(inference: Inference, slot: Slot) -> list[Arrival]:
    found = [Arrival(each, Origin.OBSERVED) for each in inference.observed(slot) if each != ANY]
    if slot.parameter is None or slot.parameter.is_variadic:
        return found
    found += (Arrival(each, Origin.TESTED) for each in inference.cached(tests_of_slot, slot).handled)
    tests = (parent(read) for _, read in inner_reads(slot.function, slot.name))
    if any(isinstance(test, ast.Compare) and flow.tests_for_absence(test) for test in tests):
        found.append(Arrival(NONE, Origin.TESTED))
    for _, value in inference.cached(_static_arguments, slot.function).get(slot.name, ()):
        if isinstance(value, ast.Constant) and (constant := inference.infer_exactly(slot.function, value)):
            found.append(Arrival(constant, Origin.CONSTANT))
    return list(dict.fromkeys(found))


def _passed(inference: Inference, slot: Slot, with_tests: bool) -> Passed:
    found: dict[Arrival, None] = {}
    has_unknown = False
    for scope, value in _arguments(inference, slot):
        if _is_handed_back(scope, value, slot) or (scope.module.is_context and not with_tests):
            continue
        type_ = types.literal_of(value) or inference.infer_partly(scope, value) or ANY
        origin = Origin.CONSTANT if isinstance(value, _DISPLAYS) else Origin.INFERRED
        if isinstance(value, ast.Attribute) and _is_set_later(inference, scope, value):
            type_ = types.without_none(type_)
        members = _with_choices_together(type_)
        is_union = len(set(members) - {NONE, ANY}) > 1
        for member in members:
            known = inference.rebind_to_scope(slot.function, member, scope)
            has_unknown |= known in (None, types.OBJECT)
            if known and known != types.OBJECT:
                found[Arrival(known, Origin.POSSIBLE if is_union and known != NONE else origin)] = None
    return Passed(tuple(found), has_unknown)


def _with_choices_together(type_: Type) -> list[Type]:
    """The members, with the ``Literal["a", "b"]`` that someone declared as one."""
    choices = [member for member in types.members(type_) if isinstance(member, types.Literal)]
    if len(choices) < 2 or types.is_partial(type_):
        return list(types.members(type_))
    return [types.union(choices), *(member for member in types.members(type_) if member not in choices)]


def _is_set_later(inference: Inference, scope: Scope, read: ast.Attribute) -> bool:
    """Whether the attribute's ``None`` only holds its place, and so is seldom what is passed on."""
    receiver = inference.infer_inside(scope, read.value)
    cls = receiver and inference.class_of(scope, types.members(receiver)[0])
    owner = cls and inference.members.owner(cls, read.attr)
    stores = inference.index.stores(owner).get(read.attr, ()) if owner else ()
    in_class = owner.bindings.get(read.attr, ()) if owner and stores else ()
    values = (getattr(each, "value", None) for each in (*stores, *in_class))
    return any(isinstance(each, ast.Constant) and each.value is None for each in values)


def _is_handed_back(scope: Scope, value: ast.expr, slot: Slot) -> bool:
    """Whether it is the parameter itself, in a recursive call or in an override's call to ``super()``."""
    if not isinstance(scope, Function) or scope.name != slot.function.name or scope.name in CONSTRUCTORS:
        return False
    return isinstance(value, ast.Name) and value.id == slot.name and value.id not in scope.body.stores


def _arguments(inference: Inference, slot: Slot) -> Iterator[Mention]:
    """A call to a method may reach any override of it, and what one takes its base method should."""
    function = slot.function
    if function.is_accessor and function.owner:
        for scope, target in inference.members.stores_on_instances(function.owner, function.name):
            yield scope, _assigned_value(target)
        for store in inference.index.stores(function.owner).get(function.name, ()):
            yield store.scope, _assigned_value(store.target)
        return
    for each in inference.cached(family, slot):
        if each != slot and inference.cached(tests_of_slot, each).demanded:
            continue  # a relative that insists on one kind of value is called with no other
        yield from inference.cached(_static_arguments, each.function).get(each.name, ())
        if each.function.receiver and not each.function.name.startswith("__"):
            yield from (inference.remembered(_inferred_arguments, each.function) or {}).get(each.name, ())
        forwarded = inference.remembered(forwarded_arguments, each.function) or {}
        yield from forwarded.get(each.name, ())[:_MAX_CALLS]


def family(inference: Inference, slot: Slot) -> list[Slot]:
    """The slot, and the same one in the project's methods that it overrides or that override it."""
    hierarchy, function = inference.index.hierarchy, slot.function
    if function.name in CONSTRUCTORS:
        return [slot]
    related = [*hierarchy.overridden(function)[:_MAX_CALLS], *hierarchy.overrides(function)[:_MAX_CALLS]]
    twins = (matching_slot(slot, other) for other in related if not other.module.is_dependency)
    return [slot, *filter(None, twins)]


def _assigned_value(target: ast.expr) -> ast.expr:
    statement = parent(target)
    return statement.value if isinstance(statement, ast.Assign) else _UNKNOWN


_UNKNOWN = ast.Constant(...)


def _static_arguments(inference: Inference, function: Function) -> dict[str, list[Mention]]:
    return _by_parameter(function, inference.references.static_calls(function))


def _inferred_arguments(inference: Inference, function: Function) -> dict[str, list[Mention]]:
    return _by_parameter(function, inference.inferred_calls(function))


def _by_parameter(function: Function, sites: list[CallSite]) -> dict[str, list[Mention]]:
    """Each different constant, and the first few of the other arguments."""
    found: dict[str, dict[Hashable, Mention]] = {}
    left = dict.fromkeys(function.parameters, _MAX_CALLS)
    for site in sites:
        given = [(parameter.name, value) for parameter, value in bind(site.callee, site.call)]
        if has_starred_arguments(site.call):
            given += ((name, _UNKNOWN) for name in function.parameters.keys() - dict(given).keys())
        for name, value in given:
            left[name] -= not isinstance(value, ast.Constant)
            value = value if isinstance(value, ast.Constant) or left[name] >= 0 else _UNKNOWN
            found.setdefault(name, {}).setdefault(_sameness(value), (site.scope, value))
    return {name: list(values.values()) for name, values in found.items()}


def _sameness(value: ast.expr) -> Hashable:
    """Of constants, only a short string can be one of a few choices."""
    if not isinstance(value, ast.Constant):
        return value
    is_word = isinstance(value.value, str) and value.value.isidentifier()
    return value.value if is_word else type(value.value).__name__
