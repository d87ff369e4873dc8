"""The kinds of evidence, and what a source of it answers."""

from __future__ import annotations

import enum
from typing import NamedTuple

from typewright.annotator.model.plan import Confidence
from typewright.types import Type


class EvidenceKind(enum.Enum):
    """It decides how a proposal is held against the slot's bounds."""

    DECLARED = "someone chose this very annotation"
    INHERITED = "a related method has this type"
    DOCUMENTED = "someone described this type"
    CHECKED = "the body refuses all else"
    RETURNED = "the body gives values of this type"
    PASSED = "every caller passes this type"
    SAMPLE = "some values that get here have this type"
    DEFAULT = "the default has this type"
    NEEDS = "the body uses the value as this type"
    GUESS = "a name or a description suggests this type"

    @property
    def is_stated(self) -> bool:
        """A stated type is widened where another is dropped, and gives way to no other source."""
        return self in _STATED


_STATED = (EvidenceKind.DECLARED, EvidenceKind.INHERITED, EvidenceKind.DOCUMENTED, EvidenceKind.CHECKED)


class Proposal(NamedTuple):
    """``is_final``: a person wrote this very type for this slot, so the code does not widen it.

    ``confidence`` replaces that of the source.
    """

    type: Type
    reason: str
    is_final: bool = False
    confidence: Confidence | None = None

    def widened_to(self, type_: Type, why: str) -> Proposal:
        return self._replace(type=type_, reason=f"{self.reason}; {why}")
