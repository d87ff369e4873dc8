"""The TypedDicts of closed ``**kwargs``: shared where the keys are the same, extended where they grow."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from typewright.annotator.kwargs.declared import Declared, keywords_of
from typewright.annotator.kwargs.shapes import Shape
from typewright.annotator.model.plan import Declaration, Key, NewTypedDict
from typewright.index.index import Index
from typewright.index.symbols import Function, Module
from typewright.types import Named

# Unrelated functions of a module that have a single key in common have it by chance.
_FEWEST_SHARED_KEYS = 2
_NAMED_FOR_CLASS = frozenset({"__init__", "__new__", "__call__"})


@dataclass(eq=False)
class _Family:
    """The functions that share one TypedDict, which ``module`` declares."""

    module: Module
    keys: tuple[Key, ...]
    members: list[Function] = field(default_factory=list)
    base: _Family | None = None
    type: Named | None = None


def typed_dicts_for(
    index: Index, shapes: Mapping[Function, Shape], existing: Mapping[Function, Declared]
) -> tuple[dict[Function, Named], dict[Module, list[Declaration]]]:
    """Each function's TypedDict, and those to declare. ``existing`` ones may be used again or extended."""
    family_of: dict[Function, _Family] = {
        function: _Family(found.scope.module, tuple(f.key for f in found.fields.values()), type=found.type)
        for function, found in existing.items()
    }
    by_module: dict[Module, list[_Family]] = {}
    # Bases before subclasses: fewer keys first, and callees before the functions that forward to them.
    for function in sorted(shapes, key=lambda f: (len(shapes[f].keys), len(shapes[f].relatives))):
        shape, neighbours = shapes[function], by_module.setdefault(function.module, [])
        relatives = sorted(shape.relatives & family_of.keys(), key=lambda f: (f.full_name, f.node.lineno))
        related = [family_of[f] for f in relatives if _can_import(function.module, family_of[f].module)]
        family = _family_for(function.module, shape, related, neighbours)
        family.members.append(function)
        family_of[function] = family
    declarations: dict[Module, list[Declaration]] = {}
    for function in shapes:
        _declare(index, family_of[function], shapes, declarations)
    return {f: named for f in shapes if (named := family_of[f].type)}, declarations


def _can_import(module: Module, other: Module) -> bool:
    """A module's stub hides what is declared in the module itself."""
    is_importable = all(map(str.isidentifier, other.name.split("."))) and not other.name.endswith("__main__")
    is_near = other.name.partition(".")[0] == module.name.partition(".")[0]
    return other is module or (is_importable and is_near and other.stub is None)


def _family_for(module: Module, shape: Shape, related: list[_Family], neighbours: list[_Family]) -> _Family:
    keys = frozenset(shape.keys)
    if same := next((f for f in [*neighbours, *related] if keys == frozenset(f.keys)), None):
        return same
    candidates = [*related, *(family for family in neighbours if len(family.keys) >= _FEWEST_SHARED_KEYS)]
    bases = [f for f in candidates if keys > frozenset(f.keys)]
    family = _Family(module, shape.keys, base=max(bases, key=lambda base: len(base.keys), default=None))
    neighbours.append(family)
    return family


def _declare(
    index: Index, family: _Family, shapes: Mapping[Function, Shape], declared: dict[Module, list[Declaration]]
) -> Named:
    if family.type is None:
        bases = (_declare(index, family.base, shapes, declared),) if family.base else ()
        inherited = family.base.keys if family.base else ()
        earlier = declared.setdefault(family.module, [])
        name = _free_name(index, family.module, _stem(family, shapes), (each.name for each in earlier))
        earlier.append(NewTypedDict(name, tuple(key for key in family.keys if key not in inherited), bases))
        family.type = Named(family.module.name, name)
    return family.type


def _stem(family: _Family, shapes: Mapping[Function, Shape]) -> str:
    """After the function, or after the one that a whole family forwards to."""
    members = [function for function in family.members if function.module is family.module]
    first = min(members, key=lambda function: (function.name.startswith("_"), function.node.lineno))
    sources = {shapes[function].source for function in members}
    namesake = (sources.pop() if len(members) > 1 and len(sources) == 1 else None) or first
    words = [namesake.owner.name] if namesake.owner else []
    if not (words and namesake.name in _NAMED_FOR_CLASS):
        words.append(namesake.name)
    keywords = keywords_of(first)
    suffix = "Kwargs" if keywords and keywords.name.lstrip("_").startswith("k") else "Options"
    stem = "".join(part[:1].upper() + part[1:] for word in words for part in word.split("_"))
    return f"_{stem.removesuffix(suffix)}{suffix}"


def _free_name(index: Index, module: Module, stem: str, taken: Iterable[str]) -> str:
    """A name that the module does not have in any sense, not even in a string or through a star import."""
    # A pattern that starts with the word is found many times faster.
    used = {*taken, *re.findall(rf"{stem}(?<!\w{stem})\w*", module.source.text)}
    name, number = stem, 1
    while name in used or index.lookup(module, name) or index.module(f"{module.name}.{name}"):
        number += 1
        name = f"{stem}{number}"
    return name
