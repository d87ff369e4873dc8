"""The items of a container, from what is put into it after it is made."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence

from typewright import types
from typewright.annotator.inference.operations import Infer, Operations
from typewright.index.bodies import parent
from typewright.index.mentions import Mention
from typewright.index.symbols import Scope
from typewright.types import Named, Type

MAPPINGS = (types.DICT, *(Named("collections", name) for name in ("OrderedDict", "defaultdict")))
COLLECTIONS = (types.LIST, types.SET, Named("collections", "deque"))
_BUILT_IN = (types.LIST, types.SET, types.DICT, types.TUPLE)


def is_empty(value: ast.expr | None) -> bool:
    """Whether it makes a container and gives it no items, as ``[]``, ``set()`` and
    ``defaultdict(list)`` do."""
    match value:
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), args, keywords):
            is_container = name in (each.name for each in (*MAPPINGS, *COLLECTIONS, types.TUPLE))
            has_items = (args and name != "defaultdict") or (keywords and name != "deque")
            return is_container and not has_items
    return False


def as_operand(scope: Scope, node: ast.expr, found: Type | None) -> Type | None:
    """``+`` takes a list or tuple without arguments for an empty one, so unknown items are spelt out."""
    if not isinstance(found, Named) or found not in (types.LIST, types.TUPLE):
        return found
    node = node.value if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) else node
    holders = map(parent, scope.body.stores.get(node.id, ())) if isinstance(node, ast.Name) else ()
    values = [each.value for each in holders if isinstance(each, ast.Assign)] or [node]
    was_empty = isinstance(node, ast.Attribute) or any(map(is_empty, values))
    return found if was_empty else found.of(types.ANY, *[types.ELLIPSIS] * (found == types.TUPLE))


def alternatives(values: Sequence[tuple[ast.expr | None, Type | None]]) -> list[Type | None]:
    """The types of values that stand in for one another, each given with its expression if it has one.

    Beside a ``list[str]``, ``[]`` is one too. ``list(anything)`` is not, and makes each a plain ``list``.
    """
    said = (found for value, found in values if found and not is_empty(value))
    plain = {member for found in said for member in types.members(found) if member in _BUILT_IN}

    def without_items(member: Type) -> Type:
        return member.of() if isinstance(member, Named) and member.of() in plain else member

    return [
        types.union(map(without_items, types.members(found))) if found and plain else found
        for _, found in values
    ]


def filled(
    operations: Operations, infer: Infer, made: Type, uses: Iterable[Mention], *, was_empty: bool
) -> Type:
    """The container with the types of the items that the uses add, such as ``x.append(1)``."""
    is_mapping = types.is_a(made, *MAPPINGS)
    if not isinstance(made, Named) or not (is_mapping or types.is_a(made, *COLLECTIONS)):
        return made
    if not (made.args or was_empty):
        return made
    keys: list[Type | None] = list(made.args[:-1])
    items: list[Type | None] = list(made.args[-1:])
    for scope, use in uses:
        holder = parent(use)
        match holder, holder and parent(holder):
            case ast.Attribute(attr="append" | "appendleft" | "add" | "insert"), ast.Call(args=[*_, item]):
                items.append(infer(scope, item))
            case ast.Attribute(attr="extend" | "update"), ast.Call(args=[more]) if not is_mapping:
                items.append(operations.element(scope, infer(scope, more)))
            case ast.Call(ast.Name(called)), ast.Expr() if is_mapping and called != "print":
                items.append(None)  # a call that is made for its effect may fill it
                keys += [] if keys else [None]
            case ast.Attribute(attr="update"), _:
                items.append(None)
                keys += [] if keys else [None]
            case (ast.Attribute(attr="setdefault"), ast.Call(args=[key, item])) | (
                ast.Subscript(slice=key, ctx=ast.Store()),
                ast.Assign(value=item),
            ) if is_mapping:
                keys.append(infer(scope, key))
                items.append(infer(scope, item))
    if len(items) == len(made.args[-1:]):
        return made
    return operations.container(made.of(), *([keys] if is_mapping else []), items)
