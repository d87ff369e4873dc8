"""The names that a package exports, which a document may use without importing them."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from typewright.snippets.code.editing import Edits
from typewright.snippets.modules.reads import local_names
from typewright.snippets.modules.rebinding import Names


class Export(NamedTuple):
    package: str
    is_function: bool


def usable_exports(tree: ast.Module, exports: Mapping[str, Export]) -> dict[str, str]:
    """The package of each export, less those whose name the document plainly uses for something else."""
    if not exports:
        return {}
    packages = {each.package.partition(".")[0] for each in exports.values()}
    own = local_names(
        node
        for node in tree.body
        if not isinstance(node, ast.ImportFrom) or (node.module or "").partition(".")[0] not in packages
    )
    holders = {getattr(node.value, "id", "") for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    holders.difference_update(callee.id for callee in _callees(tree))
    return {
        name: export.package
        for name, export in exports.items()
        if name not in own and name not in vars(builtins)
        # `request.headers` is not about a function `request`, nor `json.dumps` about the package's `json`.
        if not (name in holders and (export.is_function or name in sys.stdlib_module_names))
    }


def import_namesakes(tree: ast.Module, edits: Edits, names: Names, homes: Mapping[str, str]) -> Iterator[str]:
    """A package cannot be called, so ``knead(1)`` with no import means its function ``knead``.

    ``homes`` has the module that may give such a function for each package. The calls get a name of their
    own, since ``knead.core`` in the same text is still the package.
    """
    for name, home in homes.items():
        places = (
            [edits.start(each) for each in _callees(tree) if each.id == name] if name in names.free else []
        )
        others = (node for node in tree.body if not isinstance(node, ast.Import))
        if places and not set(places).isdisjoint(names.free[name]):
            if name in local_names(others):  # which then holds from there on
                places = [place for place in places if place in names.free[name]]
            for place in places:
                edits.replace(place, name, f"{name}_tw0")
            yield f"from {home} import {name} as {name}_tw0"


def _callees(tree: ast.Module) -> Iterator[ast.Name]:
    for node in ast.walk(tree):
        called = [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", ())
        yield from (each for each in called if isinstance(each, ast.Name))
