"""A file's examples, remembered by its content."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.snippets.examples import DOCUMENT_SUFFIXES, document_examples, python_examples
from typewright.snippets.markup.docstrings import may_hold_examples
from typewright.snippets.modules.context import ContextLoader
from typewright.snippets.modules.model import ExampleModule
from typewright.workspace.cache import digest, own_version
from typewright.workspace.files import PYTHON_SUFFIXES
from typewright.workspace.source import Source, decode_source, read_bytes, read_document
from typewright.workspace.workspace import Workspace

SUFFIXES = (*PYTHON_SUFFIXES, *DOCUMENT_SUFFIXES)


@dataclass(frozen=True, eq=False)
class Example:
    """A checkable module, the file that it came from, and the digest of that file's bytes."""

    path: Path
    content: str
    module: ExampleModule


def is_python(path: Path) -> bool:
    return path.name.endswith(PYTHON_SUFFIXES)


def read_file(path: Path) -> Source:
    return decode_source(path, read_bytes(path)) if is_python(path) else read_document(path)


class Extractor:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._contexts = ContextLoader(workspace)

    def examples(self, path: Path) -> list[Example]:
        source = read_file(path)
        content = digest(source.data)
        location = self._workspace.layout.locate(path) if is_python(path) else None
        key = digest(content, own_version(), ascii((location, self._contexts.around(path.parent))))
        entry = f"examples-{digest(str(path))}"
        match self._workspace.cache.load(entry):
            case [stored, list(values)] if stored == key:
                modules = list(map(ExampleModule.from_json, values))
            case _:
                modules = self.modules(source)
                self._workspace.cache.store(entry, [key, [module.to_json() for module in modules]])
        return [Example(path, content, module) for module in modules]

    def modules(self, source: Source) -> list[ExampleModule]:
        path = source.path
        if is_python(path) and not may_hold_examples(source):
            return []  # unparsed, so that a test of newer syntax does not fail the run
        context = self._contexts.around(path.parent)
        try:
            if is_python(path):
                return python_examples(source, source.parse(), self._workspace.layout.locate(path), context)
            return document_examples(source, context)
        except RecursionError:
            raise TypewrightError("is nested too deeply to be read", path, code="too-large") from None
