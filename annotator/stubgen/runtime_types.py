"""Types as the runtime prints them, rewritten as annotations that a type checker can read."""

from __future__ import annotations

import ast
import re
import typing
from dataclasses import dataclass

from typewright.annotator.stubgen.homes import Homes
from typewright.annotator.stubgen.text import Names, double_quoted
from typewright.runtime.signatures import UNKNOWN_VALUE, Parameter, dotted_name, last_name, literal
from typewright.workspace.source import expression

_UNKNOWN = "_unknown_"
# What binders print, and what a person would write for it.
_SYNONYMS = {
    "typing.SupportsInt": "int",
    "typing.SupportsIndex": "int",
    "typing.SupportsFloat": "float",
    "typing.SupportsComplex": "complex",
    "typing.List": "list",
    "typing.Dict": "dict",
    "typing.Set": "set",
    "typing.FrozenSet": "frozenset",
    "typing.Tuple": "tuple",
    "typing.Type": "type",
    "types.CapsuleType": "object",
    "collections.abc.Buffer": "typing_extensions.Buffer",
    "Buffer": "typing_extensions.Buffer",
    "buffer": "typing_extensions.Buffer",
    "capsule": "object",
    "handle": "object",
    "function": "collections.abc.Callable",
    "iterable": "collections.abc.Iterable",
    "iterator": "collections.abc.Iterator",
    "sequence": "collections.abc.Sequence",
    "module": "types.ModuleType",
}
_GENERIC_HOMES = frozenset(
    {"builtins", "collections", "collections.abc", "numpy.typing", "os", "re", "typing"}
)
_CPP_NAME = re.compile(
    r"(?:\(anonymous namespace\)|\w*)(?:::(?:\(anonymous namespace\)|\w+))+(?: const)?[ *&]*"
)
_LONGEST_TYPE = 2000


def _as_python(text: str) -> str:
    """The text with a placeholder for each C++ name, and without an array's ``[dtype=..., shape=...]``."""
    count = 1
    while count:
        text, count = re.subn(r"<[^<>]*>", "::template", text)
    return re.sub(r"\[[^][=]*=[^][]*\]", "", _CPP_NAME.sub(_UNKNOWN, text))


@dataclass(frozen=True)
class RuntimeTypes:
    homes: Homes
    names: Names

    def annotation(self, text: str, *, or_none: bool = False, is_result: bool = False) -> str:
        """Empty where the runtime says nothing; ``Incomplete`` stands for each part that is not Python."""
        if not text:
            return ""
        members = self._members(expression(_as_python(text)) if len(text) < _LONGEST_TYPE else None)
        if is_result and members == ["object"]:  # to a binder it means "anything"; to a checker, "nothing"
            return self.names.unknown
        if "float" in members and not is_result:
            members = [member for member in members if member != "int"]
        return " | ".join(dict.fromkeys([*members, *["None"] * (or_none and "object" not in members)]))

    def of_parameter(self, parameter: Parameter) -> str:
        """A default shows one more thing that is accepted, such as an enum that converts to the type."""
        written = self.annotation(parameter.annotation, or_none=parameter.default == "None")
        enum = dotted_name(expression(self.default(parameter.default))).rpartition(".")[0]
        return f"{written} | {enum}" if written and enum and enum not in written.split(" | ") else written

    def default(self, text: str) -> str:
        if not text or literal(text):
            return double_quoted(text)
        home = self.homes.of_enum_member(text) if text != UNKNOWN_VALUE and "." in text else None
        return self.names.of(*home) if home else UNKNOWN_VALUE

    def of_value(self, type_name: str, text: str) -> str:
        """The type of a variable that now holds this value."""
        value = literal(text)
        if value is None:
            return self.annotation(type_name, is_result=True) or self.names.unknown
        return f"{self.names.unknown} | None" if value[0] is None else self._of_literal(value[0])

    def _of_literal(self, value: object) -> str:
        if value is None or value is ...:
            return self.names.unknown
        name = self.names.builtin(type(value).__name__)
        if isinstance(value, dict):
            return f"{name}[{self._common([*value])}, {self._common([*value.values()])}]"
        if isinstance(value, list | set | tuple):
            return f"{name}[{self._common([*value])}{', ...' * isinstance(value, tuple)}]"
        return name

    def _common(self, values: list[object]) -> str:
        types = {self._of_literal(value) for value in values}
        return types.pop() if len(types) == 1 else self.names.unknown

    def _text(self, node: ast.expr | None) -> str:
        if isinstance(node, ast.List):
            return f"[{', '.join(map(self._text, node.elts))}]"
        if isinstance(node, ast.Constant | ast.Tuple) and (text := ast.unparse(node)) in ("...", "()"):
            return text
        return " | ".join(self._members(node))

    def _members(self, node: ast.expr | None) -> list[str]:
        parts = _arguments(node)
        match node:
            case ast.BinOp(left, ast.BitOr(), right):
                found = [*self._members(left), *self._members(right)]
            case ast.Subscript() if last_name(node) in ("Union", "Optional"):
                found = [member for part in parts for member in self._members(part)]
                found += ["None"] * (last_name(node) == "Optional")
            case ast.Subscript() if last_name(node) == "Annotated":
                found = self._members(parts[0] if parts else None)
            case ast.Constant(str(text)):
                found = self._members(expression(text))
            case ast.Constant(None) | ast.Name("NoneType"):
                found = ["None"]
            case ast.Name() | ast.Attribute() | ast.Subscript():
                found = [self._named(dotted_name(node), parts)]
            case _:
                found = [self.names.unknown]
        return list(dict.fromkeys(found))

    def _named(self, dotted: str, arguments: list[ast.expr]) -> str:
        if dotted in typing.__all__ and len(dotted) > 1:  # older binders leave the module out
            dotted = f"typing.{dotted}"
        home = self.homes.of_name(_SYNONYMS.get(dotted, dotted)) if dotted else None
        is_literal = dotted == "typing.Literal"
        if home is None or (is_literal and not all(literal(ast.unparse(each)) for each in arguments)):
            return self.names.unknown
        name = self.names.of(*home)
        # `int[3]` is an older binder's way to give the length of an array.
        if not arguments or home[0] not in _GENERIC_HOMES or home[1] in ("bool", "float", "int", "str"):
            return name
        return f"{name}[{', '.join(map(ast.unparse if is_literal else self._text, arguments))}]"


def _arguments(node: ast.expr | None) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return (node.slice.elts or [node.slice]) if isinstance(node.slice, ast.Tuple) else [node.slice]
