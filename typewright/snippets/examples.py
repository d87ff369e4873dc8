"""The examples of a Python file or of a document, as modules to check."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from typewright.snippets.code.blocks import Block, Reason, Subject, Unit
from typewright.snippets.code.lines import file_lines
from typewright.snippets.code.parsing import parse, parse_block
from typewright.snippets.markup.docstrings import docstring_units
from typewright.snippets.markup.markdown import markdown_blocks
from typewright.snippets.markup.rst import markup_blocks
from typewright.snippets.modules.building import build_modules
from typewright.snippets.modules.exports import usable_exports
from typewright.snippets.modules.implicit_names import ExampleContext, HostModule
from typewright.snippets.modules.model import ExampleModule
from typewright.snippets.modules.reads import local_names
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
    return build(units, host, context or ExampleContext())[0]


def document_unit(source: Source) -> Unit:
    suffix, lines = source.path.suffix.lower(), file_lines(source.lines)
    is_markdown = suffix in MARKDOWN_SUFFIXES
    blocks = markdown_blocks(lines, is_mdx=suffix == ".mdx") if is_markdown else markup_blocks(lines)
    return Unit(Subject("", 1, ((1, len(lines)),)), tuple(replace(each, is_fragment=True) for each in blocks))


def build(
    units: Iterable[Unit], host: HostModule, context: ExampleContext
) -> tuple[list[ExampleModule], list[tuple[Subject, Block]]]:
    """The modules to check, and the blocks that are in none of them."""
    modules: list[ExampleModule] = []
    passed_over: list[tuple[Subject, Block]] = []
    for unit in units:
        if any(block.is_unlabelled for block in unit.blocks):
            unit = _without_unrelated(unit, host, context)
        modules += build_modules(unit, host, context)
        passed_over += ((unit.subject, block) for block in unit.blocks if block.passed_over)
    return modules, passed_over


def _without_unrelated(unit: Unit, host: HostModule, context: ExampleContext) -> Unit:
    """An unlabelled block must use a name of the project's, or one from an earlier block that does."""
    packages = {host.name.partition(".")[0], *context.modules}
    known = {*packages, *host.names, *context.provided, context.alias}
    blocks = []
    for block in unit.blocks:
        if block.is_checked or block.is_context:
            parsed = parse_block(block)
            tree = parse(parsed.lines)
            names = known.union(usable_exports(tree, context.exports))
            # The tree lacks a statement that is too new to parse.
            words = (word for line in block.lines if parsed.too_new for word in re.findall(r"\w+", line.text))
            if any(_uses(node, packages, names) for node in ast.walk(tree)) or not names.isdisjoint(words):
                known |= local_names(tree.body)
            elif block.is_unlabelled:
                block = replace(block, passed_over=Reason.UNRELATED)
        blocks.append(block)
    return replace(unit, blocks=tuple(blocks))


def _uses(node: ast.AST, packages: set[str], known: set[str]) -> bool:
    if isinstance(node, ast.Name):
        return node.id in known and isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.ImportFrom):
        return not node.level and (node.module or "").partition(".")[0] in packages
    return isinstance(node, ast.Import) and any(
        each.name.partition(".")[0] in packages for each in node.names
    )
