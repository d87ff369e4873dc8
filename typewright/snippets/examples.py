"""The examples of a Python file or of a document, as modules to check."""

from __future__ import annotations

import ast
from collections.abc import Callable

from typewright.snippets.code.blocks import Subject, Unit
from typewright.snippets.code.lines import file_lines
from typewright.snippets.markup.docstrings import docstring_units
from typewright.snippets.markup.markdown import markdown_blocks
from typewright.snippets.markup.rst import markup_blocks
from typewright.snippets.modules.building import build_modules
from typewright.snippets.modules.implicit_names import ExampleContext, HostModule
from typewright.snippets.modules.model import ExampleModule
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import Source

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
DOCUMENT_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst")


def python_examples(
    source: Source,
    tree: ast.Module,
    location: ModuleLocation,
    context: ExampleContext | None = None,
    is_wanted: Callable[[str], bool] | None = None,
) -> list[ExampleModule]:
    """A module for each docstring that has code, and whose text ``is_wanted``.

    ``ContextLoader(workspace).around(folder)`` gives the context. Write the modules with
    ``package.write_package``, check them with ``location.import_root`` on the search path, and pass each
    error to its module's ``faults``. ``markers_hiding`` says whether the author has silenced a fault.
    """
    units = docstring_units(source, tree, is_wanted)
    host = HostModule.of(tree, location) if units else HostModule()
    return [module for unit in units for module in build_modules(unit, host, context or ExampleContext())]


def document_examples(source: Source, context: ExampleContext) -> list[ExampleModule]:
    return [
        module for unit in document_units(source) for module in build_modules(unit, HostModule(), context)
    ]


def document_units(source: Source) -> list[Unit]:
    read = markdown_blocks if source.path.suffix.lower() in MARKDOWN_SUFFIXES else markup_blocks
    blocks = tuple(read(file_lines(source.lines)))
    return [Unit(Subject("", 1, ((1, len(source.lines)),)), blocks)] if blocks else []
