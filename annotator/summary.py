"""The report of an ``annotate`` run: its totals, its diff, and the reason for each slot."""

from __future__ import annotations

import dataclasses
import difflib
import io
import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from typewright.annotator.inference.inference import Inference
from typewright.annotator.model.plan import (
    BODY_ERROR,
    COMPLETE,
    RETURN,
    Bare,
    Decision,
    Plan,
    Slot,
    VariableSlot,
    slots_of,
)
from typewright.annotator.model.verification import REJECTED, UNCHECKED, Verification
from typewright.annotator.render.rendered import Rendered
from typewright.annotator.review import Risk, review_list
from typewright.annotator.revisions import Revised, for_people, revisions
from typewright.annotator.safety.readers import ReaderCost
from typewright.annotator.solve.selection import Selection
from typewright.annotator.traces.observations import Observations
from typewright.annotator.traces.refutation import REFUTED
from typewright.index.index import Index
from typewright.index.symbols import Class, Module
from typewright.index.visibility import Visibility
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.types.printing import describe

_UNWRITABLE = Bare("unwritable", "a type comment gives the signature, or the type has no name here")
_FILE_LEFT = Bare("file-left-alone", "the file could not be changed")
_NAMES_SHOWN, _CAUSES_SHOWN, _RISKS_SHOWN, _WIDTH = 10, 8, 5, 100
# A reader that keeps fewer slots bare is left to --explain.
_MANY_SLOTS = 5
# A trace is worth suggesting when this many slots have no evidence, and this share of all.
_MANY_BARE, _LARGE_SHARE = 10, 0.1


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a run came to.

    Attributes:
        changes: The new text of the modules that were changed, or would be.
        unwritten: The new text of those that could not be written.
        skipped: The slots whose type could not be put in the text.
        findings: What planning found, at places in the original text.
        verification: What verification found, at places in the new text.
        unresolved: How often docstrings use each name that refers to nothing.
        readers: How many slots each reader of annotations keeps bare.
    """

    index: Index
    inference: Inference
    targets: Sequence[Module]
    selection: Selection
    plan: Plan
    changes: Mapping[Module, Rendered]
    unwritten: Mapping[Module, Rendered] = field(default_factory=dict)
    skipped: frozenset[Slot]
    findings: Sequence[Finding]
    verification: Verification
    failures: Sequence[TypewrightError]
    unresolved: Counter[str]
    readers: Sequence[ReaderCost] = ()
    observations: Observations | None
    has_tests: bool
    is_verified: bool
    is_written: bool = False

    @property
    def overloaded(self) -> int:
        return sum(len(each.overloads) for each in self.changes.values())

    @cached_property
    def unresolved_signatures(self) -> int:
        """The public functions on which ``get_type_hints`` would now miss a name."""
        functions = (function for each in self.changes.values() for function in each.unresolved)
        return sum(map(self._visibility.is_public, functions))

    @cached_property
    def variables(self) -> dict[VariableSlot, Decision]:
        """Those that get their annotation."""
        written = {variable for each in self.changes.values() for variable in each.variables}
        return {variable: each for variable, each in self.plan.variables.items() if variable in written}

    @cached_property
    def revised(self) -> list[Revised]:
        return revisions(self.plan, self.changes.values())

    @cached_property
    def _visibility(self) -> Visibility:
        return Visibility(self.index)

    def is_public(self, slot: Slot | VariableSlot) -> bool:
        if isinstance(slot, Slot):
            return self._visibility.is_public(slot.function)
        owner = slot.owner
        return isinstance(owner, Module | Class) and self._visibility.is_public_variable(owner, slot.name)


def report_of(outcome: Outcome, *, check: bool, diff: bool, explain: bool) -> Report:
    verdicts = dict(_verdicts(outcome))
    written = Counter(each.evidence for each in verdicts.values() if isinstance(each, Decision))
    bare = Counter(each.kind for each in verdicts.values() if isinstance(each, Bare))
    findings = [*_placed(outcome), *(error.as_finding() for error in outcome.failures)]
    findings += (
        Finding(*_position(outcome, e.slot), "note", "revised", e.message(_subject(e.slot)))
        for e in for_people(outcome.revised)
    )
    if check:
        findings += _pending(outcome, verdicts)
    if explain:
        findings += (_explanation(outcome, slot, verdict) for slot, verdict in verdicts.items())
        findings += (_explanation(outcome, slot, verdict) for slot, verdict in outcome.variables.items())
        findings += (_plain_class(outcome, cls, why) for cls, why in outcome.plan.plain_classes.items())
    levels = Counter(
        _level(d) for d in verdicts.values() if isinstance(d, Decision) and d.evidence != COMPLETE
    )
    decisions = {slot: each for slot, each in verdicts.items() if isinstance(each, Decision)}
    annotated: dict[Slot | VariableSlot, Decision] = dict([*decisions.items(), *outcome.variables.items()])
    risks = review_list(outcome.inference, {s: each for s, each in annotated.items() if outcome.is_public(s)})
    summary = {
        "files": len(outcome.targets),
        "changed_files": [display_path(module.path) for module in outcome.changes],
        "applied": outcome.is_written,
        "verified": outcome.is_verified,
        "annotations": written.total(),
        "annotations_by_evidence": dict(_ranked(written)),
        "annotations_by_confidence": dict(_ranked(levels)),
        "variables": len(outcome.variables),
        "revised": [_record(outcome, each.slot, each.decision) | each.details for each in outcome.revised],
        "overloaded": outcome.overloaded,
        "unresolved_signatures": outcome.unresolved_signatures,
        "bare": bare.total(),
        "bare_by_reason": dict(_ranked(bare)),
        "bare_by_reader": {reader.name: reader.slots for reader in outcome.readers},
        "unresolved_names": dict(_ranked(outcome.unresolved)),
        "ignores_added": outcome.verification.ignores,
        "body_errors_by_cause": dict(_ranked(outcome.verification.causes)),
        "rejected_lines": outcome.verification.lines_with(REJECTED),
        "unchecked_blocks": outcome.verification.lines_with(UNCHECKED),
        "review": [
            _record(outcome, slot, each) | {"reason": each.reason, "refuses": value}
            for slot, each, value in risks
        ],
    }
    if explain:
        summary["slots"] = [_record(outcome, slot, each) for slot, each in annotated.items()]
    if outcome.observations:
        summary["trace"] = _trace_totals(outcome, outcome.observations)
    return Report(
        command="annotate",
        findings=tuple(findings),
        summary=summary,
        summary_text="\n".join(_summary_lines(outcome, written, levels, bare, risks, explain)),
        diff="".join(map(unified_diff, outcome.changes.values())) if diff else "",
        failed=check and any(each.code in ("kwargs-drift", REFUTED) for each in findings),
        # Annotating fails no check: an error from verification says that a file could not be done.
        incomplete=bool(outcome.failures)
        or any(each.severity == "error" for each in outcome.verification.findings),
    )


def unified_diff(rendered: Rendered) -> str:
    """A patch of the file's bytes, whatever their encoding and line ends."""
    old, new = (
        io.StringIO(source.data.decode(errors="surrogateescape"), newline="\n").readlines()
        for source in (rendered.original.source, rendered.source)
    )
    path = display_path(rendered.source.path) + "\t" * (" " in display_path(rendered.source.path))
    lines = difflib.unified_diff(old, new, f"a/{path}", f"b/{path}")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _verdicts(outcome: Outcome) -> Iterator[tuple[Slot, Decision | Bare]]:
    """What became of each slot that had no annotation."""
    plan = outcome.plan
    converted = {slot for each in plan.conversions for slot, _ in each.types}
    for module in outcome.targets:
        for slot in (slot for f in filter(outcome.selection.has, module.functions) for slot in slots_of(f)):
            if slot.annotation is not None or slot in converted:
                continue
            if slot not in plan.decisions:
                yield slot, plan.bare[slot]
            elif slot in outcome.skipped:
                yield slot, _UNWRITABLE
            else:
                yield slot, plan.decisions[slot] if module in outcome.changes else _FILE_LEFT


def _placed(outcome: Outcome) -> Iterator[Finding]:
    """The findings, at their lines in the files as they now are on disk."""
    changes = {display_path(module.path): each for module, each in outcome.changes.items()}
    unwritten = {display_path(module.path): each for module, each in outcome.unwritten.items()}
    new, old = (changes, unwritten) if outcome.is_written else ({}, changes)
    for finding in outcome.findings:
        rendered = new.get(finding.path)
        yield dataclasses.replace(finding, line=rendered.new_line(finding.line)) if rendered else finding
    for finding in outcome.verification.findings:
        rendered = old.get(finding.path)
        yield dataclasses.replace(finding, line=rendered.original_line(finding.line)) if rendered else finding


def _pending(outcome: Outcome, verdicts: Mapping[Slot, Decision | Bare]) -> Iterator[Finding]:
    lines: dict[Module, list[int]] = {}
    added = (slot for slot, verdict in verdicts.items() if isinstance(verdict, Decision))
    for slot in (*added, *outcome.variables, *(each.slot for each in outcome.revised)):
        if isinstance(slot, Slot):
            lines.setdefault(slot.function.module, []).append(slot.function.node.lineno)
        else:
            lines.setdefault(slot.scope.module, []).append(slot.statement.lineno)
    for module in outcome.changes:
        found = lines.get(module, [])
        message = f"would get {counted(len(found), 'annotation')}" if found else "would change"
        yield Finding(display_path(module.path), min(found, default=1), 1, "error", "would-change", message)


def _subject(slot: Slot | VariableSlot) -> str:
    if isinstance(slot, Slot):
        return f"{slot.function.qualname}: `{slot.parameter.starred_name if slot.parameter else RETURN}`"
    return f"{slot.owner.qualname or slot.owner.name}: the variable `{slot.name}`"


def _explanation(outcome: Outcome, slot: Slot | VariableSlot, verdict: Decision | Bare) -> Finding:
    subject = _subject(slot)
    if isinstance(verdict, Bare):
        message = f"{subject} stays bare ({verdict.kind}): {verdict.reason}"
        return Finding(*_position(outcome, slot), "note", "left-bare", message)
    message = f"{subject} is `{describe(verdict.type)}` ({verdict.evidence}): {verdict.reason}"
    message += f"; {'public, ' if outcome.is_public(slot) else ''}{_level(verdict)} confidence"
    return Finding(*_position(outcome, slot), "note", "annotated", message)


def _plain_class(outcome: Outcome, cls: Class, why: str) -> Finding:
    changed = outcome.changes.get(cls.module) if outcome.is_written else None
    line = changed.new_line(cls.node.lineno) if changed else cls.node.lineno
    message = f"{cls.qualname} gets no type parameters: {why}"
    return Finding(display_path(cls.module.path), line, 1, "note", "left-bare", message)


def _record(outcome: Outcome, slot: Slot | VariableSlot, decision: Decision) -> dict[str, object]:
    path, line, _ = _position(outcome, slot)
    owner = {"function": slot.function.qualname} if isinstance(slot, Slot) else {"scope": slot.owner.qualname}
    return {
        "path": path,
        "line": line,
        **owner,
        "name": slot.name,
        "type": describe(decision.type),
        "evidence": decision.evidence,
        "confidence": _level(decision),
        "public": outcome.is_public(slot),
    }


def _position(outcome: Outcome, slot: Slot | VariableSlot) -> tuple[str, int, int]:
    module = slot.function.module if isinstance(slot, Slot) else slot.scope.module
    changed = outcome.changes.get(module) if outcome.is_written else None
    return display_path(module.path), *(changed or Rendered(module, module.source)).position_of(slot)


def _level(decision: Decision) -> str:
    return decision.confidence.name.lower()


def _summary_lines(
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
        path, line, _ = _position(outcome, slot)
        yield f"  {path}:{line}: {_subject(slot)} is `{describe(decision.type)}`, which refuses {refuses}"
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
    causes = _ranked(verification.causes)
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


def _trace_totals(outcome: Outcome, observations: Observations) -> dict[str, int]:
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
    seen, changed, refuted = _trace_totals(outcome, outcome.observations).values()
    yield f"The trace shows {counted(seen, 'function')} of these files."
    if changed:
        yield f"It is out of date for {counted(changed, 'function')}, changed or removed since; trace again."
    if refuted:
        yield f"It refutes {counted(refuted, 'existing annotation')}, listed above and left unchanged."


def _unresolved_lines(names: Counter[str]) -> Iterator[str]:
    yield "Docstrings name types that were not found. To map one, give its full name in pyproject.toml:"
    yield "  [tool.typewright.docstring-types]"
    for name, count in _ranked(names)[:_NAMES_SHOWN]:
        yield f'  {json.dumps(name, ensure_ascii=False)} = "..."  # {counted(count, "use")}'
    if len(names) > _NAMES_SHOWN:
        yield f"  # and {len(names) - _NAMES_SHOWN:,} more, which --format json lists"


def _breakdown(title: str, counts: Counter[str]) -> Iterator[str]:
    # No-break spaces keep each name on the line of its number.
    text = ", ".join(f"{name} {count:,}".replace(" ", "\xa0") for name, count in _ranked(counts))
    lines = textwrap.wrap(
        text, _WIDTH, initial_indent=f"  {title}: ", subsequent_indent="    ", break_on_hyphens=False
    )
    return (line.replace("\xa0", " ") for line in lines)


def _ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
