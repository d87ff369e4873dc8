"""Writes new TypedDicts and type variables, and adds keys to the TypedDicts that a module has."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Sequence

import libcst

from typewright import types
from typewright.annotator.model.plan import Declaration, Key, NewTypedDict, NewTypeVariable
from typewright.annotator.render import versions
from typewright.annotator.render.fragments import Fragment, code, with_item
from typewright.annotator.render.names.naming import Place, Unspellable
from typewright.annotator.render.names.spelling import Speller
from typewright.annotator.render.splices import Splice, insertion, last_line
from typewright.annotator.render.wrapping import wrap
from typewright.index.symbols import Class, Module, Variable
from typewright.types import ANY, Type


class Declarer:
    """``is_postponed`` says that the module's annotations are not evaluated."""

    def __init__(self, module: Module, speller: Speller, is_postponed: bool) -> None:
        self._module, self._speller, self._is_postponed = module, speller, is_postponed
        self._style, self._top = speller.style, Place(module)

    def declared(self, declaration: Declaration) -> list[list[str]]:
        """The lines of each statement that it takes, indented one level."""
        if isinstance(declaration, NewTypeVariable):
            return [self._variable(declaration)]
        assert isinstance(declaration, NewTypedDict)
        has_fields = self._style.configuration.oldest_python >= versions.VARIABLE_ANNOTATIONS
        odd = tuple(key for key in declaration.keys if not (has_fields and _can_be_field(key)))
        bases = [self._speller.spell(self._top, base) for base in declaration.bases]
        if not odd:
            return [self._class(declaration.name, bases, declaration.keys)]
        if not bases:
            return [self._call(declaration.name, declaration.keys)]
        # Only a class can have bases, and only the call can have keys that are no identifiers.
        extra = self._speller.namer.reserve(f"{declaration.name}Keys")
        plain = [key for key in declaration.keys if key not in odd]
        return [self._call(extra, odd), self._class(declaration.name, [*bases, extra], plain)]

    def with_keys(self, qualname: str, keys: Sequence[Key]) -> Splice:
        """Raises ``Unspellable`` if the TypedDict cannot take them."""
        cls = next((cls for cls in reversed(self._module.classes) if cls.qualname == qualname), None)
        if cls is not None and all(map(_can_be_field, keys)):
            return self._into_class(cls, keys)
        match self._module.bindings.get(qualname):
            case [Variable(value=ast.Call(args=[_, ast.Dict() as fields], keywords=options))]:
                return self._into_call(fields, keys, _is_total(options))
        raise Unspellable

    def _variable(self, variable: NewTypeVariable) -> list[str]:
        maker = self._typing("ParamSpec" if variable.is_param_spec else "TypeVar")
        bound = f", bound={self._value(variable.bound, is_evaluated=False)}" if variable.bound else ""
        choices = "".join(f", {self._value(each, is_evaluated=False)}" for each in variable.constraints)
        call = f"{maker}({self._style.string(variable.name)}{choices}{bound})"
        return wrap(self._style, self._style.indent, f"{variable.name} = ", call)

    def _class(self, name: str, bases: list[str], keys: Sequence[Key]) -> list[str]:
        is_total, indent = all(key.required for key in keys), self._style.indent
        arguments = ", ".join([*(bases or [self._typing("TypedDict")]), *["total=False"] * (not is_total)])
        place = Place(self._module, frozenset(key.name for key in keys))
        fields = [
            line for key in keys for line in self._field(place, key, is_total, indent * 2, is_evaluated=False)
        ]
        return [
            *wrap(self._style, indent, "class ", f"{name}({arguments})", ":"),
            *(fields or [f"{indent * 2}pass"]),
        ]

    def _call(self, name: str, keys: Sequence[Key]) -> list[str]:
        is_total = all(key.required for key in keys)
        fields = ", ".join(self._item(key, is_total, is_evaluated=False) for key in keys)
        arguments = f"{self._style.string(name)}, {{{fields}}}{', total=False' * (not is_total)}"
        return wrap(
            self._style, self._style.indent, f"{name} = ", f"{self._typing('TypedDict')}({arguments})"
        )

    def _into_class(self, cls: Class, keys: Sequence[Key]) -> Splice:
        source, last = self._module.source, cls.node.body[-1]
        place, is_total = Place(cls, frozenset(key.name for key in keys)), _is_total(cls.node.keywords)
        indent = Fragment(source, cls.node.body[0]).before
        if not indent.strip():
            lines = [line for key in keys for line in self._field(place, key, is_total, indent, True)]
            return insertion(last_line(last), lines)
        # The body is on the class's own line.
        old = Fragment(source, last)
        fields = "; ".join(f"{key.name}: {self._annotation(place, key, is_total, True)}" for key in keys)
        line = old.parsed(libcst.SimpleStatementLine, f"; {fields}")
        return old.replaced(code(line).removesuffix("\n"))

    def _into_call(self, fields: ast.Dict, keys: Sequence[Key], is_total: bool) -> Splice:
        old = Fragment(self._module.source, fields)
        node = old.parsed(libcst.Dict)
        opening, items, closing = node.lbrace.whitespace_after, node.elements, node.rbrace.whitespace_before
        for key in keys:
            new = libcst.parse_expression(f"{{{self._item(key, is_total, is_evaluated=True)}}}")
            (item,) = libcst.ensure_type(new, libcst.Dict).elements
            opening, items, closing = with_item(opening, items, closing, len(items), item)
        return old.replaced(
            code(libcst.Dict(items, libcst.LeftCurlyBrace(opening), libcst.RightCurlyBrace(closing)))
        )

    def _field(self, place: Place, key: Key, is_total: bool, indent: str, is_evaluated: bool) -> list[str]:
        return wrap(
            self._style, indent, f"{key.name}: ", self._annotation(place, key, is_total, is_evaluated)
        )

    def _annotation(self, place: Place, key: Key, is_total: bool, is_evaluated: bool) -> str:
        type_ = self._key_type(place, key, is_total)
        return (
            self._speller.spell(place, type_)
            if self._is_postponed
            else self._value(type_, is_evaluated, place)
        )

    def _item(self, key: Key, is_total: bool, is_evaluated: bool) -> str:
        value = self._value(self._key_type(self._top, key, is_total), is_evaluated)
        return f"{self._style.string(key.name)}: {value}"

    def _key_type(self, place: Place, key: Key, is_total: bool) -> Type:
        type_ = key.type if self._speller.can_spell(place, key.type) else ANY
        return (
            type_
            if key.required == is_total
            else types.special("Required" if key.required else "NotRequired", type_)
        )

    def _value(self, type_: Type, is_evaluated: bool, place: Place | None = None) -> str:
        """A type where Python expects a value. Code that is not run only has to avoid names defined below."""
        place = place or self._top
        if is_evaluated:
            is_plain = self._speller.always_evaluates(place, type_)
        else:
            has_bar = any(isinstance(part, types.Union) for part in types.parts(type_))
            is_plain = not has_bar and all(
                getattr(p, "module", "") != self._module.name for p in types.parts(type_)
            )
        return self._speller.spell(place, type_) if is_plain else self._speller.quoted(place, type_)

    def _typing(self, name: str) -> str:
        return self._speller.namer.name(self._top, "typing", name)


def extended_names(declarations: Sequence[Declaration], module: Module) -> frozenset[str]:
    """The module's names that must be defined above its new TypedDicts."""
    bases = (base for each in declarations if isinstance(each, NewTypedDict) for base in each.bases)
    return frozenset(base.name.partition(".")[0] for base in bases if base.module == module.name)


def _can_be_field(key: Key) -> bool:
    is_mangled = key.name.startswith("__") and not key.name.endswith("__")
    return key.name.isidentifier() and not keyword.iskeyword(key.name) and not is_mangled


def _is_total(options: list[ast.keyword]) -> bool:
    return not any(
        o.arg == "total" and isinstance(o.value, ast.Constant) and not o.value.value for o in options
    )
