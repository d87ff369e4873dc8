"""The kinds of evidence, and what a source of it answers."""

from __future__ import annotations

import enum
from typing import NamedTuple

from typewright.annotator.model.plan import Confidence
from typewright.types import Type


class EvidenceKind(enum.Enum):
    STATED = "someone wrote this type"
    ARRIVES = "values of this type get here"
    NEEDS = "the body uses the value as this type"
    GUESS = "a name suggests this type"


class Proposal(NamedTuple):
    """``is_final``: a person wrote this very type for this slot, so the code does not widen it.

    ``confidence`` replaces that of the source.
    """

    type: Type
    reason: str
    is_final: bool = False
    confidence: Confidence | None = None
