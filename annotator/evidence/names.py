"""The type that parameters of the same name have elsewhere. The nearer they are, the fewer are needed."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable

from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.parameters.needs import supports
from typewright.annotator.inference.parameters.reads import is_only_converted
from typewright.annotator.inference.votes import majority
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.symbols import Module
from typewright.types import ITERABLE, NONE, OBJECT, Literal, Type, abstract, alternatives
from typewright.types.printing import describe

# For each group below: where it is held, the fewest votes, and the least share of them.
_RULES = (
    ("class", 1, 0.8),
    ("module", 2, 0.8),
    ("package", 3, 0.9),
    ("project", 3, 0.9),
    ("project", 5, 0.9),
    ("project, going by its last word", 10, 0.95),
)
# These describe what one function does with a value, not the value.
_SAYING_LITTLE = (OBJECT, ITERABLE, abstract("Hashable"))
_MIN_OVERALL = 0.5
_MIN_NAMES, _MIN_CONSISTENCY = 20, 0.75
# These stand for anything at all, or for another object of the method's own kind.
VAGUE_NAMES = frozenset(
    "arg argument const data default elem element item json k key lhs o obj object other result rhs v val "
    "value".split()
)


def is_vague(name: str) -> bool:
    """Whether it says nothing of the type: ``value``, and also ``flag_value``."""
    return name.rpartition("_")[2] in VAGUE_NAMES


def propose(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    if slot.parameter is None or slot.parameter.is_variadic or slot.name in VAGUE_NAMES:
        return None
    documented = knowledge.documentation.of(slot)
    # A docstring's type that cannot be written still rules out a guess from other functions.
    if (documented and documented.phrase) or not knowledge.cached(names_are_telling):
        return None
    if is_only_converted(knowledge, slot):
        return None
    default = knowledge.default_type(slot.parameter)
    everywhere = knowledge.tally(_groups, slot.name)
    for group, (place, fewest, share) in zip(_groups(knowledge, slot), _RULES, strict=True):
        votes = knowledge.without_own_vote(knowledge.tally(_groups, group), slot) if group else {}
        found = majority(votes, fewest, share)
        if (
            not found
            or found in _SAYING_LITTLE
            or getattr(found, "module", "") == "_typeshed"  # such as `SupportsWrite`
            or (default and default != NONE and knowledge.is_disjoint(default, found))
        ):
            continue
        if default in (None, NONE) and all(isinstance(m, Literal) for m in alternatives(found)):
            continue  # choices belong to one function's family
        if place != "class" and everywhere.get(found, 0) < _MIN_OVERALL * sum(everywhere.values()):
            continue  # a name such as `value` means something else wherever it is
        if (found := knowledge.rebind_to_scope(slot.function, found, slot.function)) and supports(
            knowledge, slot, found
        ):
            return Proposal(found, f"`{slot.name}` is {describe(found)} elsewhere in the {place}")
    return None


def names_are_telling(knowledge: Knowledge) -> bool:
    """False where the project's own docstrings give parameters of one name all sorts of types."""
    phrases: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for module in knowledge.index.modules:
        for name, key in _phrases(knowledge, module):
            phrases[name][key] += 1
    shares = [max(tally.values()) / tally.total() for tally in phrases.values() if tally.total() > 2]
    return len(shares) < _MIN_NAMES or sum(shares) >= _MIN_CONSISTENCY * len(shares)


def _phrases(knowledge: Knowledge, module: Module) -> list[list[str]]:
    slots = (Slot(f, parameter.name) for f in module.functions if f.docstring for parameter in f.arguments)
    return [
        [slot.name, "|".join(sorted(key))]
        for slot in slots
        if (key := knowledge.documentation.phrase_key(slot))
    ]


def is_wider_elsewhere(knowledge: Knowledge, slot: Slot, type_: Type) -> bool:
    """Whether most parameters of this name take more than that type."""
    tally = knowledge.tally(_groups, slot.name)
    wider = sum(count for vote, count in tally.items() if len(alternatives(vote)) > 1 and vote != type_)
    return 2 * wider > sum(tally.values())


def _groups(knowledge: Knowledge, slot: Slot) -> list[Hashable]:
    function, parameter = slot.function, slot.parameter
    if slot.name == RETURN or parameter is None:
        return []
    name, default = slot.name, parameter.default
    return [
        function.owner and (name, function.owner),
        (name, function.module),
        (name, function.module.name.rpartition(".")[0]),
        (name, type(default.value).__name__) if isinstance(default, ast.Constant) else None,
        name,
        None if (last := name.rpartition("_")[2]) in VAGUE_NAMES else (last,),
    ]
