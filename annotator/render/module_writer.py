"""Puts the edits of one module into its text."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Mapping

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
from typewright.annotator.render.class_headers import ClassHeaders
from typewright.annotator.render.conversions import remaining_edits, without_comments
from typewright.annotator.render.declarations import Declarer, extended_names
from typewright.annotator.render.exports import explicit_exports
from typewright.annotator.render.lints import with_long_lines_marked
from typewright.annotator.render.names.naming import Namer, NamingContext, NewImport, Place, Unspellable
from typewright.annotator.render.names.spelling import Speller
from typewright.annotator.render.orphans import composed, without_orphans
from typewright.annotator.render.overloads import overload_signatures
from typewright.annotator.render.permissions import Permissions
from typewright.annotator.render.preamble import Preamble
from typewright.annotator.render.rendered import Rendered
from typewright.annotator.render.splices import Splice, in_order, spliced
from typewright.annotator.render.style import Style
from typewright.annotator.render.variables import (
    annotated_assignments,
    guarded_attributes,
)
from typewright.index.symbols import Class, Function, Module, Scope, first_line
from typewright.report.errors import TypewrightError
from typewright.types import Type
from typewright.workspace.source import Source

AnySlot = Slot | VariableSlot
Header = Callable[[Source, Function, tuple[tuple[str, str], ...], Style], Splice]


class ModuleWriter:
    """``adds`` says whether the plan gives another module a declaration, or a class its type parameters."""

    def __init__(
        self,
        module: Module,
        edits: Edits,
        context: NamingContext,
        style: Style,
        permissions: Permissions,
        adds: Callable[[Module, str | Class], bool],
    ) -> None:
        self._module, self._edits, self._context, self._style = module, edits, context, style
        self._permissions, self._adds = permissions, adds
        self._takes_names = permissions.takes_names(module)
        self._is_lazy = style.configuration.oldest_python >= versions.LAZY_ANNOTATIONS
        converted = {each.statement for each in edits.conversions}
        self._wanted = {
            slot: type_
            for slot, type_ in wanted_types(edits).items()
            if slot in edits.replaced or permissions.is_open(slot, is_converted=_statement(slot) in converted)
        }
        self._generic = sorted(edits.generic_classes, key=lambda each: each.cls.node.lineno)
        attributes = [s for s in self._wanted if isinstance(s, VariableSlot) and permissions.is_guarded(s)]
        self._attributes: dict[Class, list[VariableSlot]] = {}
        for slot in attributes:
            assert isinstance(slot.scope, Class)
            self._attributes.setdefault(slot.scope, []).append(slot)
        classes = [*self._attributes, *(each.cls for each in self._generic)]
        deadline = min((first_line(cls.node) for cls in classes), default=None)
        self._preamble = Preamble(module, context, style, permissions.is_listed(module), deadline)
        self._namer = Namer(module, context, frozenset(each.name for each in edits.declarations), self._runs)
        self._speller = Speller(self._namer, context, style)
        self._slots = _spellable(self._wanted, self._speller)
        self._adds_future = (
            self._wants_future() and self._preamble.can_add_future_import and permissions.may_postpone(module)
        )
        self._is_postponed = self._adds_future or self._preamble.has_future_import

    def rendered(self, header: Header) -> Rendered:
        """``header`` is ``annotated_header``, or a cache of it."""
        module, edits, namer, preamble = self._module, self._edits, self._namer, self._preamble
        texts = {slot: self._text(slot) for slot in self._slots}
        if any(slot not in texts for each in edits.conversions for slot, _ in each.types):
            cause = "left as it was: a type in its type comments cannot be named in an annotation"
            raise TypewrightError(cause, module.path, code="cannot-write")
        guarded: dict[VariableSlot, Splice] = {}
        for cls, slots in self._attributes.items():
            if declared := {slot: texts[slot] for slot in slots if slot in texts}:
                guarded |= guarded_attributes(cls, declared, preamble.test(namer), self._style)
        overloads = {
            each.parameter.function: self._overloads(each, texts)
            for each in sorted(edits.overloads, key=lambda each: each.parameter.node.lineno)
            if Slot(each.parameter.function, RETURN) in texts
        }
        above = preamble.imports_end + 1
        declarer = Declarer(module, self._speller, self._is_postponed, above if self._takes_names else None)
        extended: dict[str, Splice] = {}
        for qualname, keys in sorted(edits.new_keys.items()):
            with contextlib.suppress(Unspellable):
                extended[qualname] = declarer.with_keys(qualname, keys)
        classes = ClassHeaders(self._context, self._speller, self._becomes_generic)
        try:
            declarations = [declarer.declared(each, above) for each in edits.declarations]
            headers = {each.cls: classes.header(each) for each in self._generic}
        except Unspellable:
            cause = "left as it was: a type that its new declarations need cannot be imported"
            raise TypewrightError(cause, module.path, code="cannot-write") from None
        stand_ins = [(each.first.node.lineno, classes.declared(each)) for each in classes.stand_ins.values()]
        bases = extended_names(edits.declarations, module)
        splices = in_order(
            [
                *self._in_place({slot: text for slot, text in texts.items() if slot not in guarded}, header),
                *guarded.values(),
                *overloads.values(),
                *explicit_exports(module.source, edits.exports, self._style),
                *preamble.splices(namer, declarations, bases, stand_ins, self._adds_future, self._may_gain),
                *extended.values(),
                *headers.values(),
            ]
        )
        replaced = frozenset(slot.annotation for slot in edits.replaced if slot in texts and slot.annotation)
        dropped = frozenset[str]()
        if replaced or edits.conversions:
            new = with_text(module.source, spliced(module.source, splices))
            is_needed = functools.partial(self._permissions.needs_name, module)
            lines, dropped = without_orphans(module, new, is_needed, self._style)
            splices = composed(module.source, splices, lines)
        marked = [with_long_lines_marked(module, each, self._style) for each in splices]
        return Rendered(
            module,
            with_text(module.source, spliced(module.source, marked)),
            splices,
            extended=frozenset(extended),
            replaced=replaced,
            converted=edits.conversions,
            dropped=dropped,
            skipped=frozenset(edits.annotations.keys() - texts.keys()),
            skipped_variables=frozenset(edits.variables.keys() - texts.keys()),
            variables=[slot for slot in texts if isinstance(slot, VariableSlot)],
            guarded=guarded,
            overloads=overloads,
            imports=namer.imports,
            declared={each.name: each.name for each in edits.declarations}
            | {each.name: each.first.qualname for each in classes.stand_ins.values()},
            generic_classes=tuple(headers),
            offered=frozenset(namer.declared_at_run_time),
            unresolved=frozenset(
                slot.function
                for slot, place in self._slots.items()
                if isinstance(slot, Slot) and not self._speller.resolves(place, self._wanted[slot])
            ),
        )

    def _may_gain(self, name: str) -> bool:
        return self._takes_names and not self._context.index.star_receivers(self._module, name)

    def _runs(self, new: NewImport) -> bool:
        if not self._may_gain(new.alias or new.name or new.module):
            return False
        lines = self._preamble.lines_around(new)
        return self._context.run_time.allows(self._module, new.module, new.name, lines, self._adds)

    def _becomes_generic(self, base: Class) -> bool:
        if base.module is self._module:
            return any(each.cls is base and each.variables for each in self._generic)
        # Of two modules that import each other, neither could be written first.
        return self._context.run_time.order.is_apart(self._module, base.module.name) and self._adds(
            base.module, base
        )

    def _wants_future(self) -> bool:
        evaluates = self._speller.always_evaluates
        is_eager = all(evaluates(place, self._wanted[slot]) for slot, place in self._slots.items())
        has_members = any(isinstance(each, NewProtocol | NewTypedDict) for each in self._edits.declarations)
        return not self._is_lazy and (not is_eager or bool(self._edits.overloads) or has_members)

    def _text(self, slot: AnySlot) -> str:
        place, type_ = self._slots[slot], self._wanted[slot]
        if isinstance(slot, Slot):
            return self._spell(slot.function, place, type_)
        # Python never evaluates those of a function's variables, so ruff wants no quotes.
        if isinstance(slot.scope, Function) and self._style.configuration.lints.enforces("UP037"):
            return self._speller.spell(place, type_)
        return self._spell(slot.scope, place, type_)

    def _spell(self, scope: Scope, place: Place, type_: Type) -> str:
        speller = self._speller
        is_plain = speller.always_evaluates(place, type_)
        if not is_plain and not self._permissions.is_shipped(scope):
            # Python 3.14 evaluates an annotation whenever anything asks for the signature.
            line = getattr(scope.node, "lineno", 1)
            is_plain = self._is_postponed or (self._is_lazy and speller.evaluates(place, type_, line))
        return speller.spell(place, type_) if is_plain else speller.quoted(place, type_)

    def _overloads(self, overloads: Overloads, texts: Mapping[AnySlot, str]) -> Splice:
        function = overloads.parameter.function
        place = Place.in_header(function)
        new = {slot.name: texts[slot] for slot in slots_of(function) if slot in texts}
        decorator = self._namer.run_time_name(place, "overload", function.node.lineno)
        spell = functools.partial(self._spell, function, place)
        return overload_signatures(overloads, new, decorator, spell, self._style)

    def _in_place(self, texts: Mapping[AnySlot, str], header: Header) -> list[Splice]:
        module, style = self._module, self._style
        headers: dict[Function, dict[str, str]] = {}
        for slot, text in texts.items():
            if isinstance(slot, Slot):
                headers.setdefault(slot.function, {})[slot.name] = text
        variables = {slot: text for slot, text in texts.items() if isinstance(slot, VariableSlot)}
        comments = [comment for each in self._edits.conversions for comment in each.comments]
        stripped = without_comments(module.source, comments)
        source, assignments = annotated_assignments(stripped, variables, style)
        splices = [header(source, function, (*each.items(),), style) for function, each in headers.items()]
        # A header takes along a body that is on its last line.
        taken = {splice.stop for splice in splices}
        splices += (splice for splice in assignments if splice.stop not in taken)
        return [*splices, *remaining_edits(stripped, comments, splices)]


def wanted_types(edits: Edits) -> dict[AnySlot, Type]:
    converted = (pair for each in edits.conversions for pair in each.types)
    return dict([*converted, *edits.annotations.items(), *edits.variables.items()])


def _statement(slot: AnySlot) -> object:
    return slot.function.node if isinstance(slot, Slot) else slot.statement


def _spellable(wanted: Mapping[AnySlot, Type], speller: Speller) -> dict[AnySlot, Place]:
    """The slots whose types can be named, in source order: the first to want a name gets it."""
    found: dict[AnySlot, Place] = {}
    in_header = functools.cache(Place.in_header)
    for slot in sorted(wanted, key=_source_order):
        place = in_header(slot.function) if isinstance(slot, Slot) else Place.in_body(slot.scope)
        if speller.can_spell(place, wanted[slot]):
            found[slot] = place
    return found


def _source_order(slot: AnySlot) -> tuple[int, str]:
    return (slot.target if isinstance(slot, VariableSlot) else slot.function.node).lineno, slot.name


def with_text(original: Source, text: str) -> Source:
    return (
        original
        if text == original.text
        else Source(original.path, original.encode(text), text, original.encoding)
    )
