"""The TypedDicts that the source already has."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from typewright.annotator.model.plan import Key
from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module, Parameter, Scope, Symbol, Variable, last_name
from typewright.types import ANY, UNPACK, Named, alternatives, is_a
from typewright.types.reading import Annotations
from typewright.workspace.source import quoted_expression


@dataclass(frozen=True, slots=True)
class Field:
    key: Key
    scope: Scope
    node: ast.expr


@dataclass(frozen=True, eq=False)
class Declared:
    """``fields`` has the inherited ones too, and ``ancestors`` the TypedDicts that they come from."""

    type: Named
    scope: Scope
    fields: dict[str, Field]
    ancestors: frozenset[Named] = frozenset()
    is_generic: bool = False


def keywords_of(function: Function) -> Parameter | None:
    """The function's ``**kwargs``."""
    given = function.node.args.kwarg
    return function.parameters[given.arg] if given else None


class TypedDicts:
    """Each method answers None unless every key can be known."""

    def __init__(self, index: Index, annotations: Annotations) -> None:
        self._index = index
        self._annotations = annotations
        self._read: dict[Symbol, Declared | None] = {}

    def unpacked_by(self, function: Function) -> Declared | None:
        """The ``Options`` of ``**kwargs: Unpack[Options]``."""
        keywords = keywords_of(function)
        if keywords is None or keywords.node.annotation is None:
            return None
        written = self._annotations.read_in_signature(function, keywords.node.annotation)
        if not (isinstance(written, Named) and is_a(written, UNPACK) and written.args):
            return None
        named, *others = alternatives(written.args[0])
        if others or not isinstance(named, Named):
            return None
        return self._named(named)

    def lineage(self, declared: Declared) -> list[Declared]:
        """Itself, and then the ancestors that any module can extend."""
        ancestors = filter(None, map(self._named, sorted(declared.ancestors)))
        return [
            declared,
            *(each for each in ancestors if isinstance(each.scope, Module) and not each.is_generic),
        ]

    def _named(self, named: Named) -> Declared | None:
        found: Symbol | None = self._index.module(named.module)
        for name in named.name.split("."):
            found = found and self._index.member(found, name)
        return self.of(found)

    def of(self, symbol: Symbol | None) -> Declared | None:
        if not isinstance(symbol, Class | Variable):
            return None
        if symbol not in self._read:
            self._read[symbol] = None  # a class that extends itself
            self._read[symbol] = self._class(symbol) if isinstance(symbol, Class) else self._call(symbol)
        return self._read[symbol]

    def _class(self, cls: Class) -> Declared | None:
        heads = [base.value if isinstance(base, ast.Subscript) else base for base in cls.node.bases]
        symbols = [self._index.resolve(cls.parent, head) for head in heads if last_name(head) != "Generic"]
        parents = [self.of(symbol) for symbol in symbols if not _is_typed_dict(symbol)]
        bases = [base for base in parents if base]
        if not symbols or len(bases) < len(parents) or _takes_extras(cls.node.keywords):
            return None
        fields = {name: found for base in bases for name, found in base.fields.items()}
        for name, bound in cls.bindings.items():
            if isinstance(bound[-1], Variable) and bound[-1].annotation:
                fields[name] = self._field(cls.parent, name, bound[-1].annotation, cls.node.keywords)
        return Declared(
            Named(cls.module.name, cls.qualname),
            cls.parent,
            fields,
            frozenset(ancestor for base in bases for ancestor in (base.type, *base.ancestors)),
            heads != cls.node.bases or bool(getattr(cls.node, "type_params", ())),
        )

    def _call(self, variable: Variable) -> Declared | None:
        match variable.value:
            case ast.Call(called, [_, ast.Dict(keys, values)], options) if not _takes_extras(options):
                names = [k.value for k in keys if isinstance(k, ast.Constant) and isinstance(k.value, str)]
                scope = variable.scope
                if _is_typed_dict(self._index.resolve(scope, called)) and len(names) == len(values):
                    pairs = zip(names, values, strict=True)
                    fields = {name: self._field(scope, name, value, options) for name, value in pairs}
                    qualname = f"{scope.qualname}.{variable.name}".lstrip(".")
                    return Declared(Named(scope.module.name, qualname), scope, fields)
        return None

    def _field(self, scope: Scope, name: str, annotation: ast.expr, options: list[ast.keyword]) -> Field:
        required = not any(o.arg == "total" and getattr(o.value, "value", True) is False for o in options)
        node: ast.expr | None = annotation
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node = quoted_expression(node.value)
        while isinstance(node, ast.Subscript):
            required = {"Required": True, "NotRequired": False}.get(last_name(node), required)
            node = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) and node.slice.elts else node.slice
        return Field(Key(name, self._annotations.read(scope, annotation) or ANY, required), scope, annotation)


def _is_typed_dict(symbol: Symbol | None) -> bool:
    return getattr(symbol, "full_name", "").endswith(".TypedDict")


def _takes_extras(options: list[ast.keyword]) -> bool:
    return any(option.arg == "extra_items" for option in options)
