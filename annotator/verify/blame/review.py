"""From one round's errors to corrections.

Each error gets up to three questions: does it prove a function's annotation wrong, does an annotation on a
variable cure it, and must its cause go all the same, being a guess or breaking code that works?
"""

from __future__ import annotations

import ast
import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from typewright import types
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import RETURN, Bare, Decision, Slot, VariableSlot, slots_of
from typewright.annotator.verify.blame.contradictions import contradictions, independent
from typewright.annotator.verify.blame.declarations import withdraw_declarations, withdraw_overloads
from typewright.annotator.verify.blame.origins import is_reliable
from typewright.annotator.verify.blame.plan_view import Contradiction, PlanView
from typewright.annotator.verify.blame.remedies import correct
from typewright.annotator.verify.blame.sources import (
    Source,
    causes_of,
    declaration_of,
    operands_of,
    receiving_parameter,
    sources,
)
from typewright.annotator.verify.blame.typetext import DOUBLE
from typewright.annotator.verify.blame.variables import Fault, Objection, cure, objection_at
from typewright.annotator.verify.drafts import is_checked
from typewright.annotator.verify.errors import Error, new_errors, unseen
from typewright.annotator.verify.sites import Site, site_of
from typewright.annotator.verify.withdrawals import Withdrawals
from typewright.checkers.mypy.messages import Kind, has_unread_type
from typewright.index.symbols import Function
from typewright.types import ANY, NONE

_log = logging.getLogger("typewright")
_TRIES_FOR_A_VARIABLE = 2  # each costs a round; then it gets `Any`
_LAST_ROUND_FOR_VARIABLES = 4  # later ones get `Any` at once
_LAST_ROUND_FOR_SLOTS = 25  # later ones are withdrawn for good, so that the rounds end whatever the code


class Review:
    """Adds to the ``corrections``. ``known`` has the errors of the code as it is."""

    def __init__(self, corrections: Corrections, withdrawals: Withdrawals, known: Sequence[Error]) -> None:
        self._corrections, self._withdrawals, self._known = corrections, withdrawals, known
        self._stale = stale_examples(known)
        self._waited: set[VariableSlot] = set()
        self._tries: Counter[VariableSlot] = Counter()

    def correct(self, view: PlanView, errors: Sequence[Error], number: int) -> list[Error]:
        """The errors that round ``number`` has answered, or that wait for that. None if nothing changed."""
        corrections, new = self._corrections, unseen(errors, self._known)
        lost = len(corrections.declarations)
        overloaded = withdraw_overloads(view.plan, new, corrections)
        answered = [*overloaded, *withdraw_declarations(view, new, corrections)]
        if len(corrections.declarations) > lost:  # the other errors may all come of that
            return new
        answered += self._withdrawals.acquit(view.plan, new)
        # These name no types, so an old one can hide a new fault.
        vague = (e for e in errors if e.parsed.kind in (Kind.UNREACHABLE, Kind.OVERRIDE_SIGNATURE))
        proofs = contradictions(view, {*new, *vague} - {*overloaded})
        proven = independent(proofs)
        falling: set[Source] = {each.slot for each in proven.values()}
        falling.update(Slot(function, RETURN) for function in overloaded.values())
        # The types that mypy names in a function may be about to change with its annotations.
        changing = {each.slot.function for each in proven.values()}
        is_late = number > _LAST_ROUND_FOR_VARIABLES
        cured = self._cure_variables(view, errors, set(new), changing, is_late)
        falling.update(each.variable for each in cured)
        explained = {*proofs, *overloaded, *(each.error for each in cured)}
        reworded = set(new) - set(new_errors(errors, self._known))
        doubts = dict(
            self._unproven(view, [error for error in new if error not in explained], reworded, falling)
        )
        found = proven | {error: each for error, each in doubts.items() if each}
        for error, each in found.items():
            self._withdrawals.note(view, each.slot, error, each.rests_on, is_proven=error in proven)
            _log.debug("%s: `%s`: %s", each.slot.function.full_name, each.slot.name, each.reason)
        correct(view, found.values(), corrections, last=number > _LAST_ROUND_FOR_SLOTS)
        return [*answered, *explained, *doubts]

    def _cure_variables(
        self,
        view: PlanView,
        errors: Sequence[Error],
        new: Collection[Error],
        changing: Collection[Function],
        last: bool,
    ) -> list[Objection]:
        groups: dict[VariableSlot, list[Objection]] = {}
        # An old error in a file that the run does not edit is none of its business.
        near = (error for error in errors if error in new or error.script or error.module in view.targets)
        for error in sorted(near, key=Error.order):
            site = site_of(error)
            found = objection_at(view, site) if site else None
            is_ours = found and site and (error in new or _is_opened(view, site, found.variable))
            if found and is_ours and view.may_annotate(found.variable):
                groups.setdefault(found.variable, []).append(found)
        narrow = {
            variable
            for variable, group in groups.items()
            if any(each.fault is Fault.TOO_NARROW for each in group)
        }
        cured = []
        for variable, group in groups.items():
            is_declined = variable in self._corrections.variables and variable not in view.variables
            if is_declined or (variable.owner in changing and isinstance(variable.owner, Function)):
                continue
            if (
                not last
                and any(_takes_from(view, each, narrow - {variable}) for each in group)
                and variable not in self._waited
            ):
                self._waited.add(variable)  # once only, since two variables may take from each other
                cured += group
                continue
            verdict = cure(view, group, last=last or self._tries[variable] >= _TRIES_FOR_A_VARIABLE)
            if verdict and _type(verdict) != _type(self._corrections.variables.get(variable)):
                _log.debug("%s: variable `%s`: %s", variable.owner.full_name, variable.name, verdict.reason)
                self._corrections.variables[variable] = verdict
                self._tries[variable] += any(each.fault is not Fault.FAILED_USE for each in group)
                cured += group
        return cured

    def _unproven(
        self,
        view: PlanView,
        errors: Sequence[Error],
        reworded: Collection[Error],
        falling: Collection[Source],
    ) -> Iterator[tuple[Error, Contradiction | None]]:
        """The guesses that cause errors, and the nearest annotation behind each error that must go.

        An error has none while one of its causes is about to change. ``reworded`` were there in other words.
        """
        for error in sorted(filter(is_about_values, errors), key=Error.order):
            if (site := site_of(error)) is None:
                continue
            must_go = error not in reworded and self._must_go(view, site)
            causes = _behind(view, site, is_deep=must_go)
            slots = [each for each in causes if isinstance(each, Slot) and each in view.open]
            slots = [slot for slot in slots if not self._withdrawals.is_acquitted(slot, error)]
            if not must_go:
                slots = [slot for slot in slots if view.is_guess(slot) and _doubts_a_guess(view, site, slot)]
                revised = () if error in reworded else _tentative(view, site)
                slots += (slot for slot in revised if not self._withdrawals.is_acquitted(slot, error))
            if slots:
                yield error, None if any(each in falling for each in causes) else _against(view, site, slots)

    def _must_go(self, view: PlanView, site: Site) -> bool:
        """It rejects code that works, or we cannot tell what it says."""
        if site.error.shown_at:
            return breaks_an_example(site.error, self._stale)
        return site.error.parsed.kind is Kind.UNKNOWN or rejects_a_test(view, site)


def stale_examples(known: Sequence[Error]) -> set[str]:
    """Those that cannot run. Other errors would be no test of that: a first run may have caused them."""
    return {error.script for error in known if error.shown_at and error.code == "name-defined"}


def breaks_an_example(error: Error, stale: Collection[str]) -> bool:
    """A keyword that the function never reads is the example's own bug."""
    is_working = error.shown_at is not None and error.script not in stale
    return is_working and is_about_values(error) and error.parsed.kind is not Kind.UNEXPECTED_KEYWORD


def _against(view: PlanView, site: Site, slots: Sequence[Slot]) -> Contradiction:
    """Widens where that would do: a result to need no check for ``None``, a parameter by its argument."""
    error, said = site.error, site.error.parsed
    reason = f"at {error.place}: {error.message}"
    optional = (each for each in slots if each.name == RETURN and NONE in types.members(view.open[each].type))
    if "None" in said.got + said.wanted and (result := next(optional, None)):
        return Contradiction(result, reason, ANY)
    is_refusing = slots[0] == receiving_parameter(view, site) and said.kind is Kind.ARGUMENT
    is_plain = is_refusing and not view.is_closed_kwargs(slots[0])
    return Contradiction(slots[0], reason, view.read(said.got, site) if is_plain else None)


def rejects_a_test(view: PlanView, site: Site) -> bool:
    """Whether our types refuse a line of a test or an example file, and other types would not.

    None would take a test double, a name that the test binds to values of two types, or its use of ``None``.
    """
    said = site.error.parsed
    if site.scope.module.is_dependent and is_checked(site.scope, ()):
        return True  # its own mypy would fail
    if not site.error.script or site.error.code in ("func-returns-value", "var-annotated", "has-type"):
        return False
    targets = getattr(site.statement, "targets", [getattr(site.statement, "target", None)])
    if said.kind is Kind.ASSIGNMENT and not any(isinstance(each, ast.Attribute) for each in targets):
        return False
    names = (each for node in operands_of(site) for each in ast.walk(node) if isinstance(each, ast.Name))
    if said.kind is not Kind.ARGUMENT and not all(is_reliable(view, site.scope, each) for each in names):
        return False
    return not passes_a_double(view, site)


def passes_a_double(view: PlanView, site: Site) -> bool:
    value = view.read(site.error.parsed.got, site) if site.error.parsed.got else None
    return value is not None and DOUBLE in types.parts(value) and not site.scope.module.is_dependent


def _takes_from(view: PlanView, objection: Objection, variables: Collection[VariableSlot]) -> bool:
    """Whether the assigned value has its type from one of the variables, which are about to change."""
    site = site_of(objection.error) if objection.error.parsed.kind is Kind.ASSIGNMENT else None
    return site is not None and any(
        declaration_of(view, site.scope, node) in variables for node in ast.walk(site.node)
    )


def _behind(view: PlanView, site: Site, *, is_deep: bool) -> list[Source]:
    found = causes_of(view, site)
    if is_deep:
        found += (each for node in operands_of(site) for each in sources(view, site.scope, node))
        found += slots_of(site.header) if site.header else ()
    return found


def _tentative(view: PlanView, site: Site) -> list[Slot]:
    """The revisions that may be behind the error. A parameter that is bound again still gives its type."""
    if not view.plan.tentative:
        return []
    whole = site.node if site.statement is None or hasattr(site.statement, "body") else site.statement
    names = {each.id for each in ast.walk(whole) if isinstance(each, ast.Name)}
    passed = (slot for name in sorted(names) for slot in view.slots_by_callee.get(name, ()))
    own = (Slot(site.function, name) for name in sorted(names)) if site.function else ()
    found = (each for each in (*_behind(view, site, is_deep=True), *own, *passed) if isinstance(each, Slot))
    return [slot for slot in found if slot in view.plan.tentative and slot in view.open]


def is_about_values(error: Error) -> bool:
    if error.parsed.kind in (Kind.VARIABLE_AS_TYPE, Kind.UNREACHABLE):
        return False
    return not (has_unread_type(error.message) or error.code.startswith("import"))


def _doubts_a_guess(view: PlanView, site: Site, slot: Slot) -> bool:
    """A guess's ``None`` is its default, and rebinding a name says nothing of what it held."""
    said = site.error.parsed
    if site.is_speculative or _mostly_fits(view, site):
        return False
    if "None" in said.got + said.wanted or said.kind in (
        Kind.ASSIGNMENT,
        Kind.BARE_RETURN,
        Kind.MISSING_RETURN,
    ):
        return False
    cls = view.knowledge.annotations.class_of(types.without_none(view.open[slot].type))
    is_own_class = cls is not None and not cls.module.is_dependency
    # That the project's class may well have the attribute has been established.
    return not (said.kind is Kind.NO_ATTRIBUTE and is_own_class and slot.name != RETURN)


def _mostly_fits(view: PlanView, site: Site) -> bool:
    """Whether a callee takes most members of a union. A test may have ruled out the rest."""
    said = site.error.parsed
    value, wanted = view.read(said.got, site), view.read(said.wanted, site)
    if said.kind is not Kind.ARGUMENT or value is None or wanted is None:
        return False
    fitting = [each for each in types.members(value) if not view.cannot_fit(each, wanted)]
    return len(fitting) > max(len(types.members(value)) / 2, 1)


def _is_opened(view: PlanView, site: Site, variable: VariableSlot) -> bool:
    """Whether an old error is our business: the variable has our type, or we make mypy read the code."""
    if site.error.parsed.kind is Kind.NEEDS_ANNOTATION and variable.scope.module in view.changed_modules:
        return True
    return variable in view.variables or not view.opened.isdisjoint((site.scope, variable.scope))


def _type(verdict: Decision | Bare | None) -> object:
    return verdict.type if isinstance(verdict, Decision) else type(verdict)
