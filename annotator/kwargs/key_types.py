"""The type of a key, from everywhere that it is used."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence

from typewright import types
from typewright.annotator.documented.knowledge import Knowledge
from typewright.annotator.evidence.keys import key_type
from typewright.annotator.kwargs.model import Use, UseKind
from typewright.annotator.model.plan import Slot
from typewright.index.mentions import Mention
from typewright.index.symbols import Function, Scope
from typewright.types import ANY, NONE, Named, Type, TypeVariable


def type_of_key(knowledge: Knowledge, function: Function, key: str, uses: Sequence[Use]) -> Type:
    """A type that takes whatever any of the uses takes. ``Any`` where one of them may take anything."""
    # A value that is overwritten, or that has no effect, says little; but it may be all there is.
    telling = [use for use in uses if use.matters or use.kind is UseKind.DECLARED]
    passed = [(use.scope, use.default) for use in uses if use.kind is UseKind.PASSED and use.default]
    found = _joined(knowledge, function, key, telling or uses, passed)
    if found is None or found == NONE:
        return ANY
    defaults = [use.default for use in telling if use.kind is UseKind.READ]
    if any(isinstance(default, ast.Constant) and default.value is None for default in defaults):
        found = widest(knowledge, [found, NONE])
    for scope, value in passed:
        given = knowledge.infer_exactly(scope, value)
        if given and knowledge.is_disjoint(given, found):
            found = widest(knowledge, [found, _portable(knowledge, scope, _as_wide_as(given, found))])
    return found if knowledge.can_spell(function, found) else ANY


def widest(knowledge: Knowledge, options: Iterable[Type]) -> Type:
    """The union, less the members that others already cover."""
    given = list(dict.fromkeys(options))
    if len(given) == 1 or ANY in given:
        return given[0] if len(given) == 1 else ANY
    kept: list[Type] = []
    for member in types.members(types.union(given)):
        if not any(knowledge.fits_covariantly(member, other) for other in kept):
            kept = [other for other in kept if not knowledge.fits_covariantly(other, member)] + [member]
    return types.union(kept)


def _joined(
    knowledge: Knowledge, function: Function, key: str, uses: Sequence[Use], passed: Sequence[Mention]
) -> Type | None:
    declared = [_portable(knowledge, u.scope, u.type) for u in uses if u.kind is UseKind.DECLARED and u.type]
    if declared:
        uses = [use for use in uses if use.scope is function]
    taken = [_parameter_type(knowledge, use) for use in uses if use.kind is UseKind.PARAMETER]
    documenters = [function, *(use.scope for use in uses if use.kind is UseKind.DOCUMENTED)]
    documenter = next(
        (f for f in documenters if isinstance(f, Function) and _is_documented(knowledge, f, key)), None
    )
    readers = (
        [documenter]
        if documenter
        else dict.fromkeys([function, *(use.scope for use in uses if use.kind is not UseKind.PARAMETER)])
    )
    passed = () if taken or declared else passed  # a parameter's own type has taken them into account
    read = [found for reader in readers if (found := _as_read(knowledge, reader, key, uses, passed))]
    if None in taken and not (documenter or read):
        return None
    known = [*read, *declared, *filter(None, taken)]
    return widest(knowledge, known) if known else None


def _is_documented(knowledge: Knowledge, function: Function, key: str) -> bool:
    documentation = knowledge.documentation
    entry = documentation.keywords(function).get(key) or documentation.extras(function).get(key)
    return entry is not None and entry.type is not None


def _as_read(
    knowledge: Knowledge, reader: Scope, key: str, uses: Sequence[Use], passed: Sequence[Mention]
) -> Type | None:
    if not isinstance(reader, Function):
        return None
    own = [
        use
        for use in uses
        if use.scope is reader and use.kind in (UseKind.READ, UseKind.LISTED, UseKind.ASSIGNED)
    ]
    reads = [use.node for use in own if use.kind is UseKind.READ and isinstance(use.node, ast.expr)]
    defaults = [
        use.default
        for use in own
        if use.default and (use.kind is UseKind.READ or isinstance(use.default, ast.Constant))
    ]
    if not (own or _is_documented(knowledge, reader, key)):
        return None
    found = key_type(knowledge, reader, key, reads, defaults, passed)
    return found and _portable(knowledge, reader, found)


def _parameter_type(knowledge: Knowledge, use: Use) -> Type | None:
    found = knowledge.type_of(Slot(use.scope, use.key)) if isinstance(use.scope, Function) else use.type
    return found and _portable(knowledge, use.scope, found)


def _as_wide_as(value: Type, target: Type) -> Type:
    """A constant joins a list of choices as one more choice, and anything else as its class."""
    has_choices = any(isinstance(member, types.Literal) for member in types.alternatives(target))
    return value.kind if isinstance(value, types.Literal) and not has_choices else value


def _portable(knowledge: Knowledge, origin: Scope, type_: Type) -> Type:
    """The type as a module's top level can say it: without ``Self``, type variables or local classes."""

    def plain(part: Type) -> Type:
        if isinstance(part, Named) and (module := knowledge.index.module(part.module)) and "." in part.name:
            return ANY if any(c.qualname == part.name and c.is_local for c in module.classes) else part
        if isinstance(part, types.Union) and ANY in part.members:
            return ANY
        if isinstance(part, Named) and types.is_a(part, types.CALLABLE) and part.args:
            return (
                part
                if isinstance(part.args[0], types.Parameters)
                else part.of(types.ELLIPSIS, *part.args[1:])
            )
        return ANY if isinstance(part, TypeVariable) or part == types.SELF else part

    return types.transformed(knowledge.concrete(origin, type_) or ANY, plain)
