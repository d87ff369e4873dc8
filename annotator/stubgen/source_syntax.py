"""Pieces of source as a stub writes them: annotations, defaults, decorators and ``def`` headers."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from typewright.annotator.stubgen import text
from typewright.annotator.stubgen.text import Block, Names
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Scope, Variable, dotted_name, last_name
from typewright.runtime.signatures import UNKNOWN_VALUE, literal
from typewright.workspace.source import quoted_expression

# The decorators that mean something in a stub.
_KEPT = frozenset(
    """abc.abstractmethod builtins.classmethod builtins.staticmethod contextlib.asynccontextmanager
    contextlib.contextmanager dataclasses.dataclass enum.unique functools.cache functools.lru_cache
    functools.singledispatch functools.singledispatchmethod functools.total_ordering
    typing.dataclass_transform typing.final typing.overload typing.runtime_checkable
    warnings.deprecated""".split()
)
_LONGEST_DEFAULT = 50


def default_text(node: ast.expr | None) -> str:
    """A short literal as it is, and ``...`` for any other value."""
    written = "" if node is None else ast.unparse(node)
    is_simple = len(written) <= _LONGEST_DEFAULT and literal(written) and "set()" not in written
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
        """A type expression, without quotes, and with its names imported."""
        match node:
            case None:
                return ""
            case ast.Name(name):
                inner = scope.bindings.get(name, ()) if isinstance(scope, Class) else ()
                return name if any(isinstance(each, Class) for each in inner) else self.names.local(name)
            case ast.Attribute(owner, name) if dotted_name(node):
                # `a.b.C` runs once anything has imported `a.b`; a checker wants the import here.
                home = self.index.resolve(scope, owner) if isinstance(owner, ast.Attribute) else None
                if isinstance(home, Module) and isinstance(self.index.member(home, name), Class):
                    return self.names.of(home.name, name)
                return f"{self.type(scope, owner)}.{name}"
            case ast.Constant(str(quoted)):
                inner_node = quoted_expression(quoted)
                return self.type(scope, inner_node) if inner_node else self.names.unknown
            case ast.Constant(value) if value is None or value is ...:
                return ast.unparse(node)
            case ast.BinOp(left, ast.BitOr(), right):
                return f"{self.type(scope, left)} | {self.type(scope, right)}"
            case ast.List(items):
                return f"[{', '.join(self.type(scope, item) for item in items)}]"
            case ast.Tuple([]):
                return "()"
            case ast.Starred(value):
                return f"*{self.type(scope, value)}"
            case ast.Subscript(head, inner_node):
                parts = (
                    inner_node.elts if isinstance(inner_node, ast.Tuple) and inner_node.elts else [inner_node]
                )
                if last_name(head) == "Annotated":  # the rest is for the running program
                    return self.type(scope, parts[0])
                spell = self.value if last_name(head) == "Literal" else self.type
                return f"{self.type(scope, head)}[{', '.join(spell(scope, part) for part in parts)}]"
        return self.names.unknown

    def value(self, scope: Scope, node: ast.expr) -> str:
        """An argument of ``Literal``, of a decorator or of a call such as ``TypeVar``."""
        if literal(written := ast.unparse(node)):
            return text.double_quoted(written)
        match node:
            case ast.List(items) | ast.Tuple(items):
                inner = ", ".join(self.value(scope, item) for item in items)
                return f"[{inner}]" if isinstance(node, ast.List) else f"({inner}{',' * (len(items) == 1)})"
            case ast.Dict(keys, values):
                pairs = (
                    f"{self.value(scope, k)}: {self.type(scope, v)}"
                    for k, v in zip(keys, values, strict=True)
                    if k
                )
                return f"{{{', '.join(pairs)}}}"
        return self.type(scope, node)

    def call(self, scope: Scope, node: ast.Call, *, takes_types: bool = False) -> str:
        """With ``takes_types``, a string after the first argument is a type in quotes."""

        def spell(argument: ast.expr) -> str:
            is_quoted = isinstance(argument, ast.Constant) and isinstance(argument.value, str)
            return (self.type if takes_types and is_quoted else self.value)(scope, argument)

        arguments = [*(self.value(scope, first) for first in node.args[:1]), *map(spell, node.args[1:])]
        arguments += [f"{keyword.arg}={spell(keyword.value)}" for keyword in node.keywords if keyword.arg]
        return f"{self.type(scope, node.func)}({', '.join(arguments)})"

    def is_kept(self, definition: Function | Class, decorator: ast.expr) -> bool:
        return self.meaning(definition.parent, decorator) in _KEPT

    def decorator_lines(self, definition: Function | Class) -> Iterator[str]:
        scope = definition.parent
        for node in definition.node.decorator_list:
            if not self.is_kept(definition, node):
                continue
            if not isinstance(node, ast.Call):
                yield f"@{self.type(scope, node)}"
            elif all(literal(ast.unparse(each)) for each in [*node.args, *(k.value for k in node.keywords)]):
                yield f"@{self.call(scope, node)}"
            elif last_name(node) != "deprecated":
                yield f"@{self.type(scope, node.func)}()"

    def head(self, keyword: str, definition: Function | Class) -> str:
        """``def name`` or ``class Name``, with the type parameters of Python 3.12."""
        return f"{keyword} {definition.name}{self.type_parameters(definition.parent, definition.node)}"

    def type_parameters(self, scope: Scope, node: ast.AST) -> str:
        declared = getattr(node, "type_params", [])
        for name in (inner for each in declared for inner in ast.walk(each) if isinstance(inner, ast.Name)):
            self.type(scope, name)  # to have it imported
        return f"[{', '.join(map(ast.unparse, declared))}]" if declared else ""

    def function(self, function: Function) -> Block:
        """The ``def`` as callers see it, after the decorators that a stub cannot keep."""
        lines = list(self.decorator_lines(function))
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
        if "None" in written or written.rpartition(".")[2] in ("Any", "object") or "Optional[" in written:
            return True
        return node is not None and isinstance(self.index.resolve(function.parent, node), Variable)
