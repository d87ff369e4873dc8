"""What a run compared, and what it could check by name only."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from typewright.checks.stubs.drift import Difference

_MOST_NAMED = 3


class Unverified(enum.Enum):
    """Why a definition could not be compared. A name is its key in the JSON report."""

    no_signature = "with no signature at run time"
    dynamic = "that the running code may make on demand"
    unknown_decorator = "under a decorator of unknown effect in the stub"
    unknown_condition = "under an `if` that type checkers cannot decide"


@dataclass
class Tally:
    """Both hold qualified names, and every name in ``unverified`` is in ``definitions``."""

    definitions: set[str] = field(default_factory=set)
    unverified: dict[str, Unverified] = field(default_factory=dict)

    def record(self, name: str, outcomes: Iterable[Difference | Unverified] = ()) -> list[Difference]:
        """Count a definition, and return the differences among its outcomes."""
        self.definitions.add(name)
        differences = []
        for outcome in outcomes:
            if isinstance(outcome, Unverified):
                self.unverified[name] = outcome
            else:
                differences.append(outcome)
        return differences

    def by_cause(self) -> dict[Unverified, list[str]]:
        names = {cause: sorted(n for n, c in self.unverified.items() if c is cause) for cause in Unverified}
        return {cause: listed for cause, listed in names.items() if listed}

    def lines(self) -> Iterator[str]:
        if self.unverified:
            yield f"{len(self.unverified):,} of them could be checked by name only:"
        for cause, names in self.by_cause().items():
            rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            yield f"  {len(names):,} {cause.value}: {', '.join(names[:_MOST_NAMED])}{rest}"
