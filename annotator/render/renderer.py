"""Turns a module and its edits into new text. The same edits always give the same bytes."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping

from typewright import types
from typewright.annotator.model.plan import (
    Edits,
    VariableSlot,
)
from typewright.annotator.render.configuration import Configuration, read_configuration
from typewright.annotator.render.headers import annotated_header
from typewright.annotator.render.ignores import with_ignores
from typewright.annotator.render.module_writer import ModuleWriter, wanted_types, with_text
from typewright.annotator.render.names.generics import Generics
from typewright.annotator.render.names.import_sources import ImportSources
from typewright.annotator.render.names.naming import Namer, NamingContext, Place
from typewright.annotator.render.names.run_time import RunTimeImports
from typewright.annotator.render.names.spelling import Speller, is_always_spellable
from typewright.annotator.render.names.star_imports import StarImports
from typewright.annotator.render.permissions import Permissions
from typewright.annotator.render.rendered import Rendered
from typewright.annotator.render.style import Style
from typewright.annotator.safety.inspections import Inspections
from typewright.annotator.safety.readers import OffLimits
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module
from typewright.report.finding import Finding
from typewright.types import Type
from typewright.types.reading import Annotations
from typewright.workspace.workspace import Workspace

__all__ = ["Rendered", "Renderer"]

_Question = tuple[Module, str | Class]


class Renderer:
    """Remembers headers and each module's last result: most stay the same from round to round."""

    def __init__(self, index: Index, workspace: Workspace, off_limits: OffLimits | None = None) -> None:
        self._off_limits = off_limits or OffLimits(index, workspace)
        self._index, self._workspace = index, workspace
        self._styles: dict[Module, Style] = {}
        self._trials: dict[Module, Speller] = {}
        self._place = functools.cache(Place.in_header)
        self._header = functools.cache(annotated_header)
        self._last: dict[Module, tuple[object, dict[_Question, bool], Rendered]] = {}

    def can_spell(self, function: Function, type_: Type) -> bool:
        """Whether the type can be named in the function's header."""
        return is_always_spellable(type_) or self._can_spell(self._place(function), type_)

    def can_annotate(self, variable: VariableSlot, type_: Type) -> bool:
        """Whether the assignment can take an annotation, and the type can be named there."""
        return self._permissions.is_open(variable) and self._can_spell(Place.in_body(variable.scope), type_)

    def can_convert(self, variable: VariableSlot, type_: Type) -> bool:
        """As ``can_annotate``, in place of its type comment."""
        is_open = self._permissions.is_open(variable, is_converted=True)
        return is_open and self._can_spell(Place.in_body(variable.scope), type_)

    def can_overload(self, function: Function) -> bool:
        return self._permissions.can_overload(function)

    def generic_obstacle(self, cls: Class) -> str:
        """Why the class cannot gain type parameters and still run as before; empty if it can."""
        return self._permissions.generic_obstacle(cls)

    def warnings(self) -> list[Finding]:
        """What a run that changes any file has to say."""
        declared, oldest = self.configuration.declared_python, self.configuration.oldest_python
        if declared is None or declared == oldest:
            return []
        needed = ".".join(map(str, oldest))
        message = (
            f"the project declares Python {'.'.join(map(str, declared))}, which cannot read any annotation; "
            f"the result needs {needed}. Declare `>=3.7` or later before you annotate, to get no quotes"
        )
        return [Finding(".", 1, 1, "warning", "python-2", message)]

    def _can_spell(self, place: Place, type_: Type) -> bool:
        module = place.scope.module
        if module not in self._trials:
            self._trials[module] = Speller(
                Namer(module, self._context, frozenset()), self._context, self._style(module)
            )
        return self._trials[module].can_spell(place, type_, quote='"')

    def render(self, module: Module, edits: Edits, plan: Mapping[Module, Edits] | None = None) -> Rendered:
        """With the edits of the whole ``plan``, it may use at run time what those add to other modules.

        Raises ``TypewrightError`` if the module cannot be changed, as when its encoding is in the way.
        """
        # Unions are equal in any order, but are not written alike.
        wanted = wanted_types(edits)
        orders = [types.members(part) for type_ in wanted.values() for part in types.parts(type_)]
        cases = [(each.cases, each.is_exhaustive) for each in edits.overloads]
        key = (
            wanted,
            orders,
            edits.exports,
            repr([edits.declarations, edits.new_keys, edits.generic_classes, cases]),
        )
        others = _Others(self, plan or {})
        last_key, asked, rendered = self._last.get(module, (None, {}, None))
        if not rendered or last_key != key or any(others.adds(*each) != was for each, was in asked.items()):
            others.answers = {}
            writer = ModuleWriter(
                module, edits, self._context, self._style(module), self._permissions, others.adds
            )
            rendered = writer.rendered(self._header)
            requires = frozenset(other for (other, _), is_added in others.answers.items() if is_added)
            rendered = dataclasses.replace(rendered, requires=requires)
            self._last[module] = key, others.answers, rendered
        if not edits.ignores:
            return rendered
        text, unplaced = with_ignores(rendered.source.text, edits.ignores)
        return dataclasses.replace(rendered, source=with_text(module.source, text), unplaced_ignores=unplaced)

    def _style(self, module: Module) -> Style:
        if module not in self._styles:
            self._styles[module] = Style(module, self.configuration)
        return self._styles[module]

    @functools.cached_property
    def configuration(self) -> Configuration:
        return read_configuration(self._workspace, self._index)

    @functools.cached_property
    def _permissions(self) -> Permissions:
        inspections = Inspections(self._index, self._workspace)
        return Permissions(self._context, self.configuration, self._off_limits, inspections)

    @functools.cached_property
    def _context(self) -> NamingContext:
        index, annotations = self._index, Annotations(self._index)
        oldest = self.configuration.oldest_python
        sources = ImportSources(index, max(oldest, self.configuration.linted_python or oldest))
        run_time = RunTimeImports(index, self.configuration)
        return NamingContext(
            index, annotations, sources, StarImports(index), Generics(index, annotations), run_time
        )


class _Others:
    """What a plan adds to other modules at run time. ``answers`` has all that was asked."""

    def __init__(self, renderer: Renderer, plan: Mapping[Module, Edits]) -> None:
        self._renderer, self._plan = renderer, plan
        self.answers: dict[_Question, bool] = {}

    def adds(self, module: Module, wanted: str | Class) -> bool:
        """Whether the module gets the declaration, or the class its type parameters."""
        edits = self._plan.get(module, Edits())
        if isinstance(wanted, Class):
            is_added = any(each.cls is wanted and each.variables for each in edits.generic_classes)
        else:  # only a module that is loaded earlier is asked about, so this ends
            is_planned = any(each.name == wanted for each in edits.declarations)
            is_added = is_planned and wanted in self._renderer.render(module, edits, self._plan).offered
        self.answers[module, wanted] = is_added
        return is_added
