"""The report of an ``annotate`` run: its totals, its diff, and the reason for each slot."""

from __future__ import annotations

import dataclasses
import difflib
import io
from collections import Counter
from collections.abc import Iterator, Mapping

from typewright.annotator.model.plan import (
    COMPLETE,
    Bare,
    Decision,
    Slot,
    VariableSlot,
    slots_of,
)
from typewright.annotator.model.verification import REJECTED, UNCHECKED
from typewright.annotator.outcome import Outcome, subject_of
from typewright.annotator.render.rendered import Rendered
from typewright.annotator.review import review_list
from typewright.annotator.revisions import for_people
from typewright.annotator.summary_text import ranked, summary_lines, trace_totals
from typewright.annotator.traces.refutation import REFUTED
from typewright.index.symbols import Class, Module
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.types.printing import describe

_UNWRITABLE = Bare("unwritable", "a type comment gives the signature, or the type has no name here")
_FILE_LEFT = Bare("file-left-alone", "the file could not be changed")


def report_of(outcome: Outcome, *, check: bool, diff: bool, explain: bool) -> Report:
    verdicts = dict(_verdicts(outcome))
    written = Counter(each.evidence for each in verdicts.values() if isinstance(each, Decision))
    bare = Counter(each.kind for each in verdicts.values() if isinstance(each, Bare))
    findings = [*_placed(outcome), *(error.as_finding() for error in outcome.failures)]
    findings += (
        Finding(*outcome.position(e.slot), "note", "revised", e.message(subject_of(e.slot)))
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
        "annotations_by_evidence": dict(ranked(written)),
        "annotations_by_confidence": dict(ranked(levels)),
        "variables": len(outcome.variables),
        "revised": [_record(outcome, each.slot, each.decision) | each.details for each in outcome.revised],
        "overloaded": outcome.overloaded,
        "unresolved_signatures": outcome.unresolved_signatures,
        "bare": bare.total(),
        "bare_by_reason": dict(ranked(bare)),
        "bare_by_reader": {reader.name: reader.slots for reader in outcome.readers},
        "unresolved_names": dict(ranked(outcome.unresolved)),
        "ignores_added": outcome.verification.ignores,
        "body_errors_by_cause": dict(ranked(outcome.verification.causes)),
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
        summary["trace"] = trace_totals(outcome, outcome.observations)
    return Report(
        command="annotate",
        findings=tuple(findings),
        summary=summary,
        summary_text="\n".join(summary_lines(outcome, written, levels, bare, risks, explain)),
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


def _explanation(outcome: Outcome, slot: Slot | VariableSlot, verdict: Decision | Bare) -> Finding:
    subject = subject_of(slot)
    if isinstance(verdict, Bare):
        message = f"{subject} stays bare ({verdict.kind}): {verdict.reason}"
        return Finding(*outcome.position(slot), "note", "left-bare", message)
    message = f"{subject} is `{describe(verdict.type)}` ({verdict.evidence}): {verdict.reason}"
    message += f"; {'public, ' if outcome.is_public(slot) else ''}{_level(verdict)} confidence"
    return Finding(*outcome.position(slot), "note", "annotated", message)


def _plain_class(outcome: Outcome, cls: Class, why: str) -> Finding:
    changed = outcome.changes.get(cls.module) if outcome.is_written else None
    line = changed.new_line(cls.node.lineno) if changed else cls.node.lineno
    message = f"{cls.qualname} gets no type parameters: {why}"
    return Finding(display_path(cls.module.path), line, 1, "note", "left-bare", message)


def _record(outcome: Outcome, slot: Slot | VariableSlot, decision: Decision) -> dict[str, object]:
    path, line, _ = outcome.position(slot)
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


def _level(decision: Decision) -> str:
    return decision.confidence.name.lower()
