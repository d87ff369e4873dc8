"""Ends a ``--complete`` run: adds the markers, and lists what still stands before a typed release."""

from __future__ import annotations

import dataclasses
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from typewright.annotator.model.plan import BODY_ERROR, COMPLETE, Confidence
from typewright.annotator.outcome import Outcome
from typewright.annotator.release.completing import implicit_exports
from typewright.annotator.release.line_coverage import GUARD, coverage_advice
from typewright.annotator.release.marker import MARKER, build_advice, creation_patch, packages_of
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.types import ANY
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file

_NAMES_SHOWN, _WIDTH = 5, 100


@dataclasses.dataclass(frozen=True)
class Release:
    workspace: Workspace
    outcome: Outcome

    def finished(self, report: Report, *, check: bool, diff: bool) -> Report:
        """A package gets its marker only once every file of it is done."""
        packages = packages_of(self.workspace, self.outcome.targets)
        packages = packages if self.outcome.selection.is_everything else dict.fromkeys(packages, False)
        whole = [folder for folder, is_whole in packages.items() if is_whole and not report.incomplete]
        markers = [folder / MARKER for folder in whole if not (folder / MARKER).exists()]
        findings = []
        for marker in list(markers):
            if check:
                findings.append(
                    Finding(display_path(marker), 1, 1, "error", "would-change", "would be added")
                )
            elif not diff:
                try:
                    write_file(marker, b"")
                except TypewrightError as error:
                    findings.append(error.as_finding())
                    markers.remove(marker)
        exported = sum(len(self.outcome.plan.exports.get(module, ())) for module in self.outcome.changes)
        steps = [*self._packaging(packages, whole), *self._types(report)]
        lines = list(_lines(markers, exported, steps, is_written=not (check or diff)))
        release = {"markers": list(map(display_path, markers)), "exports": exported, "remaining": steps}
        return dataclasses.replace(
            report,
            findings=(*report.findings, *findings),
            summary={**report.summary, "release": release},
            summary_text="\n".join([report.summary_text, *lines]),
            diff=report.diff + "".join(map(creation_patch, markers if diff else ())),
            incomplete=report.incomplete or (bool(findings) and not check),
        )

    def _packaging(self, packages: Mapping[Path, bool], whole: Sequence[Path]) -> Iterator[str]:
        if not packages:
            yield f"Only a package can carry {MARKER}: move a lone module to NAME/__init__.py."
        for folder in packages:
            if folder not in whole and not (folder / MARKER).exists():
                yield f"{display_path(folder)} gets {MARKER} from a run that does all of its files."
        if packages and (advice := build_advice(self.workspace, list(packages))):
            yield advice
        sources = (self.outcome.changes.get(module, module).source for module in self.outcome.targets)
        if (advice := coverage_advice(self.workspace)) and any(GUARD in each.text for each in sources):
            yield advice
        renamed = [
            f"{module.name}.{each.name}"
            for module in self.outcome.targets
            for each in implicit_exports(module)
            if each.name != each.attribute
        ]
        if renamed:
            yield f"Only `__all__` can export a name that is imported under another: {_listed(renamed)}."

    def _types(self, report: Report) -> Iterator[str]:
        if any(each.code == "python-2" for each in report.findings):
            yield "Stop declaring support for Python 2."
        plan = self.outcome.plan
        if plan.bare:
            reasons = ", ".join(sorted({each.kind for each in plan.bare.values()}))
            yield f"Annotate by hand the {counted(len(plan.bare), 'slot')} left bare ({reasons})."
        if decorators := sum(each.code == "untyped-decorator" for each in report.findings):
            yield f"Type the {counted(decorators, 'untyped decorator')} named above."
        if errors := sum(each.code == BODY_ERROR for each in report.findings):
            yield f"Fix the {counted(errors, 'new error')} from mypy, or record a baseline."
        public = [each for slot, each in plan.decisions.items() if self.outcome.is_public(slot)]
        if guesses := sum(each.confidence is Confidence.LOW for each in public):
            yield f"Review {counted(guesses, 'public type')} of low confidence, which --explain marks."
        if unknown := sum(each.evidence == COMPLETE and each.type == ANY for each in public):
            slots = counted(unknown, "public slot")
            yield f"Refine `Any` in {slots}: `coverage --public-only --html FILE` shows them."


def _lines(markers: Sequence[Path], exported: int, steps: Sequence[str], is_written: bool) -> Iterator[str]:
    added = [*map(display_path, markers), *([counted(exported, "explicit export")] if exported else ())]
    if added:
        yield f"{'Added' if is_written else 'Would add'} {' and '.join(added)}."
    yield "Before a typed release:" if steps else "Nothing else stands before a typed release."
    for step in steps:
        yield textwrap.fill(
            step, _WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
        )


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more
