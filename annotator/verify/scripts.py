"""The callers outside the project's own code: its tests, its example files and its docstrings' examples."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from typewright.annotator.verify.errors import Error, placed
from typewright.annotator.verify.sites import site_of
from typewright.annotator.verify.slicing.reach import Reach
from typewright.checkers.diagnostics import Diagnostic
from typewright.index.index import Index
from typewright.index.scopes import read_module
from typewright.index.symbols import Module
from typewright.snippets.examples import python_examples
from typewright.snippets.markup.docstrings import may_hold_examples
from typewright.snippets.modules.context import ContextLoader
from typewright.snippets.modules.model import PACKAGE, ExampleModule
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import decode_source
from typewright.workspace.workspace import Workspace

_STRICT = b"\n# mypy: check-untyped-defs, ignore-errors=False\n"
_RELATIVE_IMPORT = re.compile(rb"(?m)^([ \t]*from +)(\.+)(?= ?\w)")
# In lines. More than this are checked again only where a change reaches them.
_FEW_TESTS = 25_000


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
    def is_example(self) -> bool:
        folders = {part.removesuffix("s") for part in self.module.path.parts[-4:-1]}
        return "example" in folders and "test" not in folders and not self.module.path.name.startswith("test")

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


class Scripts:
    def __init__(self, workspace: Workspace, index: Index) -> None:
        self._contexts = ContextLoader(workspace)
        self._modules = index.modules
        self.files = _context_files(index)
        self._seen: dict[str, Script] = {file.key: file for file in self.files}
        self._built: dict[Module, list[Example]] = {}

    def read_ahead(self, until: Callable[[], bool]) -> None:
        """Work for the first round, to do while waiting."""
        for module in itertools.takewhile(lambda _: not until(), self._modules):
            self._of(module, None)

    def within(self, reach: Reach | None, errors: Iterable[Error], *, is_whole: bool = False) -> list[Script]:
        """With no reach, all of them. ``errors`` are those that are known so far."""
        homes = (module for module in self._modules if not reach or reach.may_be_said_by(module))
        examples = {example.key: example for module in homes for example in self._of(module, reach)}
        self._seen.update(examples)
        if reach is None:
            return [*self.files, *examples.values()]
        faulty = self.having(errors)
        likely: dict[str, Script] = {
            key: each for key, each in examples.items() if reach.may_be_in(each.code.text)
        }
        likely |= {file.key: file for file in self.files if reach.may_be_said_by(file.module)} | faulty
        found = {
            key: each for key, each in likely.items() if reach.is_in(each.module, has_errors=key in faulty)
        }
        if is_whole and sum(len(file.module.source.lines) for file in self.files) < _FEW_TESTS:
            found |= {file.key: file for file in self.files}
        return list(found.values())

    def having(self, errors: Iterable[Error]) -> dict[str, Script]:
        """Those that the errors are in, by key."""
        return {error.script: self._seen[error.script] for error in errors if error.script}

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
