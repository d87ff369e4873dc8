"""The callers outside the project's own code: its tests, its example files and its docstrings' examples."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from typewright.annotator.verify.errors import Error, placed
from typewright.annotator.verify.sites import site_of
from typewright.checkers.diagnostics import Diagnostic
from typewright.index.index import Index
from typewright.index.scopes import read_module
from typewright.index.symbols import Module
from typewright.snippets.examples import python_examples
from typewright.snippets.markup.docstrings import may_hold_examples
from typewright.snippets.modules.context import ContextLoader
from typewright.snippets.modules.model import PACKAGE, ExampleModule
from typewright.workspace.cache import digest, own_version
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import decode_source
from typewright.workspace.workspace import Workspace

_STRICT = b"\n# mypy: check-untyped-defs, ignore-errors=False\n"
_RELATIVE_IMPORT = re.compile(rb"(?m)^([ \t]*from +)(\.+)(?= ?\w)")


@dataclass(frozen=True, eq=False)
class Example:
    """``home`` is the module whose docstring it is in."""

    home: Module
    code: ExampleModule

    @cached_property
    def module(self) -> Module:
        location = ModuleLocation(f"{PACKAGE}.{self.code.name}", self.home.location.import_root, False)
        return read_module(decode_source(Path(f"{self.code.name}.py"), self.code.text.encode()), location)

    @property
    def key(self) -> str:
        return self.code.name

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.code.text))

    def errors(self, said: Diagnostic) -> Iterator[Error]:
        """Nothing for a habit of the prompt, or for what the author has marked."""
        for fault in self.code.faults(said.line, said.column, said.end_line, said.code, said.message):
            if not self.code.markers_hiding(fault):
                yield replace(
                    placed(said, self.module), script=self.key, shown_at=(self.home.path, fault.line)
                )


@dataclass(frozen=True, eq=False)
class ContextFile:
    """A test or an example file. One that ``is_moved`` is checked under a name that clashes with no other."""

    module: Module
    is_moved: bool

    @property
    def key(self) -> str:
        return str(self.module.path)

    @property
    def words(self) -> frozenset[str]:
        return self.module.source.words

    @property
    def text(self) -> bytes:
        """With all bodies checked, and without what would stop mypy. Nothing in it moves."""
        text = self.module.source.data.replace(b"# mypy:", b"# mypy ")
        if self.is_moved or ("." not in self.module.name and not self.module.location.is_package):
            text = _RELATIVE_IMPORT.sub(lambda found: found[1] + b"_" * len(found[2]), text)
        return text + _STRICT

    def errors(self, said: Diagnostic) -> Iterator[Error]:
        yield replace(placed(replace(said, path=self.module.path), self.module), script=self.key)


Script = Example | ContextFile


def working(errors: Iterable[Error]) -> list[Error]:
    """The errors less those in a script's lines that are meant to fail, or that never run."""

    def counts(error: Error) -> bool:
        site = site_of(error) if error.code != "unreachable" else None
        return site is not None and not site.expects_exception

    return [error for error in errors if not error.script or counts(error)]


def scripts_of(workspace: Workspace, index: Index) -> list[Script]:
    contexts = ContextLoader(workspace)
    homes = (module for module in index.modules if may_hold_examples(module.source))
    examples = (Example(home, code) for home in homes for code in _examples_in(home, workspace, contexts))
    return [*_context_files(index), *{example.key: example for example in examples}.values()]


def _examples_in(module: Module, workspace: Workspace, contexts: ContextLoader) -> list[ExampleModule]:
    context = contexts.around(module.path.parent)
    entry = f"callers-{digest(str(module.path))}"
    key = digest(module.source.data, own_version(), ascii((module.location, context)))
    match workspace.cache.load(entry):
        case [stored, list(values)] if stored == key:
            return list(map(ExampleModule.from_json, values))
    codes = python_examples(module.source, module.node, module.location, context)
    codes = [code for code in codes if not code.is_skipped]
    workspace.cache.store(entry, [key, [code.to_json() for code in codes]])
    return codes


def _context_files(index: Index) -> list[ContextFile]:
    """Each folder of scripts goes on mypy's path, where ``types.py`` would hide the standard library's."""
    own = {module.location.top_level for module in index.modules}
    roots = {module.location.import_root for module in index.modules}
    hiding = {
        module.location.import_root
        for module in index.context
        if module.location.top_level not in own and index.module(module.name.partition(".")[0])
    }
    names = Counter(module.name for module in index.context)
    return [
        ContextFile(module, names[module.name] > 1 or (module.location.import_root in hiding - roots))
        for module in index.context
        if not module.is_stub
    ]
