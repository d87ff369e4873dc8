"""Docstring examples as callers: the modules that mypy checks for them, and the errors that count."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from typewright.annotator.verify.errors import Error, placed
from typewright.annotator.verify.slicing.reach import Reach
from typewright.checkers.diagnostics import Diagnostic
from typewright.index.scopes import read_module
from typewright.index.symbols import Module
from typewright.snippets.examples import python_examples
from typewright.snippets.markup.docstrings import may_hold_examples
from typewright.snippets.modules.context import ContextLoader
from typewright.snippets.modules.model import PACKAGE, ExampleModule
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import decode_source
from typewright.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Example:
    """``home`` is the module whose docstring it is in."""

    home: Module
    code: ExampleModule

    @cached_property
    def module(self) -> Module:
        location = ModuleLocation(f"{PACKAGE}.{self.code.name}", self.home.location.import_root, False)
        return read_module(decode_source(Path(f"{self.code.name}.py"), self.code.text.encode()), location)

    def errors(self, said: Diagnostic) -> Iterator[Error]:
        """Nothing for a habit of the prompt, or for what the author has marked."""
        for fault in self.code.faults(said.line, said.column, said.end_line, said.code, said.message):
            if not self.code.markers_hiding(fault):
                yield replace(placed(said, self.module), shown_at=(self.home.path, fault.line))


class Examples:
    def __init__(self, workspace: Workspace, modules: Sequence[Module]) -> None:
        self._contexts = ContextLoader(workspace)
        self._modules = modules
        self._seen: dict[str, Example] = {}
        self._built: dict[Module, list[Example]] = {}

    def read_ahead(self, until: Callable[[], bool]) -> None:
        """Work for the first round, to do while waiting."""
        for module in itertools.takewhile(lambda _: not until(), self._modules):
            self._of(module, None)

    def within(self, reach: Reach | None, errors: Iterable[Error]) -> list[Example]:
        """With no reach, all of them. ``errors`` are those that are known so far."""
        homes = (module for module in self._modules if not reach or reach.may_be_said_by(module))
        found = {example.code.name: example for module in homes for example in self._of(module, reach)}
        self._seen.update(found)
        if reach is None:
            return list(found.values())
        faulty = self.having(errors)
        likely = {name: each for name, each in found.items() if reach.may_be_in(each.code.text)} | faulty
        return [each for name, each in likely.items() if reach.is_in(each.module, has_errors=name in faulty)]

    def having(self, errors: Iterable[Error]) -> dict[str, Example]:
        """Those that the errors are in, by name."""
        return {error.path.stem: self._seen[error.path.stem] for error in errors if error.shown_at}

    def _of(self, module: Module, reach: Reach | None) -> list[Example]:
        is_wanted = reach.may_be_in if reach else None
        if module in self._built or (is_wanted and not is_wanted(module.source.text)):
            return self._built.get(module, [])
        if not may_hold_examples(module.source):
            return []
        around = self._contexts.around(module.path.parent)
        codes = python_examples(module.source, module.node, module.location, around, is_wanted)
        found = [Example(module, code) for code in codes if not code.is_skipped]
        if reach is None:
            self._built[module] = found
        return found
