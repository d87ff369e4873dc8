"""Gives classes their type parameters: arguments on their bases, and ``Generic[...]`` where those lack some.

A base that the project's oldest Python cannot subscript is reached through a stand-in, which gives it back
unchanged::

    if TYPE_CHECKING:
        _MutableMapping = MutableMapping
    else:
        _MutableMapping = {(_K, _V): MutableMapping}


    class Memo(_MutableMapping[_K, _V], Generic[_K, _V]):
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import libcst

from typewright import types
from typewright.annotator.model.plan import GenericClass
from typewright.annotator.render import versions
from typewright.annotator.render.declarations import Declared
from typewright.annotator.render.fragments import Fragment, code, with_item
from typewright.annotator.render.headers import end_of_colon
from typewright.annotator.render.names.naming import NamingContext, Place
from typewright.annotator.render.names.spelling import Speller
from typewright.annotator.render.splices import Splice, binding_line, indentation
from typewright.annotator.render.wrapping import wrap
from typewright.index.symbols import Class, dotted_name, last_name
from typewright.types import Type, TypeVariable

_BODY = " ...\n"


@dataclass
class StandIn:
    """``first`` is the first class that uses it. ``is_generic``: it stands for ``Generic`` itself."""

    name: str
    base: str
    first: Class
    is_generic: bool
    subscripts: dict[str, None] = field(default_factory=dict)


class ClassHeaders:
    def __init__(
        self, context: NamingContext, speller: Speller, becomes_generic: Callable[[Class], bool]
    ) -> None:
        self._context, self._becomes_generic = context, becomes_generic
        self._index, self._speller, self._style = context.index, speller, speller.style
        self._oldest = speller.style.configuration.oldest_python
        self.stand_ins: dict[tuple[str, int], StandIn] = {}

    def header(self, generic: GenericClass) -> Splice:
        """Raises ``Unspellable``. Classes must come in source order."""
        cls, place = generic.cls, Place(generic.cls.parent)
        bases: dict[int, str] = {}
        passed_on: list[Type] = []
        for at, (node, arguments) in enumerate(zip(cls.node.bases, generic.arguments, strict=False)):
            if not arguments:
                continue
            head, texts = ast.unparse(node), [self._argument(place, each) for each in arguments]
            if not self._takes_subscript(cls, node):
                head = self._stand_in(cls, head, last_name(node), texts)
            elif len(cls.module.bindings.get(head, ())) < 2:  # pyright loses the arguments of a fallback
                passed_on += (each for each in arguments if isinstance(each, TypeVariable))
            bases[at] = f"{head}[{', '.join(texts)}]"
        written = (part for group in generic.arguments for each in group for part in types.parts(each))
        orders = ([each for each in written if isinstance(each, TypeVariable)], passed_on)
        if generic.variables and any(tuple(dict.fromkeys(each)) != generic.variables for each in orders):
            head = self._speller.namer.run_time_name(place, "Generic", cls.node.lineno)
            texts = [self._argument(place, each) for each in generic.variables]
            if self._oldest < versions.GENERIC_WITHOUT_METACLASS:
                head = self._stand_in(cls, head, "Generic", texts)
            last = cls.node.bases[-1:]
            is_object = any(self._index.qualified(cls.parent, each) == "builtins.object" for each in last)
            bases[len(cls.node.bases) - is_object] = f"{head}[{', '.join(texts)}]"
        return self._with_bases(cls, bases)

    def declared(self, stand_in: StandIn) -> Declared:
        name, base, indent = stand_in.name, stand_in.base, self._style.indent
        value = "object" if stand_in.is_generic else base
        table = f"{{{', '.join(f'{key}: {value}' for key in stand_in.subscripts)}}}"
        if not stand_in.is_generic:
            return Declared(
                [[f"{indent}{name} = {base}"]], True, wrap(self._style, indent, f"{name} = ", table)
            )
        choice = [base, f"if type({base}) is type", f"else {table}"]
        lines = [f"{indent}{name} = {' '.join(choice)}"]
        if not self._style.fits(lines[0]):
            inner = [indent * 2 + " ".join(choice)]
            if not self._style.fits(inner[0]):
                inner = [indent * 2 + each for each in choice[:2]] + wrap(
                    self._style, indent * 2, "else ", table
                )
            lines = [f"{indent}{name} = (", *inner, f"{indent})"]
        comment = f"{indent}# Before Python 3.7, Generic would change the metaclass."
        return Declared([[f"{indent}from typing import Generic as {name}"]], True, [comment, *lines])

    def _argument(self, place: Place, type_: Type) -> str:
        speller = self._speller
        if isinstance(type_, TypeVariable) and type_.module == place.scope.module.name:
            return speller.spell(place, type_)
        return (speller.spell if speller.always_evaluates(place, type_) else speller.quoted)(place, type_)

    def _takes_subscript(self, cls: Class, node: ast.expr) -> bool:
        base = self._index.resolve(cls.parent, node)
        if not isinstance(base, Class) or not self._context.generics.takes_subscript(base, self._oldest):
            return False
        has_arguments = any(isinstance(each, ast.Subscript) for each in base.node.bases)
        is_generic = base.module.is_stdlib or has_arguments or bool(getattr(base.node, "type_params", ()))
        return is_generic or self._becomes_generic(base)

    def _stand_in(self, cls: Class, base: str, word: str, arguments: Sequence[str]) -> str:
        """Classes share one while the base's name keeps its meaning."""
        bindings = cls.module.bindings.get(base.partition(".")[0], ())
        key = base, sum(binding_line(each) < cls.node.lineno for each in bindings)
        if key not in self.stand_ins:
            word = word.lstrip("_")
            name = self._speller.namer.reserve(f"_{word[:1].upper()}{word[1:]}")
            self.stand_ins[key] = StandIn(name, base, cls, is_generic=word == "Generic")
        subscript = f"({', '.join(arguments)})" if arguments[1:] else arguments[0]
        self.stand_ins[key].subscripts[subscript] = None
        return self.stand_ins[key].name

    def _with_bases(self, cls: Class, bases: dict[int, str]) -> Splice:
        """``bases`` has the new text by position. The position after the last adds one."""
        source, count = cls.module.source, len(cls.node.bases)
        inside = [*cls.node.bases, *(keyword.value for keyword in cls.node.keywords)]
        old = Fragment(source, cls.node, end_of_colon(source, cls.node, inside))
        node = old.parsed(libcst.ClassDef, _BODY)
        items = [*node.bases, *node.keywords]
        left = node.lpar if isinstance(node.lpar, libcst.LeftParen) else libcst.LeftParen()
        right = node.rpar if isinstance(node.rpar, libcst.RightParen) else libcst.RightParen()
        opening, closing = left.whitespace_after, right.whitespace_before
        if items:  # libcst keeps the last gap with the last argument, or with its comma
            last = items[-1]
            if isinstance(last.comma, libcst.Comma):
                closing = last.comma.whitespace_after if code(last.comma) != "," else closing
                items[-1] = last.with_changes(comma=libcst.Comma())
            elif code(last.whitespace_after_arg):
                closing = last.whitespace_after_arg
                items[-1] = last.with_changes(whitespace_after_arg=libcst.SimpleWhitespace(""))
        for at, text in bases.items():
            value = libcst.parse_expression(text)
            if at < count:
                items[at] = items[at].with_changes(value=value)
            else:
                opening, items, closing = with_item(opening, items, closing, at, libcst.Arg(value))
        node = node.with_changes(
            bases=[each for each in items if not each.keyword],
            keywords=[each for each in items if each.keyword],
            lpar=libcst.LeftParen(opening),
            rpar=libcst.RightParen(closing),
        )
        header = code(node).removesuffix(_BODY)
        splice = old.replaced(header)
        is_kept = "#" in header or self._style.is_unformatted(old.start, old.stop)
        if is_kept or all(map(self._style.fits_without_pragma, splice.lines)):
            return splice
        labels = (f"{each.keyword.value}=" if each.keyword else each.star for each in items)
        flat = ", ".join(label + code(each.value) for label, each in zip(labels, items, strict=True))
        first, *rest = wrap(self._style, indentation(old.before), "class ", f"{cls.name}({flat})", ":")
        # Checkers look for a comment on the line of `class`.
        if old.after.lstrip().startswith("#"):
            return old.as_lines([first + old.after, *rest])
        return splice if old.after.strip() else old.as_lines([first, *rest])


def header_obstacle(cls: Class) -> str:
    """Why its header cannot be rewritten; empty if it can."""
    if cls.is_local:
        return "it is defined in a function"
    if getattr(cls.node, "type_params", ()):
        return "it has type parameters"
    if not all(
        dotted_name(getattr(b, "value", b) if isinstance(b, ast.Subscript) else b) for b in cls.node.bases
    ):
        return "one of its bases is computed"
    if cls.node not in cls.module.node.body and any(dotted_name(b) != "object" for b in cls.node.bases):
        return "it has bases, and is not at the top level of its module"
    first = cls.node.body[0]
    is_empty = len(cls.node.body) == 1 and isinstance(first, ast.Pass | ast.Expr)
    return "" if is_empty or cls.module.source.starts_line(first) else "its body is on the line of its header"
