"""The functions that never return, going by their code alone."""

from __future__ import annotations

import ast
import re
from functools import partial

from typewright.index.calls import resolve_call
from typewright.index.endings import falls_through
from typewright.index.index import Index
from typewright.index.symbols import Function, last_name

# Any other method that only raises may be waiting for a subclass outside the project.
_FAILING_METHOD = re.compile(r"abort|error|exception|exit|fail|raise|throw")


class Exits:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._known: dict[Function, bool] = {}

    def runs_off_its_end(self, function: Function) -> bool:
        return falls_through(function.node.body, partial(self._is_exit, function))

    def never_returns(self, function: Function) -> bool:
        if (declared := function.node.returns) is not None:
            quoted = declared.value if isinstance(declared, ast.Constant) else None
            return str(quoted or last_name(declared)).rpartition(".")[2] in ("NoReturn", "Never")
        if function not in self._known:
            self._known[function] = False  # for a function that calls itself
            self._known[function] = self._has_one_body(function) and self._always_exits(function)
        return self._known[function]

    def _is_exit(self, caller: Function, call: ast.Call) -> bool:
        callee = resolve_call(self._index, caller, call)
        return callee is not None and not callee.function.is_async and self.never_returns(callee.function)

    def _has_one_body(self, function: Function) -> bool:
        if function.owner and not _FAILING_METHOD.search(function.name):
            return False
        is_plain = not function.module.is_stub and {*function.decorator_names} <= {
            "classmethod",
            "staticmethod",
        }
        is_alone = len(function.parent.bindings.get(function.name, ())) == 1
        return is_plain and is_alone and not self._index.hierarchy.overrides(function)

    def _always_exits(self, function: Function) -> bool:
        body = function.body
        may_return = body.yields or body.returns or "NotImplementedError" in body.loads
        return not may_return and not self.runs_off_its_end(function)
