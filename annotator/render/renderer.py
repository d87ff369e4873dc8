"""Turns a module and its edits into new text. The same edits always give the same bytes."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Mapping

from typewright import types
from typewright.annotator.model.plan import (
    RETURN,
    Edits,
    NewProtocol,
    NewTypedDict,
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
from typewright.annotator.render.names.naming import Namer, NamingContext, NewImport, Place, Unspellable
from typewright.annotator.render.names.run_time import RunTimeImports
from typewright.annotator.render.names.spelling import Speller, is_always_spellable
from typewright.annotator.render.names.star_imports import StarImports
from typewright.annotator.render.overloads import has_room_for_overloads, overload_signatures
from typewright.annotator.render.preamble import Preamble
from typewright.annotator.render.rendered import Rendered
from typewright.annotator.render.splices import Splice, in_order, spliced
from typewright.annotator.render.style import Style
from typewright.annotator.render.variables import (
    annotated_assignments,
    guarded_attributes,
    has_room_for_guard,
    takes_annotation,
)
from typewright.annotator.safety.future import future_import_is_unsafe
from typewright.annotator.safety.generic_classes import GenericObstacles
from typewright.annotator.safety.inspections import Inspections
from typewright.annotator.safety.readers import OffLimits
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Scope, Variable, first_line
from typewright.index.visibility import Visibility
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding
from typewright.types import Type
from typewright.types.reading import Annotations
from typewright.workspace.source import Source
from typewright.workspace.workspace import Workspace

__all__ = ["Rendered", "Renderer"]

_AnySlot = Slot | VariableSlot
_Question = tuple[Module, str | Class]


class Renderer:
    """Remembers headers and each module's last result: most stay the same from round to round."""

    def __init__(self, index: Index, workspace: Workspace, off_limits: OffLimits | None = None) -> None:
        self._off_limits = off_limits or OffLimits(index, workspace)
        self._index, self._workspace = index, workspace
        self._styles: dict[Module, Style] = {}
        self._trials: dict[Module, Speller] = {}
        self._inspections = Inspections(index, workspace.settings)
        self._obstacles = GenericObstacles(index, self._inspections)
        self._is_public = functools.cache(Visibility(index).is_public)
        self._place = functools.cache(Place.in_header)
        self._header = functools.cache(annotated_header)
        self._last: dict[Module, tuple[object, dict[_Question, bool], Rendered]] = {}

    def can_spell(self, function: Function, type_: Type) -> bool:
        """Whether the type can be named in the function's header."""
        return is_always_spellable(type_) or self._can_spell(self._place(function), type_)

    def can_annotate(self, variable: VariableSlot, type_: Type) -> bool:
        """Whether the assignment can take an annotation, and the type can be named there."""
        return self._is_open(variable) and self._can_spell(Place.in_body(variable.scope), type_)

    def can_overload(self, function: Function) -> bool:
        """Whether overloads can go above it. They need ``typing.overload`` at run time."""
        is_supported = self.configuration.imports_typing and not self._inspections.is_shipped(function.parent)
        return is_supported and has_room_for_overloads(function) and not self._is_listed(function.module)

    def generic_obstacle(self, cls: Class) -> str:
        """Why the class cannot gain type parameters and still run as before; empty if it can."""
        if self.configuration.oldest_python < versions.TYPING:
            return "the project admits a Python that has no `typing`"
        if self._is_listed(cls.module):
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
        # The first annotation in a module or a class binds `__annotations__`, even if it never runs.
        scope, inspections = slot.scope, self._inspections
        if scope in inspections.listed_modules:
            return False
        if isinstance(scope, Class):
            if scope in inspections.searched_classes:
                return False
            if self._is_guarded(slot) and (inspections.is_shipped(scope) or not has_room_for_guard(scope)):
                return False
        return takes_annotation(slot) and not self._names_a_type(slot)

    def _names_a_type(self, variable: VariableSlot) -> bool:
        """With an annotation, an alias would be a variable, and every type that uses it would be lost."""
        match variable.owner.bindings.get(variable.name):
            case [Variable() as only]:
                return self._context.annotations.of_symbol(only) is not None
        return False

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
        wanted = _wanted(edits)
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
            rendered = self._annotated(module, edits, others)
            self._last[module] = key, others.answers, rendered
        if not edits.ignores:
            return rendered
        text, unplaced = with_ignores(rendered.source.text, edits.ignores)
        return dataclasses.replace(
            rendered, source=_with_text(module.source, text), unplaced_ignores=unplaced
        )

    def _annotated(self, module: Module, edits: Edits, others: _Others) -> Rendered:
        wanted = {slot: type_ for slot, type_ in _wanted(edits).items() if self._is_open(slot)}
        generic = sorted(edits.generic_classes, key=lambda each: each.cls.node.lineno)
        style, is_open = self._style(module), self._takes_names(module)
        is_lazy = self.configuration.oldest_python >= versions.LAZY_ANNOTATIONS
        users: list[Scope] = [each.cls for each in generic]
        users += (slot.scope for slot in wanted if isinstance(slot, VariableSlot) and self._is_guarded(slot))
        deadline = min((first_line(each.node) for each in users if isinstance(each, Class)), default=None)
        preamble = Preamble(module, self._context, style, self._is_listed(module), deadline)

        def may_gain(name: str) -> bool:
            return is_open and not self._index.star_receivers(module, name)

        def runs(new: NewImport) -> bool:
            if not may_gain(new.alias or new.name or new.module):
                return False
            lines = preamble.lines_around(new)
            return self._context.run_time.allows(module, new.module, new.name, lines, others.adds)

        namer = Namer(module, self._context, frozenset(each.name for each in edits.declarations), runs)
        speller = Speller(namer, self._context, style)
        slots = _spellable(wanted, speller)
        is_eager = all(speller.always_evaluates(place, wanted[slot]) for slot, place in slots.items())
        has_members = any(isinstance(each, NewProtocol | NewTypedDict) for each in edits.declarations)
        wants_future = not is_lazy and (not is_eager or bool(edits.overloads) or has_members)
        add_future = wants_future and preamble.can_add_future_import and self._may_postpone(module)
        is_postponed = add_future or preamble.has_future_import

        def spell(scope: Scope, place: Place, type_: Type) -> str:
            """Python 3.14 evaluates an annotation whenever anything asks for the signature."""
            is_plain = speller.always_evaluates(place, type_)
            if not is_plain and not self._inspections.is_shipped(scope):
                line = getattr(scope.node, "lineno", 1)
                is_plain = is_postponed or (is_lazy and speller.evaluates(place, type_, line))
            return speller.spell(place, type_) if is_plain else speller.quoted(place, type_)

        # Python never evaluates those of a function's variables, so ruff wants no quotes.
        is_linted = self.configuration.lints.enforces("UP037")
        texts = {
            slot: speller.spell(place, wanted[slot])
            if is_linted and isinstance(slot, VariableSlot) and isinstance(slot.scope, Function)
            else spell(slot.function if isinstance(slot, Slot) else slot.scope, place, wanted[slot])
            for slot, place in slots.items()
        }
        attributes: dict[Class, dict[VariableSlot, str]] = {}
        for slot, text in texts.items():
            if isinstance(slot, VariableSlot) and isinstance(slot.scope, Class) and self._is_guarded(slot):
                attributes.setdefault(slot.scope, {})[slot] = text
        guarded: dict[VariableSlot, Splice] = {}
        for cls, declared in attributes.items():
            guarded |= guarded_attributes(cls, declared, preamble.test(namer), style)
        splices = self._annotation_splices(
            module, {s: t for s, t in texts.items() if s not in guarded}, style
        )
        overloads = {
            each.parameter.function: _overload_splice(each, texts, speller, spell)
            for each in sorted(edits.overloads, key=lambda each: each.parameter.node.lineno)
            if Slot(each.parameter.function, RETURN) in texts
        }
        splices += [
            *guarded.values(),
            *overloads.values(),
            *explicit_exports(module.source, edits.exports, style),
        ]
        declarer = Declarer(module, speller, is_postponed, preamble.imports_end + 1 if is_open else None)
        extended: dict[str, Splice] = {}
        for qualname, keys in sorted(edits.new_keys.items()):
            with contextlib.suppress(Unspellable):
                extended[qualname] = declarer.with_keys(qualname, keys)
        planned = {each.cls for each in generic if each.variables}
        classes = ClassHeaders(
            self._context, speller, lambda cls: cls in planned or others.adds(cls.module, cls)
        )
        try:
            declarations = [declarer.declared(each, preamble.imports_end + 1) for each in edits.declarations]
            headers = {each.cls: classes.header(each) for each in generic}
        except Unspellable:
            cause = "left as it was: a type that its new declarations need cannot be imported"
            raise TypewrightError(cause, module.path, code="cannot-write") from None
        stand_ins = [(each.first.node.lineno, classes.declared(each)) for each in classes.stand_ins.values()]
        bases = extended_names(edits.declarations, module)
        splices += preamble.splices(namer, declarations, bases, stand_ins, add_future, may_gain)
        splices = in_order([*splices, *extended.values(), *headers.values()])
        return Rendered(
            module,
            _with_text(module.source, spliced(module.source, splices)),
            splices,
            extended=frozenset(extended),
            skipped=frozenset(edits.annotations.keys() - slots.keys()),
            skipped_variables=frozenset(edits.variables.keys() - slots.keys()),
            variables=[slot for slot in slots if isinstance(slot, VariableSlot)],
            guarded=guarded,
            overloads=overloads,
            imports=namer.imports,
            declared={each.name: each.name for each in edits.declarations}
            | {each.name: each.first.qualname for each in classes.stand_ins.values()},
            generic_classes=tuple(headers),
            offered=frozenset(namer.declared_at_run_time),
            requires=frozenset(other for (other, _), is_added in others.answers.items() if is_added),
            unresolved=frozenset(
                slot.function
                for slot, place in slots.items()
                if isinstance(slot, Slot) and not speller.resolves(place, wanted[slot])
            ),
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
        if any(map(self._inspections.is_shipped, module.scopes())):
            return False
        draws_lints = future_import_draws_lints(self._index, module, self.configuration)
        return not draws_lints and not future_import_is_unsafe(self._index, module, self._off_limits)

    def _is_listed(self, module: Module) -> bool:
        """Whether a new public name would show in a listing, of this module or one that imports all of it."""
        reached = [module, *self._index.star_receivers(module, "TYPE_CHECKING")]
        return not self._inspections.listed_modules.isdisjoint(reached)

    def _takes_names(self, module: Module) -> bool:
        """Whether it may gain at run time the names that its annotations use."""
        is_wanted = self.configuration.imports_typing and not self.configuration.guards_imports
        is_seen = self._is_listed(module) or "__getattr__" in module.bindings
        return is_wanted and not is_seen and not self._inspections.is_shipped(module)

    def _is_guarded(self, variable: VariableSlot) -> bool:
        return isinstance(variable.scope, Class) and self._is_public(variable.scope)

    def _style(self, module: Module) -> Style:
        if module not in self._styles:
            self._styles[module] = Style(module, self.configuration)
        return self._styles[module]

    @functools.cached_property
    def configuration(self) -> Configuration:
        return read_configuration(self._workspace, self._index)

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
    overloads: Overloads,
    texts: Mapping[_AnySlot, str],
    speller: Speller,
    spell: Callable[[Scope, Place, Type], str],
) -> Splice:
    function = overloads.parameter.function
    place = Place.in_header(function)
    new = {slot.name: texts[slot] for slot in slots_of(function) if slot in texts}
    decorator = speller.namer.run_time_name(place, "overload", function.node.lineno)
    return overload_signatures(
        overloads, new, decorator, functools.partial(spell, function, place), speller.style
    )


def _with_text(original: Source, text: str) -> Source:
    return (
        original
        if text == original.text
        else Source(original.path, original.encode(text), text, original.encoding)
    )
