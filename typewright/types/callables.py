"""Signatures as values, and which parameter of one takes each argument that another may be given."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from typewright import types
from typewright.index.symbols import Kind
from typewright.types import ANY, Type

_POSITIONAL = (Kind.POSITIONAL_ONLY, Kind.ORDINARY)
_VARIADIC = (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD)


class TypedParameter(NamedTuple):
    name: str
    kind: Kind
    type: Type
    is_optional: bool = False


class Signature(NamedTuple):
    """``is_open`` where more parameters of any kind may follow, as in ``Callable[..., T]``."""

    parameters: tuple[TypedParameter, ...]
    result: Type
    is_open: bool = False

    def mapped(self, change: Callable[[Type], Type]) -> Signature:
        parameters = tuple(each._replace(type=change(each.type)) for each in self.parameters)
        return Signature(parameters, change(self.result), self.is_open)


def signature_of(parameters: list[TypedParameter], result: Type) -> Signature:
    """``*args: Any, **kwargs: Any`` means the same as ``...``."""
    if sum(each.kind in _VARIADIC and each.type == ANY for each in parameters) == 2:
        return Signature(tuple(each for each in parameters if each.kind not in _VARIADIC), result, True)
    return Signature(tuple(parameters), result)


def callable_signature(type_: Type) -> Signature:
    """The signature of a ``Callable[...]``. A ``ParamSpec`` counts as ``...``."""
    taken, result = args if len(args := types.arguments(type_)) == 2 else (ANY, ANY)
    if types.is_a(taken, types.special("Concatenate")):
        leading, is_open = types.arguments(taken)[:-1], True
    elif isinstance(taken, types.Parameters) and not any(types.is_a(t, types.UNPACK) for t in taken.args):
        leading, is_open = taken.args, False
    else:
        leading, is_open = (), True
    parameters = tuple(TypedParameter("", Kind.POSITIONAL_ONLY, each) for each in leading)
    return Signature(parameters, result, is_open)


def paired_parameters(
    given: Signature, wanted: Signature, *, names_matter: bool
) -> list[tuple[Type, Type]] | None:
    """The types of the parameters that take the same argument, ``given``'s first.

    None if ``given`` cannot take some call that ``wanted`` allows. Without ``names_matter``, positional
    parameters may have other names, which checkers allow in every method of a protocol but ``__call__``.
    """
    positional = [each for each in given.parameters if each.kind in _POSITIONAL]
    by_name = {each.name: each for each in given.parameters if each.kind.takes_keyword}
    stars = {kind: TypedParameter("", kind, ANY) for kind in _VARIADIC if given.is_open}
    stars |= {each.kind: each for each in given.parameters if each.kind in _VARIADIC}
    pairs: list[tuple[TypedParameter | None, TypedParameter]] = []
    for position, parameter in enumerate(wanted.parameters):
        if parameter.kind in _POSITIONAL:
            taker = positional[position] if position < len(positional) else stars.get(Kind.VAR_POSITIONAL)
            if taker and names_matter and parameter.kind is Kind.ORDINARY:
                by_keyword = by_name.get(parameter.name) or stars.get(Kind.VAR_KEYWORD)
                if by_keyword is None or (taker.kind is Kind.ORDINARY and by_keyword is not taker):
                    return None
                pairs.append((by_keyword, parameter))
        elif parameter.kind is Kind.KEYWORD_ONLY:
            taker = by_name.get(parameter.name) or stars.get(Kind.VAR_KEYWORD)
        else:
            taker = stars.get(parameter.kind)
            taken = [each for each, _ in pairs]
            reached = positional if parameter.kind is Kind.VAR_POSITIONAL else by_name.values()
            pairs += [(each, parameter) for each in reached if each not in taken]
        pairs.append((taker, parameter))
    supplied = [taker for taker, each in pairs if not each.is_optional and each.kind not in _VARIADIC]
    required = [each for each in given.parameters if not each.is_optional and each.kind not in _VARIADIC]
    if any(taker is None for taker, _ in pairs):
        return None
    if not wanted.is_open and any(each not in supplied for each in required):
        return None
    return [(taker.type, parameter.type) for taker, parameter in pairs if taker]
