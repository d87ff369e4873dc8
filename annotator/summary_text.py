"""The summary of an ``annotate`` run, for a person to read."""

from __future__ import annotations

import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from typewright.annotator.model.plan import (
    BODY_ERROR,
)
from typewright.annotator.model.verification import REJECTED, UNCHECKED, Verification
from typewright.annotator.outcome import Outcome, subject_of
from typewright.annotator.review import Risk
from typewright.annotator.safety.readers import ReaderCost
from typewright.annotator.traces.observations import Observations
from typewright.annotator.traces.refutation import REFUTED
from typewright.report.text import counted
from typewright.types.printing import describe

_NAMES_SHOWN, _CAUSES_SHOWN, _RISKS_SHOWN, _WIDTH = 10, 8, 5, 100
# A reader that keeps fewer slots bare is left to --explain.
_MANY_SLOTS = 5
# A trace is worth suggesting when this many slots have no evidence, and this share of all.
_MANY_BARE, _LARGE_SHARE = 10, 0.1


def summary_lines(
    outcome: Outcome,
    written: Counter[str],
    levels: Counter[str],
    bare: Counter[str],
    risks: Sequence[Risk],
    explain: bool,
) -> Iterator[str]:
    files = counted(len(outcome.targets), "file")
    if outcome.changes:
        verb = "Added" if outcome.is_written else "Would add"
        proof = "verified with mypy" if outcome.is_verified else "not verified"
        added = counted(written.total(), "annotation")
        if outcome.revised:
            added = f"{added} and {counted(len(outcome.revised), 'revision')}"
        yield f"{verb} {added} to {len(outcome.changes):,} of {files}, {proof}."
        yield from _breakdown("by evidence", written)
        yield from _breakdown("by confidence", levels)
        if outcome.variables:
            yield f"  and {len(outcome.variables):,} on variables whose first value would mislead a checker"
        if outcome.overloaded:
            functions = counted(outcome.overloaded, "function")
            yield f"  and overloads for {functions} whose result an argument decides"
        if outcome.unresolved_signatures:
            signatures = counted(outcome.unresolved_signatures, "public signature")
            yield f"`get_type_hints` cannot resolve {signatures}, whose types only checkers import."
    else:
        yield f"Nothing {'was added to' if outcome.failures else 'to add in'} {files}."
    if bare:
        hint = "" if explain else " (--explain says why for each)"
        yield f"Left {counted(bare.total(), 'slot')} bare{hint}."
        yield from _breakdown("by reason", bare)
    yield from _verification_lines(outcome.verification, outcome.is_written)
    yield from _reader_lines(outcome.readers)
    yield from _trace_lines(outcome, bare["no evidence"], written.total() + bare.total())
    if outcome.unresolved:
        yield from _unresolved_lines(outcome.unresolved)
    yield from _review_lines(outcome, risks, explain)
    if outcome.failures:
        failed = {error.path for error in outcome.failures}
        yield f"Could not do {counted(len(failed), 'file')}; see the errors above."


def _review_lines(outcome: Outcome, risks: Sequence[Risk], explain: bool) -> Iterator[str]:
    shown = risks if explain else risks[:_RISKS_SHOWN]
    if shown:
        yield "Review these public types first. They are the most likely to refuse your users' code:"
    for slot, decision, refuses in shown:
        path, line, _ = outcome.position(slot)
        yield f"  {path}:{line}: {subject_of(slot)} is `{describe(decision.type)}`, which refuses {refuses}"
        yield f"      ({decision.evidence}: {textwrap.shorten(decision.reason, _WIDTH, placeholder='...')})"
    if len(shown) < len(risks):
        yield f"  and {len(risks) - len(shown):,} more, which --explain lists"


def _verification_lines(verification: Verification, is_written: bool) -> Iterator[str]:
    if verification.ignores:
        comments = counted(verification.ignores, "ignore comment")
        yield f"{'Added' if is_written else 'Would add'} {comments}, for errors that the types reveal."
    if body_errors := sum(each.code == BODY_ERROR for each in verification.findings):
        found = f"With these types mypy finds {counted(body_errors, 'more error')}."
        remedy = "`gate --update-baseline` records" if is_written else "--body-errors ignore marks"
        yield f"{found} {remedy} what you do not fix."
    causes = ranked(verification.causes)
    yield from (f"  {count:5,}  {cause}" for cause, count in causes[:_CAUSES_SHOWN])
    if rest := causes[_CAUSES_SHOWN:]:
        yield f"  {sum(count for _, count in rest):5,}  from {counted(len(rest), 'other cause')}"
    if rejected := verification.lines_with(REJECTED):
        yield f"mypy now rejects {counted(rejected, 'line')} of the tests and examples."
    if unchecked := verification.lines_with(UNCHECKED):
        yield f"Not verified: {counted(unchecked, 'block')} of code that the types make unreachable."


def _reader_lines(readers: Sequence[ReaderCost]) -> Iterator[str]:
    if dearest := [reader for reader in readers if reader.slots >= _MANY_SLOTS][:_NAMES_SHOWN]:
        yield "These keep slots bare. If annotations do not change what one does, list it in pyproject.toml:"
        yield "  [tool.typewright]"
        yield "  harmless-decorators = ["
        for name, slots, is_certain in dearest:
            note = f"{counted(slots, 'slot')}; {'reads' if is_certain else 'may read'} annotations"
            yield f"    {json.dumps(name, ensure_ascii=False)},  # {note}"
        yield "  ]"


def trace_totals(outcome: Outcome, observations: Observations) -> dict[str, int]:
    seen = sum(
        function in observations.sightings for module in outcome.targets for function in module.functions
    )
    refuted = sum(each.code == REFUTED for each in outcome.findings)
    return {"functions": seen, "changed_functions": observations.changed, "refuted_annotations": refuted}


def _trace_lines(outcome: Outcome, without_evidence: int, slots: int) -> Iterator[str]:
    if outcome.observations is None:
        if outcome.has_tests and without_evidence >= max(_MANY_BARE, _LARGE_SHARE * slots):
            yield "Your tests can supply more types: run `typewright trace -- -m pytest`, then add --trace."
        return
    seen, changed, refuted = trace_totals(outcome, outcome.observations).values()
    yield f"The trace shows {counted(seen, 'function')} of these files."
    if changed:
        yield f"It is out of date for {counted(changed, 'function')}, changed or removed since; trace again."
    if refuted:
        yield f"It refutes {counted(refuted, 'existing annotation')}, listed above and left unchanged."


def _unresolved_lines(names: Counter[str]) -> Iterator[str]:
    yield "Docstrings name types that were not found. To map one, give its full name in pyproject.toml:"
    yield "  [tool.typewright.docstring-types]"
    for name, count in ranked(names)[:_NAMES_SHOWN]:
        yield f'  {json.dumps(name, ensure_ascii=False)} = "..."  # {counted(count, "use")}'
    if len(names) > _NAMES_SHOWN:
        yield f"  # and {len(names) - _NAMES_SHOWN:,} more, which --format json lists"


def _breakdown(title: str, counts: Counter[str]) -> Iterator[str]:
    # No-break spaces keep each name on the line of its number.
    text = ", ".join(f"{name} {count:,}".replace(" ", "\xa0") for name, count in ranked(counts))
    lines = textwrap.wrap(
        text, _WIDTH, initial_indent=f"  {title}: ", subsequent_indent="    ", break_on_hyphens=False
    )
    return (line.replace("\xa0", " ") for line in lines)


def ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
