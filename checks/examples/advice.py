"""What to do about errors that many examples share, and that one setting would fix."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from typewright.checks.examples.results import ExampleResult

_UNDEFINED = re.compile(
    r'(?:Name |Could not find name )?["`](\w+)(?:" is not defined|` used when not defined|`$)'
)
_UNRESOLVED = re.compile(
    r'(?:Cannot find impl|Library stubs not|Skipping analyzing|Import "'
    r'|Cannot (?:find|resolve imported) module)[^"`]*?["`]?(\w+)[\w.]*["`]'
)
_IMPORT = re.compile(r"^(?:from \w[\w.]* import|import [\w.]+ as) (\w+)(?= *$)", re.MULTILINE)
_MANY = 10
_NAMES_SHOWN = 5
_Units = Sequence[Sequence[ExampleResult]]


def advice(units: _Units) -> Iterator[str]:
    if undefined := _common(units, _UNDEFINED):
        # Probably names that the project's test runner supplies.
        imports = _usual_imports(units, undefined)
        yield (
            f"Undefined in many examples: {_listed(undefined)}. "
            "If readers are meant to know them, define them in the `prelude` setting"
            + (f": prelude = {json.dumps(imports)}" if imports else ".")
        )
    if unresolved := _common(units, _UNRESOLVED):
        yield (
            f"Missing or untyped in many examples: {_listed(unresolved)}. "
            "Install them or their stubs, or have the checker's configuration ignore their imports."
        )


def _common(units: _Units, pattern: re.Pattern[str]) -> dict[str, int]:
    names: Counter[str] = Counter()
    for unit in units:
        found = (pattern.match(fault.message) for result in unit for fault in result.faults)
        names.update(sorted({match[1] for match in found if match}))
    return {name: count for name, count in names.most_common(_NAMES_SHOWN) if count >= _MANY}


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items())


def _usual_imports(units: _Units, undefined: dict[str, int]) -> list[str]:
    """For each name, the import by which the other examples most often get it."""
    modules = (result.example.module for unit in units for result in unit)
    written = Counter(
        (found[1], found[0])
        for module in modules
        for line, anchors in zip(module.text.split("\n"), module.origins, strict=False)
        if anchors and (found := _IMPORT.match(line))
    )
    usual = dict(pair for pair, _ in reversed(written.most_common()))
    return [usual[name] for name in undefined if name in usual]
