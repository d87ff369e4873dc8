"""Values that cannot fit: arguments, defaults, returns and yields."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.inference.parameters.reads import reads_of
from typewright.annotator.inference.parameters.uses import accepted_by
from typewright.annotator.model.plan import RETURN, Slot, slots_of
from typewright.annotator.verify.blame.origins import (
    callee_at,
    class_called,
    is_reliable,
    parameter_behind,
    parameter_taking,
    slot_behind,
)
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.blame.typetext import DOUBLE
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import Kind, Message
from typewright.index.symbols import Function, Parameter
from typewright.types import Type
from typewright.types.printing import describe

_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.GeneratorExp)
_OF_EXACT_CLASS = (ast.Constant, ast.JoinedStr, ast.Lambda)
_SUBSCRIPTS: dict[type, str] = {ast.Store: "__setitem__", ast.Del: "__delitem__"}


def argument(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """A value given to a call; or an item of a display, wherever that display goes."""
    top = site.node
    if site.header and top in site.header.node.decorator_list:
        return _decorated(view, site, site.header)
    while isinstance(site.holder(top), _DISPLAYS):
        top = site.holder(top)
    is_item = said.is_about_item
    holder = site.holder(top)
    if is_item and isinstance(holder, ast.Return) and site.function:
        return _clash(view, site, said, Slot(site.function, RETURN), "returns")
    keyword = holder.arg if isinstance(holder, ast.keyword) else None
    call = site.holder(holder) if keyword else holder
    if not isinstance(call, ast.Call) or top is call.func or site.expects_exception or site.is_speculative:
        return None
    callee = callee_at(view, site, call)
    if callee and callee.function.module.is_dependency and isinstance(top, ast.expr):
        accepted, value = accepted_by(view.knowledge, callee, call, top), view.read(said.got, site)
        if callee.function.overloads and accepted and value and not view.cannot_fit(value, accepted):
            return None  # mypy quotes just one of the overloads
    parameter = callee and parameter_taking(callee, call, top)
    slot = Slot(parameter.function, parameter.name) if parameter else None
    key = keyword if slot and view.is_closed_kwargs(slot) else None
    return _clash(view, site, said, slot, "passes", key or "")


def _decorated(view: PlanView, site: Site, function: Function) -> Contradiction | None:
    """A decorator refuses a function that it works on. Its own types go first, since it serves others too."""
    (decorator,) = (each for each in view.knowledge.decorators.applied_to(function) if each.node is site.node)
    own = [Slot(each.function, each.name) for each in decorator.effect.parameters]
    own += [
        Slot(each, RETURN) for each in decorator.effect.signature_sources if isinstance(site.node, ast.Call)
    ]
    slot = view.weakest(own) or view.weakest(slots_of(function))
    return slot and Contradiction(slot, f"at {site.error.place}: {site.error.message}")


def returned(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    if site.function is None or any(isinstance(node, ast.Lambda) for node in site.chain):
        return None
    slot = Slot(site.function, RETURN)
    return _clash(view, site, said, slot, "returns") or _wrong_part(view, site, said, slot)


def _wrong_part(view: PlanView, site: Site, said: Message, slot: Slot) -> Contradiction | None:
    """A member of the returned union, or an item of the returned tuple, that the result leaves out.

    ``None`` alone proves nothing: code often rules it out in ways that mypy cannot follow.
    """
    value, node = view.read(said.got, site), getattr(site.statement, "value", None)
    if slot not in view.open or value is None or node is None:
        return None
    wanted = view.open[slot].type
    parts: list[tuple[ast.expr, Type, Type]] = [(node, value, wanted)]
    if isinstance(node, ast.Tuple) and types.is_a(value, types.TUPLE) and types.is_a(wanted, types.TUPLE):
        given, expected = (getattr(each, "args", ()) for each in (value, wanted))
        if len(node.elts) == len(given) == len(expected) and types.ELLIPSIS not in expected:
            parts = list(zip(node.elts, given, expected, strict=True))
    for item, own, target in parts:
        members = types.alternatives(types.without_none(own))
        if any(view.cannot_fit(each, target) for each in members) and is_reliable(view, site.scope, item):
            reason = f"{site.error.place} returns {describe(value)}"
            return Contradiction(
                slot, reason, value if item is node else None, rests_on=slot_behind(view, site.scope, item)
            )
    return None


def yielded(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    return _clash(view, site, said, _result(site.function), "yields")


def returns_nothing(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    slot = view.weakest([_result(site.function)])
    if slot is None or types.admits_none(view.open[slot].type):
        return None
    return Contradiction(slot, f"{site.error.place} returns None", types.NONE, statement=site.statement)


def wrong_kind_of_result(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    slot = view.weakest([_result(site.header or site.function)])
    if slot is None or any(isinstance(node, ast.Lambda) for node in site.chain):
        return None
    return Contradiction(slot, f"at {site.error.place}: {site.error.message}")


def default(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    slot = view.weakest([Slot(site.header, said.name)]) if site.header else None
    value = view.read(said.got, site)
    if slot is None or value is None or not view.cannot_fit(value, view.open[slot].type):
        return None
    return Contradiction(slot, f"its default is {describe(value)}", value)


def index(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """A subscript, which is a call of the container's method."""
    holder = site.holder(site.node)
    name = _SUBSCRIPTS.get(type(getattr(holder, "ctx", None)), "__getitem__")
    cls = class_called(view, site, said.owner)
    if cls is None and isinstance(holder, ast.Subscript):
        return _wrong_key(view, site, said, holder.value)
    return _clash(
        view, site, said, _first_parameter(cls and view.knowledge.index.member(cls, name)), "passes"
    )


def _wrong_key(view: PlanView, site: Site, said: Message, container: ast.expr) -> Contradiction | None:
    """A constant key that a parameter's type does not take, as in ``pair[0]`` on a ``Mapping[str, int]``."""
    found = view.knowledge.index.lookup(site.scope, container.id) if isinstance(container, ast.Name) else None
    slot = view.weakest([Slot(found.function, found.name)]) if isinstance(found, Parameter) else None
    if slot is None or not isinstance(site.node, ast.Constant) or site.error.code != "index":
        return None
    is_whole = types.without_none(view.open[slot].type) == view.read(said.owner, site)
    if is_whole and container in view.knowledge.cached(reads_of, slot):
        return Contradiction(slot, f"at {site.error.place}: {site.error.message}")
    return None


def assigned(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """An assignment to a property, which is a call of its setter."""
    match site.statement:
        case ast.Assign([ast.Attribute(receiver, name)], value) if value is site.node:
            cls = view.knowledge.annotations.class_of(view.knowledge.infer(site.scope, receiver))
            getter = cls and view.knowledge.index.member(cls, name)
            for method in getter.parent.bindings[name] if isinstance(getter, Function) else ():
                if isinstance(method, Function) and "setter" in method.decorator_names:
                    return _clash(view, site, said, _first_parameter(method), "assigns")
    return None


def keywords(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """The project's own call has a keyword too many or too few. In an example, that is the example's bug."""
    call = next((node for node in reversed(site.chain) if isinstance(node, ast.Call)), None)
    callee = callee_at(view, site, call) if call else None
    if callee is None or site.expects_exception or said.name in callee.function.parameters:
        return None
    if site.error.shown_at and said.kind is Kind.UNEXPECTED_KEYWORD:
        return None
    rest = (Slot(callee.function, p.name) for p in callee.parameters if p.is_variadic)
    slot = next(filter(view.is_closed_kwargs, rest), None)
    return slot and Contradiction(slot, f"at {site.error.place}: {site.error.message}")


def _result(function: Function | None) -> Slot | None:
    return Slot(function, RETURN) if function else None


def _first_parameter(method: object) -> Slot | None:
    return (
        Slot(method, method.arguments[0].name) if isinstance(method, Function) and method.arguments else None
    )


def _clash(
    view: PlanView, site: Site, said: Message, receiver: Slot | None, verb: str, key: str = ""
) -> Contradiction | None:
    """Blames the slot that takes the value, or the parameter that the value is, whichever is less sure."""
    node = site.node.value if isinstance(site.node, ast.Return | ast.Yield) and site.node.value else site.node
    giver = parameter_behind(view, site.scope, node)
    if receiver not in view.open and giver not in view.open:
        return None
    value, wanted = view.read(said.got, site), view.read(said.wanted, site)
    is_part = said.is_about_item
    if receiver and not (is_part or key):
        wanted = view.knowledge.type_of(receiver) or wanted
    if value is None or wanted is None or not _is_refuted(view, site, node, value, wanted):
        return None
    if not is_reliable(view, site.scope, node):
        return None
    if giver and not _is_whole(view, giver, value, wanted):
        giver = None
    blamed = view.weakest([receiver, giver])
    if blamed is None or (DOUBLE in types.parts(value) and not view.is_guess(blamed)):
        return None
    if blamed != receiver:
        reason = f"{site.error.place} uses it where {describe(wanted)} is needed"
        return Contradiction(blamed, reason, rests_on=receiver)
    return Contradiction(
        blamed,
        f"{site.error.place} {verb} {describe(value)}",
        value,
        part=wanted if is_part else None,
        key=key,
        rests_on=slot_behind(view, site.scope, node),
        statement=site.statement if verb == "returns" else None,
    )


def _is_refuted(view: PlanView, site: Site, node: ast.AST, value: Type, wanted: Type) -> bool:
    """In general a value of a refused type may yet be of a subclass that fits. These are just what they seem.

    A test's value counts too, since the test shows that the call works.
    """
    if view.cannot_fit(value, wanted):
        return True
    callee = view.knowledge.callee(site.scope, node) if isinstance(node, ast.Call) else None
    is_exact = isinstance(node, _OF_EXACT_CLASS) or (callee and callee.creates)
    members = types.alternatives(value)
    is_vague = any(
        each in (types.ANY, types.OBJECT) or view.knowledge.is_assignable(each, wanted) for each in members
    )
    return (
        bool(is_exact or site.scope.module.is_context)
        and not is_vague
        and not site.error.parsed.is_about_item
    )


def _is_whole(view: PlanView, giver: Slot, value: Type, wanted: Type) -> bool:
    """A test may have narrowed the parameter to the one member that does not fit."""
    if giver not in view.open:
        return False
    planned = view.open[giver].type
    return view.cannot_fit(planned, wanted) and not view.cannot_fit(value, planned)
