"""The TypedDicts of closed ``**kwargs``: shared where the keys are the same, with a base where most are.

``get(params, **kw)`` and ``post(data, **kw)`` both forward to ``request``, so each has all its keys but one.
The common keys become ``_RequestKwargs``; ``_GetKwargs`` adds ``data`` to it and ``_PostKwargs`` ``params``.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from typewright.annotator.inference.slots import as_read_back
from typewright.annotator.kwargs.declared import Declared
from typewright.annotator.kwargs.naming import free_name, names_for
from typewright.annotator.kwargs.shapes import Shape
from typewright.annotator.model.plan import Declaration, Key, NewTypedDict
from typewright.index.index import Index
from typewright.index.symbols import Function, Module, Scope
from typewright.types import Named

# Unrelated functions of a module that have a single key in common have it by chance.
_MIN_INHERITED_KEYS = 2
# A base that no function uses by itself costs two lines and a name, which fewer keys do not repay.
_MIN_FACTORED_KEYS = 4


@dataclass(eq=False)
class _Family:
    """One TypedDict and the functions that unpack it. ``keys`` has the inherited ones too."""

    module: Module
    keys: dict[Key, None]
    members: list[Function] = field(default_factory=list)
    base: _Family | None = None
    children: list[_Family] = field(default_factory=list)
    type: Named | None = None

    @property
    def own_keys(self) -> list[Key]:
        return [key for key in self.keys if self.base is None or key not in self.base.keys]

    @property
    def users(self) -> list[Function]:
        return [*self.members, *(user for child in self.children for user in child.users)]


def typed_dicts_for(
    index: Index,
    shapes: Mapping[Function, Shape],
    wanted: Collection[Function],
    existing: Mapping[Function, Sequence[Declared]],
    reached: Callable[[Function], Set[Scope]],
) -> tuple[dict[Function, Named], dict[Module, list[Declaration]]]:
    """The TypedDict of each ``wanted`` function, and those to declare.

    The other shapes only help to choose the bases, so that a later run over their files finds those there.
    ``existing`` has a function's TypedDict and then its ancestors, which may be used again or extended.
    ``reached`` gives the places that a function's keys go to.
    """
    declared = {
        function: [
            _Family(d.scope.module, _keys(f.key for f in d.fields.values()), type=d.type) for d in line
        ]
        for function, line in existing.items()
    }
    family_of = {function: line[0] for function, line in declared.items()}
    homes = _shared_homes(shapes)
    groups: defaultdict[Module, list[_Family]] = defaultdict(list)
    # Bases before subclasses: fewer keys first, and callees before the functions that forward to them.
    for function in sorted(shapes, key=lambda f: (len(shapes[f].keys), len(shapes[f].relatives))):
        shape, home = shapes[function], homes.get(function, function.module)
        relatives = sorted(shape.relatives & family_of.keys(), key=lambda f: (f.full_name, f.node.lineno))
        related = [family_of[f] for f in relatives]
        keys, places = _keys(shape.keys).keys(), {function, *shape.relatives, *shape.sources.values()}
        for other, line in declared.items():
            usable = [each for each in line if each.keys.keys() <= keys]
            related += usable if usable and not places.isdisjoint(reached(other)) else ()
        related = [each for each in related if _can_import(home, each.module)]
        family_of[function] = _family_for(home, shape, related, groups[home])
        family_of[function].members += [function] * (function in wanted)
    for group in groups.values():
        _factor_out_bases(group)
    families = sorted((family for group in groups.values() for family in group), key=lambda f: -len(f.keys))
    for family in families:  # subclasses first
        _place(family)
        if family.base and family.users:
            family.base.children.append(family)
    declarations: dict[Module, list[Declaration]] = {}
    closed = (function for function in shapes if function in wanted)
    named = {function: _declare(index, family_of[function], shapes, declarations) for function in closed}
    return named, declarations


def _keys(keys: Iterable[Key]) -> dict[Key, None]:
    """A planned ``list`` is the same as a written ``list[Any]``."""
    return {replace(key, type=as_read_back(key.type)): None for key in keys}


def _shared_homes(shapes: Mapping[Function, Shape]) -> dict[Function, Module]:
    """One module for all the functions of a package whose keys come from the same place."""
    by_source: defaultdict[tuple[Scope, str], list[Function]] = defaultdict(list)
    for function, shape in shapes.items():
        source = shape.main_source(shape.keys)
        if source and _is_importable(function.module) and len(shape.keys) >= _MIN_FACTORED_KEYS:
            by_source[source, _package(function.module)].append(function)
    homes = {}
    for (source, _), functions in by_source.items():
        modules = Counter(function.module for function in functions)
        home = source.module if source.module in modules else modules.most_common(1)[0][0]
        homes.update(dict.fromkeys(functions, home))
    return homes


def _package(module: Module) -> str:
    return module.name.partition(".")[0]


def _is_importable(module: Module) -> bool:
    """A module's stub hides what is declared in the module itself."""
    parts = module.name.split(".")
    return all(map(str.isidentifier, parts)) and parts[-1] != "__main__" and module.stub is None


def _can_import(module: Module, other: Module) -> bool:
    return other is module or (_is_importable(other) and _package(other) == _package(module))


def _family_for(home: Module, shape: Shape, related: list[_Family], group: list[_Family]) -> _Family:
    keys = _keys(shape.keys)
    if same := next((family for family in [*group, *related] if family.keys == keys), None):
        return same
    candidates = [*related, *(family for family in group if len(family.keys) >= _MIN_INHERITED_KEYS)]
    bases = [family for family in candidates if family.keys.keys() < keys.keys()]
    group.append(_Family(home, keys, base=max(bases, key=lambda base: len(base.keys), default=None)))
    return group[-1]


def _factor_out_bases(group: list[_Family]) -> None:
    """Give siblings a new base for their common keys, the one that saves most lines first."""
    while True:
        having: defaultdict[tuple[_Family | None, Key], list[_Family]] = defaultdict(list)
        for family in group:
            for key in family.own_keys:
                having[family.base, key].append(family)
        options = [
            (siblings, [key for key in siblings[0].own_keys if all(key in each.keys for each in siblings)])
            for siblings in dict.fromkeys(tuple(found) for found in having.values() if len(found) > 1)
        ]
        options = [option for option in options if _is_worth_a_base(*option)]
        if not options:
            return
        siblings, common = max(options, key=lambda option: (len(option[0]) - 1) * len(option[1]))
        first = siblings[0]
        keys = dict.fromkeys([*(first.base.keys if first.base else ()), *common])
        base = next((each for each in siblings if each.keys == keys), None)
        if base is None:
            group.append(base := _Family(first.module, keys, base=first.base))
        for sibling in siblings:
            if sibling is not base:
                sibling.base = base


def _is_worth_a_base(siblings: Sequence[_Family], common: Sequence[Key]) -> bool:
    """Two of them must be near-identical: the common keys are most of what each declares."""
    return len(common) >= _MIN_FACTORED_KEYS and sum(2 * len(common) > len(f.own_keys) for f in siblings) > 1


def _place(family: _Family) -> None:
    """Declare it in a module that uses it: linters report a private TypedDict that its module does not."""
    modules = Counter([*(each.module for each in family.members), *(each.module for each in family.children)])
    if family.module not in modules:
        usable = (m for m, _ in modules.most_common() if len(modules) == 1 or _is_importable(m))
        family.module = next(usable, None) or next(iter(modules), family.module)


def _declare(
    index: Index, family: _Family, shapes: Mapping[Function, Shape], declared: dict[Module, list[Declaration]]
) -> Named:
    if family.type is None:
        bases = (_declare(index, family.base, shapes, declared),) if family.base else ()
        wanted = names_for(family.members, family.users, family.own_keys, shapes)
        taken = {
            each.name for module in {f.module for f in family.users} for each in declared.get(module, ())
        }
        earlier = declared.setdefault(family.module, [])
        name = free_name(index, family.module, wanted, taken | {each.name for each in earlier})
        earlier.append(NewTypedDict(name, tuple(family.own_keys), bases))
        family.type = Named(family.module.name, name)
    return family.type
