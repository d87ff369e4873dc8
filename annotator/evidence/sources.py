"""Every source of evidence, strongest first. A name may stand twice: for its strong and its weak evidence."""

from __future__ import annotations

import enum
from collections.abc import Callable
from typing import Literal, NamedTuple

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
    protocols,
    records,
    returns,
    settings,
    siblings,
    stubs,
    traces,
    usage,
    wording,
)
from typewright.annotator.model.evidence import EvidenceKind, Proposal
from typewright.annotator.model.plan import RETURN, Confidence, Slot

DECLARED, INHERITED, DOCUMENTED, CHECKED, RETURNED, PASSED, SAMPLE, DEFAULT, NEEDS, GUESS = EvidenceKind
LOW, MEDIUM, HIGH = Confidence


class Stage(enum.IntEnum):
    """Each waits until those before it have settled, since a weak answer spreads."""

    FACTS = enum.auto()
    VALUES = enum.auto()
    USES = enum.auto()


class Source(NamedTuple):
    """``is_independent``: it does not go by other planned types, so its agreement adds confidence.

    ``most`` is the confidence that such agreement can raise its own answers to.
    """

    name: str
    kind: EvidenceKind
    slots: Literal["parameters", "results", "both"]
    confidence: Confidence
    propose: Callable[[Knowledge, Slot], Proposal | None]
    is_independent: bool = False
    most: Confidence = HIGH
    stage: Stage = Stage.USES

    def speaks_of(self, slot: Slot) -> bool:
        return self.slots != ("parameters" if slot.name == RETURN else "results")


_FACTS = (
    Source("settings", DECLARED, "parameters", HIGH, settings.propose),
    Source("stubs", DECLARED, "both", HIGH, stubs.propose),
    Source("dunders", DECLARED, "both", HIGH, dunders.propose),
    Source("bases", INHERITED, "both", MEDIUM, bases.propose),
    Source("attributes", DOCUMENTED, "parameters", MEDIUM, attributes.propose),
    Source("habits", DECLARED, "both", MEDIUM, habits.propose),
    Source("docstring", DOCUMENTED, "both", MEDIUM, docstring.propose),
    Source("guards", CHECKED, "parameters", MEDIUM, guards.propose),
    Source("records", RETURNED, "results", LOW, records.propose),
    Source("returns", RETURNED, "results", HIGH, returns.propose),
)
_VALUES = (
    Source("classes", PASSED, "parameters", MEDIUM, classes.dispatched_to),
    Source("callers", PASSED, "parameters", MEDIUM, callers.all_known),
    Source("traces", RETURNED, "results", MEDIUM, traces.of_result, is_independent=True),
    Source("forwarding", NEEDS, "parameters", MEDIUM, forwarding.to_a_sure_type, most=MEDIUM),
)
_USES = (
    Source("wording", GUESS, "parameters", LOW, wording.described, is_independent=True),
    Source("classes", NEEDS, "parameters", MEDIUM, classes.named_and_used, is_independent=True),
    Source("traces", SAMPLE, "parameters", MEDIUM, traces.of_parameter, is_independent=True),
    Source("callers", SAMPLE, "parameters", LOW, callers.some_known),
    Source("wording", SAMPLE, "parameters", LOW, wording.beside_tested),
    Source("usage", NEEDS, "parameters", MEDIUM, usage.propose, is_independent=True),
    Source("classes", NEEDS, "parameters", MEDIUM, classes.base_of_tested),
    Source("classes", NEEDS, "parameters", LOW, classes.used_as),
    Source("attributes", SAMPLE, "parameters", LOW, attributes.like_other_values),
    Source("siblings", GUESS, "both", LOW, siblings.propose),
    Source("names", GUESS, "parameters", LOW, names.propose),
    Source("classes", GUESS, "parameters", LOW, classes.named),
    Source("attributes", GUESS, "parameters", LOW, attributes.like_its_namesake),
    Source("forwarding", NEEDS, "parameters", LOW, forwarding.propose),
    Source("wording", GUESS, "parameters", LOW, wording.propose, is_independent=True),
    Source("defaults", DEFAULT, "parameters", MEDIUM, defaults.propose, is_independent=True),
    Source("defaults", SAMPLE, "parameters", LOW, defaults.of_fallback),
    Source("usage", NEEDS, "parameters", LOW, usage.in_outline),
    Source("protocols", NEEDS, "parameters", LOW, protocols.propose),
    Source("returns", RETURNED, "results", MEDIUM, returns.of_any_generator),
)
RANKED = (
    *(source._replace(stage=Stage.FACTS) for source in _FACTS),
    *(source._replace(stage=Stage.VALUES) for source in _VALUES),
    *_USES,
)
SOURCES = tuple(dict.fromkeys(source.name for source in RANKED))
# These plan whole signatures and declare new names, so they stand outside the list.
EVIDENCE_NAMES = ("decorators", *SOURCES, "kwargs", "overloads", "generics", "generic_classes", "aliases")
