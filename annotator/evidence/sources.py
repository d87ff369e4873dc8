"""Every source of evidence, strongest first. A name may stand twice: for its strong and its weak evidence."""

from __future__ import annotations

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
    returns,
    settings,
    siblings,
    stubs,
    traces,
    usage,
    wording,
)
from typewright.annotator.model.evidence import EvidenceKind, Proposal
from typewright.annotator.model.plan import Confidence, Slot

STATED, ARRIVES, NEEDS, GUESS = EvidenceKind
LOW, MEDIUM, HIGH = Confidence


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


RANKED = (
    Source("settings", STATED, "parameters", HIGH, settings.propose),
    Source("stubs", STATED, "both", HIGH, stubs.propose),
    Source("dunders", STATED, "both", HIGH, dunders.propose),
    Source("bases", STATED, "both", MEDIUM, bases.propose),
    Source("attributes", STATED, "parameters", MEDIUM, attributes.propose),
    Source("habits", STATED, "both", MEDIUM, habits.propose),
    Source("docstring", STATED, "both", MEDIUM, docstring.propose),
    Source("guards", STATED, "parameters", MEDIUM, guards.propose),
    Source("returns", ARRIVES, "results", HIGH, returns.propose),
    Source("classes", NEEDS, "parameters", MEDIUM, classes.dispatched_to),
    Source("callers", ARRIVES, "parameters", MEDIUM, callers.all_known),
    Source("traces", ARRIVES, "both", MEDIUM, traces.propose, is_independent=True),
    Source("forwarding", NEEDS, "parameters", MEDIUM, forwarding.to_a_sure_type, most=MEDIUM),
    Source("wording", GUESS, "parameters", LOW, wording.described, is_independent=True),
    Source("classes", NEEDS, "parameters", MEDIUM, classes.named_and_used, is_independent=True),
    Source("callers", ARRIVES, "parameters", LOW, callers.some_known),
    Source("usage", NEEDS, "parameters", MEDIUM, usage.propose, is_independent=True),
    Source("classes", NEEDS, "parameters", MEDIUM, classes.base_of_tested),
    Source("classes", NEEDS, "parameters", LOW, classes.used_as),
    Source("attributes", NEEDS, "parameters", LOW, attributes.like_other_values),
    Source("siblings", GUESS, "both", LOW, siblings.propose),
    Source("names", GUESS, "parameters", LOW, names.propose),
    Source("attributes", GUESS, "parameters", LOW, attributes.like_its_namesake),
    Source("classes", GUESS, "parameters", LOW, classes.named),
    Source("forwarding", NEEDS, "parameters", LOW, forwarding.propose),
    Source("wording", GUESS, "both", LOW, wording.propose, is_independent=True),
    Source("defaults", ARRIVES, "parameters", MEDIUM, defaults.propose, is_independent=True),
    Source("usage", NEEDS, "parameters", LOW, usage.in_outline),
    Source("returns", ARRIVES, "results", MEDIUM, returns.of_any_generator),
)
SOURCES = tuple(dict.fromkeys(source.name for source in RANKED))
# These plan whole signatures and declare new names, so they stand outside the list.
EVIDENCE_NAMES = ("decorators", *SOURCES, "kwargs", "overloads", "generics")
