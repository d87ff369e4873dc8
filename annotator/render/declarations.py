"""Writes new type variables, protocols, aliases and TypedDicts, and adds keys to a module's TypedDicts."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Sequence

import libcst

from typewright import types
from typewright.annotator.model.plan import (
    Declaration,
    Key,
    Method,
    NewAlias,
    NewProtocol,
    NewTypedDict,
    NewTypeVariable,
)
from typewright.annotator.render import versions
from typewright.annotator.render.fragments import Fragment, code, with_item
from typewright.annotator.render.names.naming import NewImport, Place, Unspellable
from typewright.annotator.render.names.spelling import Speller
from typewright.annotator.render.overloads import signature_lines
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
        if isinstance(declaration, NewProtocol):
            return [self._protocol(declaration)]
        if isinstance(declaration, NewAlias):
            return [self._alias(declaration)]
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

    def without_default(self, variable: NewTypeVariable, above: int) -> list[str]:
        """A class's variable as Python gets it, above that line. Only checkers know its default."""
        maker = self._speller.namer.run_time_name(self._top, "TypeVar", above)
        return self._made(maker, variable, is_evaluated=True)

    def _variable(self, variable: NewTypeVariable) -> list[str]:
        kind, namer = "ParamSpec" if variable.is_param_spec else "TypeVar", self._speller.namer
        if not variable.is_for_class:
            return self._made(self._typing(kind), variable, is_evaluated=False)
        backport = "typing_extensions"
        home = namer.module_binding(self._top, backport)
        home = home or namer.bind(self._top, NewImport(backport), (backport, ""))
        default = "..." if variable.is_param_spec else self._typing("Any")
        first, *rest = self._made(f"{home}.{kind}", variable, False, f"default={default}")
        # mypy wants one of the constraints for a default, but goes by `Any` all the same.
        return [first + "  # type: ignore[misc]" * bool(variable.constraints), *rest]

    def _made(self, maker: str, variable: NewTypeVariable, is_evaluated: bool, *more: str) -> list[str]:
        arguments = [self._style.string(variable.name)]
        arguments += (self._value(each, is_evaluated) for each in variable.constraints)
        arguments += [f"bound={self._value(variable.bound, is_evaluated)}"] if variable.bound else []
        arguments += ["covariant=True"] * variable.is_covariant
        call = f"{maker}({', '.join([*arguments, *more])})"
        return wrap(self._style, self._style.indent, f"{variable.name} = ", call)

    def _alias(self, alias: NewAlias) -> list[str]:
        meaning, speller = alias.meaning, self._speller
        if speller.always_evaluates(self._top, meaning):
            text = speller.spell(self._top, meaning)
        elif isinstance(meaning, types.Union):
            literals = [each for each in meaning.members if isinstance(each, types.Literal)]
            members = [types.union(literals) if each in literals else each for each in meaning.members]
            values = list(dict.fromkeys(map(self._member, members)))
            text = f"{self._typing('Union')}[{', '.join(values)}]" if values[1:] else values[0]
        elif isinstance(meaning, types.Named) and meaning.args:
            head = speller.namer.name(self._top, meaning.module, meaning.name)
            text = f"{head}[{', '.join(map(self._member, meaning.args))}]"
        else:
            text = speller.spell(self._top, meaning)
        return wrap(self._style, self._style.indent, f"{alias.name} = ", text)

    def _member(self, type_: Type) -> str:
        if isinstance(type_, types.Parameters):
            return f"[{', '.join(map(self._member, type_.args))}]"
        if all(isinstance(each, types.Literal) for each in types.members(type_)):
            return self._speller.spell(self._top, type_)
        return self._value(type_, is_evaluated=False)

    def _protocol(self, protocol: NewProtocol) -> list[str]:
        indent = self._style.indent
        members = [*(key.name for key in protocol.attributes), *(each.name for each in protocol.methods)]
        place = Place(self._module, frozenset(members))
        variables = ", ".join(self._speller.spell(self._top, each) for each in protocol.variables)
        base = self._typing("Protocol") + f"[{variables}]" * bool(variables)
        lines = wrap(self._style, indent, "class ", f"{protocol.name}({base})", ":")
        for key in protocol.attributes:
            lines.append(f"{indent * 2}@{self._speller.namer.name(place, 'builtins', 'property')}")
            lines += self._method(place, Method(key.name, (), (), key.type))
        lines += (line for method in protocol.methods for line in self._method(place, method))
        return lines if protocol.attributes or protocol.methods else [*lines, f"{indent * 2}pass"]

    def _method(self, place: Place, method: Method) -> list[str]:
        def text(type_: Type) -> str:
            return self._hint(place, type_ if self._speller.can_spell(place, type_) else ANY, False)

        has_slash = self._style.configuration.oldest_python >= versions.POSITIONAL_ONLY
        taken, entries = {key.name for key in method.keywords}, ["self"]
        for at, type_ in enumerate(method.positional, 1):
            name = f"arg{at}" if method.positional[1:] else "value"
            entries.append(f"{'__' * (not has_slash)}{name}{'_' * (name in taken)}: {text(type_)}")
        entries += ["/"] * (has_slash and bool(method.positional))
        if method.spec:
            entries.append(f"*args: {text(method.spec._replace(part='args'))}")
            entries.append(f"**kwargs: {text(method.spec._replace(part='kwargs'))}")
        elif method.keywords:
            entries.append("*")
            entries += (f"{k.name}: {text(k.type)}{' = ...' * (not k.required)}" for k in method.keywords)
        header = f"def {method.name}({', '.join(entries)}) -> {text(method.result)}:"
        return signature_lines(header, self._style.indent * 2, self._style)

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
        return self._hint(place, self._key_type(place, key, is_total), is_evaluated)

    def _hint(self, place: Place, type_: Type, is_evaluated: bool) -> str:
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
    """The module's names that must be defined above its new declarations."""
    bases = [base for each in declarations if isinstance(each, NewTypedDict) for base in each.bases]
    meanings = (each.meaning for each in declarations if isinstance(each, NewAlias))
    bases += (each for each in meanings if isinstance(each, types.Named))
    return frozenset(base.name.partition(".")[0] for base in bases if base.module == module.name)


def _can_be_field(key: Key) -> bool:
    is_mangled = key.name.startswith("__") and not key.name.endswith("__")
    return key.name.isidentifier() and not keyword.iskeyword(key.name) and not is_mangled


def _is_total(options: list[ast.keyword]) -> bool:
    return not any(
        o.arg == "total" and isinstance(o.value, ast.Constant) and not o.value.value for o in options
    )
