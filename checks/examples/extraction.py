"""A file's examples, with those of the files that it includes, remembered by its content."""

from __future__ import annotations

import ast
import functools
import os
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from typewright.checks.examples.batches import project_roots
from typewright.checks.examples.included_parts import shown_lines
from typewright.checks.examples.includes import IncludeError, find_included
from typewright.checks.examples.model import Example, PassedOver, failed_include, is_python, passed_over
from typewright.checks.examples.project_modules import ProjectModules
from typewright.report.errors import TypewrightError
from typewright.snippets.code.blocks import Block, Include, Reason, Subject, Unit
from typewright.snippets.code.lines import ANYTHING, file_lines
from typewright.snippets.code.parsing import parse_block
from typewright.snippets.examples import DOCUMENT_SUFFIXES, build, document_unit
from typewright.snippets.markup.docstrings import docstring_units, may_hold_examples
from typewright.snippets.markup.notebooks import Notebook, read_notebook
from typewright.snippets.markup.prompts import code_block
from typewright.snippets.modules.context import ContextLoader
from typewright.snippets.modules.implicit_names import ExampleContext, HostModule
from typewright.snippets.modules.model import ExampleModule
from typewright.workspace.cache import digest, own_version
from typewright.workspace.files import PYTHON_SUFFIXES
from typewright.workspace.source import MAX_FILE_BYTES, Source, decode_source, read_bytes, read_document
from typewright.workspace.workspace import Workspace

_NOTEBOOK = ".ipynb"
SUFFIXES = (*PYTHON_SUFFIXES, *DOCUMENT_SUFFIXES, _NOTEBOOK)
_MAX_NOTEBOOK_BYTES = 10 * MAX_FILE_BYTES  # its outputs hold images
_IPYTHON_NAMES = {name: f"{name} = {ANYTHING}" for name in ("display", "get_ipython")}
Shown = frozenset[int] | None
"""The lines of a file that other documents include. None stands for a file that is checked for itself."""


@dataclass
class Extracted:
    """``documents`` are the files that this one includes as text, each with the lines that it shows."""

    examples: list[Example] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    documents: list[tuple[Path, Sequence[int]]] = field(default_factory=list)


class FileUnits(NamedTuple):
    units: Sequence[Unit]
    notebook: Notebook | None = None
    tree: ast.Module | None = None


def read_file(path: Path) -> Source:
    if is_python(path):
        return decode_source(path, read_bytes(path))
    return read_document(path, _MAX_NOTEBOOK_BYTES if _is_notebook(path) else MAX_FILE_BYTES)


def _is_notebook(path: Path) -> bool:
    return path.suffix.lower() == _NOTEBOOK


def file_units(source: Source) -> FileUnits:
    if _is_notebook(source.path):
        notebook = read_notebook(source)
        return FileUnits([notebook.unit], notebook)
    if not is_python(source.path):
        return FileUnits([document_unit(source)])
    if not may_hold_examples(source):
        return FileUnits([])  # unparsed, so that a test of newer syntax does not fail the run
    tree = source.parse()
    return FileUnits(docstring_units(source, tree), tree=tree)


def included_blocks(source: Source, shown: Sequence[int] = ()) -> list[Block]:
    """The whole file, whose other lines define names. Where that does not parse, only the ``shown`` lines."""
    lines = file_lines(source.lines)
    blocks = list(code_block(lines))
    if shown and any(parse_block(block).broken for block in blocks):
        blocks = list(code_block([lines[number - 1] for number in shown]))
    return [replace(block, is_fragment=True) for block in blocks]


class Extractor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._contexts = ContextLoader(workspace)
        self._projects = functools.cache(ProjectModules)
        self._included: dict[tuple[Path, tuple[int, ...]], list[Example]] = {}

    def extract(self, path: Path, shown: Shown = None) -> Extracted:
        try:
            return self._extract(read_file(path), shown)
        except RecursionError:
            raise TypewrightError("is nested too deeply to be read", path, code="too-large") from None

    def _extract(self, source: Source, shown: Shown) -> Extracted:
        path, cache = source.path, self._workspace.cache
        location = self._workspace.layout.locate(path) if is_python(path) else None
        context = self._contexts.around(path.parent) if location else self._document_context(source)
        content = digest(source.data)
        key = digest(content, own_version(), ascii((location, context, shown and sorted(shown))))
        entry = f"examples-{digest(str(path))}"
        found = Extracted()
        match cache.load(entry):
            case [stored, list(values), list(unchecked)] if stored == key:
                modules = list(map(ExampleModule.from_json, values))
                left = [(Subject.from_json(subject), line, Reason(why)) for subject, line, why in unchecked]
                notebook = read_notebook(source) if _is_notebook(path) else None
            case _:
                units, notebook, tree = file_units(source)
                host = HostModule.of(tree, location) if tree and location and units else HostModule()
                resolved = [
                    self._with_includes(_limited(each, shown), path, notebook, found) for each in units
                ]
                modules, blocks = build(resolved, host, context)
                left = [
                    (subject, each.line, each.passed_over) for subject, each in blocks if each.passed_over
                ]
                # The key does not cover included files.
                if not any(block.include for unit in units for block in unit.blocks):
                    listed = [(astuple(subject), line, why) for subject, line, why in left]
                    cache.store(entry, [key, [module.to_json() for module in modules], listed])
        found.examples[:0] = (Example(path, content, module, notebook) for module in modules)
        found.passed_over += (passed_over(path, notebook, *each) for each in left)
        return found

    def _document_context(self, source: Source, page: Path | None = None) -> ExampleContext:
        """``page`` is the document that shows the source, if that is included."""
        page = page or source.path
        context = self._contexts.around(page.parent)
        project = self._projects(tuple(project_roots(self._workspace, page.parent)), self._workspace.root)
        provided = {**_IPYTHON_NAMES, **context.provided} if _is_notebook(page) else context.provided
        return replace(context, provided=provided, modules=project.names, exports=project.exports_in(source))

    def _with_includes(self, unit: Unit, page: Path, notebook: Notebook | None, found: Extracted) -> Unit:
        """What is included is checked in its own file. In the document it only defines names."""
        blocks: list[Block] = []
        for block in unit.blocks:
            if block.include is None or block.skipped_at:
                blocks.append(replace(block, passed_over=Reason.SKIPPED) if block.include else block)
                continue
            try:
                for path in find_included(self._workspace, page, block.include):
                    code = self._include(read_file(path), block.include, page, found)
                    blocks += (replace(each, is_context=True) for each in code)
            except IncludeError as error:
                found.passed_over.append(failed_include(page, notebook, unit.subject, block, error))
        return replace(unit, blocks=tuple(blocks))

    def _include(self, source: Source, include: Include, page: Path, found: Extracted) -> list[Block]:
        path, shown = source.path, shown_lines(source, include)
        if not shown:
            return []
        if not include.is_code:
            found.documents.append((path, shown))
            text = () if is_python(path) else _limited(document_unit(source), frozenset(shown)).blocks
            return [each for each in text if not (each.include or each.passed_over or each.is_unlabelled)]
        code = included_blocks(source, shown)
        if (path, shown) not in self._included:
            package = self._workspace.layout.locate(path.with_name("m.py")).name.rpartition(".")[0]
            host = HostModule(package=package)  # for its relative imports
            unit = Unit(Subject("", 1, ((1, len(source.lines)),)), tuple(code))
            self._included[path, shown] = [
                Example(path, digest(source.data), module.limited_to(set(shown)), is_included=True)
                for module in build([unit], host, self._document_context(source, page))[0]
            ]
        found.examples += self._included[path, shown]
        return code


def _limited(unit: Unit, shown: Shown) -> Unit:
    if shown is None:
        return unit
    blocks = (block for block in unit.blocks if any(line.first in shown for line in block.lines))
    return replace(unit, blocks=tuple(blocks))


def included_documents(
    pages: Iterable[Extracted], extract: Callable[[Path, Shown], Extracted], whole: Container[str]
) -> dict[Path, Extracted]:
    """What the pages include as text, at any depth. ``whole`` has the real paths that are read anyway."""
    read: dict[Path, Extracted] = {}
    known: dict[str, tuple[Path, frozenset[int]]] = {}
    pending = [each for page in pages for each in page.documents]
    for path, lines in pending:  # grows as it goes
        real = os.path.realpath(path)
        first, shown = known.get(real, (path, frozenset()))
        if real not in whole and not shown.issuperset(lines):
            known[real] = first, shown.union(lines)
            read[first] = extract(*known[real])
            pending += read[first].documents
    return read
