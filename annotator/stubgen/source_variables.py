"""Variables, aliases and instance attributes of the source, as a stub declares them."""

from __future__ import annotations

import ast
from collections.abc import Sized
from dataclasses import dataclass

from typewright.annotator.stubgen import text
from typewright.annotator.stubgen.incomplete import Cause
from typewright.annotator.stubgen.runtime_types import RuntimeTypes
from typewright.annotator.stubgen.source_syntax import Syntax, default_text
from typewright.annotator.stubgen.text import Block
from typewright.index.attributes import Store, stores_on_new_instance
from typewright.index.scopes import is_type_statement
from typewright.index.symbols import (
    Class,
    Function,
    Module,
    Parameter,
    Scope,
    Variable,
    dotted_name,
    last_name,
)
from typewright.runtime.signatures import UNKNOWN_VALUE, Definition, literal
from typewright.runtime.signatures_runtime import TYPE_OBJECTS
from typewright.runtime.transforms import field_specifiers, transformer

_TYPE_MAKERS = frozenset(f"typing.{name}" for name in ("NewType", "ParamSpec", "TypeVar", "TypeVarTuple"))
_CLASS_MAKERS = frozenset({"collections.namedtuple", "typing.NamedTuple", "typing.TypedDict"})


@dataclass(frozen=True)
class Variables:
    syntax: Syntax
    types: RuntimeTypes

    def alias(self, variable: Variable, seen: Definition | None) -> str | None:
        """The statement, where the variable is a type or another name for a definition."""
        scope, value, syntax = variable.scope, variable.value, self.syntax
        if value is None:
            return None
        if is_type_statement(variable.statement):
            parameters = syntax.type_parameters(scope, variable.statement)
            return f"type {variable.name}{parameters} = {syntax.type(scope, value)}"
        if variable.annotation is not None:
            if last_name(variable.annotation) != "TypeAlias":
                return None
            return f"{variable.name}: {syntax.type(scope, variable.annotation)} = {syntax.type(scope, value)}"
        if isinstance(value, ast.Call):
            made = self.made_type(scope, value)
            # mypy wants one of a variable's constraints for its default.
            is_refused = value.args[1:] and any(
                k.arg == "default" and last_name(k.value) == "Any" for k in value.keywords
            )
            return made and f"{variable.name} = {made}{'  # type: ignore[misc]' * bool(is_refused)}"
        is_alias = self._names_a_definition(variable, value, seen) or self._is_type(scope, value, seen)
        if not is_alias:
            return None
        # Only a plain name may stand without the mark: a class can then still be called by it.
        is_marked = not dotted_name(value) or syntax.meaning(scope, value) == "typing.Any"
        mark = f": {syntax.names.of('typing_extensions', 'TypeAlias')}" if is_marked else ""
        return f"{variable.name}{mark} = {syntax.type(scope, value)}"

    def named_tuple(self, scope: Scope, name: str, call: ast.expr | None) -> Block:
        """The class for a ``namedtuple("Point", "x y")``, whose fields can then be given types."""
        if not isinstance(call, ast.Call) or self.syntax.meaning(scope, call) != "collections.namedtuple":
            return []
        given = [literal(ast.unparse(each)) for each in (*call.args[1:], *(k.value for k in call.keywords))]
        if (
            not all(given)
            or len(call.args) != 2
            or [each.arg for each in call.keywords] not in ([], ["defaults"])
        ):
            return []
        listed, *defaults = (each[0] for each in given if each)
        fields = listed.replace(",", " ").split() if isinstance(listed, str) else listed
        optional = len(defaults[0]) if defaults and isinstance(defaults[0], Sized) else 0
        if not isinstance(fields, list | tuple):
            return []
        names = self.syntax.names
        with names.inside_class(fields):
            lines = [
                f"{field}: {names.unknown(Cause.attribute)}{' = ...' * (len(fields) - at <= optional)}"
                for at, field in enumerate(fields)
            ]
        return text.class_block(f"class {name}", [names.of("typing", "NamedTuple")], [lines])

    def made_type(self, scope: Scope, call: ast.Call) -> str | None:
        """A call such as ``TypeVar("T")`` or ``namedtuple("Point", "x y")`` that a checker can read."""
        maker = self.syntax.meaning(scope, call)
        if maker in _TYPE_MAKERS:
            return self.syntax.call(scope, call, takes_types=True)
        is_spelled_out = all(isinstance(a, ast.Constant | ast.List | ast.Tuple | ast.Dict) for a in call.args)
        return self.syntax.call(scope, call) if maker in _CLASS_MAKERS and is_spelled_out else None

    def _names_a_definition(self, variable: Variable, value: ast.expr, seen: Definition | None) -> bool:
        if not dotted_name(value) or dotted_name(value).partition(".")[0] == variable.name:
            return False
        found = self.syntax.index.resolve(variable.scope, value)
        if isinstance(variable.scope, Class):  # a function from elsewhere becomes a method here
            return isinstance(found, Class) and seen is not None and seen.kind == "class"
        if seen is None:
            return isinstance(found, Class | Function | Module)
        return seen.kind in ("class", "function", "module") and not isinstance(found, Variable)

    def _is_type(self, scope: Scope, value: ast.expr, seen: Definition | None) -> bool:
        if not isinstance(value, ast.Subscript | ast.BinOp | ast.Attribute | ast.Name):
            return False
        if seen is not None:
            return seen.annotation.startswith(TYPE_OBJECTS) or (
                seen.kind == "class" and isinstance(value, ast.Subscript)
            )
        while isinstance(value, ast.BinOp) and isinstance(value.op, ast.BitOr):
            value = value.left
        head = value.value if isinstance(value, ast.Subscript) else value
        found = self.syntax.index.resolve(scope, head)
        return isinstance(found, Class) or self.syntax.meaning(scope, head).startswith("typing.")

    def annotated(self, variable: Variable, *, is_field: bool) -> str:
        """A variable with an annotation. A field keeps what tells whether its argument may be left out."""
        assert variable.annotation is not None
        annotation = self.syntax.type(variable.scope, variable.annotation)
        value = default_text(variable.value)
        if last_name(variable.annotation) == "Final" and not isinstance(variable.annotation, ast.Subscript):
            if value in ("", UNKNOWN_VALUE):
                annotation += f"[{self.types.names.unknown(Cause.variable)}]"
        elif (
            isinstance(variable.value, ast.Call)
            and self.syntax.meaning(variable.scope, variable.value) == "dataclasses.field"
        ):
            value = self._field(variable.scope, variable.value)
        elif isinstance(variable.value, ast.Call) and self._is_field_specifier(
            variable.scope, variable.value
        ):
            value = self._specifier(variable.scope, variable.value)
        elif not is_field and last_name(variable.annotation) != "Final":
            value = UNKNOWN_VALUE if value and isinstance(variable.scope, Class) else ""
        return f"{variable.name}: {annotation}{' = ' * bool(value)}{value}"

    def _field(self, scope: Scope, call: ast.Call) -> str:
        given = {keyword.arg: default_text(keyword.value) for keyword in call.keywords}
        default = given.get("default", UNKNOWN_VALUE if "default_factory" in given else "")
        options = [f"{name}={given[name]}" for name in ("init", "kw_only") if name in given]
        if not options:
            return default
        arguments = [*options, f"default={default}"] if default and given.get("init") != "False" else options
        return f"{self.syntax.type(scope, call.func)}({', '.join(arguments)})"

    def _is_field_specifier(self, scope: Scope, call: ast.Call) -> bool:
        index = self.syntax.index
        maker = transformer(index, scope) if isinstance(scope, Class) else None
        if maker is None or (called := index.resolve(scope, call.func)) is None:
            return False
        return called in (index.resolve(maker.parent, node) for node in field_specifiers(maker))

    def _specifier(self, scope: Scope, call: ast.Call) -> str:
        """Any argument may be required, so all stay. A factory or a converter keeps its name."""

        def spell(node: ast.expr) -> str:
            is_named = isinstance(self.syntax.index.resolve(scope, node), Class | Function)
            return (
                self.syntax.type(scope, node)
                if is_named and last_name(node)[0] != "_"
                else default_text(node)
            )

        arguments = [*map(spell, call.args), *(f"{k.arg}={spell(k.value)}" for k in call.keywords if k.arg)]
        return f"{self.syntax.type(scope, call.func)}({', '.join(arguments)})"

    def plain(self, assignments: list[Variable], seen: Definition | None) -> str:
        """The type of a variable without an annotation, from its value at run time or else in the source."""
        written = [default_text(each.value) for each in assignments]
        if len({type(value[0]) for value in map(literal, written) if value}) > 1:
            return self.types.names.unknown(Cause.variable)
        return (
            self.types.of_value(seen.annotation, seen.value) if seen else self.types.of_value("", written[-1])
        )

    def attribute(self, stores: list[Store]) -> str | None:
        """The type of an instance attribute: as annotated, or the one that all of its values have."""
        found = set()
        for store in stores:
            if store.annotation:
                return self.syntax.type(store.method.parent, store.annotation)
            if not isinstance(store.statement, ast.AugAssign):
                found.add(
                    store.value and self._type_of(store.method, store.value)
                    if store.scope is store.method
                    else None
                )
        kinds = found - {"None"}
        if len(kinds) != 1 or not (kind := kinds.pop()):
            return None
        return f"{kind} | None" if "None" in found and not kind.endswith("None") else kind

    def _type_of(self, method: Function, value: ast.expr) -> str | None:
        written = default_text(value)
        if literal(written):
            return written if written == "None" else self.types.of_value("", written)
        index, owner = self.syntax.index, method.parent
        if isinstance(value, ast.Call) and dotted_name(value.func):
            made = index.resolve(method, value.func)
            is_global = dotted_name(value.func).partition(".")[0] not in method.bindings
            is_class = isinstance(made, Class) and made.full_name not in ("builtins.type", "builtins.super")
            return self.syntax.type(owner, value.func) if is_class and is_global else None
        given = index.resolve(method, value)
        if not isinstance(given, Parameter) or given.is_variadic or given.name in method.body.stores:
            return None
        annotation = self.syntax.type(owner, given.node.annotation)
        lacks_none = annotation and default_text(given.default) == "None" and "None" not in annotation
        return annotation + " | None" * bool(lacks_none) or None

    def instance_attributes(self, cls: Class) -> dict[str, list[Store]]:
        """Where the class's methods assign each attribute of ``self``."""
        stores = self.syntax.index.stores(cls).items()
        found = {name: [each for each in every if not each.method.takes_class] for name, every in stores}
        for store in (store for method in cls.methods for store in stores_on_new_instance(method)):
            found.setdefault(store.target.attr, []).append(store)
        return {name: kept for name, kept in found.items() if kept}
