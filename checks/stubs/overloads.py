"""A function's signatures in a stub against its signatures at run time; either side may have several."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from typewright.checks.stubs.drift import Difference
from typewright.checks.stubs.parameters import Pairing, is_optional, lost_default
from typewright.checks.stubs.type_rules import TypeRules
from typewright.runtime.signatures import Parameter, Signature


def compare_signatures(
    stub: Sequence[Signature],
    runtime: Sequence[Signature],
    types: TypeRules,
    *,
    is_native: bool,
    is_borrowed: bool,
) -> Iterator[Difference]:
    """Each of the stub's signatures goes to the runtime's nearest, and each such group must add up to it.

    ``is_borrowed`` marks signatures that a class inherits from another library's stubs. Those are written for
    many classes, so they may be narrower than this one.
    """
    groups: dict[Signature, list[Pairing]] = {}
    served: set[Signature] = set()
    type_differences: list[Difference] = []
    for ours in stub:
        candidates = [Pairing(ours, theirs, types, is_native) for theirs in runtime]
        best = min(candidates, key=_distance)
        if best.errors and len(runtime) > 1 and (merged := _merged_overloads(ours, runtime, types)):
            served |= merged
        elif is_native and len(stub) > 1 and not is_borrowed and _is_another_overload(best, candidates):
            text = f"has the overload `{ours.spelled}`, which the runtime lacks"
            yield Difference("stub-overload", text, overload=ours)
        else:
            groups.setdefault(best.runtime, []).append(best)
            fitting = [each for each in candidates if not each.errors and not each.types_clash]
            served |= {each.runtime for each in fitting}
            if not is_borrowed:
                found = _type_differences(fitting or [best], is_one_to_one=len(stub) == len(runtime) == 1)
                type_differences += [replace(d, overload=ours if len(stub) > 1 else None) for d in found]
    for group in groups.values():
        at = group[0].stub if len(stub) > 1 else None
        for pairing in group:
            yield from (replace(d, overload=at and pairing.stub) for d in pairing.broken_promises)
        yield from (replace(d, overload=at) for d in _left_out(group))
        if not is_borrowed:
            optional = {theirs for each in group for ours, theirs in each.pairs.items() if ours.default}
            limits = _in_every_overload(group, Pairing.needless_limits, group[0].runtime.parameters)
            defaults = _in_every_overload(group, Pairing.rejected_defaults, optional)
            yield from (replace(d, overload=at) for d in (*limits, *defaults))
    yield from type_differences
    for theirs in runtime:
        if len(runtime) > 1 and theirs not in groups and theirs not in served:
            yield Difference("stub-overload", f"lacks the runtime's overload `{theirs.spelled}`", "warning")


def _type_differences(pairings: list[Pairing], *, is_one_to_one: bool) -> list[Difference]:
    """Where a call may reach several overloads, one that agrees is enough, and only errors are certain."""
    if is_one_to_one:
        return pairings[0].type_differences
    return min(([d for d in each.type_differences if d.severity == "error"] for each in pairings), key=len)


def _in_every_overload(
    group: list[Pairing], find: Callable[[Pairing], dict[Parameter, Difference]], among: Collection[Parameter]
) -> Iterator[Difference]:
    """What is wrong with a parameter in all the overloads that have it: one may make up for another."""
    found = {pairing: find(pairing) for pairing in group}
    for parameter in group[0].runtime.parameters:
        having = [found[pairing] for pairing in group if parameter in pairing.pairs.values()]
        if parameter in among and having and all(parameter in each for each in having):
            yield having[0][parameter]


def _distance(pairing: Pairing) -> tuple[bool, int, int, int]:
    return pairing.types_clash, len(pairing.errors), len(pairing.omitted), -pairing.likeness


def _is_another_overload(best: Pairing, candidates: list[Pairing]) -> bool:
    """Whether the stub's signature is not just an inexact copy of one of the runtime's."""
    count = len(best.stub.parameters)
    return best.types_clash or (bool(best.errors) and all(len(c.pairs) < count for c in candidates))


def _merged_overloads(ours: Signature, runtime: Sequence[Signature], types: TypeRules) -> set[Signature]:
    """The overloads that one signature folds together with defaults, as ``f(a, b=...)`` does for two."""
    optional = [parameter for parameter in ours.parameters if parameter.default]
    used: set[Signature] = set()
    for count in range(len(optional) + 1) if optional else ():
        given = tuple(replace(p, default="") for p in ours.parameters if p not in optional[count:])
        pairings = [Pairing(Signature(given), theirs, types, is_native=True) for theirs in runtime]
        fitting = {each.runtime for each in pairings if not each.errors and not each.types_clash}
        if not fitting:
            return set()
        used |= fitting
    # Where one overload takes every such call, the signature is a copy of that one, and must be exact.
    return (
        set()
        if any(_has_defaults_for(Pairing(ours, theirs, types, is_native=True)) for theirs in used)
        else used
    )


def _has_defaults_for(pairing: Pairing) -> bool:
    return all(p in pairing.pairs and pairing.pairs[p].default for p in pairing.stub.parameters if p.default)


def _left_out(group: list[Pairing]) -> Iterator[Difference]:
    """What the runtime's signature allows and none of the stub's signatures for it does."""
    first = group[0]
    for parameter in first.omitted:
        if is_optional(parameter) and all(parameter in pairing.omitted for pairing in group):
            yield Difference("stub-parameter", first.describe_omission(parameter))
    required = [{theirs for ours, theirs in pairing.pairs.items() if not ours.default} for pairing in group]
    for parameter in first.runtime.with_python_defaults().parameters:
        if parameter.default and all(parameter in names for names in required):
            yield lost_default(parameter)
