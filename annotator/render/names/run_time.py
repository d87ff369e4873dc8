"""Which new imports and declarations a module gets at run time, so that ``get_type_hints`` can read it.

An import may load a module of the standard library that every build has. Any other module must be loaded
already. What is left goes under ``if TYPE_CHECKING:``.
"""

from __future__ import annotations

import ast
import collections.abc
import typing
from collections.abc import Callable
from functools import cached_property

from typewright.annotator.render import versions
from typewright.annotator.render.configuration import Configuration
from typewright.annotator.safety.load_order import LoadOrder
from typewright.index.index import Index
from typewright.index.scopes import absolute_origin
from typewright.index.symbols import Module

IsDeclared = Callable[[Module, str], bool]
"""Whether the plan gives the module that name at run time."""


class RunTimeImports:
    def __init__(self, index: Index, configuration: Configuration) -> None:
        self._index, self._configuration = index, configuration
        self.order = LoadOrder(index)

    def allows(
        self, module: Module, origin: str, name: str, lines: tuple[int, int], planned: IsDeclared
    ) -> bool:
        """Without a ``name``, it is ``import origin``. ``lines``: its place, and the end of the imports."""
        source = self._index.module(origin)
        if origin == "typing_extensions" and self._configuration.has_typing_extensions:
            return True
        if source and source.is_stdlib:
            return self.is_standard(source, name)
        if not self.order.changes_nothing(module, origin, *lines):
            return False
        if not source or source.is_dependency:
            # Another release of the dependency may lack a name that the installed one has.
            return not name or origin == "typing_extensions" or (origin, name) in self._imported_names
        if source.is_stub or module.location.is_package:  # there it would look like an export
            return False
        return self.order.binds(source, name) or planned(source, name)

    def is_standard(self, source: Module, name: str) -> bool:
        """Whether every build of the oldest Python has it."""
        oldest, origin = self._configuration.oldest_python, source.name
        if not versions.is_everywhere(oldest, origin, name):
            return False
        if name and origin in ("typing", "collections.abc"):
            return hasattr(typing if origin == "typing" else collections.abc, name)
        return not name or self.order.binds(source, name)

    @cached_property
    def _imported_names(self) -> frozenset[tuple[str, str]]:
        """What the project takes for granted."""
        return frozenset(
            (absolute_origin(module, node), alias.name)
            for module in self._index.modules
            for node in module.node.body
            if isinstance(node, ast.ImportFrom) and not module.is_stub
            for alias in node.names
        )
