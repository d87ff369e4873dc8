"""Overrides whose types clash with the method that they override."""

from __future__ import annotations

from collections.abc import Iterator

from typewright import types
from typewright.annotator.inference.parameters.needs import supports
from typewright.annotator.model.plan import RETURN, Slot
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import Message
from typewright.index.symbols import Function, Kind
from typewright.types import Type
from typewright.types.assignability import Assignable


def parameter(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    method, place = site.header, int(said.name) - 1
    if method is None or place >= len(method.arguments):
        return None
    own = Slot(method, method.arguments[place].name)
    inherited = dict(_pairs(method, _base(view, method, said))).get(own)
    return _clash(view, site, said, own, inherited, view.read(said.wanted, site))


def result(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    if site.header is None:
        return None
    base = _base(view, site.header, said)
    return _clash(view, site, said, Slot(site.header, RETURN), Slot(base, RETURN) if base else None)


def signature(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """Parameters that differ in number or name are no fault of any type, and stay a body error."""
    method = site.header
    base = _base(view, method, said) if method else None
    if method is None or base is None:
        return None
    if len(base.arguments) == 2 and all(each.is_variadic for each in base.arguments):
        # Only while `*args, **kwargs` have no types does mypy let an override take whatever it likes.
        typed = view.weakest(Slot(base, each.name) for each in base.arguments)
        if typed and method.parameters.keys() != base.parameters.keys():
            return Contradiction(typed, f"the override at {site.error.place} has parameters of its own")
    for own, inherited in [*_pairs(method, base), (Slot(method, RETURN), Slot(base, RETURN))]:
        ours, theirs = view.knowledge.type_of(own), view.knowledge.type_of(inherited)
        if own.parameter and own.parameter.kind is Kind.VAR_KEYWORD:
            closed = next(filter(view.is_closed_kwargs, (own, inherited)), None)
            if closed and method.parameters.keys() == base.parameters.keys():
                return Contradiction(closed, f"at {site.error.place}: {site.error.message}")
        elif ours and theirs and inherited.name == own.name:
            fit = view.knowledge.assignable(*((ours, theirs) if own.name == RETURN else (theirs, ours)))
            if fit is Assignable.NO and (found := _clash(view, site, said, own, inherited, theirs)):
                return found
    return None


def _base(view: PlanView, method: Function, said: Message) -> Function | None:
    overridden = view.knowledge.index.hierarchy.overridden(method)
    return next((base for base in overridden if base.parent.name == said.owner.rpartition(".")[2]), None)


def _pairs(method: Function, base: Function | None) -> Iterator[tuple[Slot, Slot]]:
    """Each of the method's parameters with the base's that it stands for."""
    for place, own in enumerate(method.arguments if base else ()):
        assert base is not None
        twin = next(iter(base.arguments[place:]), None) if own.is_positional else None
        if twin is None or not twin.is_positional:
            alike = (
                p for p in base.arguments if p.name == own.name or (own.is_variadic and p.kind is own.kind)
            )
            twin = next(alike, None)
        if twin:
            yield Slot(method, own.name), Slot(base, twin.name)


def _clash(
    view: PlanView,
    site: Site,
    said: Message,
    own: Slot,
    inherited: Slot | None,
    promised: Type | None = None,
) -> Contradiction | None:
    """A base's result and an override's parameter are the sides that can give way by widening."""
    blamed = view.weakest([own, inherited])
    if blamed is None:
        return None
    value = None
    if own.name == RETURN and blamed == inherited:
        value = view.knowledge.type_of(own)
    elif own.name != RETURN and blamed == own:
        # Where the body needs more than its base promises, the promise would be as wrong.
        value = promised if promised and supports(view.knowledge, own, promised) else None
    if value and any(p == types.SELF or isinstance(p, types.TypeVariable) for p in types.parts(value)):
        value = None
    reason = f"the override at {site.error.place} clashes with {said.owner.rpartition('.')[2]}"
    return Contradiction(blamed, reason, value, rests_on=inherited if blamed == own else own)
