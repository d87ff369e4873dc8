"""Remembers what each correction rested on, so that a slot gets another try once that has changed.

``count: int`` falls for ``count + step()`` while ``step`` is planned to return ``str``. If that result then
becomes ``int``, a second run would annotate ``count``. So this run does.
"""

from __future__ import annotations

import ast
import logging
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import COMPLETE, RETURN, Plan, Slot
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.blame.sources import (
    Source,
    causes_of,
    declaration_of,
    operands_of,
    receiving_parameter,
    sources,
)
from typewright.annotator.verify.blame.unreachable import tests_before
from typewright.annotator.verify.errors import Error, exactly
from typewright.annotator.verify.sites import site_of
from typewright.checkers.mypy.messages import Kind, callee_in
from typewright.index.symbols import Function

_log = logging.getLogger("typewright")
_Ground = Source | Function | str
_MOST_RETRIES = 3  # each may cost a round


class _Grounds(NamedTuple):
    """``state`` has what was planned for each source of the types in the error."""

    error: Error
    state: dict[_Ground, Hashable]
    is_proven: bool


class Withdrawals:
    def __init__(self, corrections: Corrections) -> None:
        self._corrections = corrections
        self._grounds: dict[Slot, list[_Grounds]] = {}
        self._tried: set[Hashable] = set()
        self._retries: Counter[Slot] = Counter()
        self._outlived: dict[Slot, bool] = {}
        self._acquitted: set[tuple[Slot, Hashable]] = set()

    def note(self, view: PlanView, slot: Slot, error: Error, other: Slot | None, *, is_proven: bool) -> None:
        """``other`` is the slot on the other side of the clash, if there is one."""
        basis = {*_basis(view, error), *filter(None, [other]), slot}
        state = {source: _planned(view, source, slot) for source in basis}
        self._grounds.setdefault(slot, []).append(_Grounds(error, state, is_proven))

    def retry(self, view: PlanView) -> list[Error]:
        """Take back the withdrawals whose grounds have changed, and give the errors that they were for."""
        errors = []
        for slot in self._withdrawn(view.plan):
            changes = frozenset(
                (source, now)
                for grounds in self._grounds[slot]
                for source, was in grounds.state.items()
                if (now := _planned(view, source, slot)) != was
            )
            if changes and (slot, changes) not in self._tried and self._retries[slot] < _MOST_RETRIES:
                self._tried.add((slot, changes))
                self._retries[slot] += 1
                errors += self._take_back(slot)
        return errors

    def acquit(self, plan: Plan, errors: Iterable[Error]) -> list[Error]:
        """Take back each withdrawal that was only meant to end an error which is still there."""
        standing, released = set(map(exactly, errors)), []
        for slot in self._withdrawn(plan):
            blamed = {(slot, exactly(each.error)) for each in self._grounds[slot] if not each.is_proven}
            if outlived := {each for each in blamed if each[1] in standing}:
                self._acquitted |= outlived
                released += self._take_back(slot)
        return released

    def note_outliving(self, plan: Plan, errors: Iterable[Error]) -> None:
        """The errors of the project's own checkers, which have to end before anything is taken back."""
        standing = set(map(exactly, errors))
        for slot in self._withdrawn(plan):
            if all(exactly(each.error) in standing for each in self._grounds[slot]):
                self._outlived.setdefault(slot, True)

    def retry_outlived(self) -> bool:
        """Once each, since an error may have several causes. Whether there were any."""
        slots = [slot for slot, is_due in self._outlived.items() if is_due and slot in self._grounds]
        for slot in slots:
            self._outlived[slot] = False
            self._take_back(slot)
            self._tried.clear()  # they were tried without it
        return bool(slots)

    def is_acquitted(self, slot: Slot, error: Error) -> bool:
        return (slot, exactly(error)) in self._acquitted

    def proofs(self, plan: Plan) -> set[tuple[Path, int, str]]:
        """The place and code of each error that keeps a slot bare."""
        errors = (each.error for slot in self._withdrawn(plan) for each in self._grounds[slot])
        return {(error.path, error.line, error.code) for error in errors}

    def _withdrawn(self, plan: Plan) -> list[Slot]:
        decisions = ((slot, plan.decisions.get(slot)) for slot in self._grounds)
        return [slot for slot, decision in decisions if decision is None or decision.evidence == COMPLETE]

    def _take_back(self, slot: Slot) -> list[Error]:
        _log.debug("%s: `%s` gets another try", slot.function.full_name, slot.name)
        self._corrections.forget(slot)
        return [each.error for each in self._grounds.pop(slot)]


def _basis(view: PlanView, error: Error) -> Iterator[_Ground]:
    if (site := site_of(error)) is None or site.header:
        return
    yield from causes_of(view, site)
    yield from filter(None, [site.function])
    if (
        error.code == "arg-type"
        and not receiving_parameter(view, site)
        and (named := callee_in(error.message))
    ):
        # We cannot tell which function mypy means, so each of that name counts.
        yield from view.slots_by_callee.get(named[0], ())
    is_skipped = error.parsed.kind is Kind.UNREACHABLE
    operands = [test.subject for test in tests_before(view, site)] if is_skipped else operands_of(site)
    # The other arguments choose the overload, and solve the type variables.
    others = getattr(site.holder(site.node), "args", ()) if error.code == "arg-type" else ()
    for operand in (*operands, *(others if isinstance(others, list) else ())):
        yield from sources(view, site.scope, operand)
        for node in ast.walk(operand):
            if found := declaration_of(view, site.scope, node):
                yield found
            elif isinstance(node, ast.Attribute):  # we cannot tell whose, so each of that name counts
                yield node.attr


def _planned(view: PlanView, source: _Ground, withdrawn: Slot) -> Hashable:
    """A function stands for its local variables, and a name for the attributes so called.

    Of the slot itself, what counts is whether it is a guess.
    """
    if source == withdrawn:
        return view.knowledge.slots.trust.get(withdrawn)
    if isinstance(source, Function | str):
        return frozenset(view.variable_groups.get(source, ()))
    decision = view.decision(source)
    is_split = isinstance(source, Slot) and source.name == RETURN and source.function in view.plan.overloads
    return decision and decision.type, is_split
