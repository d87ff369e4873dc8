"""Turns a module and its edits into new text. The same edits always give the same bytes."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Mapping

from typewright import types
from typewright.annotator.model.plan import (
    RETURN,
    Edits,
    NewTypeVariable,
    Overloads,
    Slot,
    VariableSlot,
    slots_of,
)
from typewright.annotator.render import versions
from typewright.annotator.render.class_headers import ClassHeaders, header_obstacle
from typewright.annotator.render.configuration import Configuration, read_configuration
from typewright.annotator.render.declarations import Declarer, extended_names
from typewright.annotator.render.exports import explicit_exports
from typewright.annotator.render.headers import annotated_header
from typewright.annotator.render.ignores import with_ignores
from typewright.annotator.render.lints import future_import_draws_lints
from typewright.annotator.render.names.generics import Generics
from typewright.annotator.render.names.import_sources import ImportSources
from typewright.annotator.render.names.listings import listed_modules
from typewright.annotator.render.names.naming import Namer, NamingContext, Place, Unspellable
from typewright.annotator.render.names.spelling import Speller, is_always_spellable
from typewright.annotator.render.names.star_imports import StarImports
from typewright.annotator.render.overloads import has_room_for_overloads, overload_signatures
from typewright.annotator.render.preamble import Preamble
from typewright.annotator.render.rendered import Rendered
from typewright.annotator.render.splices import Splice, in_order, spliced
from typewright.annotator.render.style import Style
from typewright.annotator.render.variables import annotated_assignments, takes_annotation
from typewright.annotator.safety.future import future_import_is_unsafe
from typewright.annotator.safety.generic_classes import GenericObstacles
from typewright.annotator.safety.readers import OffLimits
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Variable, first_line
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding
from typewright.types import Type
from typewright.types.reading import Annotations
from typewright.workspace.source import Source
from typewright.workspace.workspace import Workspace

__all__ = ["Rendered", "Renderer"]

_AnySlot = Slot | VariableSlot


class Renderer:
    """Remembers headers and each module's last result: most stay the same from round to round."""

    def __init__(self, index: Index, workspace: Workspace, off_limits: OffLimits | None = None) -> None:
        self._off_limits = off_limits or OffLimits(index, workspace)
        self._index, self._workspace = index, workspace
        self._styles: dict[Module, Style] = {}
        self._trials: dict[Module, Speller] = {}
        self._obstacles = GenericObstacles(index)
        self._place = functools.cache(Place.in_header)
        self._header = functools.cache(annotated_header)
        self._last: dict[Module, tuple[object, Rendered]] = {}

    def can_spell(self, function: Function, type_: Type) -> bool:
        """Whether the type can be named in the function's header."""
        return is_always_spellable(type_) or self._can_spell(self._place(function), type_)

    def can_annotate(self, variable: VariableSlot, type_: Type) -> bool:
        """Whether the assignment can take an annotation, and the type can be named there."""
        return self._is_open(variable) and self._can_spell(Place.in_body(variable.scope), type_)

    def can_overload(self, function: Function) -> bool:
        """Whether overloads can go above it. They need ``typing.overload`` at run time."""
        is_supported = self.configuration.imports_typing
        return is_supported and has_room_for_overloads(function) and not self._is_listed(function.module)

    def generic_obstacle(self, cls: Class) -> str:
        """Why the class cannot gain type parameters and still run as before; empty if it can."""
        if self.configuration.oldest_python < versions.TYPING:
            return "the project admits a Python that has no `typing`"
        if self._is_listed(cls.module):
            return "the names of its module are listed, and would gain its type variables"
        limits = self._off_limits
        return (
            header_obstacle(cls)
            or limits.compiled(cls.module)
            or limits.reason(cls)
            or self._obstacles.reason(cls)
        )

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

    def _is_open(self, slot: _AnySlot) -> bool:
        if isinstance(slot, Slot):
            return slot.annotation is None and not slot.function.has_type_comment
        if self.configuration.oldest_python < versions.VARIABLE_ANNOTATIONS:
            return False
        # A module's first annotation binds `__annotations__`.
        return slot.scope not in self._listed and takes_annotation(slot) and not self._names_a_type(slot)

    def _names_a_type(self, variable: VariableSlot) -> bool:
        """With an annotation, an alias would be a variable, and every type that uses it would be lost."""
        match variable.owner.bindings.get(variable.name):
            case [Variable() as only]:
                return self._context.annotations.of_symbol(only) is not None
        return False

    def _can_spell(self, place: Place, type_: Type) -> bool:
        module = place.scope.module
        if module not in self._trials:
            self._trials[module] = self._speller(module, frozenset())
        return self._trials[module].can_spell(place, type_, quote='"')

    def render(self, module: Module, edits: Edits) -> Rendered:
        """Raises ``TypewrightError`` if the module cannot be changed, as when its encoding is in the way."""
        # Unions are equal in any order, but are not written alike.
        wanted = _wanted(edits)
        orders = [types.members(part) for type_ in wanted.values() for part in types.parts(type_)]
        key = (
            wanted,
            orders,
            edits.exports,
            repr(
                [
                    edits.declarations,
                    edits.new_keys,
                    edits.generic_classes,
                    [(o.cases, o.is_exhaustive) for o in edits.overloads],
                ]
            ),
        )
        if module not in self._last or self._last[module][0] != key:
            self._last[module] = key, self._annotated(module, edits)
        rendered = self._last[module][1]
        if not edits.ignores:
            return rendered
        text, unplaced = with_ignores(rendered.source.text, edits.ignores)
        return dataclasses.replace(
            rendered, source=_with_text(module.source, text), unplaced_ignores=unplaced
        )

    def _annotated(self, module: Module, edits: Edits) -> Rendered:
        speller = self._speller(module, frozenset(each.name for each in edits.declarations))
        style = speller.style
        generic = sorted(edits.generic_classes, key=lambda each: each.cls.node.lineno)
        deadline = first_line(generic[0].cls.node) if generic else None
        preamble = Preamble(module, self._context, style, self._is_listed(module), deadline)
        wanted = _wanted(edits)
        slots = _spellable({slot: wanted[slot] for slot in wanted if self._is_open(slot)}, speller)
        eager = {slot for slot, place in slots.items() if speller.always_evaluates(place, wanted[slot])}
        wants_future = len(eager) < len(slots) or bool(edits.overloads)
        add_future = wants_future and preamble.can_add_future_import and self._may_postpone(module)
        is_postponed = add_future or preamble.has_future_import
        # Python never evaluates these, so ruff wants no quotes.
        if self.configuration.lints.enforces("UP037"):
            eager.update(s for s in slots if isinstance(s, VariableSlot) and isinstance(s.scope, Function))
        texts = {
            slot: (speller.spell if is_postponed or slot in eager else speller.quoted)(place, wanted[slot])
            for slot, place in slots.items()
        }
        splices = self._annotation_splices(module, texts, style)
        overloads = {
            each.parameter.function: _overload_splice(each, texts, speller, is_postponed)
            for each in sorted(edits.overloads, key=lambda each: each.parameter.node.lineno)
            if Slot(each.parameter.function, RETURN) in texts
        }
        splices += overloads.values()
        splices += explicit_exports(module.source, edits.exports, style)
        declarer = Declarer(module, speller, is_postponed)
        extended: dict[str, Splice] = {}
        for qualname, keys in sorted(edits.new_keys.items()):
            with contextlib.suppress(Unspellable):
                extended[qualname] = declarer.with_keys(qualname, keys)
        try:
            of_classes = [d for d in edits.declarations if isinstance(d, NewTypeVariable) and d.is_for_class]
            others = [each for each in edits.declarations if each not in of_classes]
            variables = (
                [line for each in of_classes for lines in declarer.declared(each) for line in lines],
                [
                    line
                    for each in of_classes
                    for line in declarer.without_default(each, preamble.imports_end + 1)
                ],
            )
            declarations = [lines for each in others for lines in declarer.declared(each)]
            classes = ClassHeaders(self._index, speller)
            headers = {each.cls: classes.header(each) for each in generic}
        except Unspellable:
            cause = "left as it was: a type that its new declarations need cannot be imported"
            raise TypewrightError(cause, module.path, code="cannot-write") from None
        bases = extended_names(edits.declarations, module)
        stand_ins = [(each.first.node.lineno, classes.branches(each)) for each in classes.stand_ins.values()]
        splices += preamble.splices(speller.namer, declarations, bases, add_future, variables, stand_ins)
        splices = in_order([*splices, *extended.values(), *headers.values()])
        source = _with_text(module.source, spliced(module.source, splices))
        return Rendered(
            module,
            source,
            splices,
            extended=frozenset(extended),
            skipped=frozenset(edits.annotations.keys() - slots.keys()),
            skipped_variables=frozenset(edits.variables.keys() - slots.keys()),
            variables=[slot for slot in slots if isinstance(slot, VariableSlot)],
            overloads=overloads,
            imports=speller.namer.imports,
            declared={each.name: each.name for each in edits.declarations}
            | {each.name: each.first.qualname for each in classes.stand_ins.values()},
            generic_classes=tuple(headers),
        )

    def _annotation_splices(
        self, module: Module, texts: Mapping[_AnySlot, str], style: Style
    ) -> list[Splice]:
        headers: dict[Function, dict[str, str]] = {}
        for slot, text in texts.items():
            if isinstance(slot, Slot):
                headers.setdefault(slot.function, {})[slot.name] = text
        variables = {slot: text for slot, text in texts.items() if isinstance(slot, VariableSlot)}
        source, assignments = annotated_assignments(module.source, variables, style)
        splices = [
            self._header(source, function, (*each.items(),), style) for function, each in headers.items()
        ]
        # A header takes along a body that is on its last line.
        taken = {splice.stop for splice in splices}
        return [*splices, *(splice for splice in assignments if splice.stop not in taken)]

    def _may_postpone(self, module: Module) -> bool:
        draws_lints = future_import_draws_lints(self._index, module, self.configuration)
        return not draws_lints and not future_import_is_unsafe(self._index, module, self._off_limits)

    def _is_listed(self, module: Module) -> bool:
        """Whether a new public name would show in a listing, of this module or one that imports all of it."""
        return not self._listed.isdisjoint([module, *self._index.star_receivers(module, "TYPE_CHECKING")])

    @functools.cached_property
    def _listed(self) -> frozenset[Module]:
        return listed_modules(self._index)

    def _speller(self, module: Module, declared: frozenset[str]) -> Speller:
        if module not in self._styles:
            self._styles[module] = Style(module, self.configuration)
        return Speller(Namer(module, self._context, declared), self._context, self._styles[module])

    @functools.cached_property
    def configuration(self) -> Configuration:
        return read_configuration(self._workspace, self._index)

    @functools.cached_property
    def _context(self) -> NamingContext:
        index, annotations = self._index, Annotations(self._index)
        oldest = self.configuration.oldest_python
        sources = ImportSources(index, max(oldest, self.configuration.linted_python or oldest))
        return NamingContext(index, annotations, sources, StarImports(index), Generics(index, annotations))


def _wanted(edits: Edits) -> dict[_AnySlot, Type]:
    return dict([*edits.annotations.items(), *edits.variables.items()])


def _spellable(wanted: Mapping[_AnySlot, Type], speller: Speller) -> dict[_AnySlot, Place]:
    """The slots whose types can be named, in source order: the first to want a name gets it."""
    found: dict[_AnySlot, Place] = {}
    in_header = functools.cache(Place.in_header)
    for slot in sorted(wanted, key=_source_order):
        place = in_header(slot.function) if isinstance(slot, Slot) else Place.in_body(slot.scope)
        if speller.can_spell(place, wanted[slot]):
            found[slot] = place
    return found


def _source_order(slot: _AnySlot) -> tuple[int, str]:
    return (slot.target if isinstance(slot, VariableSlot) else slot.function.node).lineno, slot.name


def _overload_splice(
    overloads: Overloads, texts: Mapping[_AnySlot, str], speller: Speller, is_postponed: bool
) -> Splice:
    function = overloads.parameter.function
    place = Place.in_header(function)

    def spell(type_: Type) -> str:
        is_plain = is_postponed or speller.always_evaluates(place, type_)
        return speller.spell(place, type_) if is_plain else speller.quoted(place, type_)

    new = {slot.name: texts[slot] for slot in slots_of(function) if slot in texts}
    decorator = speller.namer.run_time_name(place, "overload", function.node.lineno)
    return overload_signatures(overloads, new, decorator, spell, speller.style)


def _with_text(original: Source, text: str) -> Source:
    return (
        original
        if text == original.text
        else Source(original.path, original.encode(text), text, original.encoding)
    )
