"""What a sample of callers and tests may say about a parameter whose other callers we have not seen.

A sample chooses among the types that meet the body's needs. It does not narrow: tests that pass ``type=int``
and ``type=bool`` show that the parameter takes a class, not that it takes those two.
"""

from __future__ import annotations

import ast

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.callers import has_only_known_callers
from typewright.annotator.evidence.classes import as_named, is_named_after
from typewright.annotator.evidence.defaults import telling
from typewright.annotator.evidence.forwarding import is_only_handed_on
from typewright.annotator.evidence.names import VAGUE_NAMES, is_vague
from typewright.annotator.evidence.wording import suits
from typewright.annotator.inference.calls import STANDARD_ATTRIBUTES
from typewright.annotator.inference.parameters.arrivals import fallbacks, passed
from typewright.annotator.inference.parameters.checks import tests_of_slot
from typewright.annotator.inference.parameters.items import (
    ANY_COLLECTION,
    is_one_of_the_tests,
    is_passed_by_project,
    items_matter,
)
from typewright.annotator.inference.parameters.needs import has_all
from typewright.annotator.inference.parameters.reads import all_reads
from typewright.annotator.inference.parameters.roles import has_sentinel, is_hook
from typewright.annotator.inference.parameters.uses import Demand, uses_of
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.symbols import Class, last_name
from typewright.types import ANY, ELLIPSIS, NONE, Named, Type, union
from typewright.types.widening import COLLECTIONS, MAPPINGS

_INVARIANT = (types.LIST, types.SET, types.DICT)
_OF_CONTAINERS = frozenset({"__getitem__", "__len__"})
_NUMBERS = (types.BOOL, types.INT, types.FLOAT)
_PLAIN_CLASSES = (*_NUMBERS, types.STR, types.BYTES, types.TUPLE, *_INVARIANT)
# With fewer attributes of its own, any class that has them would do.
_ATTRIBUTES_OF_ONE_CLASS = 2
_TAKING_TUPLES = ("startswith", "endswith", "isinstance", "issubclass")


def from_sample(knowledge: Knowledge, slot: Slot, sample: Type) -> Type | None:
    """None where the sample is no more than what some callers happen to pass."""
    uses, is_public = uses_of(knowledge, slot), knowledge.visibility.is_public(slot.function)
    # What a private function gets from an unknown value may have come from any user.
    is_open = passed(knowledge, slot).has_unknown or not knowledge.cached(
        has_only_known_callers, slot.function
    )
    is_tested = set(knowledge.cached(tests_of_slot, slot).handled) - {NONE}
    if is_public and is_only_handed_on(knowledge, slot):
        return None
    if is_open and slot.name in VAGUE_NAMES and not (uses.attributes or is_tested or uses.computes):
        return None
    members = [m for m in types.members(sample) if not _is_stand_in(knowledge, slot, m, is_public)]
    if not uses.branches and uses.attributes & _OF_CONTAINERS:
        members = [m for m in members if has_all(knowledge, slot, m, uses.attributes & _OF_CONTAINERS)]
    if not members:
        return None
    if uses.demand < Demand.USED and not uses.branches:
        is_one_type = len(types.members(types.widened(union(members)))) == 1
        if is_open and not (is_one_type and _agrees(knowledge, slot, types.widened(members[0]))):
            return None
    if not is_public:
        return union(
            without_habits(knowledge, slot, each) if is_open and types.arguments(each) else each
            for each in members
        )
    if uses.attributes == {"__call__"} and not uses.branches:
        members = [m if _is_more_than_callable(knowledge, slot, m) else types.CALLABLE for m in members]
    if any(_is_one_of_many(knowledge, slot, member) for member in members):
        return None
    return union(without_habits(knowledge, slot, member) for member in members)


def _is_stand_in(knowledge: Knowledge, slot: Slot, member: Type, is_public: bool) -> bool:
    """Users pass neither a sentinel nor an instance of a private class."""
    parameter, cls = slot.parameter, knowledge.annotations.class_of(member)
    if parameter is None or cls is None or cls.module.is_dependency:
        return False
    if knowledge.cached(has_sentinel, parameter) and member == knowledge.default_type(parameter):
        return True
    return is_public and cls.name.startswith("_") and not knowledge.visibility.is_public(cls)


def _agrees(knowledge: Knowledge, slot: Slot, member: Type) -> bool:
    """Whether the parameter's name, default or description suggests the same type."""
    assert slot.parameter is not None
    default, described = knowledge.default_type(slot.parameter), knowledge.documentation.described(slot)[0]
    scalars = filter(telling, fallbacks(knowledge, slot))
    for hint in filter(None, (default and types.widened(default), described, *scalars)):
        if hint != NONE and not knowledge.is_disjoint(member, hint):
            return True
    if member == types.BOOL and not is_vague(slot.name):
        return True
    is_plural = slot.name.endswith("s") and types.is_a(member, *COLLECTIONS, *MAPPINGS)
    return is_plural or _is_named_so(knowledge, slot.name, member)


def _is_named_so(knowledge: Knowledge, name: str, member: Type) -> bool:
    outline = member.of() if isinstance(member, Named) else member
    if any(knowledge.is_assignable(outline, each) for each in suits(name)):
        return True
    made = types.arguments(member)[:1] if types.is_a(member, types.TYPE) else ()
    classes = filter(None, map(knowledge.annotations.class_of, made or [member]))
    return any(is_named_after(knowledge, name, cls) for cls in classes)


def _is_more_than_callable(knowledge: Knowledge, slot: Slot, member: Type) -> bool:
    """A class that is not built in is passed for its instances, where ``int`` is passed as a function."""
    made = types.arguments(member)[:1] if types.is_a(member, types.TYPE) else ()
    return any(not _is_plain_class(types.TYPE.of(each)) for each in made) or _is_named_so(
        knowledge, slot.name, member
    )


def _is_one_of_many(knowledge: Knowledge, slot: Slot, member: Type) -> bool:
    """Whether it is just one class with the few attributes that the body uses, which users' own have too."""
    cls, uses = knowledge.annotations.class_of(member), uses_of(knowledge, slot)
    if cls is None or cls.module.is_dependency or uses.limits or uses.branches:
        return False
    if is_named_after(knowledge, slot.name, cls) or slot.function.owner in knowledge.index.hierarchy.mro(cls):
        return False
    own = uses.attributes - STANDARD_ATTRIBUTES
    if not own:
        is_the_only_one = not passed(knowledge, slot, with_tests=False).has_unknown
        return not (is_the_only_one and is_passed_by_project(knowledge, slot, member))
    is_particular = len(own) >= _ATTRIBUTES_OF_ONE_CLASS or any(name[0] == "_" != name[1] for name in own)
    return not is_particular and not _has_relatives(knowledge, cls)


def _has_relatives(knowledge: Knowledge, cls: Class) -> bool:
    hierarchy = knowledge.index.hierarchy
    return any(hierarchy.subclasses(each) for each in hierarchy.mro(cls) if not each.module.is_dependency)


def without_habits(knowledge: Knowledge, slot: Slot, member: Type) -> Type:
    """Drops the type arguments that only describe the sample."""
    member = types.transformed(member, lambda part: types.TYPE if _is_plain_class(part) else part)
    if member == types.STR and ANY_COLLECTION.fullmatch(slot.name):
        return types.SEQUENCE
    if not isinstance(member, Named) or not member.args:
        return member
    if types.is_a(member, *MAPPINGS):
        key, value = member.args
        value = ANY if value in _NUMBERS else _item(knowledge, slot, member, value)
        return member.of() if key == value == ANY else member.of(key, value)
    if types.is_a(member, types.TUPLE):
        if set(member.args) <= {types.TYPE, ELLIPSIS}:
            return member.of(types.TYPE, ELLIPSIS)
        if ELLIPSIS not in member.args or _needs_a_tuple(knowledge, slot):
            return member
        member = types.SEQUENCE.of(member.args[0])
    if not types.is_a(member, *COLLECTIONS):
        return member
    item = _item(knowledge, slot, member, member.args[0])
    return member.of() if item == ANY else member.of(item)


def _item(knowledge: Knowledge, slot: Slot, container: Named, item: Type) -> Type:
    singular, kinds = slot.name.removesuffix("s"), types.members(types.widened(item))
    if len(kinds) > 1 and types.is_a(container, *_INVARIANT, *MAPPINGS):
        return ANY  # a `list[int | str]` would refuse a `list[str]`
    if _is_named_so(knowledge, singular, kinds[0]) and not ANY_COLLECTION.fullmatch(slot.name):
        return as_named(knowledge, slot._replace(name=singular), item, check=False)
    if is_one_of_the_tests(knowledge, slot, item) or knowledge.cached(is_hook, slot.function):
        return item if is_passed_by_project(knowledge, slot, item) else ANY
    are_words = item == types.STR and singular != slot.name and singular not in VAGUE_NAMES
    return item if are_words or items_matter(knowledge, slot) else ANY


def without_test_data(knowledge: Knowledge, slot: Slot, type_: Type) -> Type:
    """Containers inside containers have the shape of one test's document, whichever evidence they came by."""

    def is_data(item: Type) -> bool:
        nested = [m for m in types.members(item) if types.is_a(m, types.LIST, *MAPPINGS)]
        is_deep = any(types.is_a(each, *MAPPINGS) and types.arguments(each) for each in nested)
        is_mixed = bool(nested) and len(types.members(types.without_none(item))) > 1
        return (is_deep or is_mixed) and not is_passed_by_project(knowledge, slot, item)

    def plainer(member: Type) -> Type:
        if not isinstance(member, Named) or not types.is_a(member, *COLLECTIONS, *MAPPINGS):
            return member
        return member.of(*(ANY if is_data(each) else each for each in member.args))

    return union(map(plainer, types.members(type_)))


def _needs_a_tuple(knowledge: Knowledge, slot: Slot) -> bool:
    """Whether it is added to another, put in a format, used as a key or told from other values."""
    holders = [parent(read) for _, read in knowledge.cached(all_reads, slot)]
    if any(isinstance(each, ast.Call) and last_name(each) in _TAKING_TUPLES for each in holders):
        return True
    is_used_so = any(isinstance(each, ast.BinOp | ast.Compare | ast.Return | ast.Tuple) for each in holders)
    return is_used_so or bool(set(knowledge.cached(tests_of_slot, slot).handled) - {NONE})


def _is_plain_class(type_: Type) -> bool:
    held = types.arguments(type_) if types.is_a(type_, types.TYPE) else ()
    return any(types.is_a(each, *_PLAIN_CLASSES) for arg in held for each in types.members(arg))
