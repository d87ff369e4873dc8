"""A stub against the running module: which names each has, and whether the stubs cover its submodules."""

from __future__ import annotations

from collections.abc import Iterator

from typewright.checks.stubs.classes import absent, compare_definition, stub_only, undeclared
from typewright.checks.stubs.declarations import Declaration
from typewright.checks.stubs.definitions import Comparison, noun
from typewright.checks.stubs.drift import Drift, Place
from typewright.index.scopes import read_module
from typewright.index.symbols import Module
from typewright.report.errors import TypewrightError
from typewright.runtime.selection import is_for_importing
from typewright.runtime.signatures import is_private
from typewright.runtime.signatures_runtime import RuntimeModule
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import read_source

# Every module has most of these, and type checkers know it.
_IMPLICIT = frozenset(
    """__all__ __annotations__ __builtins__ __cached__ __doc__ __file__ __getattr__ __loader__ __name__
    __package__ __path__ __spec__ __warningregistry__""".split()
)


def compare_module(run: Comparison, stub: Module, module: RuntimeModule) -> Iterator[Drift]:
    place = Place(module.name, stub.path)
    offered = run.stubs.offered(stub)
    run.overlap.saw(module.name, [*stub.bindings, *offered, *module.members])
    run.overlap.unchecked.update(_without_stubs(run, module))
    for name, found in offered.items():
        if name not in _IMPLICIT:
            yield from _declared(run, found, module)
    if "__getattr__" in stub.bindings:
        return
    for name in module.public_names(_source(run, module)):
        theirs = module.members[name]
        if name in offered or name in _IMPLICIT or (theirs.kind == "module" and name in module.submodules):
            continue
        if not run.index.may_be_starred(stub, name):
            yield undeclared(place.inner(name), noun(theirs))
    yield from _exports(run, place, stub, module)
    yield from _submodules(run, place, module, offered)


def _without_stubs(run: Comparison, module: RuntimeModule) -> Iterator[str]:
    is_package = module.file is not None and module.file.name.startswith("__init__.")
    folders = [path.name for path in module.file.parent.glob("*/")] if module.file and is_package else []
    children = (f"{module.name}.{name}" for name in (*module.submodules, *folders))
    return (name for name in children if run.index.tree(name) is None)


def _declared(run: Comparison, found: Declaration, module: RuntimeModule) -> Iterator[Drift]:
    name = f"{module.name}.{found.name}"
    theirs, behind = module.members.get(found.name), run.stubs.follow(found)
    place = Place(name, found.path, found.line, found.column)
    if theirs is None:
        if found.name not in module.submodules:
            yield from _not_at_run_time(run, place, found, behind or found)
    elif behind is not None and "type-only" not in behind.traits:
        yield from compare_definition(
            run, Place(name, behind.path, behind.line, behind.column), behind, theirs
        )
    elif found.kind != "alias" and "type-only" in found.traits:
        yield Drift(
            place, "warning", "stub-extra", "is marked with `@type_check_only`, but exists at run time"
        )
    else:
        run.overlap.unchecked.add(name)


def _not_at_run_time(
    run: Comparison, place: Place, found: Declaration, behind: Declaration
) -> Iterator[Drift]:
    if any(map(run.stubs.is_helper, (found, behind))):
        if found.kind == "alias" and found.traits == {"type-only"} and not is_private(found.name):
            text = "is an alias that cannot be imported at run time; make it private"
            yield Drift(place, "warning", "stub-extra", text)
        return
    run.tally.record(place.name)
    if run.stubs.is_shape(behind):
        text = "does not exist at run time; mark it with `@type_check_only`, or make it private"
        yield Drift(place, "warning", "stub-extra", text)
    else:
        yield stub_only(place) if behind.kind == "class" and is_private(found.name) else absent(place)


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
    if theirs is None or stub.has_computed_exports:
        return
    at = place.inner("__all__", run.stubs.members(stub).get("__all__"))
    # The runtime may list a name that it does not have.
    real = {name for name in theirs if name in module.members or name in module.submodules} - _IMPLICIT
    if ours is not None:
        if odd := sorted(set(ours).difference(theirs, _IMPLICIT) | real.difference(ours)):
            yield Drift(at, "error", "stub-value", f"lists {', '.join(odd)} on one side only")
    elif odd := [name for name in run.index.offered(stub) if name[0] != "_" and name not in theirs]:
        text = (
            f"is not in the stub, so `import *` gives type checkers {odd[0]}, and the program does not get it"
        )
        yield Drift(at, "warning", "stub-value", text)


def _submodules(
    run: Comparison, place: Place, module: RuntimeModule, offered: dict[str, Declaration]
) -> Iterator[Drift]:
    tree = run.index.tree(module.name)
    # Beside the code, a type checker reads the source of a module that has no stub.
    if tree is None or tree.is_partial(module.name) or (tree.is_beside_code and not module.is_native):
        return
    own_name = module.members.get("__name__")
    if not module.is_native and own_name and own_name.value != repr(module.name):
        return  # another library's module under a second name
    folder = module.file.parent if module.file else tree.base
    # A stub package is installed by itself; a project's folder is completed by the other places.
    trees = [tree] if tree.is_stub_package else run.index.trees(module.name)
    for name in module.submodules:
        is_declared = name in offered and offered[name].kind != "import"
        if name[0] == "_" or not is_for_importing(run.workspace, folder / name):
            continue
        if not is_declared and not any(any(each.below(f"{module.name}.{name}")) for each in trees):
            text = "is a module at run time, but has no stub; add one, or write `partial` in `py.typed`"
            yield Drift(place.inner(name), "error", "stub-missing", text)
