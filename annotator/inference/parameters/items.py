"""The items of a parameter that is only known to be a collection."""

from __future__ import annotations

import ast
import re

from typewright import types
from typewright.annotator.inference.calls import STANDARD_ATTRIBUTES
from typewright.annotator.inference.inference import Inference
from typewright.annotator.inference.parameters.arrivals import arrivals, passed
from typewright.annotator.inference.parameters.implied import implied_by_all
from typewright.annotator.inference.parameters.needs import needed_by
from typewright.annotator.inference.parameters.reads import all_reads
from typewright.annotator.inference.parameters.roles import is_hook
from typewright.annotator.inference.parameters.uses import Demand, uses_of
from typewright.annotator.model.plan import Slot
from typewright.index.bodies import parent
from typewright.index.mentions import Mention
from typewright.types import Type

ANY_COLLECTION = re.compile(r"(?:iterable|iter|it|seq|sequence|collection)\d?")


def items_matter(inference: Inference, slot: Slot) -> bool:
    """Whether the code may need something of the items. Those of an ``iterable`` are up to the caller."""
    uses = uses_of(inference, slot)
    return uses.item_demand is Demand.USED and not ANY_COLLECTION.fullmatch(slot.name)


def is_passed_by_project(inference: Inference, slot: Slot, type_: Type) -> bool:
    own = passed(inference, slot, with_tests=False).values
    return any(type_ in types.parts(each.type) for each in own)


def is_one_of_the_tests(inference: Inference, slot: Slot, item: Type) -> bool:
    """Whether only tests choose this class of the project's, and the body uses nothing that is its own."""
    classes = filter(None, map(inference.annotations.class_of, types.members(item)))
    if all(cls.module.is_dependency for cls in classes) or is_passed_by_project(inference, slot, item):
        return False
    used = {needed_by(read) for _, read in inference.cached(_item_reads, slot)} - {""}
    return used <= STANDARD_ATTRIBUTES | {"__call__"}


def item_of(inference: Inference, slot: Slot) -> Type | None:
    """The one type that the collections passed to it hold, or else that the uses of its items imply."""
    is_used = items_matter(inference, slot) and not inference.cached(is_hook, slot.function)
    given = (each.type for each in arrivals(inference, slot) if is_used)
    filled = [
        each for each in given if types.arguments(each) and not types.is_a(each, types.DICT, types.TYPE)
    ]
    items = {inference.operations.element(slot.function, each) for each in filled}
    found = types.whole(items.pop()) if len(items) == 1 else None
    if found and found != types.NONE and len(types.members(found)) == 1:
        return None if is_one_of_the_tests(inference, slot, found) else found
    return None if filled else implied_by_all(inference, inference.cached(_item_reads, slot))


def _item_reads(inference: Inference, slot: Slot) -> list[Mention]:
    found: list[Mention] = []
    for scope, read in inference.cached(all_reads, slot):
        match outer := parent(read):
            case ast.For(ast.Name(name)) | ast.comprehension(ast.Name(name)):
                if len(scope.body.stores.get(name, ())) == 1:
                    found += ((scope, each) for each in scope.body.loads.get(name, ()))
            case ast.Subscript(whole, ast.Name(), ast.Load()) if whole is read:
                found.append((scope, outer))
    return found
