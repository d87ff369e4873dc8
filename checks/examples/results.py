"""Each example's errors after its markers are applied, and the markers that hide nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from typewright.checkers.protocol import Checker
from typewright.checkers.registry import open_checker
from typewright.checks.examples.checking import Checked, check
from typewright.checks.examples.model import Example
from typewright.checks.examples.severities import Severities
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding
from typewright.snippets.code.lines import Position
from typewright.snippets.code.markers import CHECKER_KINDS, Marker, checker_of, untagged
from typewright.snippets.modules.model import UNREADABLE, ExampleModule, Fault
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import Workspace

_UNUSED = "unused-ignore"
# Each costs a warm run of the checker. After that many, narrowing is given up for the rest of an example.
_MAX_RECHECKS = 3


@dataclass(frozen=True)
class ExampleResult:
    """``faults`` are those that no marker hides; ``unused`` has one for each marker that hides nothing.

    ``unread`` are the statements that could not be checked. No baseline or setting covers them.
    """

    example: Example
    faults: tuple[Fault, ...]
    unused: tuple[Fault, ...]
    used_markers: int
    is_skipped: bool
    is_unparsable: bool
    placeholders: tuple[Fault, ...]
    unread: tuple[Fault, ...]

    def failures(self) -> list[Finding]:
        return [self._finding(each) for each in self.unread]

    def findings(self) -> list[Finding]:
        """Its errors. Warnings are given for a whole document; see ``warnings``."""
        return [finding for finding, _ in self.located_faults()]

    def located_faults(self) -> Iterator[tuple[Finding, Fault]]:
        return ((self._finding(each), each) for each in (*self.faults, *self.unused))

    def _finding(self, fault: Fault) -> Finding:
        at = Position(fault.line, fault.column)
        return self.example.finding(at, "error", untagged(fault.code), fault.message)


def example_results(
    workspace: Workspace,
    examples: Iterable[Example],
    *,
    no_ignores: bool = False,
    checker: Checker | None = None,
) -> tuple[list[ExampleResult], list[TypewrightError]]:
    """The result of each example, and the files that kept the checker from doing all of its job."""
    settings = workspace.settings
    checked = _check_to_the_end(workspace, checker or open_checker(workspace), examples)
    severities = Severities(workspace)
    results = []
    for example, faults in checked.faults.items():
        hiding = {fault: example.module.markers_hiding(fault) for fault in faults}
        used: dict[Marker, set[str]] = {}
        for marker, code in (pair for pairs in hiding.values() for pair in pairs):
            used.setdefault(marker, set()).add(code)
        can_tell = settings.warn_unused_ignores and not checked.failures and example not in checked.unchecked
        unused = _unused_markers(_judged(example.module), used, settings.checker) if can_tell else ()
        is_blocked = example in checked.unchecked  # which no setting may turn into a pass
        visible = [fault for fault in faults if no_ignores or not hiding[fault]]
        unread = tuple(fault for fault in visible if fault.code == UNREADABLE)
        levels = {
            fault: "error" if is_blocked else severities.of(example, fault)
            for fault in visible
            if fault.code != UNREADABLE
        }
        shown = tuple(fault for fault, level in levels.items() if level == "error")
        warned = tuple(fault for fault, level in levels.items() if level == "warning")
        is_skipped = example.module.is_skipped and not no_ignores
        is_unparsable = is_blocked or any(fault in shown for fault in example.module.broken)
        markers = 0 if no_ignores else len(used)
        results.append(
            ExampleResult(example, shown, tuple(unused), markers, is_skipped, is_unparsable, warned, unread)
        )
    return results, checked.failures


def _check_to_the_end(workspace: Workspace, checker: Checker, examples: Iterable[Example]) -> Checked:
    """Where the checker took the rest of an example for unreachable, check it again with that mended."""
    checked = check(workspace, checker, examples)
    latest = {example: example for example in checked.faults if example not in checked.unchecked}
    lines = checked.error_lines
    for left in reversed(range(_MAX_RECHECKS)):
        mended = {}
        for current, original in latest.items():
            if missed := [probe for probe in current.module.probes if probe.line not in lines[current]]:
                module = current.module.with_branches(missed[:1] if left else missed)
                mended[replace(current, module=module)] = original
        if not mended:
            break
        again = check(workspace, checker, mended)
        checked.faults.update({original: again.faults[current] for current, original in mended.items()})
        latest, lines = mended, again.error_lines
    return checked


def _judged(module: ExampleModule) -> Iterator[Marker]:
    """Of a marker in a statement that was not read, nobody can say that it is stale."""
    unread = [each for each in module.broken if each.code == UNREADABLE]
    for marker in module.markers:
        if not any(each.line <= marker.at.line <= each.last_line for each in unread):
            yield marker


def _unused_markers(
    markers: Iterable[Marker], used: dict[Marker, set[str]], checker: CheckerName
) -> Iterator[Fault]:
    own = "pyright" if checker == "basedpyright" else checker
    for marker in markers:
        if _UNUSED in marker.codes or (marker.kind in CHECKER_KINDS and marker.kind != own):
            continue
        unused = [code for code in marker.codes or [""] if code not in used.get(marker, ())]
        if marker.kind != own:
            # Once a marker hides something, its codes for mypy may be there for mypy alone.
            judged = (own,) if marker in used else (own, "mypy")
            unused = [code for code in unused if checker_of(code) in judged]
        if unused:
            name = {"skip": "typewright: skip", "rest": "type: ignore"}.get(
                marker.kind, f"{marker.kind}: ignore"
            )
            codes = f"[{', '.join(unused)}]" if marker.codes else ""
            yield Fault(*marker.at, marker.at.line, _UNUSED, f'Unused "{name}{codes}" comment')
