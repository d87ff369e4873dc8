"""Writes a type value as the text of an annotation."""

from __future__ import annotations

from typewright import types
from typewright.annotator.render.naming import Namer, Place, Surroundings, Unspellable
from typewright.annotator.render.style import Style
from typewright.index.symbols import Class
from typewright.types import Alias, Literal, Named, Parameters, Type, TypeVariable, Union

_BARE_WORDS = (types.NONE, types.ELLIPSIS)
_PLAIN_BUILTINS = frozenset("None ... bool bytearray bytes complex float int object range str".split())
_GENERIC_BUILTINS = frozenset("dict frozenset list set tuple type".split())
_NEED_ARGUMENTS = frozenset(
    """Annotated ClassVar Concatenate Final Generic Literal Optional Protocol TypeAlias TypedDict TypeGuard
    TypeIs Union Unpack""".split()
)
_SUBSCRIPTS_SINCE, _UNIONS_SINCE = (3, 9), (3, 10)


def is_always_spellable(type_: Type) -> bool:
    """Whether it is made of everyday built-in types, which can be imported wherever they are shadowed."""
    if isinstance(type_, Union):
        return all(map(is_always_spellable, type_.members))
    if not isinstance(type_, Named) or type_.module != "builtins":
        return False
    is_everyday = type_.name in _PLAIN_BUILTINS or type_.name in _GENERIC_BUILTINS
    return is_everyday and all(map(is_always_spellable, type_.args))


class Speller:
    def __init__(self, namer: Namer, surroundings: Surroundings, style: Style) -> None:
        self.namer, self.style = namer, style
        self._generics = surroundings.generics
        self._spelt: dict[tuple[Place, Type, str], str] = {}

    def spell(self, place: Place, type_: Type, quote: str = "") -> str:
        """Raises ``Unspellable``. ``quote`` is for strings, if not the file's own."""
        if isinstance(type_, Union):  # not remembered: unions that differ in order are equal
            return self._union(place, type_.members, quote)
        key = place, type_, quote
        if key not in self._spelt:
            self._spelt[key] = self._single(place, type_, quote)
        return self._spelt[key]

    def can_spell(self, place: Place, type_: Type, quote: str = "") -> bool:
        """If so its imports are now recorded; a type that fails halfway leaves none behind."""
        known = len(self.namer.imports)
        try:
            self.spell(place, type_, quote)
        except Unspellable:
            while len(self.namer.imports) > known:
                self.namer.imports.popitem()
                self._spelt.clear()
            return False
        return True

    def quoted(self, place: Place, type_: Type) -> str:
        """The annotation as a string, which Python never evaluates."""
        return self.style.string(self.spell(place, type_, "'" if self.style.quote == '"' else '"'))

    def always_evaluates(self, place: Place, type_: Type) -> bool:
        """Whether the project's oldest Python can evaluate it at any moment, with nothing imported."""
        oldest = self.style.configuration.oldest_python
        if isinstance(type_, Union):
            return oldest >= _UNIONS_SINCE and all(self.always_evaluates(place, m) for m in type_.members)
        if not isinstance(type_, Named) or type_.module != "builtins":
            return False
        if type_ not in _BARE_WORDS and not self.namer.is_builtin(place, type_.name):
            return False
        if not (arguments := self._generics.arguments(type_)):
            return type_.name in _PLAIN_BUILTINS or type_.name in _GENERIC_BUILTINS
        is_generic = type_.name in _GENERIC_BUILTINS and oldest >= _SUBSCRIPTS_SINCE
        return is_generic and all(self.always_evaluates(place, each) for each in arguments)

    def _single(
        self, place: Place, type_: Named | Alias | TypeVariable | Literal | Parameters, quote: str
    ) -> str:
        if isinstance(type_, Literal):
            return self._union(place, (type_,), quote)
        if isinstance(type_, TypeVariable):
            return ".".join(filter(None, [self._variable(place, type_), type_.part]))
        if isinstance(type_, Parameters):
            return self._bracketed(place, type_.args, quote)
        if type_ in _BARE_WORDS:
            return type_.name
        if type_.module == "typing" and type_.name in _NEED_ARGUMENTS and not type_.args:
            raise Unspellable
        if type_ == types.SELF and not any(
            isinstance(s, Class) for s in (place.scope, *place.scope.enclosing())
        ):
            raise Unspellable
        head, arguments = self.namer.name(place, type_.module, type_.name), self._generics.arguments(type_)
        return head + self._bracketed(place, arguments, quote) if arguments else head

    def _bracketed(self, place: Place, arguments: tuple[Type, ...], quote: str) -> str:
        return f"[{', '.join(self.spell(place, each, quote) for each in arguments)}]"

    def _union(self, place: Place, members: tuple[Type, ...], quote: str) -> str:
        values = [
            self.style.string(each.value, quote) if isinstance(each.value, str | bytes) else repr(each.value)
            for each in members
            if isinstance(each, Literal)
        ]
        merged = f"{self.namer.name(place, 'typing', 'Literal')}[{', '.join(values)}]" if values else ""
        texts = (merged if isinstance(each, Literal) else self.spell(place, each, quote) for each in members)
        return " | ".join(dict.fromkeys(texts))

    def _variable(self, place: Place, variable: TypeVariable) -> str:
        if self.namer.is_module(variable.module):
            return self.namer.name(place, variable.module, variable.name)
        # The `T` of `def f[T]` or `class C[T]` has the definition's name for its module.
        if variable.module in place.type_parameters_of:
            return variable.name
        raise Unspellable
