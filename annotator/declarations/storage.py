"""What a class's methods put into one container or attribute, and what they take out.

For ``self._data[key] = value`` and ``return self._data[key]``, the parameters ``key`` and ``value`` go in,
and the subscript comes out.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from typewright.annotator.inference.parameters.needs import is_truth_test, needed_by
from typewright.annotator.inference.parameters.reads import SHOWING, is_class_test, passed_through
from typewright.index.bodies import parent
from typewright.index.mentions import Mention
from typewright.index.symbols import Scope, last_name

_ADDING = frozenset("add append appendleft insert".split())
_FINDING = frozenset("count discard index remove".split())
_TAKING = frozenset("pop popleft".split())
_NEUTRAL = frozenset("clear copy maxlen popitem reverse rotate __init__ __iter__ __len__ __repr__".split())
COPYING = frozenset("OrderedDict deque dict frozenset iter list reversed set tuple".split())


@dataclass
class Column:
    """The keys, or the items: the expressions that go in, that are looked for, and that come out."""

    stored: list[Mention] = field(default_factory=list)
    sought: list[Mention] = field(default_factory=list)
    taken: list[Mention] = field(default_factory=list)

    @property
    def is_left_alone(self) -> bool:
        """Whether nothing that comes out is used in a way that some value would not allow."""
        return not any(_is_used(scope, node) for scope, node in self.taken)

    @property
    def is_handed_back(self) -> bool:
        return any(_is_returned(scope, node) for scope, node in self.taken)


@dataclass
class Contents:
    """``spread`` are collections whose items all go in, and ``first`` what its constructor is given.

    ``is_clear``: every use was understood.
    """

    is_mapping: bool
    keys: Column = field(default_factory=Column)
    items: Column = field(default_factory=Column)
    spread: list[Mention] = field(default_factory=list)
    first: list[Mention] = field(default_factory=list)
    is_clear: bool = True


def contents(reads: Iterable[Mention], *, is_mapping: bool) -> Contents:
    found = Contents(is_mapping)
    for scope, read in reads:
        found.is_clear &= _note(found, scope, read)
    return found


def _note(found: Contents, scope: Scope, container: ast.expr) -> bool:
    """False for a use that may need something of the keys or items."""
    looped = found.keys if found.is_mapping else found.items
    match outer := parent(container):
        case ast.Subscript(whole, key, context) if whole is container:
            if isinstance(key, ast.Slice):
                return _note(found, scope, outer)
            found.keys.sought += [(scope, key)] * found.is_mapping
            if isinstance(context, ast.Load):
                found.items.taken.append((scope, outer))
            elif isinstance(statement := parent(outer), ast.Assign):
                found.items.stored.append((scope, statement.value))
            return not isinstance(parent(outer), ast.AugAssign)
        case ast.Attribute(attr=name):
            call = parent(outer)
            is_called = isinstance(call, ast.Call) and call.func is outer
            return _note_call(found, scope, name, call) if is_called and isinstance(call, ast.Call) else True
        case ast.Compare(sought, [ast.In() | ast.NotIn()], [right]) if right is container:
            looped.sought.append((scope, sought))
        case ast.For(target) | ast.comprehension(target):
            return _note_loop(looped, scope, target)
        case ast.Return() | ast.YieldFrom():
            looped.taken.append((scope, container))
        case ast.Call(called) if last_name(called) in COPYING:
            return _note(found, scope, outer)
        case ast.Call(called) if last_name(called) == "next":
            looped.taken.append((scope, outer))
        case ast.Call(called):
            return last_name(called) in SHOWING | {"format", "id", "len", "type"}
        case _:
            return is_truth_test(container) or isinstance(outer, ast.Compare | ast.FormattedValue | ast.Tuple)
    return True


def _note_call(found: Contents, scope: Scope, name: str, call: ast.Call) -> bool:
    arguments = [(scope, each) for each in call.args]
    if found.is_mapping and name in ("get", "pop", "setdefault", "move_to_end"):
        found.keys.sought += arguments[:1]
        found.items.stored += arguments[1:] * (name == "setdefault")
        found.items.taken += [(scope, call)] * (name != "move_to_end")
    elif found.is_mapping and name in ("items", "keys", "values"):
        match name, parent(call):
            case "items", (ast.For(ast.Tuple([key, item])) | ast.comprehension(ast.Tuple([key, item]))):
                return _note_loop(found.keys, scope, key) and _note_loop(found.items, scope, item)
            case "items", holder:
                return isinstance(holder, ast.Return) or last_name(getattr(holder, "func", call)) in COPYING
        column = found.keys if name == "keys" else found.items
        return _note(Contents(False, items=column), scope, call)
    elif name in _ADDING:
        found.items.stored += arguments[-1:]
    elif name in _FINDING:
        found.items.sought += arguments[:1]
    elif name in _TAKING:
        found.items.taken.append((scope, call))
    elif name in ("extend", "update"):
        found.spread += arguments
    else:
        found.first += arguments[:1] * (name == "__init__")
        return name in _NEUTRAL
    return True


def _note_loop(column: Column, scope: Scope, target: ast.expr) -> bool:
    if isinstance(target, ast.Name):
        column.taken += ((scope, read) for read in scope.body.loads.get(target.id, ()))
    return isinstance(target, ast.Name)


def _followed(scope: Scope, node: ast.expr) -> Iterator[ast.expr]:
    """The expression, or the reads of the variable that it is assigned to."""
    node = passed_through(node)
    match parent(node):
        case ast.Assign([ast.Name(name), *_]):
            yield from map(passed_through, scope.body.loads.get(name, ()))
        case _:
            yield node


def _is_used(scope: Scope, node: ast.expr) -> bool:
    for each in _followed(scope, node):
        match parent(each):
            case ast.BinOp(ast.Constant(str()), ast.Mod()):
                continue
            case ast.BinOp() | ast.AugAssign() | ast.Starred() | ast.Assign([ast.Tuple()]) | ast.Attribute():
                return True
            case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
                return True
        if needed_by(each) or is_class_test(each):
            return True
    return False


def _is_returned(scope: Scope, node: ast.expr) -> bool:
    for each in _followed(scope, node):
        outer = parent(each)
        if isinstance(outer, ast.Tuple | ast.GeneratorExp | ast.ListComp):
            outer = parent(outer)
        if isinstance(outer, ast.Return | ast.Yield | ast.YieldFrom):
            return True
    return False
