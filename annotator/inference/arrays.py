"""The modules in which an unknown value may be an array, for which ``x > 0`` is another array."""

from __future__ import annotations

import ast

from typewright.index.index import Index
from typewright.index.symbols import Class, Function, Module

_ARRAY_PACKAGES = frozenset(
    "cupy jax numpy pandas polars scipy sqlalchemy sympy tensorflow torch xarray".split()
)


def modules_with_arrays(index: Index) -> set[Module]:
    """Those that import an array package or define such a class, and those that import one of them."""
    importers: dict[str, list[Module]] = {}
    found = []
    for module in (*index.modules, *index.context):
        # We add imports for checkers, and a second run must see the same.
        imports = [each for each in module.imports if not each.for_checking_only]
        origins = {*(each.origin for each in imports), *module.star_imports}
        for origin in (*origins, *(f"{each.origin}.{each.attribute}" for each in imports if each.attribute)):
            importers.setdefault(origin, []).append(module)
        has_package = any(origin.partition(".")[0] in _ARRAY_PACKAGES for origin in origins)
        if has_package or any(_compares_to_an_object(index, each) for each in module.functions):
            found.append(module)
    seen = set(found)
    for module in found:  # grows as it goes
        fresh = [each for each in dict.fromkeys(importers.get(module.name, ())) if each not in seen]
        seen.update(fresh)
        found += fresh
    return seen


def _compares_to_an_object(index: Index, method: Function) -> bool:
    """As a query builder's ``__lt__`` does."""
    returns = method.body.returns if method.name in ("__lt__", "__eq__") else ()
    calls = (each.value for each in returns if isinstance(each.value, ast.Call))
    made = (index.resolve(method, call.func) for call in calls)
    return any(isinstance(each, Class) and not each.module.is_stdlib for each in made)
