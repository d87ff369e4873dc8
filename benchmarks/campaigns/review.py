"""Whether the review list holds the types that break users' code: without its entries, what passes again?"""

from __future__ import annotations

import ast
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.typetext import last_name

Entry = Mapping[str, Any]
# mypy takes a name that is not defined for `Any`, and reports nothing in an installed library.
_UNDEFINED = "_Reviewed"


def copy_without(review: Sequence[Entry], work: Path, package: str, copy: Path) -> Path:
    """Copies the package, with each annotation on the list turned into ``Any``."""
    shutil.copytree(work / package, copy / package)
    for path in {entry["path"] for entry in review}:
        tree = ast.parse((copy / path).read_bytes())
        listed = {(e.get("function") or e["scope"], e["name"]) for e in review if e["path"] == path}
        for owner, name, node, field in list(_annotations(tree, "", "")):
            if (owner, name) in listed:
                setattr(node, field, ast.Name(_UNDEFINED))
        (copy / path).write_text(ast.unparse(tree), encoding="utf-8")
    return copy / package


def _annotations(parent: ast.AST, scope: str, cls: str) -> Iterator[tuple[str, str, ast.AST, str]]:
    for node in ast.iter_child_nodes(parent):
        inner = f"{scope}.{getattr(node, 'name', '')}".lstrip(".")
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield inner, "return", node, "returns"
                yield from _annotations(node, inner, cls)
            case ast.ClassDef():
                yield from _annotations(node, inner, inner)
            case ast.arg():
                yield scope, node.arg, node, "annotation"
            case ast.AnnAssign():
                yield cls, last_name(node.target), node, "annotation"
            case _:
                yield from _annotations(node, scope, cls)
