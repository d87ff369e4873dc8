"""Backward data flow from a value whose annotations are read, to the definitions that it can be.

In ``for f in HANDLERS: get_type_hints(f)``, ``f`` leads to ``HANDLERS``, that to ``HANDLERS.append(func)`` in
``register``, and its parameter ``func`` to each argument of ``register`` and each function that it decorates.
"""

from __future__ import annotations

import ast
import functools
from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Sequence

from typewright.annotator.safety import syntax
from typewright.annotator.safety.access import EVERY_MEMBER, Access, CallSite
from typewright.annotator.safety.aliases import calls_of, uses_of
from typewright.annotator.safety.callers import Callers
from typewright.annotator.safety.definitions import Definitions, Origin, Sources, Step
from typewright.annotator.safety.patterns import UNKNOWN, patterns_of
from typewright.annotator.safety.reflection import read_of
from typewright.annotator.safety.syntax import arguments_of, values_stored
from typewright.decorators.effects import Effects
from typewright.decorators.table import is_standard
from typewright.index.bodies import ancestors
from typewright.index.calls import Callee, bind, has_starred_arguments
from typewright.index.fields import generated_constructor
from typewright.index.index import Index
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, Module, Parameter, Scope, Symbol, Variable, last_name
from typewright.index.targets import Instance, Target, own_attributes, target_of

# Hops through results, attributes and shared variables. Each loses precision, and a longer chain mostly leads
# to values that are no functions. Handing a parameter on, as it is, does not count.
MAX_HOPS = 6
# Most arguments are data, and most `.annotation` is not a signature's. Such values can come from anywhere.
_MAX_TENTATIVE_STEPS = 300
# Past this many steps a search no longer tells the calls of a function apart, which multiplies its work.
_MAX_EXACT_STEPS = 1000
_IMPORTERS = frozenset({"import_module", "__import__"})
_ANY_MODULE = frozenset(
    {"module_from_spec", "load_module", "load_source", "run_path", "run_module", "getmodule"}
)
_ANY_OBJECT = frozenset({"eval", "resolve_name", "locate"})


class Origins:
    """Containers are looked through, and order of execution is ignored."""

    def __init__(
        self, index: Index, effects: Effects, decorated: Mapping[Parameter, Sequence[Scope]]
    ) -> None:
        self._index, self._effects, self._decorated = index, effects, decorated
        self._callers, self._definitions = Callers(index, effects), Definitions(index)
        self._stored = functools.cache(lambda cls, name: list(self._stored_in(cls, name)))
        self._seen: dict[Hashable, dict[Step, int]] = {}
        self._known: dict[Step, list[Step | Origin]] = {}

    def of(self, scope: Scope, node: ast.expr, access: Access, max_hops: int = MAX_HOPS) -> list[Origin]:
        return self._followed([Step(scope, node, access)], max_hops, {})

    def new_of(self, scope: Scope, node: ast.expr, access: Access, purpose: Hashable) -> list[Origin]:
        """Those that no earlier search with this purpose found: a framework's readers share most."""
        return self._followed([Step(scope, node, access)], MAX_HOPS, self._seen.setdefault(purpose, {}))

    def of_definition(self, definition: Scope, access: Access) -> list[Origin]:
        return self._followed(list(self._definitions.of(definition, access)), MAX_HOPS, {})

    def forget(self) -> None:
        """Free the steps, which can be many times the program. The collector is paused, and would not."""
        self._seen.clear()
        self._known.clear()

    def _followed(self, starts: list[Step | Origin], max_hops: int, seen: dict[Step, int]) -> list[Origin]:
        """``seen`` has the fewest hops in which each step was reached."""
        pending = deque((each, 0) for each in starts if isinstance(each, Step))
        origins = [each for each in starts if isinstance(each, Origin)]
        taken = 0
        while pending:
            step, hops = pending.popleft()
            is_tentative = step.access.is_strict or step.access.is_signature
            if hops >= seen.get(step, max_hops + 1) or (is_tentative and taken > _MAX_TENTATIVE_STEPS):
                continue
            if step.access.calls and taken > _MAX_EXACT_STEPS:
                pending.appendleft((step._replace(access=step.access._replace(calls=())), hops))
                continue
            seen[step], taken = hops, taken + 1
            if step not in self._known:
                self._known[step] = []  # working it out may start a search that comes back here
                self._known[step] = list(dict.fromkeys(self._sources(*step)))
            for found in self._known[step]:
                if isinstance(found, Origin):
                    origins.append(found)
                elif found.scope is step.scope or (max_hops > 1 and _is_handed_on(step, found)):
                    pending.appendleft((found, hops))
                else:
                    pending.append((found, hops + 1))
        return origins

    def _sources(self, scope: Scope, node: ast.expr, access: Access) -> Sources:
        match node:
            case ast.Name():
                yield from self._name(scope, node, access)
            case ast.Attribute():
                yield from self._attribute(scope, node, access)
            case ast.Call():
                yield from self._call(scope, node, access)
            case ast.Subscript(table, name) if self._index.qualified(scope, table) == "sys.modules":
                yield from self._imported(scope, name, access)
            case ast.Subscript(ast.Call(ast.Name("globals")), ast.Constant(str(name))):
                yield from self._definitions.of(scope.module, access.through(name))
            case _:
                yield from (Step(scope, part, access) for part in syntax.parts(node))

    def _name(self, scope: Scope, node: ast.Name, access: Access) -> Sources:
        home = syntax.home_of(scope, node.id)
        for outer in ancestors(node):  # `map(lambda f: ..., handlers)`
            if isinstance(outer, ast.Lambda) and any(each.arg == node.id for each in outer.args.args):
                yield from (Step(scope, other, access) for other in syntax.fellow_arguments(outer))
        if node is not (first := scope.body.loads.get(node.id, [node])[0]):
            yield Step(scope, first, access)  # every use of a name has the same sources
            return
        yield from self._symbol(self._index.lookup(scope, node.id), access)
        for binding in home.bindings.get(node.id, ()):  # `f = wrap(f)` hides the first one from the index
            yield from self._definitions.of(binding, access) if isinstance(binding, Scope) else ()
        for use in (*home.body.stores.get(node.id, ()), *home.body.loads.get(node.id, ())):
            yield from (Step(home, value, access) for value in values_stored(use))

    def _symbol(self, symbol: Symbol | None, access: Access) -> Sources:
        if isinstance(symbol, Parameter):
            yield from self._parameter(symbol, access)
        elif isinstance(symbol, Scope):
            yield from self._definitions.of(symbol, access)
        elif isinstance(symbol, Variable) and not isinstance(symbol.scope, Function):
            yield from self._shared_variable(symbol, access)

    def _shared_variable(self, variable: Variable, access: Access) -> Sources:
        """A module's or a class's variable, which code anywhere may fill."""
        if variable.scope.module.is_dependency:
            return
        access = access._replace(calls=())
        if variable.value:
            yield Step(variable.scope, variable.value, access)
        if isinstance(variable.value, ast.Dict | ast.List | ast.Set | ast.Call):
            for scope, use in uses_of(self._index, variable.name):
                if values := values_stored(use):
                    is_own = isinstance(variable.scope, Class) or self._index.resolve(scope, use) is variable
                    yield from (Step(scope, value, access) for value in values if is_own)

    def _attribute(self, scope: Scope, node: ast.Attribute, access: Access) -> Sources:
        if self._index.qualified(scope, node) == "sys.modules":
            yield from self._definitions.of_modules({UNKNOWN}, access)
        elif node.attr == "__dict__":
            yield from self._namespace(scope, node, node.value, access)
        elif node.attr == "__class__":
            yield Step(scope, node.value, access._replace(of_class=True))
        elif (symbol := self._index.resolve(scope, node)) and not syntax.is_in_stdlib(symbol):
            yield from self._symbol(symbol, access)
        else:
            yield from self._stored_on_instance(scope, node, access)
            if access.is_signature or node.attr in syntax.SAME_OBJECT:
                yield Step(scope, node.value, access)
            is_sure = not access.is_strict or isinstance(target_of(self._index, scope, node.value), Instance)
            if is_sure and self._definitions.may_lead_to(node.attr, access):
                yield Step(scope, node.value, access.through(node.attr))

    def _namespace(self, scope: Scope, namespace: ast.expr, holder: ast.expr, access: Access) -> Sources:
        """``vars(x)["__annotations__"]`` is about ``x``; any other ``vars(x)`` is about its members."""
        symbol = self._index.resolve(scope, holder)
        is_self = (
            isinstance(symbol, Parameter) and symbol is symbol.function.receiver and symbol.name == "self"
        )
        if read_of(namespace):
            yield Step(scope, holder, access)
        elif not is_self or last_name(namespace).startswith("getmembers"):  # an instance holds no methods
            yield Step(scope, holder, access.through(EVERY_MEMBER))

    def _stored_on_instance(self, scope: Scope, node: ast.Attribute, access: Access) -> Sources:
        holder = target_of(self._index, scope, node.value)
        if isinstance(holder, Instance):
            classes = [holder.cls, *self._index.hierarchy.subclasses(holder.cls)]
        else:  # most likely of a class that is defined next to its reader, or imported there
            classes = [] if access.is_strict else self._classes_near(scope.module)
        for cls in classes:
            yield from self._attribute_values(cls, node.attr, access)

    def _attribute_values(self, cls: Class, name: str, access: Access) -> Sources:
        access = access._replace(calls=())
        if isinstance(member := self._index.member(cls, name), Variable):
            yield from self._shared_variable(member, access)
        yield from (Step(scope, value, access) for scope, value in self._stored(cls, name))

    def _stored_in(self, cls: Class, name: str) -> Iterator[Mention]:
        member = self._index.member(cls, name)
        if isinstance(member, Variable) and member.annotation:  # a field, which a generated constructor fills
            generated = generated_constructor(self._index, cls)
            for scope, call in calls_of(self._index, cls.name):
                named = [keyword.value for keyword in call.keywords if keyword.arg == name]
                bound = generated and [value for field, value in bind(generated, call) if field.name == name]
                yield from ((scope, value) for value in (bound if generated else [*call.args, *named]) or ())
        elif isinstance(member, Function) and member.is_property and not member.module.is_dependency:
            yield from ((member, value) for value in syntax.results_of(member))
        for method, use in own_attributes(self._index, cls, name):
            yield from ((method, value) for value in values_stored(use))

    def _classes_near(self, module: Module) -> list[Class]:
        imported = (self._index.lookup(each.scope, each.name) for each in module.imports)
        return [
            *module.classes,
            *(cls for cls in imported if isinstance(cls, Class) and not syntax.is_in_stdlib(cls)),
        ]

    def _call(self, scope: Scope, call: ast.Call, access: Access) -> Sources:
        name, arguments = last_name(call.func), call.args
        if access.is_signature and name in syntax.SIGNATURE_MAKERS:
            of_callable = Access(calls=access.calls, is_guess=access.is_guess)
            yield from (Step(scope, each, of_callable) for each in arguments_of(call)[:1])
        elif name in syntax.MEMBER_GETTERS and len(arguments) > 1:
            for member in patterns_of(scope, arguments[1]):
                if access.is_signature or member in syntax.SAME_OBJECT:
                    yield Step(scope, arguments[0], access)
                elif self._definitions.may_lead_to(member := member.replace(UNKNOWN, "*"), access):
                    yield Step(scope, arguments[0], access.through(member))
        elif name in syntax.MEMBER_LISTERS and arguments:
            yield from self._namespace(scope, call, arguments[0], access)
        elif name in ("globals", "locals", "vars"):
            yield from self._definitions.of(
                scope.module if name == "globals" else scope, access.through(EVERY_MEMBER)
            )
        elif name == "type" and len(arguments) == 1:
            yield Step(scope, arguments[0], access._replace(of_class=True))
        elif name in _IMPORTERS and arguments:
            yield from self._imported(scope, arguments[0], access)
        else:
            for called in _alternatives(scope, call.func):
                yield from self._result(scope, call, target_of(self._index, scope, called), access)

    def _result(self, scope: Scope, call: ast.Call, target: Target | None, access: Access) -> Sources:
        if isinstance(target, Class):
            yield from self._instance(target, access)
            if _is_wrapper_or_container(self._index, target):
                yield from (Step(scope, each, access) for each in arguments_of(call))
        elif isinstance(target, Callee):
            returned = access.returned_to(CallSite(scope, call, target))
            yield from (Step(target.function, each, returned) for each in syntax.results_of(target.function))
        elif (
            not access.is_strict
            or last_name(call.func) in syntax.GETTERS
            or (isinstance(target, str) and is_standard(target))
        ):
            yield from self._outside_call(scope, call, access)

    def _outside_call(self, scope: Scope, call: ast.Call, access: Access) -> Sources:
        """A call of a container's method, of the standard library, or of something unknown."""
        name, holder = last_name(call.func), call.func.value if isinstance(call.func, ast.Attribute) else None
        if name in _ANY_MODULE:
            yield from self._definitions.of_modules({UNKNOWN}, access)
        elif name in _ANY_OBJECT and call.args:
            yield from self._definitions.of_modules(
                {UNKNOWN if holder else scope.module.name},
                access._replace(is_guess=True).through(EVERY_MEMBER),
            )
        elif holder and name == "__subclasses__":
            for base, _ in self.of(scope, holder, Access(of_class=True, of_fields=True), max_hops=1):
                for cls in self._index.hierarchy.subclasses(base) if isinstance(base, Class) else ():
                    yield from self._definitions.of(cls, access)
        elif holder and name == "get" and self._index.qualified(scope, holder) == "sys.modules" and call.args:
            yield from self._imported(scope, call.args[0], access)
        elif holder and name in syntax.GETTERS:
            yield from (Step(scope, each, access) for each in (holder, *call.args[1:]))
        elif not syntax.is_inspector(name):
            yield from (Step(scope, argument, access) for argument in call.args)
            if not holder and access.path:  # `cls()`, of which a method is read
                yield Step(scope, call.func, access)

    def _imported(self, scope: Scope, name: ast.expr, access: Access) -> Sources:
        if isinstance(name, ast.Attribute) and name.attr == "__module__":
            for found, _ in self.of(scope, name.value, Access(of_class=True, is_strict=True), max_hops=2):
                yield from self._definitions.of(found.module, access)
        else:
            yield from self._definitions.of_modules(patterns_of(scope, name), access)

    def _parameter(self, parameter: Parameter, access: Access) -> Sources:
        function, calls, access = parameter.function, access.calls, access._replace(calls=())
        for cls in self._callers.classes_received(parameter):
            if parameter is not function.receiver:  # a metaclass's namespace
                yield from self._definitions.of(cls, access.through(EVERY_MEMBER))
                yield from self._definitions.of(cls, access) if access.of_fields else ()
            elif function.takes_class or self._callers.is_metaclass(function.owner):
                yield from self._definitions.of(cls, access)
            else:
                yield from self._instance(cls, access)
        if parameter is function.receiver:
            return
        if parameter.default:
            yield Step(function.parent, parameter.default, access)
        if calls and calls[0].callee.function is function:
            (scope, call, callee), outer = calls[0], access._replace(calls=calls[1:])
            given = [value for each, value in bind(callee, call) if each is parameter]
            starred = arguments_of(call) if has_starred_arguments(call) else []
            yield from (Step(scope, value, outer) for value in given or starred)
            return
        for definition in self._decorated.get(parameter, ()):
            yield from self._definitions.of(definition, access)
        arguments = self._callers.arguments(parameter)
        yield from (Step(scope, argument, access) for scope, argument in arguments)
        if all(scope.module.is_context for scope, _ in arguments) and parameter not in self._decorated:
            yield from self._definitions.namesakes(access)

    def _instance(self, cls: Class, access: Access) -> Sources:
        if not access.path and not access.of_class:
            yield from self._definitions.of(cls, access.through("__call__"))
        if access.path or access.of_class or access.of_fields:
            yield from self._definitions.of(cls, access)


def _alternatives(scope: Scope, called: ast.expr) -> list[ast.expr]:
    """Each value of a local name that is assigned several times, as ``cls`` is before ``cls()``."""
    bound = scope.bindings.get(called.id, ()) if isinstance(called, ast.Name) else ()
    values = [each.value for each in bound if isinstance(each, Variable) and each.value]
    return [called, *values] if len(values) > 1 else [called]


def _is_wrapper_or_container(index: Index, cls: Class) -> bool:
    """Whether an instance may have the annotations of an argument, or hold it as an item."""
    owners = index.hierarchy.mro(cls)
    names = {last_name(call) for owner in owners for method in owner.methods for call in method.body.calls}
    has_wrapped = any("__wrapped__" in index.stores(owner) for owner in owners)
    return (
        has_wrapped
        or not names.isdisjoint(("update_wrapper", "wraps"))
        or bool(index.member(cls, "__iter__"))
    )


def _is_handed_on(step: Step, found: Step) -> bool:
    is_parameter = isinstance(step.scope, Function) and getattr(step.node, "id", "") in step.scope.parameters
    return is_parameter and isinstance(found.node, ast.Name)
