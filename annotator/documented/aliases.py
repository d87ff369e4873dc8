"""Finds the project's own alias for a type: one that means the same, or one named after the parameter."""

from __future__ import annotations

import re
from collections.abc import Iterable

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.new_names import is_shorthand
from typewright.annotator.inference.slots import as_read_back
from typewright.index.symbols import Function, Module, Variable
from typewright.types import NONE, Alias, Literal, Named, Type, union, widened
from typewright.types.assignability import Assignable
from typewright.types.generics import substituted

_AFFIXES = re.compile(r"^_*(?:T_)?|(?:Like|Type|Types|Method|Options|Option|Literal|Mode|Alias|_t|T)$")
_TYPES_MODULE = re.compile(r"_*(?:types?|typing|typedefs?|aliases|hints)_*")
_COLLECTIONS = frozenset({"list", "tuple", "Sequence", "Iterable", "Collection"})
_NUMBER = re.compile(r"\d+")
# Two members, such as `int | str`, coincide with some alias by chance.
_MIN_MEMBERS = 3


def aliased(knowledge: Knowledge, function: Function, name: str, type_: Type) -> Type:
    """The type, with an alias for the members that one stands for."""
    members = [member for member in types.members(type_) if member != NONE]
    values = frozenset(member for member in members if isinstance(member, Literal))
    if len(values) > 1 and (alias := _nearest(function, _with_choices(knowledge, values))):
        return union(alias if member in values else member for member in types.members(type_))
    alias = _alike(knowledge, function, type_) or _namesake(knowledge, function, name, members)
    if alias is None:
        return type_
    return union([alias, *[NONE] * (NONE in types.members(type_) and not types.admits_none(alias))])


def _with_choices(knowledge: Knowledge, values: frozenset[Type]) -> list[Alias]:
    """The aliases of just these values, or else those that only add their spellings in another case."""
    alike = knowledge.cached(_by_choices).get(_caseless(values), ())
    covering = [alias for alias in alike if values <= set(types.alternatives(alias))]
    return [alias for alias in covering if len(types.alternatives(alias)) == len(values)] or covering


def _caseless(values: Iterable[Type]) -> frozenset[Type]:
    return frozenset(
        types.literal(each.value.lower())
        if isinstance(each, Literal) and isinstance(each.value, str)
        else each
        for each in values
    )


def generically_aliased(knowledge: Knowledge, function: Function, type_: Type) -> Type:
    """``OneOrMany[int]`` for ``int | Sequence[int]``, where the project has such an alias."""
    members = [member for member in types.members(type_) if member != NONE]
    if len(members) < 2 or any(isinstance(member, Alias) for member in members):
        return type_
    for alias, variable in knowledge.cached(_generic):
        for member in members if _is_shared_with(knowledge, alias, function) else ():
            meaning = substituted(alias.meaning, {variable: member})
            if _heads(meaning) == _heads(type_) and knowledge.fits_covariantly(union(members), meaning):
                applied = Alias(alias.module, alias.name, meaning, (member,))
                return union(
                    [applied, *[NONE] * (types.admits_none(type_) and not types.admits_none(meaning))]
                )
    return type_


def _heads(type_: Type) -> set[Type]:
    return {each.of() if isinstance(each, Named) else each for each in types.alternatives(type_)} - {NONE}


def _generic(knowledge: Knowledge) -> list[tuple[Alias, Type]]:
    """The aliases with one variable, which is itself one of their members."""
    found = []
    for alias in knowledge.cached(_all):
        variables: set[Type] = {p for p in types.parts(alias.meaning) if isinstance(p, types.TypeVariable)}
        if len(variables) == 1 and variables < set(types.members(alias.meaning)):
            found.append((alias, variables.pop()))
    return found


def named_for(knowledge: Knowledge, function: Function, name: str) -> Alias | None:
    """``ShapeLike`` for ``shape``, and for ``labels`` a ``LabelTypes`` that has ``Labels`` in it."""
    stem, by_stem = name.lower().replace("_", ""), knowledge.cached(_by_stem)
    found = by_stem.get(stem) or [
        alias
        for alias in by_stem.get(stem.removesuffix("s"), ())
        if any(getattr(member, "name", "").lower() == stem for member in types.alternatives(alias))
    ]
    plain = (a for a in found if not any(isinstance(p, types.TypeVariable) for p in types.parts(a.meaning)))
    return _nearest(function, [alias for alias in plain if _is_shared_with(knowledge, alias, function)])


def _alike(knowledge: Knowledge, function: Function, type_: Type) -> Alias | None:
    """One with the same members, give or take the kind of collection.

    Of aliases that are told apart by a number, a function takes the one with the number in its own name.
    """
    outline = _outline(type_)
    found = [
        alias
        for wanted in dict.fromkeys([outline, outline - {"None"}])
        for alias in knowledge.cached(_by_outline).get(wanted, ())
        if _is_shared_with(knowledge, alias, function)
        and not knowledge.is_disjoint(types.without_none(type_), alias)
    ]
    numbered = [(_NUMBER.findall(alias.name), alias) for alias in found if _NUMBER.search(alias.name)]
    if numbered and (own := _NUMBER.findall(function.qualname)):
        return _nearest(function, [alias for numbers, alias in numbered if numbers == own[:1]])
    return _nearest(function, found) if len(outline - {"None"}) >= _MIN_MEMBERS else None


def _namesake(knowledge: Knowledge, function: Function, name: str, members: list[Type]) -> Alias | None:
    classes = [m.name for m in members if isinstance(m, Named) and m.module != "builtins"]
    for stem in (name, *classes):
        alias = named_for(knowledge, function, stem)
        if alias is None or (stem is not name and not alias.name.endswith("Like")):
            continue
        fits = [knowledge.assignable(member, alias) for member in members]
        if not any(member != types.CALLABLE and fit for member, fit in zip(members, fits, strict=True)):
            continue
        if any(isinstance(member, Literal) for member in members) and Assignable.NO in fits:
            continue
        if _outline(union(members)) == _outline(alias) or not _keeps_its_class(knowledge, members, alias):
            return alias
    return None


def _keeps_its_class(knowledge: Knowledge, members: list[Type], alias: Alias) -> bool:
    """Whether the documented class must not be replaced by its alias.

    ``Tensor`` is not short for ``TensorLike``, which lacks its methods; ``Color`` is for ``ColorLike``.
    """
    for member in members:
        cls = knowledge.annotations.class_of(member)
        if cls is None or cls.module.is_stdlib:
            continue
        if not alias.name.endswith("Like") or knowledge.index.member(cls, "__getitem__"):
            return True
    return all(isinstance(member, Named) and member.args for member in members)


def _is_shared_with(knowledge: Knowledge, alias: Alias, function: Function) -> bool:
    """Whether the function's module would use it. Most aliases are a convenience for one module alone."""
    if alias.module == function.module.name:
        return True
    words = alias.module.split(".")
    private = next((at for at, word in enumerate(words) if word.startswith("_")), 0)
    if words[:private] != function.module.name.split(".")[:private]:
        return False
    is_for_types = any(map(_TYPES_MODULE.fullmatch, words))
    importers = knowledge.documentation.vocabulary.importers.get(alias.name, ())
    return is_for_types or any(not each.for_checking_only for each in importers)


def _nearest(function: Function, found: list[Alias]) -> Alias | None:
    """An alias of the function's module, or else the only public one."""
    own = [alias for alias in found if alias.module == function.module.name]
    public = own or [alias for alias in found if not alias.name.startswith("_")] or found
    return public[0] if len({alias.meaning for alias in public}) == 1 else None


def _outline(type_: Type) -> frozenset[str]:
    names = (getattr(widened(member), "name", "") for member in types.alternatives(type_))
    return frozenset("Sequence" if name in _COLLECTIONS else name for name in names)


def shorthands(knowledge: Knowledge) -> dict[Type, Alias]:
    """By their meanings."""
    return {as_read_back(alias): alias for alias in knowledge.cached(_all) if is_shorthand(alias)}


def _all(knowledge: Knowledge) -> list[Alias]:
    return [
        alias for module in knowledge.index.modules if not module.is_stub for alias in _in(knowledge, module)
    ]


def _in(knowledge: Knowledge, module: Module) -> list[Alias]:
    """Without the private ones of the module's stub, which an earlier run may have copied."""
    stub = knowledge.stubs.get(module.name) or module.stub
    return [
        alias
        for name, bindings in module.bindings.items()
        if isinstance(bindings[-1], Variable) and name.lstrip("_")[:1].isupper()
        if not (stub and name.startswith("_") and name in stub.bindings)
        if isinstance(alias := knowledge.annotations.of_symbol(bindings[-1]), Alias)
    ]


def _by_choices(knowledge: Knowledge) -> dict[frozenset[Type], list[Alias]]:
    found: dict[frozenset[Type], list[Alias]] = {}
    for alias in knowledge.cached(_all):
        found.setdefault(_caseless(types.alternatives(alias)), []).append(alias)
    return found


def _by_outline(knowledge: Knowledge) -> dict[frozenset[str], list[Alias]]:
    found: dict[frozenset[str], list[Alias]] = {}
    for alias in knowledge.cached(_all):
        if not any(isinstance(member, Literal) for member in types.alternatives(alias)):
            found.setdefault(_outline(alias), []).append(alias)
    return found


def _by_stem(knowledge: Knowledge) -> dict[str, list[Alias]]:
    found: dict[str, list[Alias]] = {}
    for alias in knowledge.cached(_all):
        for stem in dict.fromkeys([alias.name, _AFFIXES.sub("", alias.name)]):
            found.setdefault(stem.lower().replace("_", ""), []).append(alias)
    return found
