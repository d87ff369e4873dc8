"""What verification has learnt about a plan."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from typewright.annotator.model.plan import (
    COMPLETE,
    Bare,
    Conversion,
    Decision,
    Overloads,
    Slot,
    VariableSlot,
)
from typewright.types import Type


class Bound(NamedTuple):
    """A value that mypy found arriving at a slot, which its type has to admit.

    Attributes:
        argument: The type inside the annotation that must admit it, such as the ``int`` of ``list[int]``.
        replaces: Every ``return`` is refused, so the proposed result was not too narrow but wrong.
    """

    value: Type
    reason: str
    argument: Type | None = None
    replaces: bool = False


@dataclass
class Corrections:
    """What verification has learnt, which planning then obeys.

    Attributes:
        bounds: The values that each slot must admit, whatever is proposed for it.
        withdrawn: Why a slot stays bare if it comes to that type. ``UNPACK`` keeps a ``**kwargs`` open.
        final: The slots that stay bare, whatever is proposed.
        keys: A wider type for one key of a ``**kwargs`` slot.
        variables: Overrides a variable's decision.
        overloads: Those that are withdrawn.
        declarations: Why a new generic class, protocol, alias or record is withdrawn, by module and name.
        conversions: The type comments that stay.
    """

    bounds: dict[Slot, tuple[Bound, ...]] = field(default_factory=dict)
    withdrawn: dict[tuple[Slot, Type], Bare] = field(default_factory=dict)
    final: dict[Slot, Bare] = field(default_factory=dict)
    keys: dict[tuple[Slot, str, Type], Type] = field(default_factory=dict)
    variables: dict[VariableSlot, Decision | Bare] = field(default_factory=dict)
    overloads: set[Overloads] = field(default_factory=set)
    declarations: dict[tuple[str, str], Bare] = field(default_factory=dict)
    conversions: set[Conversion] = field(default_factory=set)

    def copy(self) -> Corrections:
        return Corrections(**{name: table.copy() for name, table in vars(self).items()})

    def slots(self) -> list[Slot]:
        """Those with a correction of their whole type."""
        return self.differences(Corrections())

    def differences(self, earlier: Corrections) -> list[Slot]:
        """The slots whose whole type is corrected in another way than it was."""
        withdrawn = [*self.withdrawn, *earlier.withdrawn]
        found = [key[0] for key in withdrawn if (key in self.withdrawn) != (key in earlier.withdrawn)]
        found += (s for s in self.bounds | earlier.bounds if self.bounds.get(s) != earlier.bounds.get(s))
        found += (s for s in self.final | earlier.final if (s in self.final) != (s in earlier.final))
        return list(dict.fromkeys(found))

    def forget(self, slot: Slot) -> None:
        """Let the slot have any type again."""
        self.bounds.pop(slot, None)
        self.final.pop(slot, None)
        self.withdrawn = {key: why for key, why in self.withdrawn.items() if key[0] != slot}

    def withdrawal(self, slot: Slot, decision: Decision) -> Bare | None:
        """Why the slot cannot have that decision."""
        if slot in self.final and decision.evidence != COMPLETE:
            return self.final[slot]
        return self.withdrawn.get((slot, decision.type))
