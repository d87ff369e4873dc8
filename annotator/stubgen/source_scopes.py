"""A module's or a class's definitions, from the source, corrected by what the running module has."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from typewright.annotator.stubgen import text
from typewright.annotator.stubgen.from_runtime import RuntimeWriter
from typewright.annotator.stubgen.source_syntax import Syntax, default_text
from typewright.annotator.stubgen.source_variables import Variables
from typewright.annotator.stubgen.text import Block, Names
from typewright.decorators.wrappers import Passing
from typewright.index.attributes import Store
from typewright.index.symbols import Binding, Class, Function, Scope, Variable, dotted_name, last_name
from typewright.runtime.signatures import Definition, is_dunder
from typewright.runtime.signatures_runtime import RuntimeClass

Lookup = Callable[[str], Definition | None]
"""What a scope holds under a name at run time."""

_KEPT_DUNDERS = frozenset({"__version__", "__version_info__", "__author__"})
_RECORDS = frozenset({"NamedTuple", "Protocol", "TypedDict"})


@dataclass(frozen=True)
class ScopeWriter:
    syntax: Syntax
    variables: Variables
    from_runtime: RuntimeWriter

    @property
    def names(self) -> Names:
        return self.syntax.names

    def definition(self, scope: Scope, name: str, lookup: Lookup | None) -> Block:
        """Empty where the name needs no declaration. ``lookup`` is None where the runtime is not known."""
        bindings = scope.bindings[name]
        seen = lookup(name) if lookup else None
        is_gone = lookup is not None and seen is None
        classes = [each for each in bindings if isinstance(each, Class)]
        functions = [each for each in bindings if isinstance(each, Function)]
        variables = [each for each in bindings if isinstance(each, Variable)]
        if classes and (seen is None or seen.kind == "class"):
            marks = [f"@{self.names.of('typing', 'type_check_only')}"] if is_gone else []
            return marks + self._class(
                classes[-1], self.from_runtime.runtime.classes.get(seen.target) if seen else None
            )
        if functions and not is_gone and (block := self._function(functions, seen)):
            return block
        if seen and lookup and seen.kind in ("class", "function"):
            variables = [each for each in variables if self._still_holds(each, lookup)]
        if variables and not functions and (lines := self._variable(variables, seen, is_gone)) is not None:
            return lines
        return self.from_runtime.member(seen, scope.qualname) if seen else []

    def _still_holds(self, variable: Variable, lookup: Lookup) -> bool:
        """Whether ``a = b`` can be copied: ``b`` is defined by then, and is not deleted or rebound."""
        head = dotted_name(variable.value).partition(".")[0] if variable.value else ""
        if not head or variable.annotation:
            return True
        if head not in variable.scope.bindings:
            is_starred = bool(variable.scope.module.star_imports) and lookup(head) is not None
            return is_starred or self.syntax.index.lookup(variable.scope, head) is not None
        bindings, original, copy = variable.scope.bindings[head], lookup(head), lookup(variable.name)
        if original and copy and isinstance(variable.value, ast.Name) and original.target != copy.target:
            return False
        return original is not None and min(map(_line, bindings)) < variable.statement.lineno

    def _variable(self, assignments: list[Variable], seen: Definition | None, is_gone: bool) -> Block | None:
        variable = next((each for each in assignments if each.annotation), assignments[-1])
        name, scope = variable.name, variable.scope
        if (
            isinstance(scope, Class)
            and isinstance(variable.value, ast.Name)
            and (not seen or seen.kind == "function")
            and any(isinstance(each, Function) for each in scope.bindings.get(variable.value.id, ()))
        ):
            return [f"{name} = {variable.value.id}"]
        if is_dunder(name) and name not in _KEPT_DUNDERS and (seen is None or seen.kind != "function"):
            return []
        if seen and "enum-member" in seen.traits:
            return None
        if statement := self.variables.alias(variable, seen):
            is_definition = isinstance(variable.value, ast.Name | ast.Attribute) and name[0] != "_"
            return [] if is_gone and is_definition else [statement]
        if variable.annotation is not None and (isinstance(scope, Class) or not is_gone):
            return [self.variables.annotated(variable, is_field=self._has_fields(scope))]
        if is_gone or (seen and seen.kind != "variable"):
            return None
        if (
            isinstance(scope, Class)
            and not seen
            and any(last_name(b).endswith(("Enum", "Flag")) for b in scope.node.bases)
        ):
            return [f"{name} = {default_text(variable.value) or '...'}"]
        is_assigned_later = isinstance(scope, Class) and name in self.variables.instance_attributes(scope)
        kind = self.names.unknown if is_assigned_later else self.variables.plain(assignments, seen)
        return [
            f"{name}: {self.names.of('typing', 'ClassVar')}[{kind}]"
            if self._has_fields(scope)
            else f"{name}: {kind}"
        ]

    def _function(self, functions: list[Function], seen: Definition | None) -> Block:
        if functions[-1].overloads:
            return [line for each in functions[-1].overloads for line in self.syntax.function(each)]
        getter = next((each for each in reversed(functions) if each.is_property and each.owner), None)
        if getter:
            return self._property(getter, functions, seen)
        function = next((each for each in reversed(functions) if _agrees(each, seen)), None)
        if function is None:
            return []
        for decorator in self.syntax.decorators.applied_to(function):
            # The runtime shows the wrapped function's parameters even where the wrapper takes others.
            is_trusted = (
                decorator.effect.unknown and seen and not all(s.takes_anything for s in seen.signatures)
            )
            is_other = decorator.effect.passing is Passing.OTHER and not is_trusted
            if is_other and not self.syntax.is_kept(function, decorator.node):
                generic = self.names.of("collections.abc", "Callable")
                return [f"{function.name}: {generic}[..., {self.names.unknown}]"]
        block = self.syntax.function(function)
        # Such as `abstractclassmethod`, or a decorator of the library's own that marks the method.
        is_marked = not function.decorator_names.isdisjoint(("abstractmethod", "final"))
        if seen and function.owner and seen.kind == "function" and not is_marked:
            at = next(index for index, line in enumerate(block) if not line.startswith("@"))
            block[at:at] = self.from_runtime.markers(seen)
        return block

    def _property(self, getter: Function, functions: list[Function], seen: Definition | None) -> Block:
        result = self.syntax.type(getter.parent, getter.node.returns)
        if seen is not None and seen.kind == "function":
            return []
        if seen is not None and (seen.kind != "property" or seen.binding == "static"):
            return [f"{getter.name}: {result or self.names.unknown}"]
        setter = next((each for each in reversed(functions) if "setter" in each.decorator_names), None)
        is_cached = "cached_property" in getter.decorator_names
        is_writable = seen.is_writable if seen else None if is_cached else setter is not None
        block = self.from_runtime.a_property(getter.name, result, is_writable and not setter)
        if seen:
            block[1:1] = self.from_runtime.markers(seen)
        elif "abstractmethod" in getter.decorator_names:
            block.insert(1, f"@{self.names.of('abc', 'abstractmethod')}")
        return (
            [*block, f"@{getter.name}.setter", *self.syntax.function(setter)]
            if setter and is_writable
            else block
        )

    def _has_fields(self, scope: Scope) -> bool:
        if not isinstance(scope, Class):
            return False
        meanings = {
            self.syntax.meaning(scope.parent, node)
            for node in (*scope.node.decorator_list, *scope.node.bases)
        }
        return not meanings.isdisjoint(("dataclasses.dataclass", "typing.NamedTuple"))

    def _class(self, cls: Class, actual: RuntimeClass | None) -> Block:
        lineage = self.from_runtime.runtime.lineage(actual) if actual else []
        decorators, bases = list(self.syntax.decorator_lines(cls)), self._bases(cls, actual)
        is_record = not _RECORDS.isdisjoint(map(last_name, cls.node.bases))
        attributes = {} if is_record else self.variables.instance_attributes(cls)
        own = [name for name in source_order(cls) if is_dunder(name) or not name.startswith("__")]
        if actual and "enum" in actual.traits:  # these make the members; calling the class finds one
            own = [name for name in own if name not in ("__new__", "__init__")]
        with self.names.inside_class([*own, *attributes, *(actual.public_names() if actual else ())]):
            blocks = {
                name: self.definition(cls, name, actual.members.get if actual else None) for name in own
            }
            declared = {name for name, block in blocks.items() if block}
            fields = {
                name: [line]
                for name, stores in attributes.items()
                if name not in declared and not name.startswith("_")
                if (line := self._attribute(cls, name, stores, lineage))
            }
            extras = (
                [] if is_record or not actual else list(self._extras(cls, actual, declared | set(fields)))
            )
        members = (
            [*blocks.values(), *fields.values()]
            if self._has_fields(cls)
            else [*fields.values(), *blocks.values()]
        )
        return decorators + text.class_block(self.syntax.head("class", cls), bases, [*members, *extras])

    def _attribute(
        self, cls: Class, name: str, stores: list[Store], lineage: list[RuntimeClass]
    ) -> str | None:
        ancestors = self.syntax.index.hierarchy.mro(cls)[1:]
        is_inherited = any(name in each.members for each in lineage[1:]) or any(
            name in each.bindings or name in self.variables.instance_attributes(each) for each in ancestors
        )
        if is_inherited:
            return None
        line = f"{name}: {self.variables.attribute(stores) or self.names.unknown}"
        return (
            f"{line} = {self.names.of('dataclasses', 'field')}(init=False)" if self._has_fields(cls) else line
        )

    def _extras(self, cls: Class, actual: RuntimeClass, declared: set[str]) -> Iterator[Block]:
        """What a decorator, a metaclass or a ``setattr`` added."""
        wanted = actual.public_names()
        if not self._has_fields(cls) and "total_ordering" not in map(last_name, cls.node.decorator_list):
            wanted += actual.optional_methods()
        if "enum" not in actual.traits and not self._has_fields(cls):
            wanted += [name for name in ("__init__",) if name in actual.members]
        for name in wanted:
            if name not in declared:
                yield self.from_runtime.member(actual.members[name], cls.qualname)

    def _bases(self, cls: Class, actual: RuntimeClass | None) -> list[str]:
        written = [self._base(cls.parent, node) for node in cls.node.bases if dotted_name(node) != "object"]
        bases = [base or self.names.unknown for base in written]
        if None in written and actual:
            bases = self.from_runtime.bases(actual)
        for keyword in cls.node.keywords:
            if keyword.arg in ("metaclass", "total", "closed") and not isinstance(keyword.value, ast.Call):
                bases.append(f"{keyword.arg}={self.syntax.value(cls.parent, keyword.value)}")
        if actual and not any(base.startswith("metaclass=") for base in bases):
            bases += self.from_runtime.metaclass(actual)  # set by a decorator, such as six's
        return list(dict.fromkeys(bases))

    def _base(self, scope: Scope, node: ast.expr) -> str | None:
        if isinstance(node, ast.Call):
            return self.variables.made_type(scope, node)
        head = node.value if isinstance(node, ast.Subscript) else node
        return self.syntax.type(scope, node) if dotted_name(head) else None


def source_order(scope: Scope) -> list[str]:
    return sorted(scope.bindings, key=lambda name: min(map(_line, scope.bindings[name])))


def _line(binding: Binding) -> int:
    return (binding.node if isinstance(binding, Class | Function) else binding.statement).lineno


def _agrees(function: Function, seen: Definition | None) -> bool:
    """Whether this ``def`` is what runs under its name, as far as the runtime tells."""
    if seen is None:
        return True
    if seen.kind != "function" and "callable" not in seen.traits:
        return False
    binding = "static" if function.receiver is None else "class" if function.takes_class else "instance"
    if function.owner and function.name != "__new__" and function.parameters and seen.kind == "function":
        takes_anything = function.receiver is None and function.arguments[0].is_variadic
        if binding != seen.binding and not takes_anything:
            return False
    if seen.is_async not in (None, function.is_async and not function.body.yields):
        return False
    ours = [(each.name, each.default is not None) for each in function.arguments]
    theirs = ([(p.name, bool(p.default)) for p in each.parameters] for each in seen.signatures)
    return all(signature.takes_anything for signature in seen.signatures) or ours in theirs
