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
        self._context, self._generics = context, context.generics
        self._texts: dict[tuple[Place, tuple[Type, ...], str], str] = {}

    def spell(self, place: Place, type_: Type, quote: str = "") -> str:
        """Raises ``Unspellable``. ``quote`` is for strings, if not the file's own."""
        parts = tuple(types.parts(type_))  # equal unions are written in their own orders
        if (place, parts, quote) not in self._texts:
            if not _NEED_ARGUMENTS.isdisjoint(parts):
                raise Unspellable
            type_ = without_redundancy(type_, self.style.configuration.lints)
            name, string = partial(self._name, place), partial(self.style.string, quote=quote)
            self._texts[place, parts, quote] = Printer(name, string, self._generics.arguments).text(type_)
        return self._texts[place, parts, quote]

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

    def evaluates(self, place: Place, type_: Type, above: int) -> bool:
        """Whether the oldest Python can evaluate it on that line, given what is imported at run time."""
        oldest = self.style.configuration.oldest_python
        type_ = without_redundancy(type_, self.style.configuration.lints)
        if self.always_evaluates(place, type_):
            return True
        if isinstance(type_, types.Parameters):
            return all(self.evaluates(place, each, above) for each in type_.args)
        members = types.members(type_)
        if all(isinstance(each, types.Literal) for each in members):
            return self.has(place, types.special("Literal"), above)
        if isinstance(type_, Union):
            return oldest >= versions.UNION_OPERATOR and all(self.evaluates(place, m, above) for m in members)
        if not isinstance(type_, Named) or not self.has(place, type_, above):
            return False
        arguments = self._generics.arguments(type_)
        return self._is_real(type_, bool(arguments)) and all(
            self.evaluates(place, a, above) for a in arguments
        )

    def _is_real(self, type_: Named, has_arguments: bool) -> bool:
        """A stub may call any class generic, and a function a class, as typeshed does ``threading.Lock``."""
        context, oldest = self._context, self.style.configuration.oldest_python
        source, cls = context.index.module(type_.module), context.annotations.class_of(type_)
        if not source or not source.is_stdlib:
            return cls is not None and not (cls.module.is_stub or cls.node.decorator_list or has_arguments)
        if type_.module == "threading" or not context.run_time.is_standard(source, type_.name):
            return False
        if not has_arguments:
            return True
        if type_.module == "typing":  # its forms check their arguments, in each release by other rules
            return cls is not None
        if type_.module == "collections.abc":
            return oldest >= versions.BUILTIN_SUBSCRIPTS
        return cls is not None and self._generics.takes_subscript(cls, oldest)

    def resolves(self, place: Place, type_: Type) -> bool:
        """Whether every name in it exists once the module has run, on a recent Python."""
        if is_always_spellable(type_):
            return True
        names: list[Nameable] = []

        def record(each: Nameable) -> str:
            names.append(each)
            return ""

        Printer(record, arguments=self._generics.arguments).text(
            without_redundancy(type_, self.style.configuration.lints)
        )
        own = (each for each in names if each.module not in place.type_parameters_of)
        roots = (self._name(place, each).partition(".")[0] for each in own)
        return all(self.namer.exists(each) or each in self.namer.conditional for each in roots)

    def has(self, place: Place, type_: Nameable, above: int) -> bool:
        """Whether code on that line can build a type from its name."""
        return self.namer.is_usable(self._name(place, type_).partition(".")[0], above)

    def _name(self, place: Place, type_: Nameable) -> str:
        if isinstance(type_, TypeVariable) and not self.namer.is_module(type_.module):
            # The `T` of `def f[T]` or `class C[T]` has the definition's name for its module.
            if type_.module in place.type_parameters_of:
                return type_.name
            raise Unspellable
        if type_ == types.SELF and not place.is_in_class:
            raise Unspellable
        return self.namer.name(place, type_.module, type_.name)
