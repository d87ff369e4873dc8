"""Reads the annotations that the source already has, and its classes and aliases, as type values."""

from __future__ import annotations

import ast

from typewright import types
from typewright.index.dependencies import stdlib_module
from typewright.index.index import Index
from typewright.index.scopes import is_type_statement
from typewright.index.symbols import (
    Class,
    External,
    Function,
    Module,
    Scope,
    Symbol,
    Variable,
    dotted_name,
    last_name,
)
from typewright.types import (
    ANY,
    ELLIPSIS,
    NONE,
    Alias,
    Named,
    Parameters,
    Type,
    TypeVariable,
    union,
)
from typewright.workspace.source import quoted_expression

_TYPING_MODULES = frozenset({"typing", "typing_extensions", "_collections_abc"})
_ABSTRACT = frozenset(
    "AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine Generator "
    "Hashable ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping MutableSequence "
    "MutableSet Reversible Sequence Sized ValuesView".split()
)
RESPELT = {
    **{name: types.builtin(name.lower()) for name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")},
    **{name: Named("collections", name) for name in ("OrderedDict", "Counter", "ChainMap")},
    **{name: types.abstract(name) for name in _ABSTRACT},
    **{name: Named("re", name) for name in ("Pattern", "Match")},
    "AbstractSet": types.abstract("Set"),
    "DefaultDict": Named("collections", "defaultdict"),
    "Deque": Named("collections", "deque"),
    "ContextManager": Named("contextlib", "AbstractContextManager"),
    "AsyncContextManager": Named("contextlib", "AbstractAsyncContextManager"),
    "Text": types.STR,
    "LiteralString": types.STR,
    "Never": types.NEVER,
    "Buffer": types.abstract("Buffer"),
}
_QUALIFIERS = frozenset({"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"})
_VARIABLE_MAKERS = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple"})
_CLASS_MAKERS = frozenset({"NewType", "NamedTuple", "namedtuple", "TypedDict", "Enum", "IntEnum"})


class Annotations:
    """Every method answers None for what it cannot make sense of."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._symbols: dict[Symbol, Type | None] = {}
        self._classes: dict[tuple[str, str], Class | None] = {}

    def read(self, scope: Scope, node: ast.expr) -> Type | None:
        """The type that an annotation stands for. ``scope`` is where its names are looked up."""
        match node:
            case ast.Name() | ast.Attribute():
                return self._type_parameter(scope, node) or self._dotted(scope, node)
            case ast.Constant(None):
                return NONE
            case ast.Constant(str(text)):
                quoted = quoted_expression(text)
                return self.read(scope, quoted) if quoted else None
            case ast.Constant(value) if value is ...:
                return ELLIPSIS
            case ast.BinOp(left, ast.BitOr(), right):
                sides = self._read_all(scope, [left, right])
                return None if sides is None else union(sides)
            case ast.List(elements):
                inner = self._read_all(scope, elements)
                return None if inner is None else Parameters(inner)
            case ast.Subscript(head, argument):
                generic = self.read(scope, head)
                nodes = argument.elts if isinstance(argument, ast.Tuple) else [argument]
                return self._applied(scope, generic, nodes) if isinstance(generic, Named | Alias) else None
        return None

    def read_in_signature(self, function: Function, node: ast.expr) -> Type | None:
        # A method called `list` hides the builtin from its class's annotations, but nobody means that.
        return self.read(_Header(function), node) or self.read(function.module, node)

    def read_base(self, cls: Class, node: ast.expr) -> Type | None:
        """A base class, in which the ``T`` of ``class C[T](list[T])`` has a meaning."""
        return self.read(_Header(cls) if getattr(cls.node, "type_params", ()) else cls.parent, node)

    def of_symbol(self, symbol: Symbol | None) -> Type | None:
        """The type that a class, alias or type variable stands for when it is named in an annotation."""
        if symbol is None:
            return None
        if symbol not in self._symbols:
            self._symbols[symbol] = None  # an alias that refers to itself stays unknown
            self._symbols[symbol] = self._meaning(symbol)
        return self._symbols[symbol]

    def class_of(self, type_: Type | None) -> Class | None:
        """The definition of a class of the project or of the standard library."""
        if not isinstance(type_, Named):
            return None
        key = type_.module, type_.name
        if key not in self._classes:
            found: Symbol | None = self._index.module(type_.module)
            for name in type_.name.split("."):
                found = found and self._index.member(found, name)
            if found is None and type_.module in ("typing", "collections.abc"):  # newer than our Python
                found = self._index.find(f"typing_extensions.{type_.name}")
            self._classes[key] = found if isinstance(found, Class) else None
        return self._classes[key]

    def new_type_base(self, type_: Named) -> Type | None:
        """``int`` for a ``NewType("Id", int)``."""
        module = self._index.module(type_.module)
        match module and self._index.member(module, type_.name):
            case Variable(scope=scope, value=ast.Call(maker, [_, base])) if last_name(maker) == "NewType":
                return self.read(scope, base)
        return None

    def _dotted(self, scope: Scope, node: ast.Name | ast.Attribute) -> Type | None:
        if isinstance(node, ast.Attribute) and node.attr in ("args", "kwargs"):
            variable = self.read(scope, node.value)
            if isinstance(variable, TypeVariable):
                return TypeVariable(variable.module, variable.name, node.attr)
        return self.of_symbol(self._index.resolve(scope, node))

    @staticmethod
    def _type_parameter(scope: Scope, node: ast.expr) -> Type | None:
        """The ``T`` of ``def f[T]`` or ``class C[T]``."""
        for level in (scope, *scope.enclosing()) if isinstance(node, ast.Name) else ():
            if any(given.name == last_name(node) for given in getattr(level.node, "type_params", ())):
                return TypeVariable(level.full_name, last_name(node))
        return None

    def _read_all(self, scope: Scope, nodes: list[ast.expr]) -> tuple[Type, ...] | None:
        found = tuple(filter(None, (self.read(scope, node) for node in nodes)))
        return found if len(found) == len(nodes) else None

    def _applied(self, scope: Scope, generic: Named | Alias, nodes: list[ast.expr]) -> Type | None:
        form = generic.name if generic.module in ("typing", "dataclasses") else ""
        if form in _QUALIFIERS:
            return self.read(scope, nodes[0]) if nodes else None
        if form == "Literal":
            values = [self._literal(scope, node) for node in nodes]
            return union(filter(None, values)) if values and all(values) else None
        args = self._read_all(scope, nodes)
        if not args:
            return None
        if form in ("Union", "Optional"):
            return union([*args, NONE] if form == "Optional" else args)
        if isinstance(generic, Named):
            return generic.of(*args)
        variables = dict.fromkeys(p for p in types.parts(generic.meaning) if isinstance(p, TypeVariable))
        given: dict[Type, Type] = dict(zip(variables, args, strict=False))
        return Alias(
            generic.module, generic.name, types.transformed(generic.meaning, lambda t: given.get(t, t)), args
        )

    def _literal(self, scope: Scope, node: ast.expr) -> Type | None:
        match node:
            case ast.Constant(str() | bytes() | int() as value):
                return types.literal(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return types.literal(-number)
        return self.read(scope, node)

    def _meaning(self, symbol: Symbol) -> Type | None:
        if isinstance(symbol, External):
            return external_type(symbol.full_name)
        if isinstance(symbol, Class):
            return _public(symbol.module, symbol.qualname)
        if not isinstance(symbol, Variable) or isinstance(symbol.scope, Function):
            return None
        module, value = symbol.scope.module, symbol.value
        name = f"{symbol.scope.qualname}.{symbol.name}".lstrip(".")
        maker = last_name(value) if isinstance(value, ast.Call) else ""
        if maker in _VARIABLE_MAKERS:
            return TypeVariable(module.name, name)
        if maker in _CLASS_MAKERS or (module.name in _TYPING_MODULES and not name.startswith("_")):
            return _public(module, name)
        return self._alias(symbol, name)

    def _alias(self, variable: Variable, name: str) -> Type | None:
        module, value = variable.scope.module, variable.value
        declared = is_type_statement(variable.statement) or (
            variable.annotation is not None and last_name(variable.annotation) == "TypeAlias"
        )
        if value is None or not (declared or _may_be_alias(variable)):
            return None
        meaning = self.read(variable.scope, value)
        if module.is_stdlib:
            return meaning  # most of typeshed's aliases do not exist at run time
        if isinstance(value, ast.Name | ast.Attribute) and not declared and not isinstance(meaning, Alias):
            root = self._index.lookup(variable.scope, dotted_name(value).partition(".")[0])
            if isinstance(value, ast.Attribute) and isinstance(root, Variable):
                return None  # an attribute of some object, such as a function of a loaded library
            # `Tensor = core.Tensor` gives a class from elsewhere, perhaps a native one, its public name.
            return Named(module.name, name) if name[0].isupper() and last_name(value)[0].isupper() else None
        if meaning is None and not declared and not _is_typing_form(self._index, variable.scope, value):
            return None
        return Alias(module.name, name, meaning or ANY)


class _Header(Scope):
    """The scope of a signature or a list of bases: the parent's names, and its own type parameters."""

    def __init__(self, definition: Class | Function) -> None:
        outer = definition.parent
        bindings = outer.bindings if isinstance(outer, Class) else {}
        super().__init__(definition.name, definition.qualname, outer, definition.node, bindings=bindings)


def _may_be_alias(variable: Variable) -> bool:
    if variable.annotation is not None or not isinstance(variable.scope, Module):
        return False
    if isinstance(variable.value, ast.Name | ast.Attribute):
        return not variable.name.isupper() and not last_name(variable.value).isupper()
    return isinstance(variable.value, ast.Subscript | ast.BinOp)


def _is_typing_form(index: Index, scope: Scope, value: ast.expr) -> bool:
    return isinstance(value, ast.Subscript) and index.qualified(scope, value.value).startswith("typing")


def _public(module: Module, name: str) -> Named:
    """A standard class under the name that people know it by: typeshed keeps many in private modules."""
    if module.name in _TYPING_MODULES and not name.startswith("dict_"):
        return RESPELT.get(name) or types.special(name)
    if module.is_stdlib and module.name.startswith("_"):
        front = stdlib_module(module.name[1:])
        if front and (name in front.bindings or module.name in front.star_imports):
            return Named(front.name, name)
    return Named(module.name, name)


def external_type(full_name: str) -> Named | None:
    """A third party's class. Its module is taken to end before the first capitalised word."""
    words = full_name.split(".")
    split = next(
        (at for at, word in enumerate(words) if at and word.lstrip("_")[:1].isupper()), len(words) - 1
    )
    return Named(".".join(words[:split]), ".".join(words[split:])) if split else None
