"""Whether two messages of one checker version tell of the same error.

They do if they differ only in the order of a union, in an item's position in a list or dict display, or in
names that were renamed or moved. ``got "Old | None"`` and ``got "None | Fresh"`` agree once the project has
a class ``Fresh`` and no ``Old``.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import re
import typing
from collections.abc import Iterator

from typewright.report.errors import TypewrightError
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.source import expression, read_source
from typewright.workspace.workspace import Workspace

_QUOTED = re.compile(r'(["`])(.*?)\1')
_NAME = re.compile(r"([^\W\d]\w*(?:\.[^\W\d]\w*)*)")
_ITEM_POSITION = re.compile(r"\b(List item|Dict entry) \d+")
_UNORDERED = ("Union", "Literal")


@functools.lru_cache(maxsize=4096)
def canonical(message: str) -> str:
    """The message with its unions sorted, and without what inserting a neighbouring item changes."""

    def ordered(quoted: re.Match[str]) -> str:
        node = expression(quoted[2]) if any(mark in quoted[2] for mark in ("|", *_UNORDERED)) else None
        return f"{quoted[1]}{ast.unparse(_SortUnions().visit(node))}{quoted[1]}" if node else quoted[0]

    return _QUOTED.sub(ordered, _ITEM_POSITION.sub(r"\1", message))


class _SortUnions(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, ast.BitOr):
            return node
        return ast.Name(" | ".join(sorted(ast.unparse(self.visit(member)) for member in _members(node))))

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if ast.unparse(node.value) in _UNORDERED and isinstance(node.slice, ast.Tuple):
            node.slice.elts.sort(key=ast.unparse)
        return node


def _members(node: ast.expr) -> Iterator[ast.expr]:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        yield node.right
        node = node.left
    yield node


def changed_names(before: str, after: str) -> set[tuple[str, str]] | None:
    """The names that differ, in pairs; None where anything else does."""
    # Sorting by name can move a renamed member, so the order as written is tried too.
    found = [_pairs(before, after), _pairs(canonical(before), canonical(after))]
    return min((pairs for pairs in found if pairs is not None), key=len, default=None)


def _pairs(before: str, after: str) -> set[tuple[str, str]] | None:
    old, new = _NAME.split(before), _NAME.split(after)
    if old[::2] != new[::2]:
        return None
    return {pair for pair in zip(old[1::2], new[1::2], strict=True) if pair[0] != pair[1]}


class ProjectNames:
    """What the project defines today. Its files are read only once a message has changed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._defines = functools.cache(self._search)

    def is_rename(self, old: str, new: str) -> bool:
        """Whether ``new`` is the project's, and ``old`` is nothing any more, here or in a library."""
        if old.endswith(f".{new}") or new.endswith(f".{old}"):
            return True  # checkers qualify a name once another is spelt like it
        return self._defines(new) and not self._defines(old) and not self._is_foreign(old)

    @functools.cached_property
    def _modules(self) -> list[tuple[str, str]]:
        found = []
        for file in walk(self._workspace.root, PYTHON_SUFFIXES):
            with contextlib.suppress(TypewrightError):
                found.append((self._workspace.layout.locate(file).name, read_source(file).text))
        return found

    def _search(self, name: str) -> bool:
        qualifier, _, last = name.rpartition(".")
        definition = re.compile(rf"^[ \t]*(?:class|(?:async )?def) +{last}\b", re.MULTILINE)
        for module, text in self._modules:
            if f".{module}".endswith(f".{name}"):
                return True
            if last in text and definition.search(text):
                owner = qualifier.rpartition(".")[2]
                if (
                    not qualifier
                    or f".{module}".endswith(f".{qualifier}")
                    or re.search(rf"class {owner}\b", text)
                ):
                    return True
        return False

    def _is_foreign(self, name: str) -> bool:
        top, _, rest = name.partition(".")
        if rest:
            is_ours = any(module.partition(".")[0] == top for module, _ in self._modules)
            pattern = rf"^\s*(?:from|import) {top}\b"
            return not is_ours and any(re.search(pattern, text, re.MULTILINE) for _, text in self._modules)
        mention = re.compile(rf"\w\.{name}\b|\bimport +(?:\([^)]*|.*)\b{name}\b")
        is_standard = hasattr(builtins, name) or hasattr(typing, name)
        return is_standard or any(name in text and mention.search(text) for _, text in self._modules)
