"""Existing annotations that an observed value does not fit.

A false alarm here teaches people to ignore the true ones, so whatever is in doubt fits: a type that cannot
be read, a type variable, a test double, and a value passed in a test that expects an exception.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from typewright import types
from typewright.annotator.model.plan import Slot, slots_of
from typewright.annotator.traces.model import ATTRIBUTE, LONG_TUPLE, RETURN, YIELD, Shape
from typewright.annotator.traces.observations import Observations
from typewright.index.symbols import Class, Function, Parameter, Variable, last_name
from typewright.report.finding import Finding, display_path
from typewright.report.text import counted
from typewright.types import ANY, ELLIPSIS, NONE, Literal, Named, Type
from typewright.types.printing import describe

REFUTED = "refuted-annotation"
_GENERATORS = ("Iterable", "Iterator", "Generator", "AsyncIterable", "AsyncIterator", "AsyncGenerator")
_FILES = ("IO", "TextIO", "BinaryIO")


class Refutation(NamedTuple):
    """``argument`` is the place of the values in a generator's type. ``sight`` says what was seen."""

    argument: int | None
    values: list[Type]
    sight: str


def refuted_annotations(
    observations: Observations, functions: Iterable[Function], revised: Collection[Slot] = ()
) -> Iterator[Finding]:
    for function in filter(observations.sightings.__contains__, functions):
        for place, node, declared in _declarations(observations, function, revised):
            is_known = "type: ignore" in function.module.source.lines[node.lineno - 1]
            if not is_known and (unfit := _unfit(observations, function, place, declared)):
                yield _finding(observations, function, place, node, declared, unfit)


def refutations(observations: Observations, slot: Slot, type_: Type) -> Iterator[Refutation]:
    """What an override returns, its base returns too."""
    overrides = observations.system.index.hierarchy.overrides(slot.function) if slot.name == RETURN else []
    for function in (slot.function, *overrides):
        for place, argument, declared in _places(Slot(function, slot.name), type_):
            if unfit := _unfit(observations, function, place, declared):
                values = [each for each in observations.classes.types_of(unfit) if each != ANY]
                yield Refutation(argument, values, f"it {_sight(observations, place, unfit)}")


def _unfit(observations: Observations, function: Function, place: str, declared: Type) -> dict[Shape, str]:
    """Each with a test that shows it."""
    fitting, parameter = _Fitting(observations), function.parameters.get(place)
    return {
        shape: observations.sightings[function][sighting]
        for shape, sighting in observations.at(function, place)
        if not sighting.is_expected_to_fail
        and not fitting.fits(shape, declared)
        and not (parameter and fitting.is_sentinel(shape, parameter))
    }


def _places(slot: Slot, declared: Type) -> Iterator[tuple[str, int | None, Type]]:
    if slot.parameter or not slot.function.body.yields:
        yield slot.name, None, declared
    elif isinstance(declared, Named) and declared.name in _GENERATORS:
        yield from ((YIELD, 0, item) for item in declared.args[:1])
        yield from ((RETURN, 2, result) for result in declared.args[2:])


def _declarations(
    observations: Observations, function: Function, revised: Collection[Slot]
) -> Iterator[tuple[str, ast.expr, Type]]:
    """Each place with a readable annotation, the node to point at, and the type of the values there."""
    read = observations.system.annotations.read_in_signature
    for slot in slots_of(function):
        if slot not in revised and (node := slot.annotation) and (declared := read(function, node)):
            yield from ((place, node, inner) for place, _, inner in _places(slot, declared))
    if function.owner:
        for name, stores in observations.system.index.stores(function.owner).items():
            own = next((store for store in stores if store.scope is function), None)
            if own and (declared := _attribute_type(observations, function.owner, name)):
                yield ATTRIBUTE + name, own.target, declared


def _attribute_type(observations: Observations, owner: Class, name: str) -> Type | None:
    """Only the class's own word: a base's may be narrowed or replaced by a descriptor."""
    system = observations.system
    for variable in owner.bindings.get(name, ()):
        if isinstance(variable, Variable) and variable.annotation:
            declared = system.annotations.read(owner, variable.annotation)
            cls = system.annotations.class_of(declared)
            return None if cls and system.index.member(cls, "__get__") else declared
    stores = (store for store in system.index.stores(owner)[name] if store.annotation)
    return next((system.annotations.read(s.scope, s.annotation) for s in stores if s.annotation), None)


def _finding(
    observations: Observations,
    function: Function,
    place: str,
    node: ast.expr,
    declared: Type,
    unfit: dict[Shape, str],
) -> Finding:
    wanted = describe(declared)
    claim = (
        f"is declared to {place} `{wanted}`"
        if place in (RETURN, YIELD)
        else f"declares `{place}` as `{wanted}`"
    )
    column = function.module.source.character_offset(node.lineno, node.col_offset) + 1
    message = f"{function.qualname} {claim}, but it {_sight(observations, place, unfit)}"
    return Finding(display_path(function.module.path), node.lineno, column, "warning", REFUTED, message)


def _sight(observations: Observations, place: str, unfit: dict[Shape, str]) -> str:
    witnesses = {
        _spelt(observations, shape): witness
        for shape, witness in sorted(unfit.items(), key=lambda each: each[1], reverse=True)
    }
    seen = min(witnesses, key=lambda text: (len(text), text))
    others = f", and {counted(len(witnesses) - 1, 'other type')} elsewhere" if len(witnesses) > 1 else ""
    verb = f"{place}ed" if place in (RETURN, YIELD) else "was"
    return f"{verb} `{seen}` in {witnesses[seen] or 'the traced run'}{others}"


def _spelt(observations: Observations, shape: Shape) -> str:
    """The value's own type, not one that covers it: the point is how it differs from the annotation."""
    if shape.name in ("True", "False"):
        return shape.name
    found = observations.classes.types_of([Shape(shape.name)])
    head = describe(found[0]) if found else "Any"
    if not any(shape.args):
        return "tuple[()]" if shape.name == LONG_TUPLE else head
    args = [" | ".join(sorted({_spelt(observations, item) for item in arg})) for arg in shape.args]
    return f"{head}[{', '.join(args)}{', ...' if shape.name == LONG_TUPLE else ''}]"


class _Fitting:
    def __init__(self, observations: Observations) -> None:
        self._system, self._classes = observations.system, observations.classes

    def is_sentinel(self, shape: Shape, parameter: Parameter) -> bool:
        """Whether it may be the ``MISSING`` of ``size: int = MISSING``, which callers never pass."""
        default = parameter.default
        is_literal = default is None or (isinstance(default, ast.Constant) and default.value is not ...)
        return not is_literal and (":" in shape.name or shape.name in ("ellipsis", "type"))

    def fits(self, shape: Shape, declared: Type) -> bool:
        if shape.is_test_double or self._classes.types_of([shape]) in ([], [ANY]):
            return True
        return any(self._fits_one(shape, each) for each in types.alternatives(declared))

    def _fits_one(self, shape: Shape, target: Type) -> bool:
        if isinstance(target, Literal):
            is_flag = target.kind == types.BOOL and shape.name in ("True", "False")
            return shape.name == str(target.value) if is_flag else self._fits_one(shape, target.kind)
        if not isinstance(target, Named) or target in (ANY, types.OBJECT):
            return True
        if target in (NONE, types.NEVER):
            return shape.name == "None" and target == NONE
        if target == types.SELF:
            return shape.name != "None"
        return self._is_instance(shape, target.of()) and self._items_fit(shape, target)

    def _is_instance(self, shape: Shape, target: Named) -> bool:
        system, lineage = self._system, self._classes.lineage(shape.name)
        wanted = system.annotations.class_of(target)
        if types.is_a(target, types.CALLABLE):
            return shape.name == "type" or "collections.abc:Callable" in lineage
        # A class may be defined twice, or for checkers alone; and `numbers` has no static members.
        is_namesake = any(_last_word(name) == _last_word(target.name) for name in lineage)
        if wanted is None or is_namesake or target.module == "numbers" or shape.name == "type":
            return True
        known = list(
            filter(None, [*map(self._classes.written_as, lineage), *map(self._classes.resolved, lineage)])
        )
        if any(system.fits_covariantly(each, target) for each in known):
            return True
        own = system.annotations.class_of(known[0])
        # People write `IO` for any file-like class, and a proxy passes for what it stands for.
        is_proxy = own and system.index.member(own, "__getattr__") and target.module != "builtins"
        if own and not own.module.is_stdlib and (target.name in _FILES or is_proxy):
            return True
        if target == types.BYTES and shape.name in ("bytearray", "memoryview"):
            return True
        ancestors = system.index.hierarchy.mro(wanted)
        if any(last_name(base) == "TypedDict" for cls in ancestors for base in cls.node.bases):
            return "dict" in lineage
        if any(last_name(base) == "Protocol" for base in wanted.node.bases):
            # Any other object may have gained the members at run time.
            is_plain = ":" not in shape.name and types.CALLABLE not in known
            return not is_plain or not all(system.is_disjoint(each, target) for each in known)
        # A class without a stub may be registered with an abstract base that it does not inherit from.
        is_abstract = target.module in ("collections.abc", "typing", "io")
        return is_abstract and shape.name != "None" and own is None

    def _items_fit(self, shape: Shape, target: Named) -> bool:
        if not shape.args or not target.args:
            return True
        if types.is_a(target, types.TUPLE) and ELLIPSIS not in target.args:
            if any(types.is_a(arg, types.UNPACK) for arg in target.args):
                return True
            if shape.name == LONG_TUPLE:
                return bool(shape.args[0]) and len(target.args) > len(shape.args)
            return len(shape.args) == len(target.args) and self._all_fit(shape.args, target.args)
        if target.module not in ("builtins", "collections.abc") or types.is_a(target, types.CALLABLE):
            return True
        if shape.name == "tuple":
            return self._all_fit([frozenset().union(*shape.args)], target.args)
        return self._all_fit(shape.args, target.args)

    def _all_fit(self, columns: Iterable[frozenset[Shape]], targets: Iterable[Type]) -> bool:
        return all(
            self.fits(item, target) for items, target in zip(columns, targets, strict=False) for item in items
        )


def _last_word(name: str) -> str:
    return name.replace(":", ".").rpartition(".")[2]
