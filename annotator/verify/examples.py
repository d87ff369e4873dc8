"""Docstring examples as callers: the modules that mypy checks for them, and the errors that count."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from typewright.annotator.verify.errors import Error, placed
from typewright.annotator.verify.reach import Reach
from typewright.backends.diagnostics import Diagnostic
from typewright.project.layout import ModuleLocation
from typewright.project.scopes import read_module
from typewright.project.source import decode_source
from typewright.project.symbols import Module
from typewright.project.workspace import Workspace
from typewright.snippets.examples import python_examples
from typewright.snippets.model import PACKAGE, ExampleModule
from typewright.snippets.namespace import Neighbourhood

_SIGNS_OF_CODE = (">>>", "code-block", "```", "::\n", "::\r", "Example")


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
    def __init__(self, workspace: Workspace, reach: Reach) -> None:
        self._neighbourhood = Neighbourhood(workspace)
        self._reach = reach
        self._built: dict[Module, list[Example]] = {}

    @property
    def are_read(self) -> bool:
        return bool(self._built)

    def mentioning(self, words: frozenset[str], modules: Sequence[Module]) -> list[Example]:
        found = (example for module in modules for example in self._of(module))
        distinct = {example.code.name: example for example in found}
        return [example for example in distinct.values() if self._reach.mentions(example.code.text, words)]

    def _of(self, module: Module) -> list[Example]:
        if module not in self._built:
            codes = []
            if any(sign in module.source.text for sign in _SIGNS_OF_CODE):
                around = self._neighbourhood.around(module.path.parent)
                codes = python_examples(module.source, module.node, module.location, around)
            self._built[module] = [Example(module, code) for code in codes if not code.is_skipped]
        return self._built[module]
