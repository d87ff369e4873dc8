"""Whether a result is something that the function was given, or that was stored earlier.

A trace shows only what the tests put in, so it says nothing of ``json.loads(text)[key]``, ``self._data[key]``
or ``callback()``.
"""

from __future__ import annotations

import ast
import enum

from typewright import types
from typewright.annotator.inference.inference import Inference
from typewright.annotator.model.plan import RETURN, Slot
from typewright.index.bodies import ancestors, parent
from typewright.index.symbols import Function, Parameter, Scope, Variable, last_name

_TAKING_OUT = frozenset("get next pop popitem popleft setdefault max min".split())
_COLLECTING = frozenset(
    "copy deepcopy dict enumerate frozenset items iter keys list reversed set sorted tuple values zip".split()
)
_DEEPEST = 6  # assignments to follow; it also ends `a = b; b = a`


class Given(enum.IntEnum):
    """How much of a value comes from outside the function."""

    NOTHING = enum.auto()
    ITEMS = enum.auto()
    WHOLE = enum.auto()


def given_back(inference: Inference, function: Function) -> Given:
    return inference.remembered(_given_back, function) or Given.NOTHING


def _given_back(inference: Inference, function: Function) -> Given:
    if function.name in ("__getattr__", "__getattribute__"):
        return Given.WHOLE
    results = function.body.yields or function.body.returns
    found = max((given(inference, function, r.value) for r in results if r.value), default=Given.NOTHING)
    return min(found, Given.ITEMS) if function.body.yields else found


def given(inference: Inference, scope: Scope, node: ast.AST, depth: int = 0) -> Given:
    """The part of the value that inference cannot tell, and that the function does not make itself."""

    def most(*nodes: ast.AST | None) -> Given:
        return max(
            (given(inference, scope, each, depth + 1) for each in nodes if each), default=Given.NOTHING
        )

    known = types.whole(inference.infer_inside(scope, node)) if isinstance(node, ast.expr) else None
    known = None if isinstance(known, types.TypeVariable) else known
    if depth > _DEEPEST or (known and not _may_hold_unknown(inference, known)):
        return Given.NOTHING
    limit = Given.ITEMS if known else Given.WHOLE
    match node:
        case ast.Name(name):
            return min(limit, _of_name(inference, scope, name, depth))
        case ast.Attribute(holder, name):
            getter = inference.getter(scope, node)
            return min(limit, given_back(inference, getter) if getter else Given.WHOLE)
        case ast.Subscript(holder) | ast.Await(holder) | ast.Starred(holder):
            return limit if most(holder) > Given.NOTHING else Given.NOTHING
        case ast.IfExp(_, one, other):
            return most(one, other)
        case ast.BoolOp(_, values):
            return most(*values)
        case ast.Tuple(items) | ast.List(items) | ast.Set(items) | ast.Dict(_, items):
            return min(Given.ITEMS, most(*items))
        case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item) | ast.DictComp(_, item):
            return min(Given.ITEMS, most(item))
        case ast.Call(called, arguments):
            name, receiver = last_name(node), getattr(called, "value", None)
            callee = inference.likely_callee(scope, node)
            if callee and not callee.function.module.is_dependency:
                return Given.NOTHING if callee.creates else min(limit, given_back(inference, callee.function))
            if name in _TAKING_OUT or name in _COLLECTING:
                inner = most(receiver, *arguments)
                return min(inner, Given.ITEMS) if name in _COLLECTING or inner is Given.NOTHING else limit
            if callee is None:
                symbol = inference.index.resolve(scope, called)
                is_callback = isinstance(symbol, Parameter | Variable) and name != "cls"
                if (
                    is_callback
                    or isinstance(called, ast.Subscript)
                    or last_name(receiver or called) == "self"
                ):
                    return limit
                return min(Given.ITEMS, most(receiver))
            declared = [
                inference.type_of(Slot(each, RETURN))
                for each in callee.function.overloads or [callee.function]
            ]
            members = [member for each in declared if each for member in types.members(each)]
            is_generic = any(isinstance(member, types.TypeVariable) for member in members)
            if types.ANY in members or (is_generic and most(receiver, *arguments) > Given.NOTHING):
                return limit
    return Given.NOTHING


def _may_hold_unknown(inference: Inference, type_: types.Type) -> bool:
    classes = filter(None, map(inference.annotations.class_of, types.members(type_)))
    return any(inference.generics.variables(cls) for cls in classes)


def _of_name(inference: Inference, scope: Scope, name: str, depth: int) -> Given:
    symbol = inference.index.lookup(scope, name)
    if isinstance(symbol, Parameter):
        return Given.WHOLE
    found = Given.NOTHING
    home = symbol.scope if isinstance(symbol, Variable) else scope
    for store in home.body.stores.get(name, ()):
        holder = next(
            (each for each in ancestors(store) if hasattr(each, "value") or hasattr(each, "iter")), None
        )
        source = getattr(holder, "iter", None) or getattr(holder, "value", None)
        inner = given(inference, home, source, depth + 1) if source else Given.NOTHING
        is_part = not isinstance(parent(store), ast.Assign)
        found = max(found, Given.WHOLE if is_part and inner is Given.ITEMS else inner)
    for read in home.body.loads.get(name, ()):
        match parent(read), parent(parent(read) or read):
            case (ast.Attribute(), ast.Call(args=[*_, item])) | (
                ast.Subscript(ctx=ast.Store()),
                ast.Assign(_, item),
            ):
                found = max(found, min(Given.ITEMS, given(inference, home, item, depth + 2)))
    return found
