"""Prints a type value as the text of an annotation. The caller says how each name is spelt."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from typewright import types
from typewright.types import Alias, Literal, Named, Parameters, Type, TypeVariable, Union

Nameable = Named | Alias | TypeVariable


@dataclass(frozen=True, slots=True)
class Printer:
    """Prints types.

    Attributes:
        name: The text for a class, special form, alias or type variable, without its arguments.
        string: The literal for a string or bytes value.
        arguments: The arguments to write, which may be more than the type has.
    """

    name: Callable[[Nameable], str]
    string: Callable[[str | bytes], str] = repr
    arguments: Callable[[Named | Alias], tuple[Type, ...]] = lambda type_: type_.args

    def text(self, type_: Type) -> str:
        match type_:
            case Union() | Literal():
                return self._union(types.members(type_))
            case TypeVariable():
                return ".".join(filter(None, (self.name(type_), type_.part)))
            case Parameters():
                return self._bracketed(type_.args)
            case types.NONE | types.ELLIPSIS:
                return type_.name
        head, arguments = self.name(type_), self.arguments(type_)
        return head + self._bracketed(arguments) if arguments else head

    def _bracketed(self, arguments: tuple[Type, ...]) -> str:
        return f"[{', '.join(map(self.text, arguments))}]"

    def _union(self, members: tuple[Type, ...]) -> str:
        """Values share one ``Literal``, and classes one ``type``, in the place of the first."""
        values = [each.value for each in members if isinstance(each, Literal)]
        written = ", ".join(self.string(v) if isinstance(v, str | bytes) else repr(v) for v in values)
        classes = [m for m in members if isinstance(m, Named) and types.is_a(m, types.TYPE) and m.args]

        def member(each: Type) -> str:
            if isinstance(each, Literal):
                return f"{self.name(types.special('Literal'))}[{written}]"
            if each in classes:
                return self.text(types.TYPE.of(types.union(cls.args[0] for cls in classes)))
            return self.text(each)

        return " | ".join(dict.fromkeys(map(member, members)))


def describe(type_: Type) -> str:
    """The type with short names, for messages."""
    return Printer(lambda each: each.name).text(type_)
