"""Places a proposal for a parameter between its two bounds: what arrives, and what the code needs."""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.aliases import generically_aliased
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import is_vague
from typewright.annotator.evidence.wording import by_name, is_duration, is_measure
from typewright.annotator.inference import flow
from typewright.annotator.inference.narrowing import narrowed
from typewright.annotator.inference.parameters.arrivals import Origin, arrivals, passed
from typewright.annotator.inference.parameters.checks import tests_of, tests_of_slot, unchecked_reads
from typewright.annotator.inference.parameters.generalising import MAX_MEMBERS
from typewright.annotator.inference.parameters.implied import (
    called_as,
    meets_floats,
    needs_an_integer,
    takes_any_path,
)
from typewright.annotator.inference.parameters.items import item_of
from typewright.annotator.inference.parameters.needs import (
    can_be_none,
    converters,
    has,
    has_all,
    needed_by,
    needs,
    receiver_of,
    supports,
)
from typewright.annotator.inference.parameters.reads import (
    all_reads,
    has_text_keys,
    inner_reads,
    reads_of,
    untouched_reads,
)
from typewright.annotator.inference.parameters.roles import has_sentinel, is_hook
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.model.evidence import EvidenceKind, Proposal
from typewright.annotator.model.plan import Slot
from typewright.annotator.solve.lower_bound import admitting_arrivals
from typewright.annotator.solve.samples import from_sample, without_test_data
from typewright.annotator.solve.upper_bound import as_general_as_allowed, as_its_receiver_takes
from typewright.index.bodies import parent
from typewright.index.symbols import Function, Kind, Parameter
from typewright.types import NONE, Named, Type, union
from typewright.types.widening import MUTABLE_MAPPING, unrelated_kinds

_COLLECTIONS = (types.LIST, types.SET, types.TUPLE, types.SEQUENCE, types.ITERABLE)
# A `Path` would drop the trailing separator that these may depend on.
_PARTS_OF_A_PATH = ("pattern", "prefix", "suffix")
_ANY_OF_MANY = (types.OBJECT, types.ITERABLE, types.SEQUENCE, types.abstract("Hashable"))
_FROM_VALUES = (EvidenceKind.PASSED, EvidenceKind.SAMPLE)
_GENERALISED = (EvidenceKind.DOCUMENTED, EvidenceKind.SAMPLE, EvidenceKind.NEEDS, EvidenceKind.GUESS)


def fitted_parameter(
    knowledge: Knowledge, parameter: Parameter, proposal: Proposal, kind: EvidenceKind
) -> Proposal | None:
    """None where no type between the bounds follows from the proposal."""
    slot = Slot(parameter.function, parameter.name)
    start = None if _is_beyond_us(knowledge, slot, kind) else _start(knowledge, slot, proposal.type, kind)
    fitted = admitting_arrivals(knowledge, slot, proposal._replace(type=start), kind) if start else None
    if fitted is None or fitted.type == NONE:
        return None
    found = fitted.type
    if not kind.is_stated and not _is_coherent(knowledge, parameter, found, kind):
        return None
    is_open = knowledge.visibility.is_public(slot.function) and not knowledge.cached(is_hook, slot.function)
    found = union(_with_details(knowledge, slot, member, kind) for member in types.members(found))
    if kind in (EvidenceKind.SAMPLE, EvidenceKind.NEEDS, EvidenceKind.GUESS) and knowledge.observed(slot):
        found = without_test_data(knowledge, slot, found)
    if is_open and kind in _GENERALISED and not parameter.is_variadic:
        found = as_general_as_allowed(knowledge, slot, found, kind)
    if is_open and not kind.is_stated:
        found = as_its_receiver_takes(knowledge, slot, found)
    return fitted._replace(type=generically_aliased(knowledge, slot.function, found))


def _is_beyond_us(knowledge: Knowledge, slot: Slot, kind: EvidenceKind) -> bool:
    """Whether its name, the docstring or a converter admits values that we cannot name."""
    if kind.is_stated or _is_caught(knowledge, slot):
        return False
    if _stands_for_anything(knowledge, slot):
        return True
    if kind is not EvidenceKind.PASSED and not all(
        map(knowledge.type_of, knowledge.cached(converters, slot))
    ):
        return True
    if kind not in _FROM_VALUES and knowledge.documentation.unresolved(slot):
        return True
    is_told_apart = kind in _FROM_VALUES and uses_of(knowledge, slot).branches
    return knowledge.documentation.says_more(slot) and not is_told_apart


def _is_caught(knowledge: Knowledge, slot: Slot) -> bool:
    """``except`` takes a class or a tuple of them, and nothing else."""
    return any(isinstance(parent(read), ast.ExceptHandler) for _, read in knowledge.cached(all_reads, slot))


def _stands_for_anything(knowledge: Knowledge, slot: Slot) -> bool:
    """Whether a ``value`` or a ``default`` comes from code that we cannot see, and goes on to more of it."""
    if not is_vague(slot.name) or not uses_of(knowledge, slot).escapes:
        return False
    is_used = any(needed_by(read) for read in knowledge.cached(untouched_reads, slot))
    is_any = slot.name in ("obj", "object") and knowledge.visibility.is_public(slot.function)
    return not is_used and (is_any or passed(knowledge, slot).has_unknown)


def _start(knowledge: Knowledge, slot: Slot, type_: Type, kind: EvidenceKind) -> Type | None:
    """The part of the proposal that holds for every caller."""
    assert slot.parameter is not None
    is_nameless = knowledge.default_type(slot.parameter) in (None, types.OBJECT)
    if is_nameless and knowledge.cached(has_sentinel, slot.parameter) and type_ != types.OBJECT:
        return None  # no annotation but `object` would admit the default
    if kind is EvidenceKind.SAMPLE:
        return from_sample(knowledge, slot, type_)
    if kind is EvidenceKind.DOCUMENTED:
        return _as_meant(knowledge, slot, type_)
    if kind not in (EvidenceKind.NEEDS, EvidenceKind.GUESS):
        return type_
    if knowledge.cached(is_hook, slot.function) and types.is_a(types.without_none(type_), *_ANY_OF_MANY):
        return None  # every override would have to accept all of it
    return type_ if supports(knowledge, slot, type_) else None


def _as_meant(knowledge: Knowledge, slot: Slot, documented: Type) -> Type:
    """Reads a docstring's loose wording in the way that the body allows."""
    entry, default = knowledge.documentation.of(slot), slot.parameter and slot.parameter.default
    if entry is None:
        return documented
    # `Optional[int]` beside a default of 2 only says that it may be left out.
    has_value = default is not None and getattr(default, "value", 0) is not None
    if has_value and "None" not in f"{entry.phrase} {entry.text}" and not can_be_none(knowledge, slot):
        documented = types.without_none(documented)
    # In `list of str or int`, the `int` is an item if the body always loops.
    first, *rest = types.members(documented)
    is_looped_over = rest and "__iter__" in knowledge.cached(needs, slot) and " of " in entry.phrase
    is_looped_over = is_looped_over and not uses_of(knowledge, slot).branches
    if is_looped_over and isinstance(first, Named) and types.is_a(first, *_COLLECTIONS) and first.args:
        items = [each for each in rest if each != NONE and not supports(knowledge, slot, each)]
        wider = first.of(union([first.args[0], *items]), *first.args[1:])
        return union([wider, *(each for each in rest if each not in items)])
    return documented


def _is_coherent(knowledge: Knowledge, parameter: Parameter, type_: Type, kind: EvidenceKind) -> bool:
    """Whether an inferred type is more than a list of what happens to arrive."""
    slot, members = Slot(parameter.function, parameter.name), types.members(types.without_none(type_))
    if len(types.members(types.widened(union(members)))) > MAX_MEMBERS:
        return False
    if kind is not EvidenceKind.PASSED and _lacks_a_tested_attribute(knowledge, slot, members):
        return False
    if kind is not EvidenceKind.PASSED and _takes_more_on_an_early_path(knowledge, slot, type_):
        return False
    if _is_only_a_shortcut(knowledge, slot, type_) or (len(members) > 1 and _goes_by_position(parameter)):
        return False
    is_told_apart = uses_of(knowledge, slot).branches
    if knowledge.cached(is_hook, slot.function):  # each override would have to tell them apart
        is_told_apart = knowledge.cached(tests_of_slot, slot).asks_for_class
    if len(members) < 2 or is_told_apart or _is_caught(knowledge, slot):
        return True
    # Unrelated types go together only where the body, the default or the description tells them apart.
    own = (Origin.DEFAULT, Origin.TESTED)
    expected = [types.widened(each.type) for each in arrivals(knowledge, slot) if each.origin in own]
    expected += filter(None, [knowledge.documentation.described(slot)[0]])
    unexpected = [m for m in members if not expected or knowledge.is_disjoint(m, union(expected))]
    return unrelated_kinds(knowledge, union(unexpected)) < 2


def _takes_more_on_an_early_path(knowledge: Knowledge, slot: Slot, type_: Type) -> bool:
    """Whether a first branch returns what a function for many kinds of value makes of it.

    What the rest of the body needs is then no bound.
    """
    first = next(iter(knowledge.cached(untouched_reads, slot)), None)
    statement = first and flow.statement_of(first)
    if first is None or not isinstance(statement, ast.Return) or parent(statement) is slot.function.node:
        return False
    taker = receiver_of(knowledge, slot, first)
    if taker is None or not knowledge.cached(tests_of_slot, taker).asks_for_class:
        return False
    return not knowledge.is_assignable(knowledge.type_of(taker) or types.OBJECT, types.union([type_, NONE]))


def _lacks_a_tested_attribute(knowledge: Knowledge, slot: Slot, members: tuple[Type, ...]) -> bool:
    """Whether a branch under ``hasattr`` is for some kind of value that the type leaves out."""
    for read in knowledge.cached(reads_of, slot):
        match parent(read):
            case ast.Call(ast.Name("hasattr"), [_, ast.Constant(str(name))]):
                classes = filter(None, map(knowledge.annotations.class_of, members))
                own = (cls for cls in classes if not cls.module.is_dependency)
                heirs = (heir for cls in own for heir in knowledge.index.hierarchy.subclasses(cls))
                is_had = any(has_all(knowledge, slot, member, frozenset({name})) for member in members)
                if not is_had and not any(has(knowledge, heir, name) for heir in heirs):
                    return True
    return False


def _is_only_a_shortcut(knowledge: Knowledge, slot: Slot, type_: Type) -> bool:
    """Whether the body tests for all of the type, and does something else with other values."""
    plain = types.without_none(type_)
    inner = tests_of(knowledge, slot.function, [read for _, read in inner_reads(slot.function, slot.name)])
    if plain in inner.handled:
        return True
    tested = [each for each in knowledge.cached(tests_of_slot, slot).handled if each != NONE]
    if not tested or not knowledge.is_assignable(plain, union(tested)):
        return False
    reads = [read for read in unchecked_reads(knowledge, slot) if not _only_complains(read)]
    if len(types.members(plain)) == 1:
        return bool(reads)
    for read in reads:
        left: Type | None = plain
        for test, outcome in flow.known_outcomes(read):
            left = narrowed(knowledge, slot.function, slot.name, left, test, outcome)
        if left == types.NEVER:
            return True
    return False


def _only_complains(read: ast.expr) -> bool:
    return isinstance(flow.statement_of(read), ast.Raise) or isinstance(parent(read), ast.Compare)


def _goes_by_position(parameter: Parameter) -> bool:
    """Whether it is a ``*args`` that is taken apart, so that each part would be the whole union."""
    reads = parameter.function.body.loads.get(parameter.name, ())
    for read in reads if parameter.kind is Kind.VAR_POSITIONAL else ():
        match parent(read):
            case ast.Subscript(_, ast.Constant() | ast.Slice()) | ast.Assign([ast.Tuple() | ast.List()]):
                return True
    return False


def _with_number_defaults(function: Function) -> list[str]:
    defaults = {name: getattr(each.default, "value", None) for name, each in function.parameters.items()}
    return [name for name, value in defaults.items() if type(value) in (int, float)]


def _with_details(knowledge: Knowledge, slot: Slot, member: Type, kind: EvidenceKind) -> Type:
    """Adds what the body shows: keys, items, a callback's arguments, floats and paths."""
    if member in (types.DICT, types.MAPPING, MUTABLE_MAPPING) and isinstance(member, Named):
        return member.of(types.STR, types.ANY) if knowledge.cached(has_text_keys, slot) else member
    if member in _COLLECTIONS and isinstance(member, Named) and (item := item_of(knowledge, slot)):
        return member.of(item, *[types.ELLIPSIS] * (member == types.TUPLE))
    if member == types.CALLABLE:
        return called_as(knowledge, slot)
    if member == types.INT and (not kind.is_stated or kind is EvidenceKind.DOCUMENTED):
        entry = knowledge.documentation.of(slot)
        is_fraction = is_duration(slot.name, entry.text if entry else "")
        if not kind.is_stated:
            named = by_name(slot.name)
            if knowledge.visibility.is_public(slot.function):
                is_fraction |= is_measure(slot.name, _with_number_defaults(slot.function))
            is_fraction |= named == types.FLOAT or (named != types.INT and meets_floats(knowledge, slot))
        return types.FLOAT if is_fraction and not needs_an_integer(knowledge, slot) else member
    is_text = kind.is_stated or slot.name.endswith(_PARTS_OF_A_PATH)
    if member == types.STR and not is_text and takes_any_path(knowledge, slot):
        return union([member, types.PATH_LIKE.of(types.STR)])
    return member
