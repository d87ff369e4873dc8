"""Keeps a project that is clean under ruff clean, where the rules that it selects bear on what we write."""

from __future__ import annotations

import ast
import dataclasses
import re

from typewright import types
from typewright.annotator.render import versions
from typewright.annotator.render.configuration import Configuration, Lints
from typewright.annotator.render.splices import Splice, line_end
from typewright.annotator.render.style import Style
from typewright.index.index import Index
from typewright.index.symbols import Module, last_name
from typewright.types import Literal, Type, Union

_OLD_SPELLINGS = "Optional Union List Dict Set FrozenSet Tuple Type Deque DefaultDict"
_OLD_NAMES = frozenset(f"typing.{name}" for name in _OLD_SPELLINGS.split())
_TAKES_NO_COMMENT = re.compile(r"""[#\\]|"{3}|'{3}""")
_WIDER_NUMBERS = {types.INT: (types.FLOAT, types.COMPLEX), types.FLOAT: (types.COMPLEX,)}


def future_import_draws_lints(index: Index, module: Module, configuration: Configuration) -> bool:
    """With it, ruff wants the module's own annotations unquoted and modern, and their imports guarded."""
    lints = configuration.lints
    wants_unquoted, wants_guards = lints.enforces("UP037"), lints.enforces("TC001", "TC002", "TC003")
    wants_modern = (
        lints.enforces("UP006", "UP007", "UP045") and configuration.oldest_python < versions.UNION_OPERATOR
    )
    if not (wants_unquoted or wants_guards or wants_modern):
        return False
    holders = (
        getattr(node, "annotation", None) or getattr(node, "returns", None) for node in ast.walk(module.node)
    )
    nodes = [node for holder in holders if holder for node in ast.walk(holder)]
    in_annotations = set(nodes)
    literals = (node for node in nodes if isinstance(node, ast.Subscript) and last_name(node) == "Literal")
    values = {node for each in literals for node in ast.walk(each)}
    used = {n.id for n in ast.walk(module.node) if isinstance(n, ast.Name) and n not in in_annotations}
    imported = {
        each.name for each in module.imports if not each.for_checking_only and each.origin != "typing"
    }
    return any(
        (wants_unquoted and isinstance(getattr(node, "value", None), str) and node not in values)
        or (wants_guards and isinstance(node, ast.Name) and node.id in imported and node.id not in used)
        or (wants_modern and isinstance(node, ast.expr) and index.qualified(module, node) in _OLD_NAMES)
        for node in nodes
    )


def without_redundancy(type_: Type, lints: Lints) -> Type:
    """The same type, less the members of unions that the selected rules call redundant."""
    numbers, values = lints.enforces("PYI041"), lints.enforces("PYI051")

    def covering(member: Type) -> tuple[Type, ...]:
        if isinstance(member, Literal):
            return (member.kind,) if values else ()
        return next((wider for narrow, wider in _WIDER_NUMBERS.items() if numbers and narrow == member), ())

    def trimmed(part: Type) -> Type:
        if not isinstance(part, Union):
            return part
        return types.union(each for each in part.members if part.isdisjoint(covering(each)))

    return types.transformed(type_, trimmed) if numbers or values else type_


def with_long_lines_marked(module: Module, splice: Splice, style: Style) -> Splice:
    """An annotation in quotes cannot be broken, so a line with one may stay too long."""
    if not style.configuration.lints.enforces("E501"):
        return splice
    old = module.source.lines[splice.start : splice.stop]

    def marked(line: str) -> str:
        is_fine = line in old or style.fits(line) or _TAKES_NO_COMMENT.search(line)
        return line if is_fine else f"{line.rstrip()}  # noqa: E501{line_end(line)}"

    return dataclasses.replace(splice, lines=list(map(marked, splice.lines)))
