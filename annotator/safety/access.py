"""What is read of a value, which both data flows carry along."""

from __future__ import annotations

import ast
from typing import NamedTuple

from typewright.index.calls import Callee
from typewright.index.symbols import Scope

EVERY_MEMBER = "*"
# Enough for the methods of a module's classes. Longer paths only lead through data.
_MAX_PATH = 2
# Past this depth the outermost call is forgotten, and all callers of its function count.
_MAX_CALLS = 2


class CallSite(NamedTuple):
    scope: Scope
    call: ast.Call
    callee: Callee


class Access(NamedTuple):
    """For ``get_type_hints(plugin.run)``, what is read of ``plugin`` has the path ``("run",)``.

    Attributes:
        path: The attributes that lead from the value to what is read. ``EVERY_MEMBER`` stands for any.
        of_fields: Of a class, its fields are read and not its constructor.
        of_class: Of an instance, its class is meant.
        of_module: A module itself is meant, so each whose name fits an import by a pattern counts.
        of_namespace: Only a module or a class is meant, and never a function.
        is_signature: The value is a signature or a part of one.
        calls: The calls that the value is being returned to, innermost first.
        is_guess: The value could not be traced, and this is one thing that it may be.
        is_strict: Only sure steps are followed, as nothing is yet known to read the value.
    """

    path: tuple[str, ...] = ()
    of_fields: bool = False
    of_class: bool = False
    of_module: bool = False
    of_namespace: bool = False
    is_signature: bool = False
    calls: tuple[CallSite, ...] = ()
    is_guess: bool = False
    is_strict: bool = False

    @property
    def is_full(self) -> bool:
        return len(self.path) >= _MAX_PATH

    def returned_to(self, site: CallSite) -> Access:
        return self._replace(calls=(site, *self.calls)[:_MAX_CALLS])

    def through(self, member: str) -> Access:
        """What is read of an object, if this is read of its member."""
        return self._replace(path=(member, *self.path)[:_MAX_PATH], of_class=False)
