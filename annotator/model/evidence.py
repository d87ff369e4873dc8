"""What a source of evidence answers."""

from __future__ import annotations

from typing import NamedTuple

from typewright.types import Type


class Proposal(NamedTuple):
    """``is_final``: a person wrote this very type for this slot, so the code does not widen it."""

    type: Type
    reason: str
    is_final: bool = False
