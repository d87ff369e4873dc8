"""The names about which mypy's stubtest may report what we leave alone.

stubtest calls each nanobind function "not a function", and wants ``__reduce_cython__`` declared. An
allowlist that was written for it has entries for those. They silence nothing here, and are not stale either.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from typewright.runtime.signatures import Definition, is_operator


@dataclass
class StubtestOverlap:
    """``unchecked`` are modules and classes that no stub under check describes; stubtest reads others too."""

    unchecked: set[str] = field(default_factory=set)
    _seen: set[str] = field(default_factory=set)
    _judged_alike: set[str] = field(default_factory=set)

    def saw(self, owner: str, names: Iterable[str]) -> None:
        """Record the names that a module or a class has, on either side."""
        self._seen.update(f"{owner}.{name}" for name in names)

    def compared(self, name: str, ours: Definition, theirs: Definition) -> None:
        """Record a comparison. Where it is of plain Python with its like, the two tools agree."""
        is_plain = (
            ours.kind == theirs.kind
            and ours.name == theirs.name
            and len(ours.signatures) <= 1
            and not is_operator(ours.name)
            and theirs.traits.isdisjoint(("native", "compiled", "enum-member", "placeholder", "of-metaclass"))
            and not any(signature.takes_anything for signature in theirs.signatures)
        )
        if is_plain:
            self._judged_alike.add(name)

    @property
    def names(self) -> set[str]:
        return self._seen - self._judged_alike
