"""Forms of decorator that an ``Effect`` calls opaque, although a type can describe them."""

from __future__ import annotations

import ast

from typewright.decorators import table
from typewright.decorators.effects import Effect
from typewright.decorators.wrappers import Passing, passing
from typewright.index.bodies import parent
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Parameter, dotted_name, last_name


def supplied_arguments(effect: Effect) -> int:
    """How many arguments the one wrapper puts before its callers', as in ``func(db, *args, **kwargs)``."""
    if len(effect.wrappers) != 1 or len(effect.parameters) != 1 or effect.unknown:
        return 0
    (wrapper,), (wrapped,) = effect.wrappers, effect.parameters
    if not all((table.known(name) or table.HARMLESS).keeps_parameters for name in effect.external_receivers):
        return 0
    if wrapper.parent is not wrapped.function or wrapped.name in wrapped.function.bindings:
        return 0
    if not all(_mentions(each, wrapper.name) for each in wrapped.function.body.returns):
        return 0
    counts = {_supplied_by(wrapper, call) for call in wrapper.body.calls if _calls(call, wrapped.name)}
    return counts.pop() if len(counts) == 1 else 0


def _supplied_by(wrapper: Function, call: ast.Call) -> int:
    supplied = call.args[:-1]
    if len(wrapper.arguments) != 2 or any(isinstance(each, ast.Starred) for each in supplied):
        return 0
    rest = ast.Call(call.func, call.args[-1:], call.keywords)
    return len(supplied) if passing(wrapper, wrapper.arguments, rest) is Passing.EVERYTHING else 0


def reads_back(index: Index, parameter: Parameter) -> bool:
    """Whether a method ends in ``self._hook = func`` and ``return self._hook``, or a property for that."""
    method = parameter.function
    if not (method.owner and method.receiver) or len(method.body.returns) > 1:
        return False
    match method.node.body[-2:]:
        case [ast.Assign([ast.Attribute() as target], ast.Name(name)), ast.Return(ast.Attribute() as read)]:
            is_given = name == parameter.name and name not in method.bindings
            stored, returned = _own_attribute(method, target), _own_attribute(method, read)
            return is_given and bool(stored) and stored in (returned, _behind(index, method.owner, returned))
    return False


def _own_attribute(method: Function, node: ast.expr | None) -> str:
    if isinstance(node, ast.Attribute) and method.receiver:
        return node.attr if dotted_name(node.value) == method.receiver.name else ""
    return ""


def _behind(index: Index, cls: Class, name: str) -> str:
    """The attribute that a property hands out."""
    getter = index.member(cls, name)
    if isinstance(getter, Function) and getter.is_property and len(getter.body.returns) == 1:
        return _own_attribute(getter, getter.body.returns[0].value)
    return ""


def stands_in(local: Function) -> bool:
    """Whether ``wraps`` or ``update_wrapper`` dresses it as a function that the one around it was given."""
    outer = local.parent
    if not isinstance(outer, Function):
        return False
    uses = map(parent, outer.body.loads.get(local.name, ()))
    return any(
        isinstance(call, ast.Call)
        and last_name(call) in ("wraps", "update_wrapper")
        and any(dotted_name(each) in outer.parameters for each in call.args)
        for call in (*local.node.decorator_list, *uses)
    )


def hands_on_result(wrapper: Function) -> bool:
    """Whether some path returns the result of a function that the one around it was given."""
    given = wrapper.parent.parameters if isinstance(wrapper.parent, Function) else ()
    returned = (each.value for each in wrapper.body.returns)
    values = (each.value if isinstance(each, ast.Await) else each for each in returned)
    return any(_calls(value, name) for value in values for name in given)


def _calls(node: ast.AST | None, name: str) -> bool:
    return isinstance(node, ast.Call) and dotted_name(node.func) == name


def _mentions(node: ast.AST, name: str) -> bool:
    return any(isinstance(each, ast.Name) and each.id == name for each in ast.walk(node))
