"""What a run could not see, but does not fail for: the names that a fragment leaves undefined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from typewright.checks.examples.model import Example
from typewright.checks.examples.results import ExampleResult
from typewright.checks.examples.severities import missing_module, undefined_name
from typewright.report.finding import Finding
from typewright.snippets.code.lines import Position
from typewright.snippets.modules.model import Fault


def warnings(results: Iterable[ExampleResult]) -> Iterator[Finding]:
    units: dict[object, tuple[Example, list[Fault]]] = {}
    for result in (result for result in results if result.placeholders):
        example = result.example
        units.setdefault((example.path, example.module.subject), (example, []))[1].extend(result.placeholders)
    for example, faults in units.values():
        faults.sort()
        names = ", ".join(
            dict.fromkeys(undefined_name(each) or f"module {missing_module(each)}" for each in faults)
        )
        at = Position(faults[0].line, faults[0].column)
        yield example.finding(at, "warning", "undefined-names", f"Not defined, so taken as Any: {names}")
