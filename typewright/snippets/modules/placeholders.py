"""What a fragment makes with an undefined name is ``Any`` too, where a checker would assume otherwise."""

from __future__ import annotations

import ast
import sys
from collections.abc import Container

from typewright.snippets.code.editing import Edits
from typewright.snippets.modules.idioms import Exemption

UNKNOWN = "_tw_Unknown"
"""The name of a failed import, which is ``Any`` as a value, as a type and as a base class."""


def spread_any(tree: ast.Module, edits: Edits, undefined: Container[str]) -> list[Exemption]:
    exemptions = []
    for node in ast.walk(tree):
        match node:
            # An unknown `@dataclass` gives the class a constructor, as a base of type Any may.
            case ast.ClassDef() if any(_root(each) in undefined for each in node.decorator_list):
                row, index = edits.search(r"class\s+\w+\s*([(:[])", edits.start(node))
                base = {"(": f"({UNKNOWN}, ", ":": f"({UNKNOWN}):"}
                if node.bases:
                    edits.insert(edits.end(node.bases[-1]), f", {UNKNOWN}")
                elif (sign := edits.lines[row].text[index]) in base:
                    edits.replace((row, index), sign, base[sign])
            # `T = TypeVar("T")` makes a type. To mypy a variable is one only if it is declared as Any.
            case ast.Assign([ast.Name(name) as target], ast.Call() as call) if name.lstrip("_")[:1].isupper():
                if _root(call) in undefined and edits.start(target) == edits.start(node):
                    edits.insert(edits.end(target), f": {UNKNOWN}")
                    if (line := edits.lines[node.lineno - 1]).anchors:
                        exemptions.append(Exemption("variable as a type", line.first, sys.maxsize))
    return exemptions


def _root(node: ast.expr) -> str:
    """The ``a`` of ``a.b(c).d``."""
    while isinstance(node, ast.Call | ast.Attribute):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")
