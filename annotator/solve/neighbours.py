"""The bare functions that a run over part of a package solves too, although it may not edit them.

``def area(): return _scale() * 2`` takes its type from ``_scale``, wherever that is. With these solved, a
run over one file writes there what a run over all of them would.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from typewright.annotator.model.plan import slots_of
from typewright.index.calls import resolve_call
from typewright.index.index import Index
from typewright.index.symbols import Function

# Up to this many are solved in a few seconds. Of more, only the direct neighbours and some beyond them are.
_MOST_FOR_ALL, _MOST_BEYOND = 1500, 150


def bare_neighbours(index: Index, selected: Sequence[Function]) -> list[Function]:
    """They do not depend on which of the ``selected`` are annotated, so a second run solves the same ones."""
    everywhere = (f for module in index.modules if not module.is_stub for f in module.functions)
    chosen = set(selected)
    others = dict.fromkeys(f for f in everywhere if f not in chosen and _is_bare(f))
    if len(others) <= _MOST_FOR_ALL:
        return list(others)
    direct = (near for function in selected for near in _beside(index, function))
    reached = [near for near in dict.fromkeys(direct) if near in others]
    left, most = others.keys() - reached, len(reached) + _MOST_BEYOND
    for function in reached:  # grows as it goes
        for near in _beside(index, function):
            if near in left and len(reached) < most:
                left.remove(near)
                reached.append(near)
    return reached


def _is_bare(function: Function) -> bool:
    has_gap = not function.is_annotated or any(slot.annotation is None for slot in slots_of(function))
    return has_gap and not function.overloads


def _beside(index: Index, function: Function) -> Iterator[Function]:
    """Those that its types most often come from: its constructor, what it overrides, and what it calls."""
    if function.owner:
        yield from (each for each in function.owner.methods if each.name == "__init__")
        yield from index.hierarchy.overridden(function)
    callees = (resolve_call(index, function, call) for call in function.body.calls)
    yield from (each.function for each in callees if each)
