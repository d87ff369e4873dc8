"""An annotated release against the types that people wrote later, and the values that its tests pass."""

from __future__ import annotations

import ast
import builtins
import collections.abc
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.campaigns.releases import Campaign, Values
from benchmarks.typetext import UNKNOWN, Members, Tree, last_name, outline, text

Slots = dict[str, Members]
_RUNTIME_NAMES = {"None": "NoneType", "AbstractSet": "Set"}


@dataclass
class Score:
    """``agrees`` says of each written slot that people typed too whether the outlines agree."""

    figures: dict[str, float] = field(default_factory=dict)
    agrees: dict[str, bool] = field(default_factory=dict)
    differences: dict[str, str] = field(default_factory=dict)
    refuted: list[str] = field(default_factory=list)


def percent(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 1)


def score(campaign: Campaign, work: Path) -> Score:
    ours, theirs, values = campaign.tree(work), campaign.later_types(), campaign.values()
    if ours.unparsable:
        raise RuntimeError(f"{', '.join(ours.unparsable)} in {work} cannot be parsed")
    bare = {key for key, _, members in campaign.tree(campaign.original()).slots() if members is None}
    written, truths = _typed(ours, bare), _typed(theirs, bare)
    result, counts = Score(), Counter[str]()
    for key, truth in _scored(truths).items():
        mine = written.get(key)
        counts.update(slots=1, exact=mine == truth)
        if mine:
            result.agrees[key] = outline(mine) == outline(truth)
        if mine != truth:
            result.differences[key] = f"{text(truth)[:70]}  <>  {text(mine)[:70] if mine else '-'}"

    # The observer cannot tell a property's getter from its setter.
    getters = {
        key.replace("@setter", "").rpartition("::")[0] + "::return" for key in bare if "@setter" in key
    }
    seen = {key for key in values if values[key]} - getters
    observed = {key: members for key, members in _scored(written).items() if key in seen}
    people = {key: members for key, members in _scored(truths).items() if key in seen}
    result.refuted = _refuted(observed, ours, values)
    near = sum(result.agrees.values())
    result.figures = {
        "slots": counts["slots"],
        "filled": percent(len(written), len(bare)),
        "exact": percent(counts["exact"], counts["slots"]),
        "near": percent(near, counts["slots"]),
        "precision": percent(near, len(result.agrees)),
        "observed": len(observed),
        "refuted": percent(len(result.refuted), len(observed)),
        "people_refuted": percent(len(_refuted(people, theirs, values)), len(people)),
    }
    return result


def _typed(tree: Tree, bare: set[str]) -> Slots:
    return {
        key: members for key, _, members in tree.slots() if key in bare and members and members != UNKNOWN
    }


def _scored(slots: Slots) -> Slots:
    """Without ``-> None``, which any tool gets right."""
    return {
        key: members for key, members in slots.items() if members != {"None"} or not key.endswith("::return")
    }


def _refuted(slots: Slots, tree: Tree, values: Values) -> list[str]:
    known = _recognisable(tree, values)
    found = []
    for key, members in sorted(slots.items()):
        unfit = {
            shown or names[0] for names, shown in values[key] if not _admits(members, names, shown, known)
        }
        if unfit:
            found.append(f"{key}: {text(members)[:70]}  got  {', '.join(sorted(unfit)[:4])}")
    return found


def _recognisable(tree: Tree, values: Values) -> set[str]:
    """The names whose instances can be recognised. Any other, such as a protocol, admits everything."""
    defined = [n for module in tree.modules.values() for n in ast.walk(module) if isinstance(n, ast.ClassDef)]
    structural = {"Protocol", "TypedDict"}
    while more := {n.name for n in defined if structural & set(map(last_name, n.bases))} - structural:
        structural |= more
    seen = {name for each in values.values() for names, _ in each for name in names}
    return (
        {*dir(builtins), *collections.abc.__all__, *(n.name for n in defined), *seen} - structural - {"Any"}
    )


def _admits(members: Members, names: list[str], shown: str, known: set[str]) -> bool:
    for member in members:
        head, _, rest = member.partition("[")
        if head == "Literal":
            if rest[:-1] == shown or (not shown and outline(frozenset({member})) & set(names)):
                return True
        elif _RUNTIME_NAMES.get(head, head) in names or head not in known:
            return True
    return names[0] == "NotImplementedType"
