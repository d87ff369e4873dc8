"""Whether two messages tell of the same error.

From one version of a checker, they do if they differ only in the order of a union, in an item's position in a
list or dict display, or in names that were renamed or moved. ``got "Old | None"`` and ``got "None | Fresh"``
agree once the project has a class ``Fresh`` and no ``Old``. From two versions, they do if they quote the same
names and types.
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
_UNORDERED = ("Union", "Optional", "Literal")
_OLD_SPELLING = re.compile(r"\b(?:builtins|typing)\.|\b(List|Dict|Set|FrozenSet|Tuple|Type)(?=\[)")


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
        name = ast.unparse(node.value)
        items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if name in ("Union", "Optional") and items:
            members = [*items, ast.Constant(None)] if name == "Optional" else items
            union: ast.AST = self.visit(functools.reduce(lambda a, b: ast.BinOp(a, ast.BitOr(), b), members))
            return union
        self.generic_visit(node)
        if name == "Literal":
            items.sort(key=ast.unparse)
        return node


def _members(node: ast.expr) -> Iterator[ast.expr]:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        yield node.right
        node = node.left
    yield node


def quote_the_same(before: str, after: str) -> bool:
    """Whether two wordings have the same names and types, and no other number, such as an argument's."""
    (old, old_numbers), (new, new_numbers) = _quotations(before), _quotations(after)
    return old == new and (old_numbers <= new_numbers or new_numbers <= old_numbers)


def _quotations(message: str) -> tuple[set[str], set[str]]:
    message = canonical(_OLD_SPELLING.sub(lambda found: (found[1] or "").lower(), message))
    numbers = re.findall(r"\b\d+\b", _QUOTED.sub("", message))
    return {text for _, text in _QUOTED.findall(message)}, set(numbers)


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
    """What the project defines today. Its files are read only once a name has changed."""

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
        pattern = rf"^[ \t]*(?:(?:class|(?:async )?def) +{last}\b|(?:self\.)?{last}(?::| =) )"
        definition = re.compile(pattern, re.MULTILINE)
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
