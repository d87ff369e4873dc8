"""What a stub declares under each name, in the form in which the running module is described."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from typewright.checks.stubs.stub_index import StubIndex
from typewright.index import symbols
from typewright.index.fields import generated_constructor
from typewright.index.scopes import is_type_statement
from typewright.index.symbols import Class, Function, Import, Scope, Variable, dotted_name, last_name
from typewright.runtime.signatures import (
    PARAMETER_KINDS,
    UNKNOWN_VALUE,
    Binding,
    Definition,
    Parameter,
    Signature,
    is_private,
)
from typewright.runtime.transforms import transformer, written_transform
from typewright.types import ANY, UNPACK, Type, alternatives, is_a
from typewright.types.reading import Annotations

_TYPE_VARIABLES = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple"})
_PROPERTIES = frozenset({"property", "cached_property", "abstractproperty"})
_BINDINGS: dict[str, Binding] = {"staticmethod": "static", "classmethod": "class"}
_KEEP_PARAMETERS = frozenset(
    {"abstractmethod", "asynccontextmanager", "cache", "contextmanager", "deprecated", "final", "lru_cache"}
    | {"no_type_check", "overload", "override", "type_check_only", *_BINDINGS}
    | {"dataclass_transform", "__dataclass_transform__"}
)
_KINDS = dict(zip(symbols.Kind, PARAMETER_KINDS, strict=True))


@dataclass(frozen=True, kw_only=True)
class Declaration(Definition):
    """``symbol`` is the statement's entry in the index, and ``scope`` the module or class that it is in."""

    symbol: symbols.Binding
    scope: Scope
    line: int
    column: int

    @property
    def path(self) -> Path:
        return self.scope.module.path

    @property
    def qualifier(self) -> str:
        """``Final``, ``ClassVar`` or whatever else a variable's annotation starts with."""
        annotation = self.symbol.annotation if isinstance(self.symbol, Variable) else None
        return last_name(annotation) if annotation else ""


class Declarations:
    def __init__(self, index: StubIndex, annotations: Annotations) -> None:
        self.index = index
        self._annotations = annotations
        self.members = functools.cache(self._members)

    def offered(self, stub: symbols.Module) -> dict[str, Declaration]:
        return {name: self.members(home)[name] for name, home in self.index.offered(stub).items()}

    def of(self, symbol: symbols.Symbol | None) -> Declaration | None:
        if not isinstance(symbol, Class | Function | Variable):
            return None
        return self.members(symbol.scope if isinstance(symbol, Variable) else symbol.parent).get(symbol.name)

    def follow(self, found: Declaration) -> Declaration | None:
        """The definition behind imports and aliases; None where it is not in the stubs under check."""
        behind: Declaration | None = found
        seen = set()
        while behind and behind.kind in ("import", "alias") and "type-only" not in behind.traits:
            if behind.symbol in seen:
                return None
            seen.add(behind.symbol)
            if isinstance(behind.symbol, Import):
                behind = self.of(self.index.member(behind.scope.module, behind.name))
            elif isinstance(behind.symbol, Variable) and (value := behind.symbol.value):
                behind = self.of(self.index.resolve(behind.scope, value))
        return behind if behind and self.index.is_checked(behind.scope.module) else None

    def has_trait(self, cls: Class, trait: str) -> bool:
        """Whether the class or one of its ancestors has it."""
        return any(trait in self._class_traits(each) for each in self.index.hierarchy.mro(cls))

    def _class_traits(self, cls: Class) -> frozenset[str]:
        return _class_traits(cls) | _traits(fields=transformer(self.index, cls) is not None)

    def is_helper(self, found: Declaration) -> bool:
        """Whether a definition serves type checkers alone, so that the runtime need not have it."""
        if found.traits & {"type-only", "conditional"}:
            return True
        return is_private(found.name) and (found.kind == "alias" or self.is_shape(found))

    def is_shape(self, found: Declaration) -> bool:
        """Whether it is a protocol, a TypedDict or a NewType."""
        return "shape" in found.traits or (
            isinstance(found.symbol, Class) and self.has_trait(found.symbol, "keys")
        )

    def _members(self, scope: Scope) -> dict[str, Declaration]:
        certain = set(self.index.platform.certain(scope.node.body))
        found = {}
        for name, bindings in scope.bindings.items():
            functions = sorted((b for b in bindings if isinstance(b, Function)), key=lambda f: f.node.lineno)
            symbol = bindings[-1]
            if isinstance(symbol, Function) and (symbol.overloads or symbol.is_accessor):
                symbol = functions[0]
            node = symbol.node if isinstance(symbol, Scope) else symbol.statement
            fields = (
                self._function(symbol, functions) if isinstance(symbol, Function) else self._other(symbol)
            )
            traits = fields.pop("traits", frozenset()) | _traits(conditional=node not in certain)
            fields["transform"] = None if isinstance(symbol, Import) else written_transform(symbol)
            found[name] = Declaration(
                name=name, symbol=symbol, scope=scope, traits=traits, **_position(scope, node), **fields
            )
        return found

    def _other(self, symbol: Class | Variable | Import) -> dict[str, Any]:
        if isinstance(symbol, Import):
            return {"kind": "import"}
        if isinstance(symbol, Class):
            traits = self._class_traits(symbol)
            return {"kind": "class", "traits": traits, "signatures": self._constructor(symbol)}
        annotation, value = symbol.annotation, symbol.value
        maker = last_name(value) if isinstance(value, ast.Call) else ""
        is_type = isinstance(value, ast.Subscript | ast.BinOp) or maker in _TYPE_VARIABLES
        if is_type_statement(symbol.statement) or (
            last_name(annotation) == "TypeAlias" if annotation else is_type
        ):
            return {
                "kind": "alias",
                "traits": _traits(type_only=True, type_variable=maker in _TYPE_VARIABLES),
            }
        if annotation is None and value and dotted_name(value):
            return {"kind": "alias"}
        return {
            "kind": "variable",
            "annotation": _text(annotation),
            "type": self._type(symbol.scope, annotation),
            "value": _text(value),
            "traits": _traits(shape=maker in ("TypedDict", "NewType")),
        }

    def _function(self, function: Function, namesakes: Sequence[Function]) -> dict[str, Any]:
        decorators, returns = function.decorator_names, function.node.returns
        traits = _traits(
            type_only="type_check_only" in decorators,
            abstract=any(name.startswith("abstract") for name in decorators),
            final="final" in decorators,
        )
        if decorators & _PROPERTIES:
            has_setter = any("setter" in each.decorator_names for each in namesakes)
            return {
                "kind": "property",
                "binding": "class" if "classmethod" in decorators else "instance",
                "is_writable": None if "cached_property" in decorators and not has_setter else has_setter,
                "annotation": _text(returns),
                "type": self._type(function, returns),
                "traits": traits,
            }
        if decorators - _KEEP_PARAMETERS:
            return {"kind": "opaque", "traits": traits}
        binding = next((_BINDINGS[name] for name in decorators if name in _BINDINGS), "instance")
        awaitable = returns is not None and last_name(returns) in ("Awaitable", "Coroutine", "CoroutineType")
        is_coroutine = function.is_async and not function.body.yields
        overloads = [each for each in namesakes if each in function.overloads] or [function]
        return {
            "kind": "function",
            "signatures": tuple(map(self._signature, overloads)),
            "binding": binding if function.owner else "static",
            "is_async": None if awaitable and not function.is_async else is_coroutine,
            "traits": traits,
        }

    def _signature(self, function: Function) -> Signature:
        returns = function.node.returns
        signature = Signature(
            tuple(map(self._parameter, function.parameters.values())),
            _text(returns),
            self._type(function, returns),
            **_position(function, function.node),
        )
        return signature.bound() if function.receiver or function.name == "__new__" else signature

    def _parameter(self, given: symbols.Parameter) -> Parameter:
        annotation = given.node.annotation
        declared = self._type(given.function, annotation)
        found = Parameter(
            given.name, _KINDS[given.kind], _text(annotation), _text(given.default), type=declared
        )
        # Two leading underscores are the older way to say positional-only.
        is_old_style = given.is_positional and given.name.startswith("__") and not given.name.endswith("__")
        return replace(found, name=given.name[2:], kind="positional-only") if is_old_style else found

    def _constructor(self, cls: Class) -> tuple[Signature, ...]:
        """The one that a dataclass or a named tuple gets from its fields."""
        made = generated_constructor(self.index, cls) if "fields" in _class_traits(cls) else None
        if made is None:
            return ()
        parameters = (Parameter(f.name, _KINDS[f.kind], default=_text(f.default)) for f in made.parameters)
        return (Signature(tuple(parameters)),)

    def unpacked(self, signature: Signature) -> Signature:
        """The signature with a keyword for each key of its ``**kwargs: Unpack[...]``."""
        for parameter in signature.of_kind("**kwargs"):
            inner = getattr(parameter.type, "args", ()) if is_a(parameter.type, UNPACK) else ()
            if shape := self._annotations.class_of(alternatives(inner[0])[0] if inner else None):
                return replace(signature, parameters=(*signature.parameters[:-1], *self._keys(shape)))
        return signature

    def _keys(self, shape: Class) -> Iterator[Parameter]:
        for cls in self.index.hierarchy.mro(shape):
            is_total = all(ast.unparse(keyword) != "total=False" for keyword in cls.node.keywords)
            for key in self.members(cls).values():
                is_required = key.qualifier == "Required" or (is_total and key.qualifier != "NotRequired")
                default = "" if is_required else UNKNOWN_VALUE
                yield Parameter(key.name, "keyword-only", key.annotation, default)

    def _type(self, scope: Scope, node: ast.expr | None) -> Type:
        if node is None:
            return ANY
        if isinstance(scope, Function):
            return self._annotations.read_in_signature(scope, node) or ANY
        return self._annotations.read(scope, node) or self._annotations.read(scope.module, node) or ANY


def _class_traits(cls: Class) -> frozenset[str]:
    decorators, bases = set(map(last_name, cls.node.decorator_list)), set(map(last_name, cls.node.bases))
    return _traits(
        type_only="type_check_only" in decorators,
        shape=bool(bases & {"Protocol", "TypedDict"}),
        final="final" in decorators,
        keys="TypedDict" in bases,
        fields="NamedTuple" in bases or bool(decorators & {"dataclass", "define", "frozen", "mutable"}),
    )


def _traits(**flags: bool) -> frozenset[str]:
    return frozenset(name.replace("_", "-") for name, is_set in flags.items() if is_set)


def _position(scope: Scope, node: ast.stmt) -> dict[str, Any]:
    column = scope.module.source.character_offset(node.lineno, node.col_offset) + 1
    return {"line": node.lineno, "column": column}


def _text(node: ast.expr | None) -> str:
    return "" if node is None else ast.unparse(node)
