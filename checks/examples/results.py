"""Each example's errors after its markers are applied, and the markers that hide nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from typewright.checks.examples.checking import check
from typewright.checks.examples.extraction import Example
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, display_path
from typewright.snippets.code.markers import Marker, is_pyright_rule
from typewright.snippets.modules.model import Fault
from typewright.workspace.settings import Checker
from typewright.workspace.workspace import Workspace

_UNUSED = "unused-ignore"


@dataclass(frozen=True)
class ExampleResult:
    """``faults`` are those that no marker hides; ``unused`` has one for each marker that hides nothing."""

    example: Example
    faults: tuple[Fault, ...]
    unused: tuple[Fault, ...]
    used_markers: int
    is_skipped: bool
    is_unparsable: bool

    def findings(self) -> list[Finding]:
        faults = (*self.faults, *self.unused)
        path = display_path(self.example.path) if faults else ""
        return [Finding(path, each.line, each.column, "error", each.code, each.message) for each in faults]


def example_results(
    workspace: Workspace, examples: Iterable[Example], *, no_ignores: bool = False
) -> tuple[list[ExampleResult], list[TypewrightError]]:
    """The result of each example, and the files that kept the checker from doing all of its job."""
    settings = workspace.settings
    checked = check(workspace, examples)
    results = []
    for example, faults in checked.faults.items():
        hiding = {fault: example.module.markers_hiding(fault) for fault in faults}
        used: dict[Marker, set[str]] = {}
        for marker, code in (pair for pairs in hiding.values() for pair in pairs):
            used.setdefault(marker, set()).add(code)
        can_tell = settings.warn_unused_ignores and not checked.failures and example not in checked.unchecked
        unused = _unused_markers(example.module.markers, used, settings.checker) if can_tell else ()
        shown = tuple(fault for fault in faults if no_ignores or not hiding[fault])
        is_skipped = example.module.is_skipped and not no_ignores
        is_unparsable = example in checked.unchecked or any(fault in shown for fault in example.module.broken)
        markers = 0 if no_ignores else len(used)
        results.append(ExampleResult(example, shown, tuple(unused), markers, is_skipped, is_unparsable))
    return results, checked.failures


def _unused_markers(
    markers: Iterable[Marker], used: dict[Marker, set[str]], checker: Checker
) -> Iterator[Fault]:
    for marker in markers:
        if _UNUSED in marker.codes or (marker.kind == "pyright" and checker != "pyright"):
            continue
        unused = [code for code in marker.codes or [""] if code not in used.get(marker, ())]
        if checker == "mypy":
            unused = [code for code in unused if not is_pyright_rule(code)]
        elif marker in used:  # its other codes may be there for mypy
            unused = list(filter(is_pyright_rule, unused))
        if unused:
            name = {"skip": "typewright: skip", "pyright": "pyright: ignore"}.get(marker.kind, "type: ignore")
            codes = f"[{', '.join(unused)}]" if marker.codes else ""
            yield Fault(*marker.at, marker.at.line, _UNUSED, f'Unused "{name}{codes}" comment')
