"""Types as the runtime prints them, rewritten as annotations that a type checker can read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from typewright import types
from typewright.annotator.stubgen.conventions import is_simple
from typewright.annotator.stubgen.homes import UNRESOLVED, Home, Homes
from typewright.annotator.stubgen.incomplete import Cause
from typewright.annotator.stubgen.text import Names, double_quoted
from typewright.runtime.printed_types import ANY_ARRAY, INCOMPLETE
from typewright.runtime.signatures import UNKNOWN_VALUE, Parameter, literal
from typewright.types import FLOAT, INT, NONE, OBJECT, Named, Type, union
from typewright.types.printing import Nameable, Printer
from typewright.workspace.source import expression


@dataclass(frozen=True)
class RuntimeTypes:
    homes: Homes
    names: Names

    def annotation(self, text: str, *extra: Type, is_result: bool = False) -> str:
        """Empty where the runtime says nothing; ``Incomplete`` stands for each part that is not Python."""
        if not text:
            return ""
        members = types.members(self.homes.types.parse(text))
        if members == (OBJECT,):  # to a binder it means "anything"; to a checker, a result has nothing
            return self.names.unknown(Cause.any_object) if is_result else self.printed(OBJECT)
        if ANY_ARRAY in members and is_result:  # a capsule or an array, by nanobind's version
            return self.names.unknown(Cause.any_object)
        if FLOAT in members and not is_result:
            members = tuple(member for member in members if member != INT)
        unresolved = [each for each in members if isinstance(each, Named) and each.module == UNRESOLVED]
        return self.printed(union(each for each in (*members, *extra) if each not in unresolved[1:]))

    def printed(self, type_: Type, cause: Cause = Cause.expression) -> str:
        """``cause`` is for each ``INCOMPLETE`` in the type."""
        return Printer(lambda each: self._name(each, cause)).text(type_)

    def _name(self, type_: Nameable, cause: Cause) -> str:
        if type_.module == UNRESOLVED:
            return self.names.unknown(Cause.native_type, type_.name)
        if type_ == INCOMPLETE:
            return self.names.unknown(cause)
        if type_ != ANY_ARRAY:
            return self.names.of(type_.module, type_.name)
        head = f"class _SupportsDLPack({self.names.of('typing', 'Protocol')}):"
        method = f"    def __dlpack__(self) -> {self.names.builtin('object')}: ..."
        return self.names.helper(
            "_SupportsDLPack", [f"@{self.names.of('typing', 'type_check_only')}", head, method]
        )

    def of_parameter(self, parameter: Parameter) -> str:
        """A default shows one more thing that is accepted, such as an enum that converts to the type."""
        if member := self._enum_member(parameter.default):
            return self.annotation(parameter.annotation, Named(member[0], member[1].rpartition(".")[0]))
        return self.annotation(parameter.annotation, *([NONE] if parameter.default == "None" else []))

    def default(self, text: str) -> str:
        node = expression(text) if literal(text) else None
        return double_quoted(text) if not text or (node and is_simple(node)) else UNKNOWN_VALUE

    def _enum_member(self, text: str) -> Home | None:
        is_dotted = text != UNKNOWN_VALUE and "." in text and not literal(text)
        return self.homes.of_enum_member(text) if is_dotted else None

    def of_value(self, type_name: str, text: str) -> str:
        """The type of a variable that now holds this value."""
        value = literal(text)
        if value is None:
            is_told = type_name not in ("", "object")
            return (
                self.annotation(type_name, is_result=True) if is_told else self.names.unknown(Cause.variable)
            )
        type_ = union([INCOMPLETE, NONE]) if value[0] is None else _common_type([value[0]])
        return self.printed(type_, Cause.variable)


def _common_type(values: Iterable[object]) -> Type:
    found: set[Type] = set()
    for value in values:
        head = types.builtin(type(value).__name__)
        if isinstance(value, dict):
            head = head.of(_common_type(value), _common_type(value.values()))
        elif isinstance(value, tuple):
            head = head.of(_common_type(value), types.ELLIPSIS)
        elif isinstance(value, list | set):
            head = head.of(_common_type(value))
        found.add(INCOMPLETE if value is None or value is ... else head)
    return found.pop() if len(found) == 1 else INCOMPLETE
