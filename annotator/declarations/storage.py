"""What a class's methods put into one container or attribute, and what they take out.

For ``self._data[key] = value`` and ``return self._data[key]``, the parameters ``key`` and ``value`` go in,
and the subscript comes out.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from typewright.annotator.inference import flow
from typewright.annotator.inference.parameters.needs import is_truth_test, needed_by
from typewright.annotator.inference.parameters.reads import SHOWING, is_class_test, passed_through
from typewright.index.bodies import parent
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Scope, last_name

_ADDING = frozenset("add append appendleft insert".split())
_FINDING = frozenset("count discard index remove".split())
_TAKING = frozenset("pop popleft".split())
_NEUTRAL = frozenset("clear copy maxlen popitem reverse rotate __init__ __iter__ __len__ __repr__".split())
# These compare the items of the list that they get first. What follows is whether one goes in, and comes out.
_ORDERING = {
    **dict.fromkeys("heapify bisect bisect_left bisect_right".split(), (False, False)),
    **dict.fromkeys("heappush insort insort_left insort_right".split(), (True, False)),
    **dict.fromkeys("heappushpop heapreplace".split(), (True, True)),
    **dict.fromkeys("heappop max min".split(), (False, True)),
}
COPYING = frozenset("OrderedDict deque dict frozenset iter list reversed set tuple".split())


@dataclass
class Column:
    """The keys, or the items: the expressions that go in, that are looked for, and that come out.

    ``sorters`` are the places at which the standard library compares them.
    """

    stored: list[Mention] = field(default_factory=list)
    sought: list[Mention] = field(default_factory=list)
    taken: list[Mention] = field(default_factory=list)
    sorters: list[Mention] = field(default_factory=list)

    @property
    def values(self) -> list[Mention]:
        """The expressions that hold one, on its way in or out."""
        names = ((scope, node.id) for scope, node in self.stored if isinstance(node, ast.Name))
        given = [(scope, read) for scope, name in names for read in scope.body.loads.get(name, ())]
        return list(dict.fromkeys([*given, *self.outgoing]))

    @property
    def outgoing(self) -> list[Mention]:
        return [(scope, each) for scope, node in self.taken for each in _followed(scope, node)]

    @property
    def is_sorted(self) -> bool:
        return any(self.is_upkeep(*each) for each in self.sorters)

    def is_upkeep(self, scope: Scope, node: ast.expr) -> bool:
        """Whether every user runs that code. One who never calls ``largest()`` needs no order."""
        pops = (at for at, each in self.taken if isinstance(each, ast.Call) and "pop" in last_name(each))
        is_inner = scope.name == "__init__" or (scope.name.startswith("_") and not scope.name.endswith("__"))
        is_run = is_inner or scope in (*pops, *(at for at, _ in self.stored))
        return is_run and not is_switched(scope, node)

    @property
    def is_handed_back(self) -> bool:
        return bool(self.givers)

    @property
    def givers(self) -> list[Function]:
        """The methods that return or yield one."""
        return [
            scope for scope, node in self.taken if isinstance(scope, Function) and _is_returned(scope, node)
        ]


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
    moved = found.items.outgoing  # what is taken out and put back is nothing new
    found.items.stored = [each for each in found.items.stored if each not in moved or _is_shared(*each)]
    found.is_clear &= found.items.is_sorted or not found.items.sorters
    return found


def is_switched(scope: Scope, node: ast.expr) -> bool:
    """Whether a flag of the method or of the constructor decides if that code runs."""
    methods = [scope, *getattr(scope.parent, "bindings", {}).get("__init__", ())]
    parameters = (each for method in methods if isinstance(method, Function) for each in method.arguments)
    flags = {each.name for each in parameters if isinstance(getattr(each.default, "value", None), bool)}
    tested = (each for test, _ in flow.conditions(node) for each in ast.walk(test))
    return any(isinstance(e, ast.Name | ast.Attribute) and last_name(e).lstrip("_") in flags for e in tested)


def _is_shared(scope: Scope, node: ast.expr) -> bool:
    """Whether it is a variable that gets other values too."""
    name = getattr(node, "id", "")
    return len(scope.body.stores.get(name, ())) + (name in getattr(scope, "parameters", ())) > 1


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
        case ast.Assign([ast.Name(name) as alias]) if not _is_shared(scope, alias):
            return False not in {_note(found, scope, read) for read in scope.body.loads.get(name, ())}
        case ast.Call(called, [first, *rest], []) if first is container and last_name(called) in _ORDERING:
            adds, takes = _ORDERING[last_name(called)]
            looped.sorters.append((scope, outer))
            looped.stored += [(scope, each) for each in rest[:adds]]
            looped.taken += [(scope, outer)] * takes
            return not found.is_mapping
        case ast.Call(ast.Name("sorted"), _, []) if not found.is_mapping:
            looped.sorters.append((scope, outer))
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
    elif name == "sort" and all(each.arg == "reverse" for each in call.keywords):
        found.items.sorters.append((scope, call))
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


def is_used(value: ast.expr) -> bool:
    """Whether some values would fail there."""
    match parent(value):
        case ast.BinOp(ast.Constant(str()), ast.Mod()):
            return False
        case ast.BinOp() | ast.AugAssign() | ast.Starred() | ast.Assign([ast.Tuple()]) | ast.Attribute():
            return True
        case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
            return True
    return bool(needed_by(value)) or is_class_test(value)


def _is_returned(scope: Scope, node: ast.expr) -> bool:
    for each in _followed(scope, node):
        outer = parent(each)
        if isinstance(outer, ast.Tuple | ast.GeneratorExp | ast.ListComp):
            outer = parent(outer)
        if isinstance(outer, ast.Return | ast.Yield | ast.YieldFrom):
            return True
    return False
