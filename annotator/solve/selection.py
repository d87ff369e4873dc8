"""What a run may edit: ``FILE::name``, ``--since``, and no line with ``# typewright: keep``."""

from __future__ import annotations

import functools
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from typewright.annotator.model.plan import Slot, VariableSlot
from typewright.annotator.render.style import KEEP
from typewright.index.symbols import Class, Function, Module, Scope, first_line
from typewright.report.errors import TypewrightError
from typewright.workspace.changes import Changes
from typewright.workspace.settings import nearest_name
from typewright.workspace.workspace import StrPath, as_list

_SEPARATOR = "::"
Names = Mapping[str, Sequence[str]]


def split_names(given: StrPath | Iterable[StrPath]) -> tuple[list[str], Names]:
    """The paths, and the names asked for in each file, by its real path. A whole path includes them all."""
    paths, whole, names = [], [], defaultdict(list)
    for text in (os.fspath(each) for each in as_list(given)):
        path, separator, name = (text, "", "") if os.path.exists(text) else text.partition(_SEPARATOR)
        if separator and (os.path.isdir(path) or not path or not name):
            raise TypewrightError(f"`{text}` must be a file and a name in it, as in `pkg/m.py::Class.method`")
        paths.append(path)
        if separator:  # pytest writes `Class::method`
            names[os.path.realpath(path)].append(name.replace(_SEPARATOR, "."))
        else:
            whole.append(os.path.realpath(path))
    for file, asked in names.items():
        asked += [""] * any(map(Path(file).is_relative_to, whole))
    return paths, dict(names)


class Selection:
    """Everything, unless it has ``names`` or ``changes``. With both, what is named and has changed."""

    def __init__(self, names: Mapping[str, Sequence[str]] = {}, changes: Changes | None = None) -> None:
        self._names, self._changes = names, changes
        self._lines: dict[Module, set[int] | None] = {}
        self._has_marks = functools.cache(lambda module: "typewright:" in module.source.text)

    @property
    def is_everything(self) -> bool:
        return self._changes is None and all("" in names for names in self._names.values())

    def has_file(self, path: Path) -> bool:
        return self._changes is None or self._changes.has(path)

    def narrowed(self, modules: Iterable[Module]) -> list[Module]:
        """Those with something to edit. Raises ``TypewrightError`` for a name that a module lacks."""
        return [module for module in modules if self._lines_of(module) != set()]

    def has(self, scope: Scope) -> bool:
        """Whether all of the definition may be edited."""
        lines = self._lines_of(scope.module)
        if lines is None:
            return True
        text = scope.module.source.lines  # git may take a blank line of a new class for an old one
        return all(line in lines or text[line - 1].isspace() for line in _span(scope))

    def has_line(self, module: Module, line: int) -> bool:
        lines = self._lines_of(module)
        return (lines is None or line in lines) and not _is_kept(module, line)

    def has_slot(self, slot: Slot) -> bool:
        """Of a function that it has. A mark on the line of its ``def`` keeps all of the signature."""
        function = slot.function
        lines = (function.node.lineno, *slot.lines) if self._has_marks(function.module) else ()
        return not any(_is_kept(function.module, line) for line in lines)

    def has_variable(self, variable: VariableSlot) -> bool:
        return self.has_line(variable.scope.module, variable.statement.lineno)

    def _lines_of(self, module: Module) -> set[int] | None:
        """None for the whole file."""
        if module not in self._lines:
            named, changed = self._named(module), self._changed(module)
            self._lines[module] = changed if named is None else named if changed is None else named & changed
        return self._lines[module]

    def _named(self, module: Module) -> set[int] | None:
        """A name stands for each definition that has it, such as a property's getter and its setter."""
        names = self._names.get(os.path.realpath(module.path), [""]) if self._names else [""]
        known = [each.qualname for each in module.definitions()] if any(names) else []
        for name in filter(None, names):
            if name not in known:
                hint = f"; the nearest is `{nearest_name(name, known)}`" if known else ""
                raise TypewrightError(f"has no function or class `{name}`{hint}", module.path)
        if "" in names:
            return None
        return {line for each in module.definitions() if each.qualname in names for line in _span(each)}

    def _changed(self, module: Module) -> set[int] | None:
        """A change anywhere in a function selects all of it. In a class it selects no other method."""
        changes, path = self._changes, module.path
        if changes is None:
            return None
        if not changes.has(path):
            return set()
        lines = changes.written(path, len(module.source.lines))
        for function in module.functions:
            span = _span(function)
            if not lines.isdisjoint(span) or changes.removes_from(path, span, function.node.col_offset):
                lines.update(span)
        return lines


def _is_kept(module: Module, line: int) -> bool:
    return any(map(KEEP.search, module.source.lines[line - 1 : line]))


def _span(scope: Scope) -> range:
    if isinstance(scope, Class | Function):
        return range(first_line(scope.node), (scope.node.end_lineno or 0) + 1)
    return range(1, len(scope.module.source.lines) + 1)
