"""A stub against the running module: which names each has, and whether the stubs cover its submodules."""

from __future__ import annotations

from collections.abc import Iterator

from typewright.checks.stubs.classes import absent, compare_definition, undeclared
from typewright.checks.stubs.declarations import Declaration
from typewright.checks.stubs.definitions import Comparison, noun
from typewright.checks.stubs.drift import Drift, Place
from typewright.index.scopes import read_module
from typewright.index.symbols import Module
from typewright.report.errors import TypewrightError
from typewright.runtime.signatures import is_library_module
from typewright.runtime.signatures_runtime import RuntimeModule
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import read_source

_NEED_NOT_EXIST = frozenset({"__all__", "__getattr__", "__path__"})


def compare_module(run: Comparison, stub: Module, module: RuntimeModule) -> Iterator[Drift]:
    place = Place(module.name, stub.path)
    offered = run.stubs.offered(stub)
    for name, found in offered.items():
        if name not in _NEED_NOT_EXIST:
            yield from _declared(run, found, module)
    if "__getattr__" in stub.bindings:
        return
    source = _source(run, module)
    may_be_starred = run.index.has_unknown_stars(stub)
    for name in module.public_names(source):
        theirs = module.members[name]
        if name in offered or (theirs.kind == "module" and name in module.submodules):
            continue
        is_own = theirs.home == module.name or (source is not None and name in source.bindings)
        if is_own or not may_be_starred:
            yield undeclared(place.inner(name), noun(theirs))
    yield from _exports(run, place, stub, module)
    yield from _submodules(run, place, module, offered)


def _declared(run: Comparison, found: Declaration, module: RuntimeModule) -> Iterator[Drift]:
    name = f"{module.name}.{found.name}"
    theirs, behind = module.members.get(found.name), run.stubs.follow(found)
    if theirs is not None:
        if behind is not None and "type-only" not in found.traits:
            yield from compare_definition(
                run, Place(name, behind.path, behind.line, behind.column), behind, theirs
            )
        return
    if found.name in module.submodules or any(map(run.stubs.is_helper, (found, behind or found))):
        return
    run.counts["definitions"] += 1
    place = Place(name, found.path, found.line, found.column)
    if run.stubs.is_shape(behind or found):
        text = "does not exist at run time; mark it with `@type_check_only`, or make it private"
        yield Drift(place, "warning", "stub-extra", text)
    else:
        yield absent(place)


def _source(run: Comparison, module: RuntimeModule) -> Module | None:
    if module.file is None or module.file.suffix != ".py":
        return None
    try:
        location = ModuleLocation(module.name, module.file.parent, module.file.stem == "__init__")
        return read_module(read_source(module.file), location, platform=run.index.platform)
    except TypewrightError:  # written for a newer Python than ours: the runtime alone must do
        return None


def _exports(run: Comparison, place: Place, stub: Module, module: RuntimeModule) -> Iterator[Drift]:
    ours, theirs = stub.exports, module.exported
    if ours is None or theirs is None or stub.has_computed_exports:
        return
    # The runtime may list a name that it does not have.
    real = {name for name in theirs if name in module.members or name in module.submodules}
    if odd := sorted(set(ours).difference(theirs) | real.difference(ours)):
        at = place.inner("__all__", run.stubs.members(stub).get("__all__"))
        yield Drift(at, "warning", "stub-value", f"lists {', '.join(odd)} on one side only")


def _submodules(
    run: Comparison, place: Place, module: RuntimeModule, offered: dict[str, Declaration]
) -> Iterator[Drift]:
    tree = run.index.tree(module.name)
    # Beside the code, a type checker reads the source of a module that has no stub.
    if tree is None or tree.is_partial(module.name) or (tree.is_beside_code and not module.is_native):
        return
    for name in filter(is_library_module, module.submodules):
        is_declared = name in offered and offered[name].kind != "import"
        if name[0] != "_" and not is_declared and not any(tree.below(f"{module.name}.{name}")):
            text = "is a module at run time, but has no stub; add one, or write `partial` in `py.typed`"
            yield Drift(place.inner(name), "error", "stub-missing", text)
