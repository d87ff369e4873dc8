"""The type of one key of a ``**kwargs``, from the same evidence as a parameter's."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from typewright import types
from typewright.annotator.documented.documentation import tidied
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.documented.sharpening import sharpened
from typewright.annotator.evidence.attributes import stored_as
from typewright.annotator.evidence.defaults import telling
from typewright.annotator.evidence.forwarding import forwarded
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.evidence.settings import parameter_types
from typewright.annotator.evidence.wording import by_name
from typewright.annotator.inference.parameters.checks import Tests, tests_of
from typewright.annotator.inference.parameters.implied import implied_by_all
from typewright.annotator.inference.parameters.reads import with_copies
from typewright.index.mentions import Mention
from typewright.index.symbols import Function
from typewright.types import NONE, Named, Type
from typewright.types.widening import widen


def key_type(
    knowledge: Knowledge,
    function: Function,
    key: str,
    reads: Sequence[ast.expr],
    defaults: Sequence[ast.expr],
    passed: Sequence[Mention] = (),
) -> Type | None:
    """``reads`` give the key's value, ``defaults`` are their fallbacks, and callers give it ``passed``."""
    reads = with_copies(function, reads)
    # A path that returns before it looks for the key has no use for any value of it.
    tests = tests_of(knowledge, function, reads, start=min((read.lineno for read in reads), default=0))
    fallbacks = [found for node in defaults if (found := knowledge.infer_exactly(function, node))]
    found = (
        knowledge.cached(parameter_types).get(key)
        or _documented(knowledge, function, key, defaults, tests)
        or _from_code(knowledge, function, key, reads, tests)
        or next(filter(None, map(telling, fallbacks)), None)
        or (None if tests.handled else _from_callers(knowledge, key, passed) or by_name(key))
    )
    for value in fallbacks if found else ():
        if found and knowledge.is_disjoint(value, found) and not (value == NONE and tests.demanded):
            found = widen(knowledge, found, value)
    if found and NONE in tests.handled and not tests.demanded:
        found = types.union([found, NONE])
    return found if found and found != NONE and knowledge.can_spell(function, found) else None


def _from_callers(knowledge: Knowledge, key: str, passed: Sequence[Mention]) -> Type | None:
    """The one class that they all pass. A container or a vague name says too little about other callers."""
    match [*{knowledge.infer(scope, value) for scope, value in passed} - {NONE}]:
        case [Named(args=()) as found] if key not in VAGUE_NAMES:
            return found
    return None


def _documented(
    knowledge: Knowledge, function: Function, key: str, defaults: Sequence[ast.expr], tests: Tests
) -> Type | None:
    documentation = knowledge.documentation
    entry = documentation.keywords(function).get(key) or documentation.extras(function).get(key)
    if entry is None or entry.type is None:
        return None
    return sharpened(knowledge, function, key, entry.type, entry.text, next(iter(defaults), None), tests)


def _from_code(
    knowledge: Knowledge, function: Function, key: str, reads: Sequence[ast.expr], tests: Tests
) -> Type | None:
    if set(tests.demanded) - {NONE}:
        return tidied(types.union(tests.demanded), is_input=True)
    mentions: list[Mention] = [(function, read) for read in reads]
    stored = next(filter(None, (stored_as(knowledge, function, read) for read in reads)), None)
    passed = None if tests.handled else forwarded(knowledge, function, key, mentions)
    implied = None if tests.handled else implied_by_all(knowledge, mentions)
    return stored or (passed.type if passed else implied)
