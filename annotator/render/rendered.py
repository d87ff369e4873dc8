"""A module's new text, with the way back from its places to the original's."""

from __future__ import annotations

import ast
import bisect
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from typewright.annotator.model.plan import RETURN, Conversion, Slot, VariableSlot
from typewright.annotator.render.names.naming import NewImport
from typewright.annotator.render.splices import Splice, binding_line, indentation, last_line
from typewright.index.scopes import read_module
from typewright.index.symbols import Class, Function, Module
from typewright.workspace.source import Source


@dataclass(frozen=True)
class Rendered:
    """Lines and columns count from 1, columns in characters.

    Attributes:
        original: The module as it is on disk.
        source: The new text.
        splices: What was replaced.
        extended: The existing TypedDicts that got new keys.
        replaced: The existing annotations that gave way.
        converted: The type comments that became annotations.
        dropped: The names whose imports went with those.
        skipped: The slots that could not be written.
        skipped_variables: The variables that could not be annotated.
        variables: Those that were.
        guarded: Those of them that are declared at the top of their class.
        overloads: The signatures put above each function.
        imports: The new imports, by the name that each binds.
        declared: The new names at the top level, each with the declaration or class that it serves.
        generic_classes: The classes whose headers changed.
        offered: The new declarations that exist at run time.
        requires: The modules whose own new text this one needs in order to run.
        unresolved: The functions whose new annotations name something that is only there for checkers.
        unplaced_ignores: The lines that can take no comment, being inside a string or continued.
    """

    original: Module
    source: Source
    splices: Sequence[Splice] = ()
    extended: frozenset[str] = frozenset()
    replaced: frozenset[ast.expr] = frozenset()
    converted: Sequence[Conversion] = ()
    dropped: frozenset[str] = frozenset()
    skipped: frozenset[Slot] = frozenset()
    skipped_variables: frozenset[VariableSlot] = frozenset()
    variables: Sequence[VariableSlot] = ()
    guarded: Mapping[VariableSlot, Splice] = field(default_factory=dict)
    overloads: Mapping[Function, Splice] = field(default_factory=dict)
    imports: Mapping[str, NewImport] = field(default_factory=dict)
    declared: Mapping[str, str] = field(default_factory=dict)
    generic_classes: Sequence[Class] = ()
    offered: frozenset[str] = frozenset()
    requires: frozenset[Module] = frozenset()
    unresolved: frozenset[Function] = frozenset()
    unplaced_ignores: frozenset[int] = frozenset()

    @property
    def is_changed(self) -> bool:
        return self.source.data != self.original.source.data

    def original_line(self, line: int) -> int:
        """An added line gives the one above it, an overload the one below, a rewritten header its first."""
        at = bisect.bisect_right(self._new_starts, line - 1) - 1
        if at < 0:
            return line
        splice, into = self.splices[at], line - 1 - self._new_starts[at]
        size = splice.stop - splice.start
        if into >= len(splice.lines):
            return splice.stop + into - len(splice.lines) + 1
        if splice.is_prefix:
            return splice.start + 1
        return max(splice.start + (into + 1 if size == len(splice.lines) else min(size, 1)), 1)

    def new_line(self, line: int) -> int:
        """Where a line of the original is now."""
        at = bisect.bisect_right(self.splices, line - 1, key=lambda splice: splice.start) - 1
        if at < 0:
            return line
        splice, start = self.splices[at], self._new_starts[at]
        if line > splice.stop:
            return start + len(splice.lines) + line - splice.stop
        return start + (line - splice.start if splice.stop - splice.start == len(splice.lines) else 1)

    def new_span(self, lines: range) -> range:
        """Where some whole statements or headers of the original are now."""
        at = bisect.bisect_left(self.splices, lines.stop - 1, key=lambda splice: splice.start) - 1
        ends_in_splice = at >= 0 and self.splices[at].stop >= lines.stop - 1
        last = (
            self._new_starts[at] + len(self.splices[at].lines)
            if ends_in_splice
            else self.new_line(lines.stop - 1)
        )
        prefixes = (each for each in self.overloads.values() if each.start == lines.start - 1)
        return range(self.new_line(lines.start) - sum(len(each.lines) for each in prefixes), last + 1)

    def overloads_at(self, line: int) -> Function | None:
        """The function whose new overloads have the line."""
        for function, splice in self.overloads.items():
            if 0 < self.new_line(splice.start + 1) - line <= len(splice.lines):
                return function
        return None

    def declaration_at(self, line: int) -> str:
        """The name of the new declaration that has the line, or the qualified name of the class whose new
        header does; else empty."""
        at = bisect.bisect_right(self._new_starts, line - 1) - 1
        added = self.splices[at].lines if at >= 0 else ()
        if not added or line > self._new_starts[at] + len(added) or added[0].split()[:1] == ["def"]:
            return ""  # which spares most errors a parse of the new text
        return next((name for lines, name in self._declarations if line in lines), "")

    @cached_property
    def _declarations(self) -> list[tuple[range, str]]:
        spans = []
        for name, owner in self.declared.items():
            for binding in self._new.bindings.get(name, ()):
                node = binding.node if isinstance(binding, Class | Function) else binding.statement
                spans.append((range(binding_line(binding), last_line(node) + 1), owner))
        for cls in self.generic_classes:
            splice = next(each for each in self.splices if each.start < cls.node.lineno <= each.stop)
            first = self.new_line(cls.node.lineno)
            spans.append((range(first, first + len(splice.lines)), cls.qualname))
        return spans

    @cached_property
    def _new(self) -> Module:
        """Without the functions' bodies, which would double the memory that syntax trees take."""
        module = read_module(self.source, self.original.location)
        for function in module.functions:
            function.bindings.clear()
            del function.node.body[1:]
        return module

    @cached_property
    def _new_starts(self) -> list[int]:
        growth = (len(splice.lines) - (splice.stop - splice.start) for splice in self.splices)
        shifts = itertools.accumulate(growth, initial=0)
        return [splice.start + shift for splice, shift in zip(self.splices, shifts, strict=False)]

    def slot_at(self, line: int, column: int) -> Slot | None:
        """The parameter, with its annotation and default, or the return annotation at a new place."""
        for old, new in self._functions.items():
            if new.node.lineno <= line <= new.node.body[0].lineno:
                for name, first, last in _spans(new):
                    starts_before = self._position(first.lineno, first.col_offset) <= (line, column)
                    if starts_before and (line, column - 1) < self.source.end_of(last):
                        return Slot(old, name)
        return None

    def variables_at(self, line: int) -> list[VariableSlot]:
        """The annotated variables whose assignment, or the declaration above it, has this new line."""
        if declared := [each for each, lines in self._guarded_lines.items() if line in lines]:
            return declared
        old = self.original_line(line)
        return [each for each in self.variables if each.statement.lineno <= old <= last_line(each.statement)]

    @cached_property
    def _guarded_lines(self) -> dict[VariableSlot, range]:
        starts = dict(zip(map(id, self.splices), self._new_starts, strict=True))
        spans = ((each, starts[id(splice)] + 1, len(splice.lines)) for each, splice in self.guarded.items())
        return {each: range(first, first + size) for each, first, size in spans}

    def position_of(self, slot: Slot | VariableSlot) -> tuple[int, int]:
        """Where the slot is in the new text. A bare return is at its ``def``, a variable at its statement."""
        if isinstance(slot, VariableSlot):
            line = self.new_line(slot.statement.lineno)
            return line, len(indentation(self.source.lines[line - 1])) + 1
        new = Slot(self._functions[slot.function], slot.name) if self.splices else slot
        node = new.parameter.node if new.parameter else new.annotation or new.function.node
        return self._position(node.lineno, node.col_offset)

    def _position(self, line: int, byte_offset: int) -> tuple[int, int]:
        return line, self.source.character_offset(line, byte_offset) + 1

    @cached_property
    def _functions(self) -> dict[Function, Function]:
        own = (each for each in self._new.functions if each.qualname.partition(".")[0] not in self.declared)
        kept = (each for each in own if not self.overloads_at(each.node.lineno))
        return dict(zip(self.original.functions, kept, strict=True))


def _spans(function: Function) -> Iterator[tuple[str, ast.arg | ast.expr, ast.arg | ast.expr]]:
    for parameter in function.parameters.values():
        yield parameter.name, parameter.node, parameter.default or parameter.node
    if function.node.returns:
        yield RETURN, function.node.returns, function.node.returns
