"""Type variables: which a class has, what they are in its bases, and what a call makes of them."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from typewright import types
from typewright.index.index import Index
from typewright.index.symbols import Class, last_name
from typewright.types import ANY, ELLIPSIS, TUPLE, Literal, Named, Type, TypeVariable, union
from typewright.types.reading import Annotations
from typewright.types.variables import Declaration, read_declaration

Solution = dict[Type, Type]


class Generics:
    """``on_change`` lists what to call when a planned declaration makes earlier answers stale."""

    def __init__(self, index: Index, annotations: Annotations) -> None:
        self._index = index
        self._annotations = annotations
        self._bases: dict[Class, list[Named]] = {}
        self._variables: dict[Class, list[TypeVariable]] = {}
        self._solutions: dict[tuple[Class, Class], Solution | None] = {}
        self._declarations: dict[TypeVariable, Declaration] = {}
        self._planned: dict[Class, tuple[list[TypeVariable], list[Named]]] = {}
        self.on_change: list[Callable[[], object]] = [self._solutions.clear]

    def declare(self, cls: Class, variables: Sequence[TypeVariable], bases: Sequence[Named] = ()) -> None:
        """Treat the class as if it had these type parameters, and these arguments on its bases.

        Bases that are not given stay as they are written. With neither, the class is as in the source again.
        """
        planned = list(variables), list(bases)
        if planned != self._planned.get(cls, ([], [])):
            self._planned[cls] = planned
            self._variables.pop(cls, None)
            self._bases.pop(cls, None)
            self._notify()

    def declare_variable(self, variable: TypeVariable, declaration: Declaration) -> None:
        """Give a planned type variable a variance or a bound; without this it has neither."""
        if declaration != self.declaration(variable):
            self._declarations[variable] = declaration
            self._notify()

    def declaration(self, variable: TypeVariable) -> Declaration:
        if variable not in self._declarations:
            self._declarations[variable] = read_declaration(self._index, self._annotations, variable)
        return self._declarations[variable]

    def variables(self, cls: Class) -> list[TypeVariable]:
        """The class's type parameters, in order."""
        if cls not in self._variables:
            own = [TypeVariable(cls.full_name, given.name) for given in getattr(cls.node, "type_params", ())]
            bases = self.bases(cls)
            declaring = [base for base in bases if base.name in ("Generic", "Protocol") and base.args]
            found = (
                p for base in declaring or bases for p in types.parts(base) if isinstance(p, TypeVariable)
            )
            planned, _ = self._planned.get(cls, ([], []))
            self._variables[cls] = planned or own or list(dict.fromkeys(found))
        return self._variables[cls]

    def bases(self, cls: Class) -> list[Named]:
        """The direct bases with their arguments, ``Generic`` and ``Protocol`` included."""
        if cls not in self._bases:
            written = (self._base(cls, node) for node in cls.node.bases)
            _, planned = self._planned.get(cls, ([], []))
            by_head = {base.of(): base for base in (*written, *planned) if isinstance(base, Named)}
            self._bases[cls] = list(by_head.values())
        return self._bases[cls]

    def instance(self, cls: Class) -> Named | None:
        """The class as its own methods see it, with its type variables for arguments."""
        named = self._annotations.of_symbol(cls)
        return named.of(*self.variables(cls)) if isinstance(named, Named) else None

    def solution_in(self, instance: Type, ancestor: Class) -> Solution:
        """What the ancestor's type variables stand for in the instance; ``Any`` where that is not known."""
        if not self.variables(ancestor):
            return {}
        found = self._arguments(instance.kind if isinstance(instance, Literal) else instance, ancestor)
        return {**dict.fromkeys(self.variables(ancestor), ANY), **(found or {})}

    def solve(self, formal: Type, actual: Type, solution: Solution) -> None:
        """Add what passing ``actual`` for ``formal`` says about the variables in ``formal``."""
        if isinstance(formal, TypeVariable):
            solution[formal] = union([solution.get(formal, actual), actual])
        elif isinstance(formal, types.Union | types.Alias):
            options = types.alternatives(formal)
            rest = [each for each in types.alternatives(actual) if each not in options]
            for option in options if rest else ():
                self.solve(option, union(rest), solution)
        elif isinstance(formal, Named) and formal.args:
            for each in types.alternatives(actual):
                for inner, given in zip(formal.args, self.arguments_as(each, formal), strict=False):
                    self.solve(inner, given, solution)

    def arguments_as(self, actual: Type, generic: Named) -> tuple[Type, ...]:
        """``(int,)`` for ``list[int]`` as an ``Iterable``; nothing where it is not one."""
        if isinstance(actual, Named) and types.is_a(actual, generic):
            return actual.args
        cls = self._annotations.class_of(generic)
        if cls is None or (found := self._arguments(actual, cls)) is None:
            return ()
        return tuple(found.get(variable, ANY) for variable in self.variables(cls))

    def _arguments(self, instance: Type, ancestor: Class) -> Solution | None:
        cls = self._annotations.class_of(instance)
        if cls is None or not isinstance(instance, Named):
            return None
        args = instance.args
        if args and types.is_a(instance, TUPLE):
            args = (union(arg for arg in args if arg != ELLIPSIS),)
        own: Solution = dict.fromkeys(self.variables(cls), ANY)
        own.update(zip(self.variables(cls), args, strict=False))
        omitted = {each: self.declaration(each).default for each in self.variables(cls)[len(args) :]}
        if args or ANY not in omitted.values():  # else the arguments are unknown, not left to their defaults
            for variable, default in omitted.items():
                own[variable] = substituted(default, own)
        if cls is ancestor:
            return own
        inherited = self._inherited(cls, ancestor)
        return inherited and {variable: substituted(value, own) for variable, value in inherited.items()}

    def _inherited(self, cls: Class, ancestor: Class) -> Solution | None:
        """The ancestor's variables in terms of the class's own."""
        if (cls, ancestor) not in self._solutions:
            self._solutions[cls, ancestor] = None
            for base in self.bases(cls):
                above = self._annotations.class_of(base)
                line = self._index.hierarchy.mro(above) if above else ()
                if ancestor in line and cls not in line:
                    self._solutions[cls, ancestor] = self._arguments(base, ancestor)
                    break
        return self._solutions[cls, ancestor]

    def _notify(self) -> None:
        for listener in self.on_change:
            listener()

    def _base(self, cls: Class, node: ast.expr) -> Type | None:
        whole = self._annotations.read_base(cls, node)
        if whole is None and isinstance(node, ast.Subscript) and last_name(node):
            return self._annotations.read_base(cls, node.value)
        return whole


def substituted(type_: Type, solution: Solution) -> Type:
    return types.transformed(type_, lambda part: solution.get(part, part)) if solution else type_


def erased(type_: Type, keep: frozenset[Type] = frozenset()) -> Type | None:
    """The type with ``Any`` for its type variables; None where that leaves nothing known."""

    def erase(part: Type) -> Type:
        if isinstance(part, TypeVariable) and part not in keep:
            return ANY
        if isinstance(part, types.Union) and ANY in part.members:
            return ANY
        if isinstance(part, Named | types.Alias) and part.args and set(part.args) <= {ANY, ELLIPSIS}:
            is_fixed_tuple = types.is_a(part, TUPLE) and ELLIPSIS not in part.args
            return part if is_fixed_tuple or isinstance(part, types.Alias) else part.of()
        if isinstance(part, Named) and types.is_a(part, types.CALLABLE) and part.args[:1] == (ANY,):
            return part.of(ELLIPSIS, *part.args[1:])
        return part

    result = types.transformed(type_, erase)
    return None if result == ANY else result
