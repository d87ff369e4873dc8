"""A module's or a class's definitions, from the source, corrected by what the running module has."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from typewright.annotator.render.splices import binding_line
from typewright.annotator.stubgen import conventions, text
from typewright.annotator.stubgen.branches import Cases, laid_out
from typewright.annotator.stubgen.conditions import Conditions, Environments
from typewright.annotator.stubgen.from_runtime import RuntimeWriter, is_disabled, may_be_disabled
from typewright.annotator.stubgen.incomplete import Cause
from typewright.annotator.stubgen.source_functions import Functions
from typewright.annotator.stubgen.source_syntax import Syntax, default_text, is_literal
from typewright.annotator.stubgen.source_variables import Variables
from typewright.annotator.stubgen.text import Block, Names
from typewright.index.attributes import Store
from typewright.index.scopes import is_checking_guard
from typewright.index.symbols import (
    Binding,
    Class,
    Function,
    Import,
    Module,
    Scope,
    Variable,
    dotted_name,
    last_name,
)
from typewright.runtime.signatures import Definition, is_dunder, literal
from typewright.runtime.signatures_runtime import HOOK_METHODS, OPTIONAL_METHODS, RuntimeClass
from typewright.runtime.transforms import transform_call, transformer

Lookup = Callable[[str], Definition | None]
"""What a scope holds under a name at run time."""

_KEPT_DUNDERS = frozenset({"__version__", "__version_info__", "__author__"})
_RECORDS = frozenset({"NamedTuple", "Protocol", "TypedDict"})
_CLASS_KEYWORDS = frozenset({"metaclass", "total", "closed", "extra_items"})
_DATACLASS_KEYWORDS = frozenset(
    {"init", "eq", "order", "unsafe_hash", "frozen", "match_args", "kw_only", "slots"}
)


@dataclass(frozen=True)
class ScopeWriter:
    syntax: Syntax
    variables: Variables
    from_runtime: RuntimeWriter
    conditions: Conditions

    @property
    def names(self) -> Names:
        return self.syntax.names

    def cases(
        self, scope: Scope, name: str, lookup: Lookup | None, within: Environments
    ) -> Iterator[tuple[Environments, list[Binding], Lookup | None]]:
        """The name's bindings in each group of environments. The runtime speaks only for its own group."""
        cases = self.conditions.cases(scope.bindings[name], self.conditions.of_binding, within)
        for where, bindings in cases.items():
            yield where, bindings, lookup if self.conditions.running in where else None

    def definition(
        self, scope: Scope, name: str, where: Environments, bindings: list[Binding], lookup: Lookup | None
    ) -> Block:
        """Empty where the name needs no declaration. ``lookup`` is None where the runtime is not known."""
        seen = lookup(name) if lookup else None
        is_gone = seen is None if lookup else self.conditions.is_deleted(scope, name, where)
        classes = [each for each in bindings if isinstance(each, Class)]
        functions = [each for each in bindings if isinstance(each, Function)]
        variables = [each for each in bindings if isinstance(each, Variable)]
        if classes and (seen is None or seen.kind == "class"):
            marks = [f"@{self.names.of('typing', 'type_check_only')}"] if is_gone else []
            actual = self.from_runtime.runtime.classes.get(seen.target) if seen else None
            return marks + self._class(classes[-1], actual, where)
        if (
            functions
            and not is_gone
            and (block := Functions(self.syntax, self.from_runtime).declaration(functions, seen))
        ):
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
        return original is not None and min(map(binding_line, bindings)) < variable.statement.lineno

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
            return self._special_attribute(variable, seen) if isinstance(scope, Class) else []
        if seen and "enum-member" in seen.traits:
            return None
        if not variable.annotation and (block := self.variables.named_tuple(scope, name, variable.value)):
            return block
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
        kind = (
            self.names.unknown(Cause.attribute)
            if is_assigned_later
            else self.variables.plain(assignments, seen)
        )
        return [
            f"{name}: {self.names.of('typing', 'ClassVar')}[{kind}]"
            if self._has_fields(scope)
            else f"{name}: {kind}"
        ]

    def _special_attribute(self, variable: Variable, seen: Definition | None) -> Block:
        """Those that type checkers read. The others, such as ``__doc__``, need no declaration."""
        name, value = variable.name, variable.value
        if is_disabled(seen) if seen else may_be_disabled(name) and default_text(value) == "None":
            return self.from_runtime.disabled(name)
        if name not in ("__slots__", "__match_args__"):
            is_declared = variable.annotation is not None
            return [self.variables.annotated(variable, is_field=False)] if is_declared else []
        written = literal(seen.value if seen else "") or literal(ast.unparse(value) if value else "")
        if not written or not isinstance(written[0], str | tuple | list):
            return []
        items = [f'"{each}"' for each in ([written[0]] if isinstance(written[0], str) else written[0])]
        return text.bracketed(f"{name} = (", items, ",)" if len(items) == 1 else ")", indent=1)

    def _has_fields(self, scope: Scope) -> bool:
        if not isinstance(scope, Class):
            return False
        if transformer(self.syntax.index, scope):
            return True
        meanings = {
            self.syntax.meaning(scope.parent, node)
            for node in (*scope.node.decorator_list, *scope.node.bases)
        }
        return not meanings.isdisjoint(("dataclasses.dataclass", "typing.NamedTuple"))

    def _class(self, cls: Class, actual: RuntimeClass | None, within: Environments) -> Block:
        lineage = self.from_runtime.runtime.lineage(actual) if actual else []
        decorators, bases = list(self.syntax.decorator_lines(cls)), self._bases(cls, actual)
        decorators += [] if transform_call(cls) else self.from_runtime.transform(actual)
        is_record = not _RECORDS.isdisjoint(map(last_name, cls.node.bases))
        attributes = {} if is_record else self.variables.instance_attributes(cls)
        own = [name for name in source_order(cls) if is_dunder(name) or not name.startswith("__")]
        if actual and "enum" in actual.traits:  # these make the members; calling the class finds one
            own = [name for name in own if name not in ("__new__", "__init__")]
        with self.names.inside_class([*own, *attributes, *(actual.public_names() if actual else ())]):
            lookup = actual.members.get if actual else None
            blocks = {
                name: {
                    case[0]: self.definition(cls, name, *case)
                    for case in self.cases(cls, name, lookup, within)
                }
                for name in own
            }
            declared = {name for name, cases in blocks.items() if any(cases.values())}
            fields = {
                name: self._attribute(cls, name, stores, within)
                for name, stores in attributes.items()
                if name not in declared and not name.startswith("_")
                if not self._is_inherited(cls, name, lineage)
            }
            extras = (
                [] if is_record or not actual else list(self._extras(cls, actual, declared | set(fields)))
            )
            for cases in (blocks[name] for name in blocks if self._may_go_unsaid(cls, name)):
                cases.update({where: [] for where, block in cases.items() if conventions.says_nothing(block)})
            first, second = (blocks, fields) if self._has_fields(cls) else (fields, blocks)
            members = list(laid_out([*first.values(), *second.values()], self.names))
        return decorators + text.class_block(self.syntax.head("class", cls), bases, [*members, *extras])

    def _may_go_unsaid(self, cls: Class, name: str) -> bool:
        """Not a method that a base leaves abstract, or that the class also has under a name of its own."""
        inherited = (
            each for base in self.syntax.index.hierarchy.mro(cls)[1:] for each in base.bindings.get(name, ())
        )
        others = (
            each
            for other, bound in cls.bindings.items()
            if other not in ("__str__", "__repr__")
            for each in bound
        )
        is_aliased = any(
            isinstance(each, Variable) and getattr(each.value, "id", "") == name for each in others
        )
        return not is_aliased and not any(
            "abstractmethod" in getattr(each, "decorator_names", ()) for each in inherited
        )

    def _is_inherited(self, cls: Class, name: str, lineage: list[RuntimeClass]) -> bool:
        ancestors = self.syntax.index.hierarchy.mro(cls)[1:]
        return any(name in each.members for each in lineage[1:]) or any(
            name in each.bindings or name in self.variables.instance_attributes(each) for each in ancestors
        )

    def _attribute(self, cls: Class, name: str, stores: list[Store], within: Environments) -> Cases:
        def runs_in(store: Store) -> Environments:
            inner = self.conditions.statements(store.scope).get(store.statement, within)
            return self.conditions.of_binding(store.method) & inner

        def declaration(kept: list[Store]) -> Block:
            kind = self.variables.attribute(kept) or self.names.unknown(Cause.attribute)
            if transformer(self.syntax.index, cls):  # an annotation would make it a field
                return self.from_runtime.a_property(name, kind, is_writable=True)
            value = f" = {self.names.of('dataclasses', 'field')}(init=False)" if self._has_fields(cls) else ""
            return [f"{name}: {kind}{value}"]

        cases = self.conditions.cases(stores, runs_in, within)
        return {where: declaration(kept) if kept else [] for where, kept in cases.items()}

    def _extras(self, cls: Class, actual: RuntimeClass, declared: set[str]) -> Iterator[Block]:
        """What a decorator, a metaclass or a ``setattr`` added."""
        wanted = actual.public_names()
        if not self._has_fields(cls) and "total_ordering" not in map(last_name, cls.node.decorator_list):
            wanted += actual.optional_methods(OPTIONAL_METHODS | HOOK_METHODS)
        if "enum" not in actual.traits and not self._has_fields(cls):
            wanted += [name for name in ("__init__",) if name in actual.members]
        # Python's own None for a class that defines `__eq__` is left out: mypy does not see it in the source.
        if "__eq__" not in cls.bindings and not self._has_fields(cls):
            wanted += [name for name, member in actual.members.items() if is_disabled(member)]
        for name in wanted:
            if name not in declared:
                block = self.from_runtime.member(actual.members[name], cls.qualname)
                yield [] if conventions.says_nothing(block) else block

    def _bases(self, cls: Class, actual: RuntimeClass | None) -> list[str]:
        written = [self._base(cls, node) for node in cls.node.bases if dotted_name(node) != "object"]
        bases = [base or self.names.unknown(Cause.expression) for base in written]
        if None in written and actual:
            bases = self.from_runtime.bases(actual)
        is_dataclass = transformer(self.syntax.index, cls) is not None
        for keyword in cls.node.keywords:
            is_option = is_dataclass and keyword.arg in _DATACLASS_KEYWORDS and is_literal(keyword.value)
            if is_option or (keyword.arg in _CLASS_KEYWORDS and not isinstance(keyword.value, ast.Call)):
                bases.append(f"{keyword.arg}={self.syntax.value(cls.parent, keyword.value)}")
        if actual and not any(base.startswith("metaclass=") for base in bases):
            bases += self.from_runtime.metaclass(actual)  # set by a decorator, such as six's
        return list(dict.fromkeys(bases))

    def _base(self, cls: Class, node: ast.expr) -> str | None:
        scope, name = cls.parent, f"_{cls.qualname.replace('.', '').lstrip('_')}Fields"
        if name not in cls.module.bindings and (block := self.variables.named_tuple(scope, name, node)):
            return self.names.helper(name, [f"@{self.names.of('typing', 'type_check_only')}", *block])
        if isinstance(node, ast.Call):
            return self.variables.made_type(scope, node)
        head = node.value if isinstance(node, ast.Subscript) else node
        if isinstance(node, ast.Subscript) and (meant := stand_in_for(scope.module, dotted_name(head))):
            arguments = self.syntax.type(scope, node.slice).removeprefix("(").removesuffix(")")
            if isinstance(meant, Import):
                return f"{self.names.of(meant.origin, meant.attribute)}[{arguments}]"
            return f"{self.syntax.type(scope, meant.value)}[{arguments}]"
        return self.syntax.type(scope, node) if dotted_name(head) else None


def stand_in_for(module: Module, name: str) -> Import | Variable | None:
    """What checkers take a base for, if Python gets a table that lets it be subscripted."""
    match module.bindings.get(name):
        case [Variable(value=ast.Dict() | ast.IfExp(orelse=ast.Dict())), Import() | Variable() as meant]:
            guards = filter(is_checking_guard, module.node.body)
            return meant if any(meant.statement in ast.iter_child_nodes(each) for each in guards) else None
    return None


def source_order(scope: Scope) -> list[str]:
    return sorted(scope.bindings, key=lambda name: min(map(binding_line, scope.bindings[name])))
