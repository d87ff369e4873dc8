"""Writes a type value as the text of an annotation."""

from __future__ import annotations

from functools import partial

from typewright import types
from typewright.annotator.render import versions
from typewright.annotator.render.lints import without_redundancy
from typewright.annotator.render.names.naming import Namer, NamingContext, Place, Unspellable
from typewright.annotator.render.style import Style
from typewright.types import Named, Type, TypeVariable, Union
from typewright.types.printing import Nameable, Printer

_BARE_WORDS = (types.NONE, types.ELLIPSIS)
_PLAIN_BUILTINS = frozenset("None ... bool bytearray bytes complex float int object range str".split())
_GENERIC_BUILTINS = frozenset("dict frozenset list set tuple type".split())
_NEED_ARGUMENTS = frozenset(
    types.special(name)
    for name in """Annotated ClassVar Concatenate Final Generic Literal Optional Protocol TypeAlias TypedDict
    TypeGuard TypeIs Union Unpack""".split()
)


def is_always_spellable(type_: Type) -> bool:
    """Whether it is made of everyday built-in types, which can be imported wherever they are shadowed."""
    if isinstance(type_, Union):
        return all(map(is_always_spellable, type_.members))
    if not isinstance(type_, Named) or type_.module != "builtins":
        return False
    is_everyday = type_.name in _PLAIN_BUILTINS or type_.name in _GENERIC_BUILTINS
    return is_everyday and all(map(is_always_spellable, type_.args))


class Speller:
    def __init__(self, namer: Namer, context: NamingContext, style: Style) -> None:
        self.namer, self.style = namer, style
        self._generics = context.generics

    def spell(self, place: Place, type_: Type, quote: str = "") -> str:
        """Raises ``Unspellable``. ``quote`` is for strings, if not the file's own."""
        if any(part in _NEED_ARGUMENTS for part in types.parts(type_)):
            raise Unspellable
        type_ = without_redundancy(type_, self.style.configuration.lints)
        name, string = partial(self._name, place), partial(self.style.string, quote=quote)
        return Printer(name, string, self._generics.arguments).text(type_)

    def can_spell(self, place: Place, type_: Type, quote: str = "") -> bool:
        """If so its imports are now recorded; a type that fails halfway leaves none behind."""
        known = len(self.namer.imports)
        try:
            self.spell(place, type_, quote)
        except Unspellable:
            while len(self.namer.imports) > known:
                self.namer.imports.popitem()
            return False
        return True

    def quoted(self, place: Place, type_: Type) -> str:
        """The annotation as a string, which Python never evaluates."""
        return self.style.string(self.spell(place, type_, "'" if self.style.quote == '"' else '"'))

    def always_evaluates(self, place: Place, type_: Type) -> bool:
        """Whether the project's oldest Python can evaluate it at any moment, with nothing imported."""
        oldest = self.style.configuration.oldest_python
        if isinstance(type_, Union):
            return oldest >= versions.UNION_OPERATOR and all(
                self.always_evaluates(place, m) for m in type_.members
            )
        if not isinstance(type_, Named) or type_.module != "builtins":
            return False
        if type_ not in _BARE_WORDS and not self.namer.is_builtin(place, type_.name):
            return False
        if not (arguments := self._generics.arguments(type_)):
            return type_.name in _PLAIN_BUILTINS or type_.name in _GENERIC_BUILTINS
        is_generic = type_.name in _GENERIC_BUILTINS and oldest >= versions.BUILTIN_SUBSCRIPTS
        return is_generic and all(self.always_evaluates(place, each) for each in arguments)

    def _name(self, place: Place, type_: Nameable) -> str:
        if isinstance(type_, TypeVariable) and not self.namer.is_module(type_.module):
            # The `T` of `def f[T]` or `class C[T]` has the definition's name for its module.
            if type_.module in place.type_parameters_of:
                return type_.name
            raise Unspellable
        if type_ == types.SELF and not place.is_in_class:
            raise Unspellable
        return self.namer.name(place, type_.module, type_.name)
