"""Every source of evidence, strongest first. A slot takes the first answer that it gets."""

from __future__ import annotations

from collections.abc import Callable

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence import (
    attributes,
    bases,
    callers,
    classes,
    defaults,
    docstring,
    dunders,
    forwarding,
    guards,
    habits,
    names,
    returns,
    settings,
    siblings,
    stubs,
    usage,
    wording,
)
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot

Source = Callable[[Knowledge, Slot], Proposal | None]

SOURCES: dict[str, Source] = {
    "settings": settings.propose,
    "stubs": stubs.propose,
    "dunders": dunders.propose,
    "bases": bases.propose,
    "attributes": attributes.propose,
    "habits": habits.propose,
    "docstring": docstring.propose,
    "guards": guards.propose,
    "returns": returns.propose,
    "callers": callers.propose,
    "forwarding": forwarding.propose,
    "siblings": siblings.propose,
    "names": names.propose,
    "classes": classes.propose,
    "usage": usage.propose,
    "wording": wording.propose,
    "defaults": defaults.propose,
}
# Sources that speak of one kind of slot, and so need not be asked about the other.
FOR_RESULTS = frozenset({"returns"})
FOR_PARAMETERS = frozenset(
    "settings attributes guards callers forwarding names classes usage defaults".split()
)
# A docstring that names a type which we cannot read says that these would guess wrong.
GUESSES = frozenset("forwarding siblings names classes usage wording defaults".split())
# These two plan whole signatures and declare new names, so they stand outside the list.
EVIDENCE_NAMES = ("decorators", *SOURCES, "kwargs")
