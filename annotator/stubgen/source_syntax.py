"""Pieces of source as a stub writes them: annotations, defaults, decorators and ``def`` headers."""

from __future__ import annotations

import ast
import functools
import itertools
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from typewright.annotator.stubgen import conventions, text
from typewright.annotator.stubgen.incomplete import Cause
from typewright.annotator.stubgen.text import Block, Names
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Import, Module, Scope, Variable, dotted_name, last_name
from typewright.runtime.signatures import UNKNOWN_VALUE, literal
from typewright.runtime.transforms import transform_call
from typewright.workspace.source import quoted_expression

# The decorators that mean something in a stub.
_KEPT = frozenset(
    """abc.abstractmethod builtins.classmethod builtins.staticmethod contextlib.asynccontextmanager
    contextlib.contextmanager dataclasses.dataclass enum.unique functools.cache functools.lru_cache
    functools.singledispatch functools.singledispatchmethod functools.total_ordering
    typing.final typing.overload typing.runtime_checkable warnings.deprecated""".split()
)
_LONGEST_DEFAULT = 50


def is_literal(node: ast.expr) -> bool:
    return literal(ast.unparse(node)) is not None


def default_text(node: ast.expr | None) -> str:
    """A short literal as it is, and ``...`` for any other value."""
    written = "" if node is None else ast.unparse(node)
    is_simple = node and len(written) <= _LONGEST_DEFAULT and literal(written) and conventions.is_simple(node)
    return text.double_quoted(written) if is_simple or not written else UNKNOWN_VALUE


@dataclass(frozen=True)
class Syntax:
    index: Index
    decorators: Decorators
    names: Names

    def meaning(self, scope: Scope, node: ast.expr) -> str:
        """The full name of what is named, called or subscripted, with backports under ``typing``."""
        while isinstance(node, ast.Call | ast.Subscript):
            node = node.func if isinstance(node, ast.Call) else node.value
        name = self.index.qualified(scope, node)
        return (
            "warnings.deprecated"
            if name == "typing_extensions.deprecated"
            else name.replace("typing_extensions.", "typing.")
        )

    def type(self, scope: Scope, node: ast.expr | None) -> str:
        """The author's own annotation, without quotes, and with its names imported."""
        return self.value(scope, node, is_type=True) if node else ""

    def value(self, scope: Scope, node: ast.expr, *, is_type: bool = False) -> str:
        """An argument of a decorator or of a call such as ``TypeVar``."""
        return text.double_quoted(ast.unparse(self._for_stub(scope, node, is_type)))

    def _for_stub(self, scope: Scope, node: ast.expr, is_type: bool) -> ast.expr:
        """A copy of the expression, with its names as the stub spells them."""
        if not is_type and is_literal(node):
            return node
        inner = functools.partial(self._for_stub, scope)
        match node:
            case ast.Name() | ast.Attribute() if dotted_name(node):
                is_gap = self.meaning(scope, node) == "_typeshed.Incomplete"
                return ast.Name(self.names.unknown(Cause.copied) if is_gap else self._name(scope, node))
            case ast.Constant(str(quoted)) if unquoted := quoted_expression(quoted):
                return inner(unquoted, True)
            case ast.Constant(value) if value is None or value is ...:
                return node
            case ast.BinOp(left, ast.BitOr(), right):
                return conventions.union_of([inner(left, True), inner(right, True)])
            case ast.Subscript(head, argument) if self.meaning(scope, head) in (
                "typing.Optional",
                "typing.Union",
            ):
                members = [inner(each, True) for each in getattr(argument, "elts", None) or [argument]]
                return conventions.union_of(
                    [*members, *[ast.Constant(None)] * self.meaning(scope, head).endswith("Optional")]
                )
            case ast.List(items) | ast.Tuple(items):
                return type(node)([inner(item, is_type) for item in items])
            case ast.Dict(keys, values):
                return ast.Dict([k and inner(k, False) for k in keys], [inner(v, True) for v in values])
            case ast.Starred(value):
                return ast.Starred(inner(value, True))
            case ast.Subscript(head, ast.Tuple([first, *_])) if last_name(head) == "Annotated":
                return inner(first, True)  # the rest is for the running program
            case ast.Subscript(head, argument):
                return ast.Subscript(inner(head, True), inner(argument, last_name(head) != "Literal"))
        return ast.Name(self.names.unknown(Cause.expression))

    def _name(self, scope: Scope, node: ast.expr) -> str:
        module, _, name = self.meaning(scope, node).rpartition(".")
        if last_name(node) == name and (origin := conventions.modern((module, name))) != (module, name):
            return self.names.of(*origin)
        if not isinstance(node, ast.Attribute):
            name = dotted_name(node)
            inner = scope.bindings.get(name, ()) if isinstance(scope, Class) else ()
            is_nested_class = any(isinstance(each, Class) for each in inner)
            if not is_nested_class and (found := self._starred_import(scope.module, name)):
                return self.names.of(found.origin, found.attribute)
            return name if is_nested_class else self.names.local(name)
        # `a.b.C` runs once anything has imported `a.b`; a checker wants the import here.
        home = self.index.resolve(scope, node.value)
        is_deep = isinstance(node.value, ast.Attribute) and isinstance(
            home and self.index.member(home, node.attr), Class
        )
        if isinstance(home, Module) and (is_deep or home.name in ("typing", "typing_extensions")):
            return self.names.of(home.name, node.attr)
        return f"{self._name(scope, node.value)}.{node.attr}"

    def _starred_import(self, module: Module, name: str) -> Import | None:
        """The import behind a name that a star brings. The other module's stub does not pass it on."""
        origins = () if name in module.bindings else filter(None, map(self.index.module, module.star_imports))
        bound = (
            each for origin in origins if not origin.is_dependency for each in origin.bindings.get(name, ())
        )
        return next((each for each in bound if isinstance(each, Import)), None)

    def call(self, scope: Scope, node: ast.Call, *, takes_types: bool = False) -> str:
        """With ``takes_types``, a string after the first argument is a type in quotes."""

        def spell(argument: ast.expr) -> str:
            is_quoted = isinstance(argument, ast.Constant) and isinstance(argument.value, str)
            return (self.type if takes_types and is_quoted else self.value)(scope, argument)

        arguments = [*(self.value(scope, first) for first in node.args[:1]), *map(spell, node.args[1:])]
        arguments += [f"{keyword.arg}={spell(keyword.value)}" for keyword in node.keywords if keyword.arg]
        return f"{self.type(scope, node.func)}({', '.join(arguments)})"

    def is_kept(self, definition: Function | Class, decorator: ast.expr) -> bool:
        if self.meaning(definition.parent, decorator) in _KEPT or decorator is transform_call(definition):
            return True
        maker = decorator.func if isinstance(decorator, ast.Call) else decorator
        return isinstance(definition, Class) and bool(
            transform_call(self.index.resolve(definition.parent, maker))
        )

    def decorator_lines(
        self, definition: Function | Class, only: Container[str] | None = None
    ) -> Iterator[str]:
        """``only`` selects them by their last name. An argument that is no literal is left out."""
        scope = definition.parent
        for node in definition.node.decorator_list:
            if not self.is_kept(definition, node) or (only is not None and last_name(node) not in only):
                continue
            if not isinstance(node, ast.Call):
                yield f"@{self.type(scope, node)}"
                continue
            arguments = list(itertools.takewhile(is_literal, node.args))
            keywords = [k for k in node.keywords if k.arg == "field_specifiers" or is_literal(k.value)]
            if arguments or last_name(node) != "deprecated":
                yield f"@{self.call(scope, ast.Call(node.func, arguments, keywords))}"

    def head(self, keyword: str, definition: Function | Class) -> str:
        """``def name`` or ``class Name``, with the type parameters of Python 3.12."""
        return f"{keyword} {definition.name}{self.type_parameters(definition.parent, definition.node)}"

    def type_parameters(self, scope: Scope, node: ast.AST) -> str:
        declared = getattr(node, "type_params", [])
        for name in (inner for each in declared for inner in ast.walk(each) if isinstance(inner, ast.Name)):
            self.type(scope, name)  # to have it imported
        return f"[{', '.join(map(ast.unparse, declared))}]" if declared else ""

    def function(self, function: Function, marks: Iterable[str] = ()) -> Block:
        """The ``def`` as callers see it, after the decorators that a stub cannot keep. Adds ``marks``."""
        lines = list(dict.fromkeys([*self.decorator_lines(function), *marks]))
        dropped = [d for d in self.decorators.applied_to(function) if not self.is_kept(function, d.node)]
        if any(decorator.effect.is_context_manager for decorator in dropped):
            lines.append(f"@{self.names.of('contextlib', 'async' * function.is_async + 'contextmanager')}")
        is_known = all(d.effect.keeps_result or d.effect.is_context_manager for d in dropped)
        returns = self.type(function.parent, function.node.returns) if is_known else ""
        # Without its `yield`, an async generator would read as a coroutine.
        keyword = "async def" if function.is_async and not function.body.yields else "def"
        parameters = list(self._parameters(function))
        return lines + text.function(
            self.head(keyword, function), parameters, "None" if function.name == "__init__" else returns
        )

    def _parameters(self, function: Function) -> Iterator[str]:
        given = function.node.args
        for each in function.parameters.values():
            if given.kwonlyargs and each.node is given.kwonlyargs[0] and not given.vararg:
                yield "*"
            annotation = self.type(function.parent, each.node.annotation)
            default = default_text(each.default)
            if (
                annotation
                and default == "None"
                and not self._allows_none(function, each.node.annotation, annotation)
            ):
                annotation += " | None"
            yield text.parameter(each.starred_name, annotation, default)
            if given.posonlyargs and each.node is given.posonlyargs[-1]:
                yield "/"

    def _allows_none(self, function: Function, node: ast.expr | None, written: str) -> bool:
        """Older code leaves ``Optional`` out; an alias gets the benefit of the doubt."""
        if "None" in written or written.rpartition(".")[2] in ("Any", "object"):
            return True
        return node is not None and isinstance(self.index.resolve(function.parent, node), Variable)
