"""Type parameters for a class that hands back what it was given, or that leaves its base's open.

``Stack``, whose ``push(item)`` appends to the list that ``pop()`` takes from, becomes
``Stack(Generic[_ItemT])`` with ``item: _ItemT``. Only the parameters that fill the class are planned here.
The solver finds the rest: the list is a ``list[_ItemT]``, and so ``pop`` returns an ``_ItemT``.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from typewright import types
from typewright.annotator.declarations.bounds import bound_of, bounded_name
from typewright.annotator.declarations.descriptors import getter_overloads
from typewright.annotator.declarations.holding import (
    ITEM,
    KEY,
    RESULT,
    VALUE,
    as_given,
    first_contents,
    holding,
    needs_only_the_bound,
    parameter_at,
    takes_anything,
)
from typewright.annotator.declarations.storage import Column, contents
from typewright.annotator.declarations.stub_variables import stub_declaration
from typewright.annotator.declarations.type_variables import TypeVariables
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.inference.new_names import is_text_variable
from typewright.annotator.inference.parameters.implied import implied_by_all
from typewright.annotator.inference.parameters.reads import all_reads
from typewright.annotator.inference.parameters.uses import uses_of
from typewright.annotator.inference.provenance import Given, given_back
from typewright.annotator.model.plan import (
    RETURN,
    Decision,
    GenericClass,
    NewTypeVariable,
    Overloads,
    Plan,
    Slot,
    at_same_place,
    matching_slot,
    slots_of,
)
from typewright.index.mentions import Mention
from typewright.index.symbols import Class, Function, last_name
from typewright.types import ANY, OBJECT, Named, Type, TypeVariable
from typewright.types.generics import Solution, substituted
from typewright.types.variables import Declaration, Variance

EVIDENCE = "generic_classes"


@dataclass
class _Generic:
    """A class's type parameters, the arguments of its bases, and the parameters that fill it."""

    variables: list[TypeVariable] = field(default_factory=list)
    arguments: list[tuple[Type, ...]] = field(default_factory=list)
    filling: dict[Slot, Type] = field(default_factory=dict)
    getter: Overloads | None = None


class GenericClasses:
    """Tells ``knowledge`` of each, so that the solver sees the classes as they will be.

    Attributes:
        left: Why each class that would be generic stays as it is.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        variables: TypeVariables,
        obstacle: Callable[[Class], str],
        can_overload: Callable[[Function], bool],
        can_declare_protocols: bool,
    ) -> None:
        self._can_declare_protocols = can_declare_protocols
        self._knowledge, self._variables = knowledge, variables
        self._planned: dict[Class, _Generic] = {}
        self.left: dict[Class, str] = {}
        owners = dict.fromkeys(slot.function.owner for slot in knowledge.slots.open)
        modules = dict.fromkeys(slot.function.module for slot in knowledge.slots.open)
        empty = (cls for module in modules for cls in module.classes if not cls.methods)
        classes = [cls for cls in (*owners, *empty) if cls and knowledge.visibility.is_public(cls)]
        for cls in sorted(classes, key=lambda cls: len(knowledge.index.hierarchy.mro(cls))):
            found = None if knowledge.generics.variables(cls) else self._generic(cls)
            if found and found.getter and not can_overload(found.getter.parameter.function):
                self.left[cls] = "its `__get__` cannot get overloads"
            elif found and (why := obstacle(cls)):
                self.left[cls] = why
            elif found:
                self._planned[cls] = found
                pairs = zip(cls.node.bases, found.arguments, strict=True)
                bases = [(knowledge.annotations.read(cls.parent, node), args) for node, args in pairs if args]
                named = [base.of(*args) for base, args in bases if isinstance(base, Named)]
                knowledge.generics.declare(cls, found.variables, named)

    def filling(self) -> Mapping[Class, Mapping[Slot, Decision]]:
        """For each class, the decisions that it stands or falls with."""
        reason = "its class holds it, whatever it is"
        return {
            cls: {slot: Decision(type_, EVIDENCE, reason) for slot, type_ in each.filling.items()}
            for cls, each in self._planned.items()
        }

    def add_to(self, plan: Plan) -> None:
        for cls, decisions in self.filling().items():
            found = self._planned[cls]
            plan.decisions.update(decisions)
            plan.generic_classes[cls] = GenericClass(cls, tuple(found.variables), tuple(found.arguments))
            plan.overloads.update({found.getter.parameter.function: found.getter} if found.getter else {})
            for variable in found.variables:
                self._variables.declare_in(plan, cls.module, variable)

    def _generic(self, cls: Class) -> _Generic | None:
        found = self._from_stub(cls) or self._from_bases(cls)
        if found is None and not any(map(self._knowledge.generics.variables, self._ancestors(cls))):
            found = self._from_storage(cls)
        return found if found and found.variables else None

    def _ancestors(self, cls: Class) -> list[Class]:
        return self._knowledge.index.hierarchy.mro(cls)[1:]

    def _bound(self, cls: Class, column: Column) -> Type | None:
        found = bound_of(self._knowledge, cls, column)
        is_new = isinstance(found, Named) and found[:2] in self._knowledge.new_names.declarations
        return None if is_new and not self._can_declare_protocols else found

    def _variable(self, cls: Class, name: str, bound: Type, is_covariant: bool) -> TypeVariable:
        name, written = bounded_name(name, bound) + "_co" * is_covariant, None if bound == OBJECT else bound
        wanted = NewTypeVariable(name, bound=written, is_covariant=is_covariant, is_for_class=True)
        variable = self._variables.for_class(cls.module, wanted)
        variance = Variance.COVARIANT if is_covariant else Variance.INVARIANT
        self._knowledge.generics.declare_variable(variable, Declaration(variance, bound))
        return variable

    def _from_stub(self, cls: Class) -> _Generic | None:
        knowledge = self._knowledge
        stub = knowledge.stubs.get(cls.module.name) or cls.module.stub
        twin = stub and next((each for each in stub.classes if each.qualname == cls.qualname), None)
        if stub is None or not isinstance(twin, Class):
            return None
        variables = knowledge.generics.variables(twin)
        declarations = [stub_declaration(knowledge, stub, each.name) for each in variables]
        if not all(declarations) or any(each.name in cls.module.bindings for each in variables):
            return None
        for variable, declaration in zip(variables, filter(None, declarations), strict=True):
            self._variables.adopt(variable, declaration)
        written = {base.name: base.args for base in knowledge.generics.bases(twin)}
        bare = (last_name(node) * (not isinstance(node, ast.Subscript)) for node in cls.node.bases)
        return _Generic(variables, [written.get(name, ()) for name in bare])

    def _from_bases(self, cls: Class) -> _Generic | None:
        """For a generic base that is written without arguments, or for several collections of one item."""
        knowledge, generics = self._knowledge, self._knowledge.generics
        written = {node: knowledge.index.resolve(cls.parent, node) for node in cls.node.bases}
        bases = [each for each in written.values() if isinstance(each, Class) and generics.variables(each)]
        if not bases or not all(_is_container(knowledge, each) for each in bases):
            return None
        if "__getattr__" in cls.bindings:  # its items serve as attributes, each of a type of its own
            return None
        base, found = bases[0], _Generic()
        variables, instances = generics.variables(base), [generics.instance(each) or ANY for each in bases]
        pair = generics.arguments_as(instances[0], types.MAPPING)
        is_mapping = bool(pair)
        are_alike = all(
            generics.arguments_as(each, types.ITERABLE) == types.arguments(each) for each in instances
        )
        if (len(bases) > 1 and not are_alike) or len(variables) > 1 + is_mapping:
            return None
        own = contents(_uses_as_container(knowledge, cls), is_mapping=is_mapping)
        if any(map(_is_computed, own.first)) or _starts_filled(knowledge, cls):
            return None
        is_key = [is_mapping and variable == pair[0] for variable in variables]
        columns = [own.keys if each else own.items for each in is_key]
        names = [(KEY if each else VALUE if is_mapping else ITEM).name for each in is_key]
        arguments = [
            self._argument(cls, base, variable, column, name)
            for variable, column, name in zip(variables, columns, names, strict=True)
        ]
        if is_mapping and arguments[1:] == [ANY]:  # a second parameter could never be added
            return None
        found.variables = [each for each in arguments if isinstance(each, TypeVariable)]
        found.arguments = [tuple(arguments) if each in bases else () for each in written.values()]
        for argument, column in zip(arguments, columns, strict=True):
            slots = filter(None, map(parameter_at, (*column.stored, *column.sought)))
            overridden = knowledge.index.hierarchy.overridden
            plain = (s for s in slots if not overridden(s.function) and takes_anything(knowledge, s, column))
            found.filling |= {slot: as_given(slot, argument) for slot in plain if argument in found.variables}
        if len(arguments) == 1 + is_mapping:
            found.filling.update(first_contents(knowledge, cls, arguments))
        return found

    def _argument(self, cls: Class, base: Class, variable: TypeVariable, column: Column, name: str) -> Type:
        """A new variable if a bound says all that is asked of those values, else their type if plain."""
        knowledge = self._knowledge
        slots = list(self._slots_typed(cls, base, variable))
        parameters = [slot for slot in slots if slot.name != RETURN]
        bound = self._bound(cls, column)
        if not all(needs_only_the_bound(knowledge, s, column if bound else Column()) for s in parameters):
            reads = (read for slot in parameters for read in knowledge.cached(all_reads, slot))
            limits = {limit for slot in parameters for limit in uses_of(knowledge, slot).limits}
            return implied_by_all(knowledge, reads) or (types.STR if limits == {types.STR} else ANY)
        is_made = any(s.name == RETURN and given_back(knowledge, s.function) is Given.NOTHING for s in slots)
        is_fixed = any(isinstance(node, ast.Constant) for _, node in (*column.stored, *column.sought))
        is_own = any(isinstance(node, ast.Call | ast.BinOp | ast.JoinedStr) for _, node in column.stored)
        # With both accessors its own, what it keeps in its base is not what users put in and get out.
        line = (each for each in knowledge.index.hierarchy.mro(cls) if not each.module.is_dependency)
        defined = {member for each in line for member in each.bindings}
        is_wrapped = name == VALUE.name and {"__getitem__", "__setitem__"} <= defined
        if is_made or (not is_wrapped and (is_fixed or is_own or not bound)):
            return ANY
        inherited = knowledge.generics.declaration(variable)
        bounds = {inherited.bound, OBJECT if is_wrapped or not bound else bound} - {OBJECT} or {OBJECT}
        is_covariant = inherited.variance is Variance.COVARIANT and not column.stored and not parameters
        return self._variable(cls, name, bounds.pop(), is_covariant) if len(bounds) == 1 else ANY

    def _slots_typed(self, cls: Class, base: Class, variable: TypeVariable) -> Iterator[Slot]:
        """The slots of the class's overrides at which the base has just that variable."""
        knowledge = self._knowledge
        instance = knowledge.generics.instance(base) or ANY
        for method in cls.methods:
            for inherited in knowledge.index.hierarchy.overridden(method):
                assert inherited.owner is not None
                solution = knowledge.generics.solution_in(instance, inherited.owner)
                for slot in slots_of(method):
                    signature = inherited.overloads[0] if inherited.overloads else inherited
                    twin = matching_slot(slot, inherited) or at_same_place(slot, signature)
                    declared = twin and knowledge.type_of(twin)
                    if declared and solution.get(declared) == variable:
                        yield slot

    def _from_storage(self, cls: Class) -> _Generic | None:
        held = holding(self._knowledge, cls)
        if held is None or not (bound := self._bound(cls, held.column)):
            return None
        is_read_only = all(slot.function.name == "__init__" for slot in held.filling)
        is_covariant = is_read_only and held.variables in ((ITEM,), (RESULT,))
        variables = [
            self._variable(cls, each.name, OBJECT if each == KEY else bound, is_covariant)
            for each in held.variables
        ]
        solution: Solution = dict(zip(held.variables, variables, strict=True))
        filling = {slot: substituted(type_, solution) for slot, type_ in held.filling.items()}
        found = _Generic(variables, [()] * len(cls.node.bases), filling)
        if self._knowledge.index.member(cls, "__get__"):
            found.getter = getter_overloads(self._knowledge, cls, variables[0], held.column.givers)
            if held.variables != (RESULT,) or found.getter is None:
                return None
            getter = found.getter.parameter.function
            filling[Slot(getter, found.getter.parameter.name)] = ANY
            filling[Slot(getter, RETURN)] = types.union([types.SELF, *variables])
        return found


def _is_computed(mention: Mention) -> bool:
    """Whether the expression owes nothing directly to a parameter."""
    scope, node = mention
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return isinstance(scope, Function) and bool(names) and names.isdisjoint(scope.parameters)


def _starts_filled(knowledge: Knowledge, cls: Class) -> bool:
    """Whether ``__getitem__`` reads an attribute that starts with entries of the class's own choosing."""
    reads = knowledge.members.reads(cls)
    names = (name for name in reads if any(scope.name == "__getitem__" for scope, _ in reads[name]))
    values = (store.value for name in names for store in knowledge.index.stores(cls).get(name, ()))
    return any(isinstance(each, ast.Dict) and any(each.keys) for each in values)


def _is_container(knowledge: Knowledge, base: Class) -> bool:
    """A tuple's arguments are no type parameters, and a stream's say whether it has text."""
    names = {each.name for each in knowledge.index.hierarchy.mro(base) if each.module.is_stdlib}
    is_standard = bool(names & {"Collection", "Queue"}) and names.isdisjoint(
        ("tuple", "IO", "Counter", "array")
    )
    has_text = any(map(is_text_variable, knowledge.generics.variables(base)))
    return is_standard or not (base.module.is_dependency or has_text)


def _uses_as_container(knowledge: Knowledge, cls: Class) -> Iterator[Mention]:
    """``self`` and ``super()`` in its methods and, unless it is a collection itself, inherited attributes."""
    bases = knowledge.index.hierarchy.mro(cls)[1:]
    is_collection = any(each.name == "Collection" and each.module.is_stdlib for each in bases)
    inherited = {name for each in bases for name in knowledge.index.stores(each) if not is_collection}
    for name in inherited:
        yield from knowledge.members.reads(cls).get(name, ())
    for method in cls.methods:
        if method.receiver and not method.takes_class:
            yield from ((method, read) for read in method.body.loads.get(method.receiver.name, ()))
            yield from (
                (method, call)
                for call in method.body.calls
                if last_name(call.func) == "super" and isinstance(call.func, ast.Name)
            )
