"""One signature of a stub against one of the runtime."""

from __future__ import annotations

import keyword
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from typewright.checks.stubs.drift import Difference
from typewright.checks.stubs.type_rules import TypeRules
from typewright.checks.stubs.values import cannot_fit, plain_types_differ, spelled_value, values_differ
from typewright.runtime.signatures import UNKNOWN_VALUE, Parameter, ParameterKind, Signature, is_private

_VARIADIC: tuple[ParameterKind, ...] = ("*args", "**kwargs")


def _fixed(signature: Signature) -> list[Parameter]:
    return [parameter for parameter in signature.parameters if parameter.kind not in _VARIADIC]


def _error(text: str) -> Difference:
    return Difference("stub-parameter", text)


@dataclass(frozen=True)
class Pairing:
    """Which of the runtime's parameters each of the stub's stands for, and what differs between them."""

    stub: Signature
    runtime: Signature
    types: TypeRules
    is_native: bool

    @cached_property
    def pairs(self) -> dict[Parameter, Parameter]:
        """By name first, so that a moved parameter is not taken for two renamed ones; then by position."""
        named = {p.name + "_" * keyword.iskeyword(p.name): p for p in _fixed(self.runtime) if p.is_named}
        pairs = {p: named[p.name] for p in _fixed(self.stub) if p.name in named}
        taken = set(pairs.values())
        for ours, theirs in zip(self.stub.positional, self.runtime.positional, strict=False):
            if ours not in pairs and theirs not in taken:
                pairs[ours] = theirs
        return pairs

    @cached_property
    def omitted(self) -> list[Parameter]:
        """The runtime's parameters that the stub has nothing for."""
        taken = set(self.pairs.values())
        named = [p for p in _fixed(self.runtime) if p not in taken and not self._may_go_unmentioned(p)]
        extra = [p for p in self.stub.parameters if p not in self.pairs]
        spelled_out = {
            "*args": any(p.by_position or p.kind == "*args" for p in extra),
            "**kwargs": any(p.by_keyword or p.kind == "**kwargs" for p in extra),
        }
        return named + [p for p in self.runtime.parameters if not spelled_out.get(p.kind, True)]

    def _may_go_unmentioned(self, theirs: Parameter) -> bool:
        """A private option, or a keyword such as ``lambda`` that can be passed only with ``**``."""
        if keyword.iskeyword(theirs.name) and theirs.kind == "keyword-only":
            return bool(theirs.default or self.stub.of_kind("**kwargs"))
        return bool(theirs.default) and is_private(theirs.name)

    @cached_property
    def types_clash(self) -> bool:
        clash = self.types.clash if self.is_native else cannot_fit
        return any(clash(ours.type, theirs.type) for ours, theirs in self.pairs.items())

    @property
    def likeness(self) -> int:
        """How many types agree, to choose among overloads that have one shape."""
        types = [(ours.type, theirs.type) for ours, theirs in self.pairs.items()]
        return sum((a == b) - plain_types_differ(a, b) for a, b in types)

    @cached_property
    def broken_promises(self) -> list[Difference]:
        """Where a call that the stub allows would fail, or would not do what the stub says."""
        found = [*self._extras(), *self._order()]
        found += [_error(self.describe_omission(p)) for p in self.omitted if not is_optional(p)]
        for ours, theirs in self.pairs.items():
            found += [*self._name_and_kind(ours, theirs), *self._default(ours, theirs)]
        return found

    @cached_property
    def errors(self) -> list[Difference]:
        return [difference for difference in self.broken_promises if difference.severity == "error"]

    def needless_limits(self) -> dict[Parameter, Difference]:
        """For each of the runtime's parameters, a way to pass it that works and that the stub forbids."""
        found = {}
        is_before_keyword = False  # whatever comes before `from` goes by position, if `from` does
        for ours, theirs in reversed(self.pairs.items()):
            is_old_style = theirs.name.startswith("__") or theirs.name.endswith(f"__{ours.name}")
            is_before_keyword |= keyword.iskeyword(theirs.name) and theirs.by_position
            can_be_named = not is_before_keyword and not is_old_style
            if ours.kind != theirs.kind == "positional or keyword" and (can_be_named or ours.by_keyword):
                found[theirs] = self._kinds(ours, theirs)
        return dict(reversed(found.items()))

    def rejected_defaults(self) -> dict[Parameter, Difference]:
        """The runtime's defaults that cannot have the stub's types. A binding converts all but ``None``."""
        found = {}
        for ours, theirs in self.pairs.items():
            is_comparable = theirs.default == "None" or (theirs.default and not self.is_native)
            if is_comparable and self.types.rejects_default(ours.type, theirs.default, theirs.classes):
                default = spelled_value(theirs.default, theirs.classes)
                text = f"types `{ours.name}` as `{ours.annotation}`, but its default at run time is {default}"
                found[theirs] = Difference("stub-default", text)
        return found

    @cached_property
    def type_differences(self) -> list[Difference]:
        found = []
        for ours, theirs in self.pairs.items():
            has_none = "None" in (ours.default, theirs.default)
            if severity := self.types.parameter(
                ours.type, theirs.type, is_native=self.is_native, has_none=has_none
            ):
                text = (
                    f"types `{ours.name}` as `{ours.annotation}`, but the runtime says `{theirs.annotation}`"
                )
                found.append(Difference("stub-type", text, severity))
        if severity := self.types.result(self.stub.result, self.runtime.result, is_native=self.is_native):
            text = f"returns `{self.stub.returns}`, but the runtime says `{self.runtime.returns}`"
            found.append(Difference("stub-type", text, severity))
        return found

    @staticmethod
    def describe_omission(parameter: Parameter) -> str:
        return f"lacks the runtime's parameter `{parameter.spelled}`"

    def _extras(self) -> Iterator[Difference]:
        takes_more, takes_keywords = (bool(self.runtime.of_kind(kind)) for kind in _VARIADIC)
        for index, ours in enumerate(self.stub.parameters):
            if ours in self.pairs or (ours.kind in _VARIADIC and self.runtime.of_kind(ours.kind)):
                continue
            if ours.kind == "**kwargs" and any(keyword.iskeyword(p.name) for p in self.runtime.parameters):
                continue
            by_position = ours.by_position and takes_more and index >= len(self.runtime.positional)
            by_keyword = ours.by_keyword and takes_keywords
            if not by_position and not by_keyword:
                yield _error(f"has the parameter `{ours.spelled}`, which the runtime lacks")
            elif ours.kind == "positional or keyword" and by_position != by_keyword:
                yield _error(f"must make `{ours.name}` {'positional' if by_position else 'keyword'}-only")

    def _order(self) -> Iterator[Difference]:
        paired = [
            self.pairs[p] for p in self.stub.positional if p in self.pairs and self.pairs[p].by_position
        ]
        places = {parameter: index for index, parameter in enumerate(self.runtime.positional)}
        ordered = sorted(paired, key=places.__getitem__)
        if paired != ordered:
            ours, theirs = (", ".join(parameter.name for parameter in side) for side in (paired, ordered))
            yield Difference("stub-order", f"has its parameters as ({ours}), but the runtime as ({theirs})")
        elif skipped := [
            p for p in self.omitted if p.default and paired and places.get(p, 1e9) < places[paired[-1]]
        ]:
            yield _error(self.describe_omission(skipped[0]))  # which shifts those after it

    def _name_and_kind(self, ours: Parameter, theirs: Parameter) -> Iterator[Difference]:
        if not theirs.is_named:
            if ours.by_keyword and ours.name != theirs.name:
                text = (
                    "lets parameters be passed by keyword that have no name at run time; add `/` after them"
                )
                yield Difference("stub-unnamed", text, "warning")
        elif ours.by_keyword and ours.name != theirs.name + "_" * keyword.iskeyword(theirs.name):
            yield _error(f"has the parameter `{ours.name}`, which the runtime calls `{theirs.name}`")
        elif (ours.by_keyword and not theirs.by_keyword) or (ours.by_position and not theirs.by_position):
            yield self._kinds(ours, theirs)

    @staticmethod
    def _kinds(ours: Parameter, theirs: Parameter) -> Difference:
        return _error(f"makes `{ours.name}` {ours.kind}, but at run time it is {theirs.kind}")

    def _default(self, ours: Parameter, theirs: Parameter) -> Iterator[Difference]:
        if ours.default and not theirs.default:
            yield Difference("stub-default", f"gives `{ours.name}` a default, but the runtime requires it")
        elif ours.default and values_differ(ours.default, theirs.default, is_native=self.is_native):
            text = (
                f"gives `{ours.name}` the default `{ours.default}`, but the runtime's is `{theirs.default}`"
            )
            yield Difference("stub-default", text)


def is_optional(parameter: Parameter) -> bool:
    return bool(parameter.default) or parameter.kind in _VARIADIC


def lost_default(parameter: Parameter) -> Difference:
    value = "a default" if parameter.default == UNKNOWN_VALUE else f"the default `{parameter.default}`"
    return Difference("stub-default", f"requires `{parameter.name}`, but at run time it has {value}")
