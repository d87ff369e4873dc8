"""What each function, class and module of a file holds: the evidence for a move or a rename.

Only the standard library is used: for newer syntax than ours, the project's interpreter runs this file.
"""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_OPERATORS = (ast.operator, ast.cmpop, ast.boolop, ast.unaryop)


class Definition(NamedTuple):
    """An attribute's name starts with a dot.

    Attributes:
        features: A word for each name, constant, operator and statement of its own code. Its own name and
            those of its local variables are blanked.
        bound: The names that it defines or assigns. For a class, also the attributes of its instances.
        imported: The names that it imports without ``as``.
        is_class: Whether it is a class, whose names its methods do not see.
    """

    features: Sequence[str]
    bound: Sequence[str] = ()
    imported: Sequence[str] = ()
    is_class: bool = False


def by_name(tree: ast.Module) -> dict[str, list[ast.AST]]:
    """Overloads, and a property with its setter, share a name."""
    nodes: dict[str, list[ast.AST]] = {"<module>": [tree]}
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, prefix = pending.pop()
        if isinstance(node, _DEFINITIONS):
            nodes.setdefault(prefix + node.name, []).append(node)
            prefix += f"{node.name}."
        pending += [(child, prefix) for name in _BLOCKS for child in getattr(node, name, ())]
    return nodes


def describe(nodes: Sequence[ast.AST]) -> Definition:
    features: list[str] = []
    bound: set[str] = set()
    imported: set[str] = set()
    parameters: set[str] = set()
    own_name = getattr(nodes[0], "name", "")
    for node in _own_code(nodes):
        match node:
            case ast.Name(name, ast.Store()):
                features.append(name)
                bound.add(name)
            case ast.Name(name):
                features.append("" if name == own_name else name)
            case ast.Attribute(ast.Name("self" | "cls"), name) if name == own_name:
                features.append("")
            case ast.Attribute(_, name):
                features.append(f".{name}")
            case ast.Constant(value):
                features.append(f"={hex(value) if isinstance(value, int) else ascii(value)}")
            case ast.alias(name, asname):
                features.append(name)
                (bound if asname else imported).add(asname or name.partition(".")[0])
            case ast.keyword(name):
                features.append(f"{name}=")
            case ast.arg(name):
                features.append(name)
                parameters.add(name)
                bound.add(name)
            case _ if isinstance(name := getattr(node, "name", None), str):  # a definition, `except ... as`
                features.append(name)
                bound.add(name)
            case _ if isinstance(node, (ast.stmt, *_OPERATORS)):
                features.append(f"<{type(node).__name__}>")
    if isinstance(nodes[0], ast.FunctionDef | ast.AsyncFunctionDef):
        local = bound - parameters
        features = ["<local>" if word in local else word for word in features]
    if is_class := isinstance(nodes[0], ast.ClassDef):
        attributes = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Attribute))
        stored = {each.attr for each in attributes if isinstance(each.ctx, ast.Store)}
        bound |= {f".{name}" for name in bound | stored}
    return Definition(features, sorted(bound), sorted(imported), is_class)


def _own_code(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Without docstrings, the inside of nested definitions, and f-strings' texts, which vary by Python."""
    pending = [child for node in nodes for child in ast.iter_child_nodes(node)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.JoinedStr):
            pending += [each for each in node.values if not isinstance(each, ast.Constant)]
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node
            if not isinstance(node, (ast.Name, ast.Constant, *_DEFINITIONS)):
                pending += ast.iter_child_nodes(node)


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as request:
        parsed = ast.parse(json.load(request))
    print(json.dumps({name: describe(nodes) for name, nodes in by_name(parsed).items()}))
