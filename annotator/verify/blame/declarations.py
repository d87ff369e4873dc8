"""Takes back what stands or falls whole: a function's overloads, a generic class, or a new declaration.

mypy does not say which argument an overloaded call fails on. Without the overloads it does, the parameter can
be widened, and the overloads of the wider signature get another try.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from typewright import types
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import CONTRADICTED, Bare, Declaration, Plan
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import site_of
from typewright.checkers.mypy.messages import Kind, is_about_overloads
from typewright.index.symbols import Function

_CONSTRUCTORS = ("__init__", "__new__")


def withdraw_overloads(
    plan: Plan, errors: Sequence[Error], corrections: Corrections
) -> dict[Error, Function]:
    """The errors that this answers, each with a function that lost its overloads."""
    blamed = [(e, each) for e in errors if plan.overloads for each in _overloaded(plan, e)]
    blamed = [(e, each) for e, each in blamed if plan.overloads[each] not in corrections.overloads]
    for error, function in blamed:
        corrections.overloads.add(plan.overloads[function])
        if function.name in (*_CONSTRUCTORS, "__get__") and function.owner in plan.generic_classes:
            corrections.declarations.setdefault((function.module.name, function.parent.qualname), _why(error))
    return dict(blamed)


def withdraw_declarations(view: PlanView, errors: Sequence[Error], corrections: Corrections) -> list[Error]:
    """The errors that this answers."""
    answered, known = [], set(corrections.declarations)
    for error in sorted(errors, key=Error.order):
        rendered = view.draft.rendered.get(error.module) if error.module else None
        name = rendered and rendered.declaration_at(error.said.line)
        if not rendered or not name or (key := (rendered.original.name, name)) in known:
            continue
        if error.parsed.kind is not Kind.VARIABLE_AS_TYPE or view.must_pass():
            corrections.declarations.setdefault(key, _why(error))
            answered.append(error)
    _withdraw_uses(view.plan, corrections)
    return answered


def withdraw_conversions(plan: Plan, errors: Sequence[Error], corrections: Corrections) -> bool:
    """For errors that no decision explains: some checkers read annotations, but no type comments.

    The comments around the errors stay, or else those of their modules, or else all.
    """
    in_modules = [(each, e.line) for each in plan.conversions for e in errors if e.module is each.module]
    around = [c for c, line in in_modules if c.statement.lineno <= line <= (c.statement.end_lineno or 0)]
    corrections.conversions.update(around or [each for each, _ in in_modules] or plan.conversions)
    return bool(plan.conversions)


def _withdraw_uses(plan: Plan, corrections: Corrections) -> None:
    for slot, decision in plan.decisions.items() if corrections.declarations else ():
        for part in (each for each in types.parts(decision.type) if isinstance(each, types.Named)):
            why = corrections.declarations.get((part.module, part.name))
            if why and any(each.name == part.name for each in _declared_in(plan, part.module)):
                corrections.withdrawn.setdefault((slot, decision.type), why)


def _declared_in(plan: Plan, module: str) -> Iterator[Declaration]:
    return (each for home, group in plan.declarations.items() if home.name == module for each in group)


def _why(error: Error) -> Bare:
    return Bare(CONTRADICTED, f"mypy would say at {error.place}: {error.message}")


def _overloaded(plan: Plan, error: Error) -> Iterator[Function]:
    if error.rewritten and (function := error.rewritten.overloads_at(error.said.line)) in plan.overloads:
        assert function is not None
        yield function
    elif is_about_overloads(error.code, error.message) and (site := site_of(error)):
        lines = site.scope.module.source.lines[error.start[0] - 1 : error.end[0]]
        words = set(re.findall(r"\w+", " ".join([error.message, *lines])))
        for each in () if site.expects_exception else plan.overloads:
            is_called = each.name in _CONSTRUCTORS and error.code != "override"  # which names the base
            if each.name in words or (is_called and each.parent.name in words):
                yield each
