"""Code that mypy passes over because our types say that it never runs."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from typewright import types
from typewright.annotator.inference import flow
from typewright.annotator.inference.narrowing import tested_classes
from typewright.annotator.model.plan import RETURN, Confidence, Slot
from typewright.annotator.verify.blame.origins import parameter_behind
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.sites import Site
from typewright.checkers.mypy.messages import Message
from typewright.index.symbols import last_name
from typewright.types import NONE, Type

_COMPLAINTS = ("error", "print", "warn", "warning")


class Test(NamedTuple):
    """The code runs only if ``subject`` is a ``value``; with no value, if it is something unnamed."""

    subject: ast.expr
    value: Type | None


def skipped(view: PlanView, site: Site, _: Message) -> Contradiction | None:
    """A branch for a value that a parameter's type excludes shows the type to be too narrow.

    What someone stated stands, since code may be more lenient than its promise. A guess at the result does
    not stand beside a ``return`` that goes unchecked.
    """
    reason = f"it makes the code at {site.error.place} unreachable"
    for subject, value in tests_before(view, site):
        slot = parameter_behind(view, site.scope, subject)
        decision = slot and view.decision(slot)
        if not slot or not decision or (value is not None and not view.cannot_fit(value, decision.type)):
            continue
        if view.trust(slot) < Confidence.HIGH:
            return Contradiction(slot, reason, value)
        result, nodes = (
            Slot(slot.function, RETURN),
            (node for each in skipped_block(site) for node in ast.walk(each)),
        )
        if view.is_guess(result) and any(isinstance(node, ast.Return) and node.value for node in nodes):
            return Contradiction(result, f"mypy does not check the `return` from {site.error.place} on")
    return None


def skipped_block(site: Site) -> list[ast.stmt]:
    """The statements that go unchecked. None if they only refuse a wrong value, as checkers expect."""
    block, place = _place(site)
    rest = block[place:]
    return [] if flow.always_raises(rest) or _only_complains(site, block) else rest


def _only_complains(site: Site, block: list[ast.stmt]) -> bool:
    """An ``else`` that does nothing but log or warn refuses the value as much as one that raises."""
    match block:
        case [ast.Expr(ast.Call() as call)] if block is getattr(site.holder(site.statement), "orelse", None):
            return last_name(call) in _COMPLAINTS
    return False


def tests_before(view: PlanView, site: Site) -> Iterator[Test]:
    """The tests that decide whether the unreachable statement runs."""
    block, place = _place(site)
    guard = block[place - 1] if place else site.holder(site.statement)
    if isinstance(guard, ast.If | ast.While | ast.Assert) and skipped_block(site):
        is_taken = isinstance(guard, ast.Assert) or block is guard.body
        yield from _tests(
            view,
            site,
            guard.test,
            is_taken or (place > 0 and flow.always_raises(getattr(guard, "orelse", ()))),
        )


def _place(site: Site) -> tuple[list[ast.stmt], int]:
    holder = site.holder(site.statement)
    for block in (getattr(holder, name, []) for name in ("body", "orelse", "finalbody")):
        if site.statement in block:
            return block, block.index(site.statement)
    return [], 0


def _tests(view: PlanView, site: Site, test: ast.expr, outcome: bool) -> Iterator[Test]:
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            yield from _tests(view, site, inner, not outcome)
        case ast.BoolOp(_, values):
            for value in values:
                yield from _tests(view, site, value, outcome)
        case ast.Compare(subject, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
            yield Test(subject, NONE if isinstance(op, ast.Is) == outcome else types.ANY)
        case ast.Call(ast.Name("isinstance"), [subject, given]):
            classes = tested_classes(view.knowledge, site.scope, given)
            found = view.knowledge.infer(site.scope, subject)
            if classes and outcome:
                yield Test(subject, types.union(classes))
            elif classes and found and view.knowledge.is_assignable(found, types.union(classes)):
                yield Test(subject, None)
        case ast.Name() | ast.Attribute():
            yield Test(test, types.ANY if outcome else NONE)
