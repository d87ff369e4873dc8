"""Orders functions so that each comes after those that it calls."""

from __future__ import annotations

from collections.abc import Collection

from typewright.index.calls import resolve_call
from typewright.index.index import Index
from typewright.index.symbols import Function, last_name


def call_heights(index: Index, functions: Collection[Function]) -> dict[Function, int]:
    """The length of the longest chain of calls below each. A call that closes a cycle does not count."""
    names = {function.name for function in functions}

    def callees(function: Function) -> list[Function]:
        calls = (call for call in function.body.calls if last_name(call) in names)
        reached = filter(None, (resolve_call(index, function, call) for call in calls))
        return [each.function for each in reached if each.function in functions]

    heights: dict[Function, int] = {}
    # By name, so that the order of the files does not matter. A loop, since chains can be very long.
    for root in sorted(functions, key=lambda function: function.full_name):
        path = [] if root in heights else [(root, callees(root))]
        heights.setdefault(root, 0)
        while path:
            function, pending = path[-1]
            if not pending:
                path.pop()
            elif pending[-1] in heights:
                heights[function] = max(heights[function], heights[pending.pop()] + 1)
            else:
                heights[pending[-1]] = 0
                path.append((pending[-1], callees(pending[-1])))
    return heights
