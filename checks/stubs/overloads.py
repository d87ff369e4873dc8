"""A function's signatures in a stub against its signatures at run time; either side may have several."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from typewright.checks.stubs.drift import Difference
from typewright.checks.stubs.parameters import Pairing, is_optional, lost_default
from typewright.runtime.signatures import Signature


def compare_signatures(
    stub: Sequence[Signature], runtime: Sequence[Signature], *, is_native: bool
) -> Iterator[Difference]:
    """Each of the stub's signatures goes to the runtime's nearest, and each such group must add up to it."""
    groups: dict[Signature, list[Pairing]] = {}
    served: set[Signature] = set()
    for ours in stub:
        candidates = [Pairing(ours, theirs, is_native) for theirs in runtime]
        best = min(candidates, key=_distance)
        if best.errors and len(runtime) > 1 and (merged := _merged_overloads(ours, runtime)):
            served |= merged
        elif is_native and len(stub) > 1 and _is_another_overload(best, candidates):
            text = f"has the overload `{ours.spelled}`, which the runtime lacks"
            yield Difference("stub-overload", text, overload=ours)
        else:
            groups.setdefault(best.runtime, []).append(best)
            served |= {each.runtime for each in candidates if not each.errors and not each.types_clash}
    for group in groups.values():
        at = group[0].stub if len(stub) > 1 else None
        for pairing in group:
            yield from (replace(d, overload=at and pairing.stub) for d in pairing.broken_promises)
        yield from (replace(d, overload=at) for d in _left_out(group, is_alone=len(stub) == 1))
        if len(stub) == len(runtime) == 1:
            yield from group[0].type_warnings()
    for theirs in runtime:
        if len(runtime) > 1 and theirs not in groups and theirs not in served:
            yield Difference("stub-overload", f"lacks the runtime's overload `{theirs.spelled}`", "warning")


def _distance(pairing: Pairing) -> tuple[bool, int, int, int]:
    return pairing.types_clash, len(pairing.errors), len(pairing.omitted), -pairing.likeness


def _is_another_overload(best: Pairing, candidates: list[Pairing]) -> bool:
    """Whether the stub's signature is not just an inexact copy of one of the runtime's."""
    count = len(best.stub.parameters)
    return best.types_clash or (bool(best.errors) and all(len(c.pairs) < count for c in candidates))


def _merged_overloads(ours: Signature, runtime: Sequence[Signature]) -> set[Signature]:
    """The overloads that one signature folds together with defaults, as ``f(a, b=...)`` does for two."""
    optional = [parameter for parameter in ours.parameters if parameter.default]
    used: set[Signature] = set()
    for count in range(len(optional) + 1) if optional else ():
        given = tuple(replace(p, default="") for p in ours.parameters if p not in optional[count:])
        pairings = [Pairing(Signature(given), theirs, is_native=True) for theirs in runtime]
        fitting = {each.runtime for each in pairings if not each.errors and not each.types_clash}
        if not fitting:
            return set()
        used |= fitting
    # Where one overload takes every such call, the signature is a copy of that one, and must be exact.
    return set() if any(_has_defaults_for(ours, theirs) for theirs in used) else used


def _has_defaults_for(ours: Signature, theirs: Signature) -> bool:
    pairs = Pairing(ours, theirs, is_native=True).pairs
    return all(p in pairs and pairs[p].default for p in ours.parameters if p.default)


def _left_out(group: list[Pairing], *, is_alone: bool) -> Iterator[Difference]:
    """What the runtime's signature allows and none of the stub's signatures for it does."""
    first = group[0]
    for parameter in first.omitted:
        if is_optional(parameter) and all(parameter in pairing.omitted for pairing in group):
            yield Difference("stub-parameter", first.describe_omission(parameter))
    required = [{theirs for ours, theirs in pairing.pairs.items() if not ours.default} for pairing in group]
    for parameter in first.runtime.with_python_defaults().parameters:
        if parameter.default and all(parameter in names for names in required):
            yield lost_default(parameter)
    if is_alone:
        yield from first.needless_limits()


def as_operator(signature: Signature) -> Signature:
    """A special method's signature as Python itself calls it: by position, whatever the names."""
    parameters = (
        replace(p, kind="positional-only", is_named=False) if p.by_position else p
        for p in signature.parameters
    )
    return replace(signature, parameters=tuple(parameters))
