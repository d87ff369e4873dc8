"""``typewright stubs check``: find the stubs, import their modules, and report where the two differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from typewright.checks.stubs.allowlist import Allowlist
from typewright.checks.stubs.classes import absent
from typewright.checks.stubs.definitions import Comparison
from typewright.checks.stubs.drift import Drift, Place
from typewright.checks.stubs.locating import stub_trees
from typewright.checks.stubs.modules import compare_module
from typewright.checks.stubs.stub_index import StubIndex
from typewright.index.symbols import Module
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.runtime.probe import ImportFailure, inspect_modules, is_within, locate, module_names
from typewright.runtime.signatures import is_private
from typewright.workspace.settings import DEFAULT_STUBS
from typewright.workspace.workspace import StrPath, Workspace, open_workspace


def check_stubs(
    modules: str | Iterable[str],
    *,
    stubs: StrPath | None = None,
    allowlist: StrPath | None = None,
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Compare the stubs of modules, and of their submodules, with the running code.

    The modules are imported, in another process.

    Args:
        modules: Names as in an import, such as ``pkg.sub``.
        stubs: The folder of the stubs. Default: a ``-stubs`` package, beside each module, then ``typings``.
        allowlist: A file of qualified names whose differences are accepted.
        python: The interpreter that has the modules.
        config: A file to read ``[tool.typewright]`` from, in place of ``pyproject.toml``.

    Raises:
        TypewrightError: A module has no stubs, or a setting or the allowlist is wrong.
    """
    names = module_names(modules)
    workspace = open_workspace(config=config, python=python, stubs=stubs, allowlist=allowlist)
    allowed = Allowlist.read(workspace.settings.allowlist) if workspace.settings.allowlist else Allowlist()
    index, found = _find_stubs(workspace, names)
    wanted = {name: list(index.offered(stub)) for name, stub in found.items()}
    run = Comparison(index, inspect_modules(workspace, wanted))
    drifts: list[Drift] = []
    failed: dict[str, Finding] = {}
    for name, stub in progress.tracked("Comparing", found.items()):
        failure = run.runtime.failure(name)
        if failure is None:
            drifts += compare_module(run, stub, run.runtime.modules[name])
        elif any(is_within(asked, failure.module) for asked in names):
            failed.setdefault(failure.module, _import_finding(failure, stub))
        elif failure.is_absent:
            drifts += _stub_without_module(run, name, stub)
        elif allowed.lists(failure.module):
            run.counts["skipped"] += 1
        else:
            failed.setdefault(failure.module, _import_finding(failure, stub))
    failed |= {name: error.as_finding() for name, error in index.unread.items()}
    drifts = _once_each(drifts, found)
    kept = [drift.as_finding() for drift in drifts if not allowed.allows(drift.place.name)]
    run.counts["allowed"] = len(drifts) - len(kept)
    return _report(run, [*kept, *failed.values(), *allowed.unused(names, failed)], incomplete=bool(failed))


def _find_stubs(workspace: Workspace, names: list[str]) -> tuple[StubIndex, dict[str, Module]]:
    folder = workspace.settings.stubs
    if folder is not None and not folder.is_dir():
        raise TypewrightError("no such folder of stubs", folder)
    interpreter = locate(workspace, names)
    trees = {top: stub_trees(top, interpreter, folder) for top in interpreter.locations}
    for top, places in trees.items() if folder is None else ():
        if not any(any(tree.below(top)) for tree in places):  # then where `generate` writes by default
            places += stub_trees(top, interpreter, workspace.root / DEFAULT_STUBS)
    index = StubIndex(trees, interpreter.platform)
    modules: set[str] = set()
    for name in names:
        top = name.partition(".")[0]
        below = next((found for tree in trees[top] if (found := dict(tree.below(name)))), None)
        if below is None and folder is None and not interpreter.locations[top]:
            raise TypewrightError(f"{workspace.python} has no module `{top}`; choose another with --python")
        if below is None:
            where = (
                f"in {display_path(folder)}"
                if folder
                else f"beside it, in `{top}-stubs` or in {DEFAULT_STUBS}; try --stubs"
            )
            raise TypewrightError(f"found no stubs for `{name}` {where}")
        modules.update(below)
    stubs = {name: index.stub(name) for name in progress.tracked("Reading stubs", sorted(modules))}
    return index, {name: stub for name, stub in stubs.items() if stub}


def _import_finding(failure: ImportFailure, stub: Module) -> Finding:
    cause = f"`{failure.module}` could not be imported, so it was not checked: {failure.cause}"
    return TypewrightError(cause, stub.path, code="cannot-import").as_finding()


def _stub_without_module(run: Comparison, name: str, stub: Module) -> Iterator[Drift]:
    """A private module may exist only to hold helpers for the other stubs."""
    helpers = (
        run.stubs.is_helper(each) or run.stubs.is_shape(each) for each in run.stubs.offered(stub).values()
    )
    if not any(map(is_private, name.split("."))) or not all(helpers):
        yield absent(Place(name, stub.path))


def _once_each(drifts: list[Drift], stubs: dict[str, Module]) -> list[Drift]:
    """A definition that several modules export is reported under the name that its own stub gives it."""
    homes = {stub.path: name for name, stub in stubs.items()}
    unique: dict[object, Drift] = {}
    for drift in sorted(drifts, key=lambda d: -d.place.name.startswith(f"{homes.get(d.place.path)}.")):
        at = drift.place
        unique.setdefault((at.path, at.line, at.column, at.name.rpartition(".")[2], drift.text), drift)
    return list(unique.values())


def _report(run: Comparison, findings: list[Finding], *, incomplete: bool) -> Report:
    summary = {
        "modules": len(run.runtime.modules),
        "modules_skipped": run.counts["skipped"],
        "definitions": run.counts["definitions"],
        "not_verifiable": run.counts["not_verifiable"],
        "allowed": run.counts["allowed"],
        "errors": sum(finding.severity == "error" for finding in findings),
        "warnings": sum(finding.severity == "warning" for finding in findings),
    }
    outcome = [counted(summary["errors"], "error"), counted(summary["warnings"], "warning")]
    outcome += [f"{summary[k]:,} {k.replace('_', ' ')}" for k in ("not_verifiable", "allowed") if summary[k]]
    if skipped := summary["modules_skipped"]:
        outcome.append(f"{counted(skipped, 'module')} skipped")
    checked = f"{counted(summary['definitions'], 'definition')} in {counted(summary['modules'], 'module')}"
    return Report(
        command="stubs check",
        findings=tuple(findings),
        summary=summary,
        summary_text=f"Checked {checked}: {', '.join(outcome)}.",
        incomplete=incomplete,
    )
