"""A parameter is an instance of the class that it is named after, or that alone has the attributes it is
used for. ``ctx`` abbreviates ``Context``, and ``formatter`` is the last word of ``HelpFormatter``."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from typewright import types
from typewright.annotator.documented.aliases import named_for
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.names import VAGUE_NAMES
from typewright.annotator.inference.calls import STANDARD_ATTRIBUTES
from typewright.annotator.inference.new_names import is_shorthand
from typewright.annotator.inference.parameters.checks import tests_of_slot, unchecked_reads
from typewright.annotator.inference.parameters.needs import (
    OF_EVERY_OBJECT,
    attributes_of,
    is_converted_to,
    is_used_as,
    needed_by,
    needs,
    supports,
)
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.model.evidence import Proposal
from typewright.annotator.model.plan import Slot
from typewright.index.symbols import Class, Import, Module, last_name
from typewright.types import Type
from typewright.types.class_members import is_protocol
from typewright.types.printing import describe

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_DISPATCHED = re.compile(r"_*[a-z]+_([A-Z]\w*)")
_OF_CONTAINERS = frozenset([*dir(str), *dir(list), *dir(dict), "__call__"])
_SAME_KIND = frozenset("other rhs lhs".split())
# Shorter names abbreviate too many things.
_MIN_ABBREVIATION = 3
# One attribute may as well be that of a protocol.
_MIN_ATTRIBUTES = 2
_MARKS_A_BASE = frozenset("abc base interface mixin".split())
_ERROR_NAMES = frozenset("e err error exc exception".split())


def dispatched_to(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """A visitor's ``visit_Name`` is found by the class of its first argument."""
    function = slot.function
    named = function.owner and _DISPATCHED.fullmatch(function.name)
    if not named or function.arguments[0] is not slot.parameter or function.arguments[0].is_variadic:
        return None
    classes = [cls for cls in knowledge.cached(_by_name).get(_folded(named[1]), ()) if cls.name == named[1]]
    homes = knowledge.cached(_dispatch_homes, function.owner)
    cls = max(classes, key=lambda each: homes[each.module], default=None)
    return _proposal(knowledge, cls, f"`{function.name}` is called for `{{}}`") if cls else None


def _dispatch_homes(knowledge: Knowledge, visitor: Class) -> Counter[Module]:
    """How many of the classes that the visitor's methods name each module has."""
    names = (named[1] for name in visitor.bindings if (named := _DISPATCHED.fullmatch(name)))
    return Counter(cls.module for name in names for cls in knowledge.cached(_by_name).get(_folded(name), ()))


def is_named_after(knowledge: Knowledge, name: str, cls: Class, *, alone: bool = False) -> bool:
    """Whether the name ends in the last word of the class or, unless ``alone``, of one of its bases."""
    last = name.strip("_").rpartition("_")[2].lower()
    for each in [cls] if alone else knowledge.index.hierarchy.mro(cls):
        words = [word.lower() for word in _WORD.findall(each.name) if word.lower() not in _MARKS_A_BASE]
        if (
            words
            and each.name != "object"
            and (_abbreviates(last, words[-1]) or _folded(name) == _folded(each.name))
        ):
            return True
    return last in _ERROR_NAMES and any(
        each.name == "Exception" for each in knowledge.index.hierarchy.mro(cls)
    )


def as_named(knowledge: Knowledge, slot: Slot, type_: Type, *, check: bool = True) -> Type:
    """The base class that the parameter is named after: an ``adapter`` that gets an ``HTTPAdapter``
    takes any."""
    cls = knowledge.annotations.class_of(type_)
    line = knowledge.index.hierarchy.mro(cls) if cls else []
    namesakes = [
        each for each in reversed(line) if each in _namesakes(knowledge, slot) and each.name[0] != "_"
    ]
    namesakes.sort(key=lambda each: _folded(each.name) != _folded(slot.name))
    if slot.name in _ERROR_NAMES:
        namesakes = [each for each in line if each.full_name == "builtins.Exception"]
    bases = (knowledge.annotations.of_symbol(each) if each is not cls else type_ for each in namesakes)
    return next((base for base in bases if base and (not check or supports(knowledge, slot, base))), type_)


def named_and_used(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    wanted, own = knowledge.cached(needs, slot) - OF_EVERY_OBJECT, slot.function.owner
    if not wanted or _is_variadic(slot):
        return None
    if slot.name in _SAME_KIND and own and is_used_as(knowledge, slot, own):
        return _proposal(knowledge, own, "it is used as another `{}`")
    fitting = [cls for cls in _namesakes(knowledge, slot) if wanted <= knowledge.cached(attributes_of, cls)]
    exact = [cls for cls in fitting if _folded(cls.name) == _folded(slot.name)]
    handled = [
        cls for cls in fitting if cls not in exact and _folded(cls.name) in _folded(slot.function.name)
    ]
    cls = _only_root(knowledge, handled or exact or fitting)
    if cls is None or not (
        is_used_as(knowledge, slot, cls) or (cls in exact and "_" in slot.name.strip("_"))
    ):
        return None
    return _proposal(knowledge, cls, "it is named after `{}`, and used as one")


def used_as(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    wanted = (knowledge.cached(needs, slot) or uses_of(knowledge, slot).attributes) - OF_EVERY_OBJECT
    telling = wanted - STANDARD_ATTRIBUTES
    named = [name for name in wanted if not name.startswith("__")]
    if len(named) < _MIN_ATTRIBUTES or 2 * len(telling) < len(wanted) or _is_variadic(slot):
        return None
    match [each for each in classes_with(knowledge, wanted) if not _is_being_made(slot, each)]:
        case [cls]:
            return _proposal(knowledge, cls, "only `{}` has the attributes that it is used for")
    return None


def classes_with(knowledge: Knowledge, wanted: frozenset[str]) -> list[Class]:
    """The project's classes that have all the attributes, without their subclasses."""
    by_attribute, hierarchy = knowledge.cached(_by_attribute), knowledge.index.hierarchy
    definers = min((by_attribute.get(name, []) for name in sorted(wanted - STANDARD_ATTRIBUTES)), key=len)
    heirs = dict.fromkeys(each for cls in definers for each in (cls, *hierarchy.subclasses(cls)))
    fitting = {cls: None for cls in heirs if wanted <= knowledge.cached(attributes_of, cls)}
    return [cls for cls in fitting if fitting.keys().isdisjoint(hierarchy.mro(cls)[1:])]


def names_a_class(knowledge: Knowledge, name: str) -> bool:
    return name not in VAGUE_NAMES and bool(knowledge.cached(_called, name))


def base_of_tested(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """A value that is tested for a subclass is one of the base class that has what its other uses need."""
    tested = [each for each in knowledge.cached(tests_of_slot, slot).handled if each != types.NONE]
    wanted = {needed_by(read) for read in unchecked_reads(knowledge, slot)} - {""} if tested else set()
    base = (
        knowledge.annotations.class_of(knowledge.common_base(tested))
        if wanted - STANDARD_ATTRIBUTES
        else None
    )
    for cls in reversed(knowledge.index.hierarchy.mro(base)) if base else ():
        if (
            wanted <= knowledge.cached(attributes_of, cls)
            and knowledge.annotations.of_symbol(cls) not in tested
        ):
            return _proposal(knowledge, cls, "it is tested for a subclass of `{}`, and used as one")
    return None


def named(knowledge: Knowledge, slot: Slot) -> Proposal | None:
    """One word, such as ``value``, is the name of too many things to go by alone."""
    if _is_variadic(slot) or slot.name in VAGUE_NAMES:
        return None
    for cls in _namesakes(knowledge, slot) if "_" in slot.name.strip("_") else ():
        is_likely = cls.module is slot.function.module or uses_of(knowledge, slot).attributes
        if is_likely and _folded(cls.name) == _folded(slot.name) and not _is_being_made(slot, cls):
            return _proposal(knowledge, cls, "it is named after `{}`")
    whole = {cls for cls in _namesakes(knowledge, slot) if _abbreviates(slot.name, cls.name.lower())}
    whole = {cls for cls in whole if len(_WORD.findall(cls.name)) == 1 and cls.name.lower() != slot.name}
    if len(whole) == 1 and knowledge.cached(needs, slot) - _OF_CONTAINERS:
        return _proposal(knowledge, whole.pop(), "its name is short for `{}`")
    found = _alias(knowledge, slot)
    return Proposal(found, f"it is named after `{describe(found)}`") if found else None


def _is_being_made(slot: Slot, cls: Class) -> bool:
    return cls is slot.function.owner and slot.function.name == "__init__"


def _is_variadic(slot: Slot) -> bool:
    return slot.parameter is None or slot.parameter.is_variadic


def _proposal(knowledge: Knowledge, cls: Class, reason: str) -> Proposal | None:
    found = knowledge.annotations.of_symbol(cls)
    return Proposal(found, reason.format(cls.name)) if found else None


def _only_root(knowledge: Knowledge, classes: list[Class]) -> Class | None:
    """The class that all the others extend."""
    listed = set(classes)
    roots = [cls for cls in classes if listed.isdisjoint(knowledge.index.hierarchy.mro(cls)[1:])]
    return roots[0] if len(set(roots)) == 1 else None


def _namesakes(knowledge: Knowledge, slot: Slot) -> list[Class]:
    return [] if slot.name in VAGUE_NAMES else knowledge.cached(_called, slot.name)


def _called(knowledge: Knowledge, name: str) -> list[Class]:
    """The classes whose last word is the name's last word, or is abbreviated by it."""
    last = name.strip("_").rpartition("_")[2].lower()
    by_word = knowledge.cached(_by_last_word)
    return [
        *knowledge.cached(_by_name).get(_folded(name), ()),
        *(
            cls
            for word in by_word.get(last[:1], ())
            if _abbreviates(last, word)
            for cls in by_word[last[0]][word]
        ),
    ]


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    has_vowels = not set("aeiou").isdisjoint(short[1:])
    is_short_for = word.startswith(short) or (not has_vowels and all(letter in letters for letter in short))
    return short == word or (len(short) >= _MIN_ABBREVIATION and is_short_for)


def _folded(name: str) -> str:
    return name.lower().replace("_", "")


def _all(knowledge: Knowledge) -> Iterable[Class]:
    """The project's classes that can be named, and those that it imports from typed packages."""
    found: dict[Class, None] = {}
    for module in (module for module in knowledge.index.modules if not module.is_stub):
        found.update(dict.fromkeys(cls for cls in module.classes if not cls.is_local))
        for name, (*_, last) in module.bindings.items():
            if isinstance(last, Import) and name[:1].isupper():
                cls = knowledge.index.lookup(module, name)
                if not isinstance(cls, Class) or cls.module.is_stdlib:
                    continue
                if not knowledge.index.serves_only_types(module, name):
                    found.update(dict.fromkeys(knowledge.index.hierarchy.mro(cls)))
    return [
        cls
        for cls in found
        if not (cls.module.is_stdlib or cls.module.stub or _has_keys_for_attributes(knowledge, cls))
        if not (cls.name.startswith("_") and is_protocol(cls))  # an earlier run may have declared it
    ]


def _has_keys_for_attributes(knowledge: Knowledge, cls: Class) -> bool:
    bases = (base for each in knowledge.index.hierarchy.mro(cls) for base in each.node.bases)
    return "TypedDict" in map(last_name, bases)


def _by_name(knowledge: Knowledge) -> dict[str, list[Class]]:
    found: dict[str, list[Class]] = {}
    for cls in knowledge.cached(_all):
        found.setdefault(_folded(cls.name), []).append(cls)
    return found


def _by_last_word(knowledge: Knowledge) -> dict[str, dict[str, list[Class]]]:
    """By the word's first letter, then by the word. ``AuthBase`` stands under ``auth`` too."""
    found: dict[str, dict[str, list[Class]]] = {}
    for cls in knowledge.cached(_all):
        words = [word.lower() for word in _WORD.findall(cls.name)]
        for word in words[-2:] if words[-1:] and words[-1] in _MARKS_A_BASE else words[-1:]:
            found.setdefault(word[0], {}).setdefault(word, []).append(cls)
    return found


def _by_attribute(knowledge: Knowledge) -> dict[str, list[Class]]:
    found: dict[str, list[Class]] = {}
    for cls in knowledge.cached(_all):
        for name in cls.bindings | knowledge.index.stores(cls):
            found.setdefault(name, []).append(cls)
    return found


def _alias(knowledge: Knowledge, slot: Slot) -> Type | None:
    found = named_for(knowledge, slot.function, slot.name)
    if found is None or is_shorthand(found):
        return None
    holds_data = any(
        (cls := knowledge.annotations.class_of(member))
        and cls.name.lower() == slot.name.lower()
        and not is_converted_to(knowledge, slot, member)
        for member in types.alternatives(found)
    )
    return found if not holds_data and supports(knowledge, slot, found) else None
