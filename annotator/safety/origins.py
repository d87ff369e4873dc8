"""Backward data flow from a value whose annotations are read, to the functions and classes that it can be.

In ``for f in HANDLERS: get_type_hints(f)``, ``f`` leads to ``HANDLERS``, that to ``HANDLERS.append(func)`` in
``register``, and its parameter ``func`` to each argument of ``register`` and each function that it decorates.
"""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from typewright.annotator.safety.aliases import calls_of, uses_of
from typewright.decorators.effects import Effects
from typewright.index.bodies import parent
from typewright.index.calls import Callee, bind, constructor, resolve_call
from typewright.index.index import Index
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Parameter, Scope, Variable, last_name
from typewright.index.targets import Instance, own_attributes, target_of

EVERY_MEMBER = "*"
_SIGNATURE_MAKERS = frozenset({"signature", "from_callable", "getfullargspec"})
_MEMBER_LISTERS = frozenset({"vars", "getmembers", "getmembers_static"})
_SAME_OBJECT = frozenset({"__func__", "__wrapped__", "__class__", "__mro__", "__bases__", "fget", "func"})
_ADDERS = frozenset({"add", "append", "appendleft", "extend", "insert", "setdefault", "update"})
_GETTERS = frozenset({"copy", "get", "items", "keys", "pop", "popleft", "setdefault", "values"})
# Reflection is local: a longer chain of calls only leads to values that are no functions.
_MAX_CALLS = 6


@dataclass(frozen=True, slots=True)
class Access:
    """What is read of a value.

    Attributes:
        member: The method that is read, ``EVERY_MEMBER``, or nothing for the value itself.
        is_signature: The value is a signature or a part of one, and its function is yet to be found.
        of_fields: Of a class, its fields are read and not its constructor.
        is_result: The value is being returned to a call whose arguments are followed already.
    """

    member: str = ""
    is_signature: bool = False
    of_fields: bool = False
    is_result: bool = False


Step = tuple[Scope, ast.expr, Access]
Definition = Function | Class


class Origins:
    """Containers are looked through, and order of execution is ignored."""

    def __init__(self, index: Index, effects: Effects, decorated: Mapping[Parameter, list[Definition]]):
        self._index, self._effects, self._decorated = index, effects, decorated

    def of(self, scope: Scope, node: ast.expr, access: Access) -> Iterator[Definition]:
        pending: deque[tuple[Step, int]] = deque([((scope, node, access), 0)])
        seen = set()
        while pending:
            step, calls = pending.popleft()
            if step in seen or calls > _MAX_CALLS:
                continue
            seen.add(step)
            for found in self._sources(*step):
                if isinstance(found, tuple):
                    pending.append((found, calls + (found[0] is not step[0])))
                else:
                    yield found

    def _sources(self, scope: Scope, node: ast.expr, access: Access) -> Iterator[Step | Definition]:
        match node:
            case ast.Name():
                yield from self._name(scope, node, access)
            case ast.Attribute():
                yield from self._attribute(scope, node, access)
            case ast.Call():
                yield from self._call(scope, node, access)
            case _:
                yield from ((scope, part, access) for part in _parts(node))

    def _name(self, scope: Scope, node: ast.Name, access: Access) -> Iterator[Step | Definition]:
        levels = (scope, *scope.enclosing())
        home = next((s for s in levels if node.id in s.body.stores or _binds(s, node.id)), scope.module)
        symbol = self._index.lookup(scope, node.id)
        if isinstance(symbol, Parameter):
            yield from self._parameter(symbol, access)
        elif isinstance(symbol, Function | Class):
            yield from self._definition(symbol, access)
        if isinstance(symbol, Variable) and not isinstance(symbol.scope, Function):
            yield from self._shared_variable(symbol, access)
        for use in (*home.body.stores.get(node.id, ()), *home.body.loads.get(node.id, ())):
            yield from ((home, value, access) for value in _values_stored(use))

    def _shared_variable(self, variable: Variable, access: Access) -> Iterator[Step]:
        """A module's or a class's variable, which code anywhere may fill."""
        access = replace(access, is_result=False)
        if variable.value:
            yield variable.scope, variable.value, access
        if isinstance(variable.value, ast.Dict | ast.List | ast.Set | ast.Call):
            for scope, use in uses_of(self._index, variable.name):
                is_own = isinstance(variable.scope, Class) or self._index.resolve(scope, use) is variable
                yield from ((scope, value, access) for value in _values_stored(use) if is_own)

    def _attribute(self, scope: Scope, node: ast.Attribute, access: Access) -> Iterator[Step | Definition]:
        symbol = self._index.resolve(scope, node)
        if isinstance(symbol, Function | Class):
            yield from self._definition(symbol, access)
        elif isinstance(symbol, Variable):
            yield from self._shared_variable(symbol, access)
        elif symbol is None:
            yield from self._stored_on_instance(scope, node, access)
            if node.attr == "__dict__":
                yield scope, node.value, replace(access, member=EVERY_MEMBER)
            elif access.is_signature or node.attr in _SAME_OBJECT:
                yield scope, node.value, access
            elif not access.member:
                yield scope, node.value, replace(access, member=node.attr)

    def _stored_on_instance(self, scope: Scope, node: ast.Attribute, access: Access) -> Iterator[Step]:
        holder = target_of(self._index, scope, node.value)
        # An object of unknown class is most likely of one that is defined next to its reader.
        for cls in [holder.cls] if isinstance(holder, Instance) else scope.module.classes:
            if isinstance(variable := self._index.member(cls, node.attr), Variable):
                yield from self._shared_variable(variable, access)
            for method, use in own_attributes(self._index, cls, node.attr):
                yield from (
                    (method, value, replace(access, is_result=False)) for value in _values_stored(use)
                )

    def _call(self, scope: Scope, call: ast.Call, access: Access) -> Iterator[Step | Definition]:
        name, arguments = last_name(call.func), call.args
        if access.is_signature and name in _SIGNATURE_MAKERS and arguments:
            yield scope, arguments[0], Access(is_result=access.is_result)
        elif name in ("getattr", "getattr_static") and len(arguments) > 1:
            member = arguments[1].value if isinstance(arguments[1], ast.Constant) else EVERY_MEMBER
            yield scope, arguments[0], replace(access, member="" if member in _SAME_OBJECT else str(member))
        elif name in _MEMBER_LISTERS and arguments:
            yield scope, arguments[0], replace(access, member=EVERY_MEMBER)
        elif name in ("globals", "locals"):
            yield from self._members(scope.module if name == "globals" else scope, EVERY_MEMBER)
        elif isinstance(target := target_of(self._index, scope, call.func), Class):
            yield from self._definition(target, replace(access, member=access.member or "__call__"))
        elif isinstance(call.func, ast.Attribute) and name in _GETTERS and not isinstance(target, Callee):
            yield scope, call.func.value, access
        else:
            yield from ((scope, argument, access) for argument in arguments)
            if isinstance(target, Callee):
                returned = filter(None, (statement.value for statement in target.function.body.returns))
                yield from ((target.function, value, replace(access, is_result=True)) for value in returned)

    def _parameter(self, parameter: Parameter, access: Access) -> Iterator[Step | Definition]:
        function = parameter.function
        for cls in self._classes_received(parameter):
            is_namespace = parameter is not function.receiver
            yield from self._definition(cls, replace(access, member=EVERY_MEMBER) if is_namespace else access)
        if parameter is function.receiver or access.is_result:
            return
        if parameter.default:
            yield function.parent, parameter.default, access
        for definition in self._decorated.get(parameter, ()):
            yield from self._definition(definition, access)
        yield from ((scope, argument, access) for scope, argument in self._arguments(parameter))

    def _classes_received(self, parameter: Parameter) -> list[Class]:
        """For ``self``, the class and its subclasses; in a metaclass, the classes that it makes."""
        function, hierarchy = parameter.function, self._index.hierarchy
        if function.owner is None:
            return []
        is_receiver = parameter is function.receiver
        if any(cls.full_name == "builtins.type" for cls in hierarchy.mro(function.owner)):
            if not is_receiver and function.name not in ("__new__", "__init__"):
                return []
            family = {function.owner, *hierarchy.subclasses(function.owner)}
            classes = (cls for module in self._index.mentions.modules for cls in module.classes)
            keywords = ((cls, keyword.value) for cls in classes for keyword in cls.node.keywords)
            roots = [cls for cls, value in keywords if self._index.resolve(cls.parent, value) in family]
        else:
            roots = [function.owner] if is_receiver else []
        return [cls for root in roots for cls in (root, *hierarchy.subclasses(root))]

    def _arguments(self, parameter: Parameter) -> Iterator[Mention]:
        function = parameter.function
        names = [function.name]
        if function.owner and function.name in ("__init__", "__new__"):
            subclasses = self._index.hierarchy.subclasses(function.owner)
            names = [cls.name for cls in (function.owner, *subclasses)]
            for method in (m for cls in subclasses for m in cls.methods if m.name == function.name):
                for call in method.body.calls:
                    yield from self._bound_to(parameter, method, call)
        for name in names:
            for scope, call in calls_of(self._index, name):
                yield from self._bound_to(parameter, scope, call)
        # `register("name")(function)` applies a decorator without the `@`.
        factory = function.parent
        if isinstance(factory, Function) or function.name == "__call__":
            for scope, call in calls_of(self._index, factory.name):
                outer = parent(call)
                if isinstance(outer, ast.Call) and parameter in self._effects.of(scope, call).parameters:
                    yield from ((scope, argument) for argument in outer.args[:1] if outer.func is call)

    def _bound_to(self, parameter: Parameter, scope: Scope, call: ast.Call) -> Iterator[Mention]:
        if callee := self._callee(scope, call, parameter.function):
            yield from ((scope, value) for p, value in bind(callee, call) if p is parameter)

    def _callee(self, scope: Scope, call: ast.Call, function: Function) -> Callee | None:
        """The call as one of this function, if it may be that."""
        found = resolve_call(self._index, scope, call) or target_of(self._index, scope, call.func)
        if isinstance(found, Callee):
            is_override = found.function in self._index.hierarchy.overridden(function)
            return Callee(function, found.bound) if found.function is function or is_override else None
        is_specific = function.name not in _ADDERS | _GETTERS and not function.name.startswith("__")
        if found is None and function.owner and is_specific and isinstance(call.func, ast.Attribute):
            return Callee(function, bound=True)
        return None

    def _definition(self, definition: Definition, access: Access) -> Iterator[Step | Definition]:
        if access.is_signature or definition.module.is_stdlib:
            return
        if isinstance(definition, Function):
            if access.member in ("", "__call__"):
                yield definition
                yield from self._wrapped(definition, access)
        elif access.member:
            for cls in self._index.hierarchy.mro(definition):
                yield from self._members(cls, access.member)
                if access.member in cls.bindings:
                    break
        else:
            yield from self._index.hierarchy.mro(definition)
            if not access.of_fields and (creator := constructor(self._index, definition)):
                yield creator.function

    def _wrapped(self, wrapper: Function, access: Access) -> Iterator[Step]:
        """``wraps`` gives a wrapper the annotations of another function."""
        for node in wrapper.node.decorator_list:
            if isinstance(node, ast.Call) and last_name(node) == "wraps" and node.args:
                yield wrapper.parent, node.args[0], access

    @staticmethod
    def _members(scope: Scope, member: str) -> Iterator[Function]:
        groups = scope.bindings.values() if member == EVERY_MEMBER else [scope.bindings.get(member, [])]
        yield from (binding for group in groups for binding in group if isinstance(binding, Function))


def _binds(scope: Scope, name: str) -> bool:
    return name in scope.bindings or (isinstance(scope, Function) and name in scope.parameters)


def _parts(node: ast.expr) -> Sequence[ast.expr]:
    """The expressions that this one may give, or hold."""
    match node:
        case ast.Subscript(value) | ast.Starred(value) | ast.Await(value) | ast.NamedExpr(_, value):
            return [value]
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts) | ast.BoolOp(_, parts):
            return parts
        case ast.IfExp(_, first, second) | ast.BinOp(first, _, second):
            return [first, second]
        case ast.ListComp(part) | ast.SetComp(part) | ast.GeneratorExp(part) | ast.DictComp(_, part):
            return [part]
    return []


def _values_stored(use: ast.AST) -> Sequence[ast.expr]:
    """What this use of a variable assigns to it, or adds to the container that it holds."""
    outer = parent(use)
    match outer:
        case ast.Assign(value=value) | ast.AugAssign(value=value) | ast.NamedExpr(value=value):
            return [value] if use is not value else []
        case ast.AnnAssign(target, _, ast.expr() as value):
            return [value] if use is target else []
        case ast.For(target, values) | ast.AsyncFor(target, values) | ast.comprehension(target, values):
            return [values] if use is target else []
        case ast.Tuple(ctx=ast.Store()) | ast.List(ctx=ast.Store()) | ast.Starred(ctx=ast.Store()):
            return _values_stored(outer)
        case ast.Subscript(container) if container is use:
            return _values_stored(outer)
        case ast.Attribute(attr=name) if name in _ADDERS and isinstance(call := parent(outer), ast.Call):
            return [*call.args, *_values_stored(call)]
    return []
