"""Finds the project's own alias for a type: one that means the same, or one named after the parameter."""

from __future__ import annotations

import re

from typewright.annotator import types
from typewright.annotator.inference.fitting import Fit
from typewright.annotator.knowledge import Knowledge
from typewright.annotator.types import NONE, Alias, Literal, Type, union
from typewright.project.symbols import Function, Variable

_AFFIXES = re.compile(r"^_*(?:T_)?|(?:Like|Type|Types|Method|Options|Option|Literal|Mode|Alias|_t|T)$")


def aliased(knowledge: Knowledge, function: Function, name: str, type_: Type) -> Type:
    """The type, with an alias for the members that one stands for."""
    members = [member for member in types.members(type_) if member != NONE]
    values = frozenset(member for member in members if isinstance(member, Literal))
    same = knowledge.fact(_by_meaning).get(values) if len(values) > 1 else None
    if same and (alias := _nearest(knowledge, function, same)):
        return union(alias if member in values else member for member in types.members(type_))
    stems = [name, *(member.name for member in members if isinstance(member, types.Named))]
    for stem in stems:
        alias = named_for(knowledge, function, stem, only_unions=stem is not name)
        if alias and any(knowledge.fit(member, alias) is not Fit.NO for member in members):
            is_exact = values and set(types.alternatives(alias)) - values - {NONE} != set(members) - values
            if not is_exact or all(knowledge.fit(value, alias) is Fit.YES for value in values):
                return union(
                    [alias, *[NONE] * (NONE in types.members(type_) and not types.admits_none(alias))]
                )
    return type_


def named_for(knowledge: Knowledge, function: Function, name: str, only_unions: bool = False) -> Alias | None:
    """``ShapeLike`` for ``shape``. With ``only_unions``, just an alias that is called ``...Like``."""
    found = knowledge.fact(_by_stem).get(name.lower().replace("_", ""), [])
    return _nearest(knowledge, function, [a for a in found if a.name.endswith("Like") or not only_unions])


def _nearest(knowledge: Knowledge, function: Function, found: list[Alias]) -> Alias | None:
    """An alias of the function's module, or else the only public one."""
    own = [alias for alias in found if alias.module == function.module.name]
    public = own or [alias for alias in found if not alias.name.startswith("_")] or found
    return public[0] if len({alias.meaning for alias in public}) == 1 else None


def _all(knowledge: Knowledge) -> list[Alias]:
    return [
        alias
        for module in knowledge.index.modules
        if not module.is_stub
        for name, bindings in module.bindings.items()
        if isinstance(bindings[-1], Variable) and name.lstrip("_")[:1].isupper()
        if isinstance(alias := knowledge.annotations.of_symbol(bindings[-1]), Alias)
    ]


def _by_meaning(knowledge: Knowledge) -> dict[frozenset[Type], list[Alias]]:
    found: dict[frozenset[Type], list[Alias]] = {}
    for alias in knowledge.fact(_all):
        found.setdefault(frozenset(types.alternatives(alias)), []).append(alias)
    return found


def _by_stem(knowledge: Knowledge) -> dict[str, list[Alias]]:
    found: dict[str, list[Alias]] = {}
    for alias in knowledge.fact(_all):
        for stem in {alias.name, _AFFIXES.sub("", alias.name)}:
            found.setdefault(stem.lower().replace("_", ""), []).append(alias)
    return found
