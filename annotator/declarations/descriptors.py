"""The two signatures of a generic descriptor's ``__get__``: itself on the class, its value on an instance."""

from __future__ import annotations

from collections.abc import Sequence

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.assuming import OTHER, Assumption
from typewright.annotator.model.plan import RETURN, Case, Overloads, Slot
from typewright.index.symbols import Class, Function, last_name
from typewright.types import NONE, SELF, Type


def getter_overloads(
    knowledge: Knowledge, cls: Class, value: Type, givers: Sequence[Function]
) -> Overloads | None:
    """None unless ``__get__`` returns ``self`` where it gets no instance, and else what ``givers`` do."""
    getter = knowledge.index.member(cls, "__get__")
    if not isinstance(getter, Function) or getter.owner is not cls or not getter.receiver:
        return None
    if getter not in givers and {each.name for each in givers}.isdisjoint(map(last_name, getter.body.calls)):
        return None  # as where it binds a method
    slots = [Slot(getter, name) for name in (RETURN, *(each.name for each in getter.arguments[:1]))]
    if len(slots) < 2 or not all(slot in knowledge.slots.open for slot in slots):
        return None
    instance, own = getter.arguments[0], getter.receiver.name
    on_class, on_instance = (
        {
            node and last_name(node)
            for node in Assumption(getter, instance.name, given, [None], lambda _: None).results()[0]
        }
        for given in (None, OTHER)
    )
    if on_class != {own} or own in on_instance or knowledge.index.hierarchy.overrides(getter):
        return None
    return Overloads(
        instance, (Case(NONE, SELF, False), Case(types.OBJECT, value, False)), (), is_exhaustive=True
    )
