"""Tells contradictions from body errors: one table, from what mypy says to the check that it calls for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from typewright import types
from typewright.annotator.verify.blame import operations, overrides, unreachable, values
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import Site, site_of
from typewright.checkers.mypy.messages import Kind, Message

_Check = Callable[[PlanView, Site, Message], Contradiction | None]


def _unusable(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    """mypy does not take what was written for a type."""
    slot = view.weakest([site.error.slot])
    return slot and Contradiction(slot, f"mypy does not accept the annotation: {site.error.message}")


def _variable(view: PlanView, site: Site, said: Message) -> Contradiction | None:
    """``Tensor = native.Tensor`` is the right type, and the fault is in that one line."""
    return _unusable(view, site, said) if view.must_pass() else None


def _overlapping(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    slots = (slot for slot in view.open if slot.function is site.header)
    slot = next((slot for slot in slots if types.is_a(view.open[slot].type, types.UNPACK)), None)
    return slot and Contradiction(slot, f"mypy does not accept the annotation: {site.error.message}")


_CHECKS: dict[Kind, _Check] = {
    Kind.ARGUMENT: values.argument,
    Kind.LIST_ITEM: values.argument,
    Kind.INDEX: values.index,
    Kind.UNEXPECTED_KEYWORD: values.keywords,
    Kind.MISSING_KEYWORD: values.keywords,
    Kind.DEFAULT: values.default,
    Kind.ASSIGNMENT: values.assigned,
    Kind.RETURN_VALUE: values.returned,
    Kind.BARE_RETURN: values.returns_nothing,
    Kind.YIELD_VALUE: values.yielded,
    Kind.WRONG_KIND_OF_RESULT: values.wrong_kind_of_result,
    Kind.OVERRIDE_PARAMETER: overrides.parameter,
    Kind.OVERRIDE_RESULT: overrides.result,
    Kind.OVERRIDE_SIGNATURE: overrides.signature,
    Kind.NO_ATTRIBUTE: operations.attribute,
    **dict.fromkeys(operations.SPECIAL_METHODS, operations.special),
    Kind.OPERANDS: operations.operands,
    Kind.NO_OVERLOAD: operations.overloaded,
    Kind.UNREACHABLE: unreachable.skipped,
    Kind.OVERLAPPING_KEYWORDS: _overlapping,
    Kind.VARIABLE_AS_TYPE: _variable,
    Kind.INVALID_ANNOTATION: _unusable,
}


def contradictions(view: PlanView, errors: Iterable[Error]) -> dict[Error, Contradiction]:
    return {error: each for error in sorted(errors, key=Error.order) if (each := _examine(view, error))}


def independent(found: Mapping[Error, Contradiction]) -> dict[Error, Contradiction]:
    """Those that hold by themselves. One that rests on a slot which is about to change can wait."""
    falling = {each.slot for each in found.values()}
    standing = {
        e: each for e, each in found.items() if each.rests_on not in falling or each.rests_on == each.slot
    }
    return standing or dict(list(found.items())[:1])


def _examine(view: PlanView, error: Error) -> Contradiction | None:
    check = _CHECKS.get(error.parsed.kind)
    site = site_of(error) if check else None
    return check(view, site, error.parsed) if check and site else None
