"""Names a long union that many signatures share, after the parameters that have it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Mapping

from typewright import types
from typewright.annotator.inference.new_names import FEWEST_MEMBERS, NewNames
from typewright.annotator.inference.slots import as_read_back
from typewright.annotator.model.plan import RETURN, NewAlias, Plan, Slot
from typewright.index.symbols import Function
from typewright.types import Alias, Type
from typewright.types.printing import describe

EVIDENCE = "aliases"
_FEWEST_CHARACTERS, _FEWEST_SIGNATURES = 40, 4


def add_aliases(
    plan: Plan,
    names: NewNames,
    existing: Mapping[Type, Alias],
    withdrawn: Container[tuple[str, str]],
    can_spell: Callable[[Function, Type], bool],
) -> None:
    """The decisions keep the long type, so that corrections still find them."""
    users: dict[Type, list[Slot]] = {}
    for slot, decision in plan.decisions.items():
        if len(types.members(decision.type)) >= FEWEST_MEMBERS:
            users.setdefault(types.without_none(decision.type), []).append(slot)
    for meaning, slots in users.items():
        alias = existing.get(as_read_back(meaning)) or _declared(plan, names, withdrawn, meaning, slots)
        for slot in slots:
            planned = plan.decisions[slot].type
            if alias and can_spell(slot.function, alias):
                is_optional = types.NONE in types.members(planned)
                plan.spellings[slot, planned] = types.union([alias, *[types.NONE] * is_optional])


def _declared(
    plan: Plan, names: NewNames, withdrawn: Container[tuple[str, str]], meaning: Type, slots: list[Slot]
) -> Alias | None:
    roles = Counter(slot.name for slot in slots if slot.name != RETURN).most_common(1)
    if not roles or 2 * roles[0][1] <= len(slots) or not _is_worth_a_name(meaning, slots):
        return None  # parameters of many names share it by chance
    [(home, _)] = Counter(slot.function.module for slot in slots).most_common(1)
    has_choices = all(isinstance(member, types.Literal) for member in types.members(meaning))
    name = names.of(home, meaning, roles[0][0], *["Like"] * (not has_choices))
    if (home.name, name) in withdrawn:
        return None
    plan.declarations[home] = [*plan.declarations.get(home, ()), NewAlias(name, meaning)]
    return Alias(home.name, name, meaning)


def _is_worth_a_name(meaning: Type, slots: list[Slot]) -> bool:
    is_closed = not any(
        isinstance(part, types.TypeVariable | Alias) or part == types.SELF for part in types.parts(meaning)
    )
    is_long = len(types.members(meaning)) >= FEWEST_MEMBERS and len(describe(meaning)) >= _FEWEST_CHARACTERS
    return is_closed and is_long and len({slot.function for slot in slots}) >= _FEWEST_SIGNATURES
