"""Tells contradictions from body errors: one table, from what mypy says to the check that it calls for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from typewright import types
from typewright.annotator.verify.blame import operations, overrides, values
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import Site, site_of

_Check = Callable[[PlanView, Site, re.Match[str]], Contradiction | None]
_GOT, _WANTED = r'(?P<got>".*?"|Module|overloaded function)', r'(?P<wanted>".*"|Module)'
VARIABLE_AS_TYPE = r'Variable "(?P<name>[\w.]+)" is not valid as a type'
_BASE = r'supertype "(?P<base>[\w.]+)"'


def _unusable(view: PlanView, site: Site, _: re.Match[str]) -> Contradiction | None:
    """mypy does not take what was written for a type."""
    slot = view.weakest([site.error.slot])
    return slot and Contradiction(slot, f"mypy does not accept the annotation: {site.error.message}")


def _variable(view: PlanView, site: Site, said: re.Match[str]) -> Contradiction | None:
    """``Tensor = native.Tensor`` is the right type, and the fault is in that one line."""
    return _unusable(view, site, said) if view.must_pass else None


def _overlapping(view: PlanView, site: Site, _: re.Match[str]) -> Contradiction | None:
    slots = (slot for slot in view.open if slot.function is site.header)
    slot = next((slot for slot in slots if types.is_a(view.open[slot].type, types.UNPACK)), None)
    return slot and Contradiction(slot, f"mypy does not accept the annotation: {site.error.message}")


# An empty group called `item` marks a message about a part of the slot's type.
_CHECKS: tuple[tuple[str, str, _Check], ...] = (
    (
        "arg-type",
        rf'Argument 1 to "__delitem__" of "(?P<owner>.*?)" has incompatible type {_GOT}; expected {_WANTED}',
        values.index,
    ),
    ("arg-type", rf"Argument .* has incompatible type {_GOT}; expected {_WANTED}", values.argument),
    (
        "list-item",
        rf"List item \d+ has (?P<item>)incompatible type {_GOT}; expected {_WANTED}",
        values.argument,
    ),
    ("index", rf'Invalid index type {_GOT} for "(?P<owner>.*?)"; expected type {_WANTED}', values.index),
    ("call-arg", r'(?P<fault>Unexpected keyword|Missing named) argument "(?P<name>\w+)"', values.keywords),
    (
        "assignment",
        rf'Incompatible default for \w+ "(?P<name>\w+)" \(default has type {_GOT},',
        values.default,
    ),
    ("assignment", rf".*\(expression has type {_GOT}, variable has type {_WANTED}\)", values.assigned),
    ("return-value", rf"Incompatible return value type \(got {_GOT}, expected {_WANTED}\)", values.returned),
    ("return-value", "Return value expected", values.returns_nothing),
    ("return-value", "No return value expected", values.wrong_kind_of_result),
    ("exit-return", "", values.wrong_kind_of_result),
    ("misc", rf'.* in "yield.*(?P<item>)\(actual type {_GOT}, expected type {_WANTED}\)', values.yielded),
    ("misc", "The return type of|Yield value expected|Return statement in", values.wrong_kind_of_result),
    ("misc", 'Implicit return in|Incompatible return type for "__new__"', values.wrong_kind_of_result),
    (
        "override",
        rf"Argument (?P<number>\d+) of .* is incompatible with {_BASE}.* type as {_WANTED}",
        overrides.parameter,
    ),
    ("override", rf"Return type .* in {_BASE}", overrides.result),
    ("override", rf"Signature of .* incompatible with {_BASE}", overrides.signature),
    ("attr-defined", r'.* has no attribute "(?P<name>\w+)"', operations.attribute),
    ("union-attr", r'.* has no attribute "(?P<name>\w+)"', operations.attribute),
    ("index", "Value of type .* is not indexable", operations.subscripted),
    ("operator", ".* not callable", operations.called),
    ("operator", "Unsupported right operand type for in ", operations.searched),
    (
        "operator",
        r'Unsupported operand types for \W+ \("(?P<left>.*)" and "(?P<right>.*)"\)',
        operations.operands,
    ),
    ("call-overload", rf"No overload variant .* matches argument type {_GOT}$", operations.overloaded),
    ("misc", ".* object is not iterable|Expected iterable as variadic", operations.iterated),
    ("misc", r"Overlap between .* TypedDict items", _overlapping),
    (
        "misc",
        "Unpack item in|Invalid location for ParamSpec|Self type|Static methods cannot use Self",
        _unusable,
    ),
    ("valid-type", VARIABLE_AS_TYPE, _variable),
    ("valid-type", "", _unusable),
    ("name-defined", "", _unusable),
    ("type-var", "", _unusable),
    ("type-arg", "(?!Missing type)", _unusable),
)
CODES = tuple(dict.fromkeys(code for code, _, _ in _CHECKS))
"""The error codes that can prove an annotation wrong."""


def contradictions(
    view: PlanView, errors: Iterable[Error], harmless: set[Error]
) -> dict[Error, Contradiction]:
    """Those that hold by themselves. One that rests on a slot which is about to change can wait.

    ``harmless`` gathers the errors that prove nothing. They stay so until their code is checked again.
    """
    verdicts = {error: _examine(view, error) for error in errors if error not in harmless}
    harmless.update(error for error, verdict in verdicts.items() if verdict is None)
    # Their order shows in a widened type, and must not depend on how mypy's work was shared out.
    found = sorted(((error, each) for error, each in verdicts.items() if each), key=lambda it: _order(it[0]))
    falling = {each.slot for _, each in found}
    standing = [(e, each) for e, each in found if each.rests_on not in falling or each.rests_on == each.slot]
    return dict(standing or found[:1])


def _order(error: Error) -> tuple[object, ...]:
    path, line = error.shown_at or (error.path, error.line)
    return bool(error.shown_at), str(path), line, error.start, error.code, error.message


def _examine(view: PlanView, error: Error) -> Contradiction | None:
    for code, pattern, check in _CHECKS:
        if code == error.code and (said := re.match(pattern, error.message)):
            site = site_of(error)
            return check(view, site, said) if site else None
    return None
