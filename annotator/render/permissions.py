"""What may be added where, given the oldest Python and what the program sees of itself."""

from __future__ import annotations

import functools
import re

from typewright.annotator.model.plan import (
    Slot,
    VariableSlot,
)
from typewright.annotator.render import versions
from typewright.annotator.render.class_headers import header_obstacle
from typewright.annotator.render.configuration import Configuration
from typewright.annotator.render.lints import future_import_draws_lints
from typewright.annotator.render.names.naming import NamingContext
from typewright.annotator.render.overloads import has_room_for_overloads
from typewright.annotator.render.variables import (
    has_room_for_guard,
    takes_annotation,
)
from typewright.annotator.safety.future import future_import_is_unsafe
from typewright.annotator.safety.generic_classes import GenericObstacles
from typewright.annotator.safety.inspections import Inspections
from typewright.annotator.safety.readers import OffLimits
from typewright.index.bodies import parent
from typewright.index.scopes import is_checking_guard
from typewright.index.symbols import Class, Function, Module, Variable
from typewright.index.visibility import Visibility


class Permissions:
    def __init__(
        self,
        context: NamingContext,
        configuration: Configuration,
        off_limits: OffLimits,
        inspections: Inspections,
    ) -> None:
        self._index, self._annotations, self._configuration = (
            context.index,
            context.annotations,
            configuration,
        )
        self._off_limits, self._inspections = off_limits, inspections
        self._obstacles = GenericObstacles(context.index, inspections)
        self._is_public = functools.cache(Visibility(context.index).is_public)
        self.is_shipped = inspections.is_shipped

    def can_overload(self, function: Function) -> bool:
        """Whether overloads can go above it. They need ``typing.overload`` at run time."""
        is_supported = self._configuration.imports_typing and not self._inspections.is_shipped(
            function.parent
        )
        return is_supported and has_room_for_overloads(function) and not self.is_listed(function.module)

    def generic_obstacle(self, cls: Class) -> str:
        """Why the class cannot gain type parameters and still run as before; empty if it can."""
        if self._configuration.oldest_python < versions.TYPING:
            return "the project admits a Python that has no `typing`"
        if self._configuration.watches_imports:
            return "a test watches what the project imports, and would see `typing`"
        if self.is_listed(cls.module):
            return "the names of its module are listed, and would gain its type variables"
        if self._inspections.is_shipped(cls):
            return "its source is taken, and may run without its module's imports"
        limits = self._off_limits
        return (
            header_obstacle(cls)
            or limits.compiled(cls.module)
            or limits.reason(cls)
            or self._obstacles.reason(cls)
        )

    def is_open(self, slot: Slot | VariableSlot, *, is_converted: bool = False) -> bool:
        """``is_converted``: its type comment goes."""
        if isinstance(slot, Slot):
            return slot.annotation is None and (is_converted or not slot.function.has_type_comment)
        if self._configuration.oldest_python < versions.VARIABLE_ANNOTATIONS:
            return False
        # The first annotation in a module or a class binds `__annotations__`, even if it never runs.
        scope, inspections = slot.scope, self._inspections
        if scope in inspections.listed_modules:
            return False
        if isinstance(scope, Class):
            if scope in inspections.searched_classes:
                return False
            if self.is_guarded(slot) and (inspections.is_shipped(scope) or not has_room_for_guard(scope)):
                return False
        return takes_annotation(slot, is_converted=is_converted) and not self._names_a_type(slot)

    def _names_a_type(self, variable: VariableSlot) -> bool:
        """With an annotation, an alias would be a variable, and every type that uses it would be lost."""
        match variable.owner.bindings.get(variable.name):
            case [Variable() as only]:
                return self._annotations.of_symbol(only) is not None
            case [Variable(statement=first), *_] if (holder := parent(first)) and is_checking_guard(holder):
                return True  # checkers have a meaning of their own for it
        return False

    def may_postpone(self, module: Module) -> bool:
        if any(map(self._inspections.is_shipped, module.scopes())):
            return False
        draws_lints = future_import_draws_lints(self._index, module, self._configuration)
        return not draws_lints and not future_import_is_unsafe(self._index, module, self._off_limits)

    def is_listed(self, module: Module) -> bool:
        """Whether a new public name would show in a listing, of this module or one that imports all of it."""
        reached = [module, *self._index.star_receivers(module, "TYPE_CHECKING")]
        return not self._inspections.listed_modules.isdisjoint(reached)

    def needs_name(self, module: Module, name: str) -> bool:
        """Whether other code may get the name from this module."""
        index = self._index
        if self.is_listed(module) or index.star_receivers(module, name):
            return True
        others = [each for each in (*index.modules, *index.context) if name in each.source.text]
        taken = ((each.origin, each.attribute) for other in others for each in other.imports)
        dotted = re.compile(rf"\b{module.name.rpartition('.')[2]}\.{name}\b")
        return (module.name, name) in taken or any(dotted.search(other.source.text) for other in others)

    def takes_names(self, module: Module) -> bool:
        """Whether it may gain at run time the names that its annotations use."""
        is_wanted = self._configuration.imports_typing and not self._configuration.guards_imports
        is_seen = self.is_listed(module) or "__getattr__" in module.bindings
        return is_wanted and not is_seen and not self._inspections.is_shipped(module)

    def is_guarded(self, variable: VariableSlot) -> bool:
        """Whether it is declared for checkers only, in a block at the top of its class."""
        return isinstance(variable.scope, Class) and self._is_public(variable.scope)
