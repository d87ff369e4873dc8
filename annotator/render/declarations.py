"""Writes new type variables, protocols, aliases and TypedDicts, and adds keys to a module's TypedDicts."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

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
from typewright.types.printing import Nameable


class Declared(NamedTuple):
    """A declaration's statements, each as its lines. Those that are ``for_checkers`` are indented once.

    ``otherwise`` is what Python gets in their place. ``is_early``: a class's header needs it.
    """

    statements: list[list[str]]
    for_checkers: bool
    otherwise: Sequence[str] = ()
    is_early: bool = False


class Declarer:
    """``is_postponed`` says that the module's annotations are not evaluated.

    Declarations come on line ``at`` or later. It is None where they must all be for checkers only.
    """

    def __init__(self, module: Module, speller: Speller, is_postponed: bool, at: int | None) -> None:
        self._module, self._speller, self._is_postponed = module, speller, is_postponed
        self._style, self._top, self._at = speller.style, Place(module), at
        self._indent, self._runs = self._style.indent, False

    def declared(self, declaration: Declaration, above: int) -> Declared:
        """``above`` is the line after the module's first imports."""
        self._runs = self._at is not None and self._can_run(declaration, self._at)
        self._indent = "" if self._runs else self._style.indent
        match declaration:
            case NewTypeVariable(is_for_class=True):
                declared = self._class_variable(declaration, above)
            case NewTypeVariable():
                maker = self._typing("ParamSpec" if declaration.is_param_spec else "TypeVar")
                declared = Declared([self._variable(maker, declaration, self._runs)], not self._runs)
            case NewProtocol():
                declared = Declared([self._protocol(declaration)], not self._runs)
            case NewAlias():
                declared = Declared([self._alias(declaration)], not self._runs)
            case NewTypedDict():
                declared = Declared(self._typed_dict(declaration), not self._runs)
        if self._runs or declared.otherwise:
            self._speller.namer.declared_at_run_time.add(declaration.name)
        return declared

    def _can_run(self, declaration: Declaration, at: int) -> bool:
        """Whether all that it cannot put in quotes exists at run time."""
        needed: list[Nameable] = []
        match declaration:
            case NewTypeVariable(is_for_class=True):
                return self._style.configuration.oldest_python >= versions.VARIABLE_DEFAULTS
            case NewTypeVariable():
                needed = [types.special("ParamSpec" if declaration.is_param_spec else "TypeVar")]
            case NewProtocol():
                needed = [types.special("Protocol"), *declaration.variables]
            case NewAlias(_, meaning):
                if self._speller.evaluates(self._top, meaning, at):
                    return True
                if isinstance(meaning, types.Union):
                    needed = [types.special("Union")]
                elif isinstance(meaning, types.Named) and meaning.args:
                    return self._speller.evaluates(self._top, meaning.of(*map(_hollow, meaning.args)), at)
                else:
                    return False
            case NewTypedDict(_, keys, bases):
                # Bases from `typing` and from `typing_extensions` do not mix.
                if len(bases) + (not all(map(_can_be_field, keys))) > 1:
                    return False
                if bases and bases[0].module == self._module.name:  # it is put below that
                    return self._speller.namer.is_usable(bases[0].name, None)
                needed = [*bases] or [types.special("TypedDict")]
        return all(self._speller.has(self._top, each, at) for each in needed)

    def _typed_dict(self, declaration: NewTypedDict) -> list[list[str]]:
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

    def _class_variable(self, variable: NewTypeVariable, above: int) -> Declared:
        """Before Python 3.13, only checkers know its default."""
        namer, backport = self._speller.namer, "typing_extensions"
        maker = namer.run_time_name(self._top, "TypeVar", above)
        if self._runs:
            default = f"default={namer.run_time_name(self._top, 'Any', above)}"
            lines, otherwise = self._variable(maker, variable, True, default), []
        else:
            home = namer.module_binding(self._top, backport)
            home = home or namer.bind(self._top, NewImport(backport), (backport, ""))
            lines = self._variable(f"{home}.TypeVar", variable, False, f"default={self._typing('Any')}")
            # Python would not find a bound that only checkers import.
            is_real = variable.bound is None or self._speller.resolves(self._top, variable.bound)
            otherwise = self._variable(maker, variable if is_real else replace(variable, bound=None), True)
        # mypy wants one of the constraints for a default, but goes by `Any` all the same.
        lines[0] += "  # type: ignore[misc]" * bool(variable.constraints)
        return Declared([lines], not self._runs, otherwise, is_early=True)

    def _variable(self, maker: str, variable: NewTypeVariable, is_evaluated: bool, *more: str) -> list[str]:
        arguments = [self._style.string(variable.name)]
        arguments += (self._value(each, is_evaluated) for each in variable.constraints)
        arguments += [f"bound={self._value(variable.bound, is_evaluated)}"] if variable.bound else []
        arguments += ["covariant=True"] * variable.is_covariant + [
            "contravariant=True"
        ] * variable.is_contravariant
        call = f"{maker}({', '.join([*arguments, *more])})"
        return wrap(self._style, self._indent, f"{variable.name} = ", call)

    def _alias(self, alias: NewAlias) -> list[str]:
        meaning, speller = alias.meaning, self._speller
        if self._is_plain(self._top, meaning, is_evaluated=True):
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
        return wrap(self._style, self._indent, f"{alias.name} = ", text)

    def _member(self, type_: Type) -> str:
        if isinstance(type_, types.Parameters):
            return f"[{', '.join(map(self._member, type_.args))}]"
        if not self._runs and all(isinstance(each, types.Literal) for each in types.members(type_)):
            return self._speller.spell(self._top, type_)
        return self._value(type_, self._runs)

    def _protocol(self, protocol: NewProtocol) -> list[str]:
        indent, inner = self._indent, self._indent + self._style.indent
        members = [*(key.name for key in protocol.attributes), *(each.name for each in protocol.methods)]
        place = Place(self._module, frozenset(members))
        variables = ", ".join(self._speller.spell(self._top, each) for each in protocol.variables)
        base = self._typing("Protocol") + f"[{variables}]" * bool(variables)
        lines = wrap(self._style, indent, "class ", f"{protocol.name}({base})", ":")
        for key in protocol.attributes:
            if key.required:
                lines += wrap(self._style, inner, f"{key.name}: ", self._hint(place, key.type, self._runs))
                continue
            lines.append(f"{inner}@{self._speller.namer.name(place, 'builtins', 'property')}")
            lines += self._method(place, Method(key.name, (), (), key.type))
        lines += (line for method in protocol.methods for line in self._method(place, method))
        return lines if protocol.attributes or protocol.methods else [*lines, f"{inner}pass"]

    def _method(self, place: Place, method: Method) -> list[str]:
        def text(type_: Type) -> str:
            return self._hint(place, type_ if self._speller.can_spell(place, type_) else ANY, self._runs)

        def named(keys: Sequence[Key]) -> list[str]:
            return [f"{key.name}: {text(key.type)}{' = ...' * (not key.required)}" for key in keys]

        has_slash = self._style.configuration.oldest_python >= versions.POSITIONAL_ONLY
        taken, entries = {key.name for key in method.keywords}, ["self"]
        for at, type_ in enumerate(method.positional, 1):
            name = f"arg{at}" if method.positional[1:] else "value"
            entries.append(f"{'__' * (not has_slash)}{name}{'_' * (name in taken)}: {text(type_)}")
        entries += ["/"] * (has_slash and bool(method.positional))
        entries += named(method.ordinary)
        if method.spec:
            entries.append(f"*args: {text(method.spec._replace(part='args'))}")
            entries.append(f"**kwargs: {text(method.spec._replace(part='kwargs'))}")
        elif method.keywords:
            entries += ["*", *named(method.keywords)]
        header = f"def {method.name}({', '.join(entries)}) -> {text(method.result)}:"
        return signature_lines(header, self._indent + self._style.indent, self._style)

    def _class(self, name: str, bases: list[str], keys: Sequence[Key]) -> list[str]:
        is_total = all(key.required for key in keys)
        indent, inner = self._indent, self._indent + self._style.indent
        arguments = ", ".join([*(bases or [self._typing("TypedDict")]), *["total=False"] * (not is_total)])
        place = Place(self._module, frozenset(key.name for key in keys))
        fields = [line for key in keys for line in self._field(place, key, is_total, inner, self._runs)]
        return [
            *wrap(self._style, indent, "class ", f"{name}({arguments})", ":"),
            *(fields or [f"{inner}pass"]),
        ]

    def _call(self, name: str, keys: Sequence[Key]) -> list[str]:
        is_total = all(key.required for key in keys)
        fields = ", ".join(self._item(key, is_total, self._runs) for key in keys)
        arguments = f"{self._style.string(name)}, {{{fields}}}{', total=False' * (not is_total)}"
        return wrap(self._style, self._indent, f"{name} = ", f"{self._typing('TypedDict')}({arguments})")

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
        """A type where Python expects a value."""
        place = place or self._top
        is_plain = self._is_plain(place, type_, is_evaluated)
        return self._speller.spell(place, type_) if is_plain else self._speller.quoted(place, type_)

    def _is_plain(self, place: Place, type_: Type, is_evaluated: bool) -> bool:
        """Code that is not run only has to avoid names defined below, and what pyright takes for an error."""
        if is_evaluated:
            at = self._at
            return self._speller.always_evaluates(place, type_) or bool(
                at and self._speller.evaluates(place, type_, at)
            )
        parts = list(types.parts(type_))
        is_own = any(getattr(each, "module", "") == self._module.name for each in parts)
        is_old = self._style.configuration.oldest_python < versions.BUILTIN_SUBSCRIPTS
        has_subscript = any(
            types.arguments(each) and getattr(each, "module", "") == "builtins" for each in parts
        )
        return not (
            is_own or (is_old and has_subscript) or any(isinstance(each, types.Union) for each in parts)
        )

    def _typing(self, name: str) -> str:
        return self._speller.namer.name(self._top, "typing", name)


def extended_names(declarations: Sequence[Declaration], module: Module) -> frozenset[str]:
    """The module's names that must be defined above its new declarations."""
    bases = [base for each in declarations if isinstance(each, NewTypedDict) for base in each.bases]
    meanings = (each.meaning for each in declarations if isinstance(each, NewAlias))
    bases += (each for each in meanings if isinstance(each, types.Named))
    return frozenset(base.name.partition(".")[0] for base in bases if base.module == module.name)


def _hollow(argument: Type) -> Type:
    """In the place of an argument that can be quoted."""
    return types.Parameters(()) if isinstance(argument, types.Parameters) else types.OBJECT


def _can_be_field(key: Key) -> bool:
    is_mangled = key.name.startswith("__") and not key.name.endswith("__")
    return key.name.isidentifier() and not keyword.iskeyword(key.name) and not is_mangled


def _is_total(options: list[ast.keyword]) -> bool:
    return not any(
        o.arg == "total" and isinstance(o.value, ast.Constant) and not o.value.value for o in options
    )
