"""Overrides whose types clash with the method that they override."""

from __future__ import annotations

import re

from typewright.annotator import types
from typewright.annotator.inference.fitting import Fit
from typewright.annotator.plan import RETURN, Slot
from typewright.annotator.verify.inquiry import Contradiction, Inquiry
from typewright.annotator.verify.sites import Site
from typewright.project.symbols import Function, Kind


def parameter(inquiry: Inquiry, site: Site, said: re.Match[str]) -> Contradiction | None:
    method, place = site.header, int(said["number"]) - 1
    if method is None or place >= len(method.arguments):
        return None
    own, base = method.arguments[place], _base(inquiry, method, said["base"])
    twin = base.parameters.get(own.name) if base else None
    if base and own.is_positional and place < len(base.arguments):
        twin = base.arguments[place]
    return _clash(
        inquiry, site, Slot(method, own.name), Slot(twin.function, twin.name) if twin else None, said["base"]
    )


def result(inquiry: Inquiry, site: Site, said: re.Match[str]) -> Contradiction | None:
    if site.header is None:
        return None
    base = _base(inquiry, site.header, said["base"])
    return _clash(
        inquiry, site, Slot(site.header, RETURN), Slot(base, RETURN) if base else None, said["base"]
    )


def signature(inquiry: Inquiry, site: Site, said: re.Match[str]) -> Contradiction | None:
    """Parameters that differ in number or name are no fault of any type, and stay a body error."""
    method = site.header
    base = _base(inquiry, method, said["base"]) if method else None
    if method is None or base is None:
        return None
    rests = [Slot(f, p.name) for f in (method, base) for p in f.arguments if p.kind is Kind.VAR_KEYWORD]
    closed = next(filter(inquiry.is_closed_kwargs, rests), None)
    if closed and method.parameters.keys() == base.parameters.keys():
        return Contradiction(closed, f"at {site.error.place}: {site.error.message}")
    own, inherited = Slot(method, RETURN), Slot(base, RETURN)
    given, promised = inquiry.knowledge.type_of(own), inquiry.knowledge.type_of(inherited)
    if given and promised and inquiry.knowledge.fit(given, promised) is Fit.NO:
        return _clash(inquiry, site, own, inherited, said["base"])
    return None


def _base(inquiry: Inquiry, method: Function, class_name: str) -> Function | None:
    overridden = inquiry.knowledge.index.hierarchy.overridden(method)
    return next((base for base in overridden if base.parent.name == class_name.rpartition(".")[2]), None)


def _clash(
    inquiry: Inquiry, site: Site, own: Slot, inherited: Slot | None, base: str
) -> Contradiction | None:
    """A base's result and an override's parameter are the sides that can give way by widening."""
    blamed = inquiry.weakest([own, inherited])
    if blamed is None:
        return None
    other = inherited if blamed == own else own
    reason = f"the override at {site.error.place} clashes with {base.rpartition('.')[2]}"
    can_widen = (blamed == own) != (own.name == RETURN)
    value = inquiry.knowledge.type_of(other) if other and can_widen else None
    if value and any(
        part == types.SELF or isinstance(part, types.TypeVariable) for part in types.parts(value)
    ):
        value = None
    return Contradiction(blamed, reason, value, rests_on=other)
