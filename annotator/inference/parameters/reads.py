"""The places where a parameter's value is read: in its function, and in the attributes that store it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from typewright.annotator.inference import flow
from typewright.annotator.inference.inference import Inference
from typewright.annotator.model.plan import Slot
from typewright.index.attributes import Store
from typewright.index.bodies import ancestors, parent
from typewright.index.endings import LOOPS
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Scope, dotted_name, last_name

# Later reads than this say nothing new, and each costs the inference of what stands beside it.
_MAX_READS = 50
SHOWING = frozenset("print repr str debug info warning error exception critical".split())
_CLASS_TESTS = ("isinstance", "callable", "type", "hasattr")
_INSPECTING = frozenset("isawaitable isclass iscoroutine isfunction isgenerator ismethod ismodule".split())
_NAMED_THINGS = re.compile(r"(?:^|_)(?:kwargs|configs?|options|settings|attrs)$")


def reads_of(inference: Inference, slot: Slot) -> list[ast.expr]:
    """The places that read a parameter while it may still hold the caller's value."""
    body = slot.function.body
    if slot.name not in body.stores:
        return list(body.loads.get(slot.name, ()))
    statements = filter(None, map(flow.statement_of, body.stores[slot.name]))
    certain = (s for s in statements if parent(s) is slot.function.node and not fills_default(s, slot.name))
    rebound = min((statement.end_lineno or 0 for statement in certain), default=1 << 30)
    return [load for load in body.loads.get(slot.name, ()) if load.lineno <= rebound]


def untouched_reads(inference: Inference, slot: Slot) -> list[ast.expr]:
    """The reads that no assignment and no ``isinstance`` test can have come before."""
    reads = inference.cached(reads_of, slot)
    tested = min((read.lineno for read in reads if is_class_test(read)), default=1 << 30)
    early = (read for read in reads if read.lineno <= tested and not is_class_test(read))
    return [read for read in early if is_before_rebinding(slot.function, read, but_defaults=True)]


def is_before_rebinding(function: Function, read: ast.expr, *, but_defaults: bool = False) -> bool:
    """Whether no assignment to the parameter can have run before this read of it."""
    name = dotted_name(read)
    for store in function.body.stores.get(name, ()):
        statement = flow.statement_of(store)
        if but_defaults and statement and fills_default(statement, name):
            continue
        done = statement if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign) else store
        end = getattr(done, "end_lineno", 0), getattr(done, "end_col_offset", 0)
        around = set(ancestors(read))
        repeats = any(
            isinstance(n, ast.comprehension) or (isinstance(n, LOOPS) and n in around)
            for n in ancestors(store)
        )
        is_nested = read not in function.body.loads.get(name, ())  # such a function may run at any time
        if end <= (read.lineno, read.col_offset) or repeats or is_nested:
            return False
    return True


def fills_default(statement: ast.stmt, name: str) -> bool:
    """``x = x or default``, ``x = x if x else default``, or any assignment under ``if x is None``."""
    match getattr(statement, "value", None), parent(statement):
        case (ast.BoolOp(ast.Or(), [ast.Name(given), _]), _):
            return given == name
        case (ast.IfExp(_, one, other), _) if name in (dotted_name(one), dotted_name(other)):
            fallback = other if dotted_name(one) == name else one
            return all(getattr(each, "id", "") != name for each in ast.walk(fallback))
        case _, ast.If(test, body) if statement in body:
            return flow.tests_for_absence(test) == name
    return False


def is_class_test(read: ast.expr) -> bool:
    call = parent(read)
    if not isinstance(call, ast.Call) or call.args[:1] != [read]:
        return False
    return getattr(call.func, "id", "") in _CLASS_TESTS or last_name(call) in _INSPECTING


def is_only_converted(inference: Inference, slot: Slot) -> bool:
    """Whether the body only ever says ``str(value)``, and so expects more than what the name suggests."""
    calls = [parent(read) for read in inference.cached(reads_of, slot)]
    return bool(calls) and all(isinstance(c, ast.Call) and last_name(c) in ("str", "Decimal") for c in calls)


def has_text_keys(inference: Inference, slot: Slot) -> bool:
    """Whether it holds named things: by its name, by being spread, or by lookups with constant strings."""
    if _NAMED_THINGS.search(slot.name):
        return True
    keys: list[ast.expr] = []
    for read in inference.cached(reads_of, slot):
        holder = parent(read)
        match holder, parent(holder) if holder else None:
            case ast.keyword(arg=None), _:
                return True
            case (ast.Subscript(value, key), _) | (ast.Compare(key, [ast.In() | ast.NotIn()], [value]), _):
                keys += [key] if value is read else []
            case ast.Attribute(attr="get" | "pop" | "setdefault"), ast.Call(args=[key, *_]):
                keys.append(key)
    constants = [key.value for key in keys if isinstance(key, ast.Constant)]
    return bool(constants) and all(isinstance(each, str) for each in constants)


def with_copies(function: Function, reads: Sequence[ast.expr]) -> list[ast.expr]:
    """The reads, and those of the local names that they are assigned to."""
    found = list(reads)
    for read in reads:
        match parent(passed_through(read)):
            case ast.Assign([ast.Name(name)]) if name != dotted_name(read):
                lines = (getattr(store, "lineno", 0) for store in function.body.stores[name])
                end = min((line for line in lines if line > read.lineno), default=1 << 30)
                found += (n for n in function.body.loads.get(name, ()) if read.lineno < n.lineno <= end)
    return found


def all_reads(inference: Inference, slot: Slot) -> list[Mention]:
    """The untouched reads, then those of the local names, inner functions and attributes that get
    the value."""
    function = slot.function
    own = inference.cached(untouched_reads, slot)[:_MAX_READS]
    copies = with_copies(function, own)[len(own) :]
    found: list[Mention] = [(function, read) for read in own]
    found += _untested([(function, read) for read in copies])
    if slot.name not in function.body.stores:
        inner = [each for each in inner_reads(function, slot.name) if not _is_under_test(each[0], slot.name)]
        found += _untested(inner)
    for name in dict.fromkeys(filter(None, (stored_attribute(function, read) for read in own))):
        assert function.owner is not None
        family = [function.owner, *inference.index.hierarchy.subclasses(function.owner)]
        if not any(_converts(store) for cls in family for store in inference.index.stores(cls).get(name, ())):
            readers = [cls for cls in family if name in inference.members.reads(cls)]
            # What a few subclasses do with the attribute is true of their own instances alone.
            readers = readers if 2 * len(readers) > len(family) else family[:1]
            found += _untested(
                [read for cls in readers for read in inference.members.reads(cls).get(name, ())]
            )
    return found


def every_read(inference: Inference, slot: Slot) -> list[Mention]:
    """As ``all_reads``, with those that only some values reach: after a test of the class, say."""
    function = slot.function
    own = inference.cached(reads_of, slot)[:_MAX_READS]
    found: list[Mention] = [(function, read) for read in with_copies(function, own)]
    found += inner_reads(function, slot.name)
    for name in dict.fromkeys(filter(None, (stored_attribute(function, read) for _, read in found))):
        assert function.owner is not None
        hierarchy = inference.index.hierarchy
        family = [*hierarchy.mro(function.owner), *hierarchy.subclasses(function.owner)]
        found += [read for cls in family for read in inference.members.reads(cls).get(name, ())][:_MAX_READS]
    return list(dict.fromkeys(found))


def inner_reads(function: Function, name: str) -> Iterator[Mention]:
    for bound in function.bindings.values():
        for inner in bound:
            if isinstance(inner, Function) and name not in inner.parameters and name not in inner.bindings:
                yield from ((inner, read) for read in inner.body.loads.get(name, ()))
                yield from inner_reads(inner, name)


def stored_attribute(function: Function, read: ast.expr) -> str:
    """``name``, for the value in ``self.name = value`` or ``self.name = value or default``."""
    match parent(passed_through(read)):
        case ast.Assign([ast.Attribute(ast.Name(holder), name), *_]):
            return name if function.receiver and holder == function.receiver.name else ""
    return ""


def passed_through(read: ast.expr) -> ast.expr:
    """The outermost expression that may be this very value, as ``a or b`` and ``a if c else b`` may."""
    outer = parent(read)
    is_either = isinstance(outer, ast.BoolOp) and isinstance(outer.op, ast.Or)
    if isinstance(outer, ast.expr) and (
        is_either or (isinstance(outer, ast.IfExp) and read is not outer.test)
    ):
        return passed_through(outer)
    return read


def _converts(store: Store) -> bool:
    """Whether the attribute is made into something else, as by ``self.x = parse(self.x)``."""
    arguments = store.value.args if isinstance(store.value, ast.Call) else []
    return any(dotted_name(each) == dotted_name(store.target) for each in arguments)


def _is_under_test(inner: Scope, name: str) -> bool:
    """Whether the function is only defined where a test has asked for the name's class."""
    tests = (each for test, _ in flow.conditions(inner.node) for each in ast.walk(test))
    return any(isinstance(each, ast.Name) and each.id == name and is_class_test(each) for each in tests)


def _untested(reads: list[Mention]) -> list[Mention]:
    tested = {scope for scope, read in reads if is_class_test(read)}
    return [(scope, read) for scope, read in reads if scope not in tested]
