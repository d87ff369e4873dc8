"""A difference between a stub and the running code, and the finding that it becomes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from typewright.checks.stubs.declarations import Declaration
from typewright.report.finding import Finding, Severity, display_path
from typewright.runtime.signatures import Signature

_MOST_NAMED = 8


@dataclass(frozen=True)
class Difference:
    """``overload`` is the stub's signature at fault, where it is one of several."""

    code: str
    text: str
    severity: Severity = "error"
    overload: Signature | None = None


@dataclass(frozen=True)
class Place:
    """Where a stub declares ``name``, a qualified name, or where it would."""

    name: str
    path: Path
    line: int = 1
    column: int = 1

    def inner(self, name: str, definition: Declaration | None = None) -> Place:
        at = definition or self
        return Place(f"{self.name}.{name}", self.path, at.line, at.column)


@dataclass(frozen=True)
class Drift:
    """``cause`` is the one mistake behind several drifts, which are then reported as that."""

    place: Place
    severity: Severity
    code: str
    text: str
    cause: Drift | None = None

    def as_finding(self) -> Finding:
        at = self.place
        message = f"`{at.name}` {self.text}"
        return Finding(display_path(at.path), at.line, at.column, self.severity, self.code, message)


def drifts(place: Place, differences: Iterable[Difference]) -> Iterator[Drift]:
    """One drift for each ``def``: its errors, or where it has none its warnings."""
    by_place: dict[Place, list[Difference]] = {}
    for difference in differences:
        at = difference.overload or place
        by_place.setdefault(Place(place.name, place.path, at.line, at.column), []).append(difference)
    for spot, found in by_place.items():
        worst = [difference for difference in found if difference.severity == "error"] or found
        text = "; ".join(dict.fromkeys(difference.text for difference in worst))
        yield Drift(spot, worst[0].severity, worst[0].code, text)


def by_cause(found: Iterable[Drift]) -> Iterator[tuple[Drift, list[Drift]]]:
    """What to report, each with the drifts that it stands for."""
    groups: dict[Drift, list[Drift]] = {}
    for drift in found:
        groups.setdefault(drift.cause or drift, []).append(drift)
    for cause, effects in groups.items():
        if len(effects) == 1 and (cause.code != "stub-base" or effects[0] is cause):
            yield effects[0], effects
            continue
        names = [".".join(each.place.name.split(".")[-2:]) for each in effects]
        rest = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        yield (
            replace(cause, text=f"{cause.text}; this affects {', '.join(names[:_MOST_NAMED])}{rest}"),
            effects,
        )
