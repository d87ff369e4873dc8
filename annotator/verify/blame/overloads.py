"""Takes back a function's overloads, all together, where they draw an error.

mypy does not say which argument an overloaded call fails on. Without the overloads it does, the parameter can
be widened, and the overloads of the wider signature get another try.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import Plan
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import site_of
from typewright.checkers.mypy.messages import is_about_overloads
from typewright.index.symbols import Function


def withdraw_overloads(plan: Plan, errors: Sequence[Error], corrections: Corrections) -> bool:
    """Whether any were withdrawn."""
    blamed = {plan.overloads[each] for error in errors if plan.overloads for each in _blamed(plan, error)}
    blamed -= corrections.overloads
    corrections.overloads |= blamed
    return bool(blamed)


def _blamed(plan: Plan, error: Error) -> Iterator[Function]:
    if error.rewritten and (function := error.rewritten.overloads_at(error.said.line)) in plan.overloads:
        assert function is not None
        yield function
    elif is_about_overloads(error.code, error.message) and (site := site_of(error)):
        lines = site.scope.module.source.lines[error.start[0] - 1 : error.end[0]]
        words = set(re.findall(r"\w+", " ".join([error.message, *lines])))
        if not site.expects_exception:
            yield from (each for each in plan.overloads if each.name in words)
