"""``typewright stubs check``: find the stubs, import their modules, and report where the two differ."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from typewright.checks.stubs.allowlist import Allowlist, update
from typewright.checks.stubs.classes import absent
from typewright.checks.stubs.definitions import Comparison
from typewright.checks.stubs.drift import Drift, Place, by_cause
from typewright.checks.stubs.locating import stub_trees, stubbed_modules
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
from typewright.workspace.workspace import StrPath, Workspace, as_list, open_workspace


def check_stubs(
    modules: str | Iterable[str],
    *,
    stubs: StrPath | None = None,
    allowlist: StrPath | Iterable[StrPath] | None = None,
    update_allowlist: bool = False,
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Compare the stubs of modules, and of their submodules, with the running code.

    The modules are imported, in another process.

    Args:
        modules: Names as in an import, such as ``pkg.sub``.
        stubs: The folder of the stubs. Default: a ``-stubs`` package, beside each module, then ``typings``.
        allowlist: A file of qualified names whose differences are accepted, or several such files.
        update_allowlist: Record today's differences in the first allowlist, and drop its stale entries.
        python: The interpreter that has the modules.
        config: A file to read ``[tool.typewright]`` from, in place of ``pyproject.toml``.

    Raises:
        TypewrightError: A module has no stubs, or a setting or the allowlist is wrong.
    """
    names = module_names(modules)
    workspace = open_workspace(config=config, python=python, stubs=stubs)
    given = as_list(allowlist or workspace.settings.allowlist or ())
    lists = list(dict.fromkeys(Path(os.path.abspath(path)) for path in given))
    if update_allowlist and not lists:
        raise TypewrightError("--update-allowlist needs a file: pass --allowlist, or set `allowlist`")
    is_new = update_allowlist and not os.path.lexists(lists[0])
    allowed = Allowlist.read(*lists[is_new:])
    index, found = _find_stubs(workspace, names)
    wanted = {name: list(index.offered(stub)) for name, stub in found.items()}
    run = Comparison(workspace, index, inspect_modules(workspace, wanted))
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
        elif allowed.skips(failure.module):
            run.counts["skipped"] += 1
        else:
            failed.setdefault(failure.module, _import_finding(failure, stub))
    failed |= {name: error.as_finding() for name, error in index.unread.items()}
    reported = _unexcused(run, _same_under_several_names(drifts, found), allowed)
    run.counts["stubtest_only"] = allowed.keep_for_stubtest(run.overlap, names, found)
    unused = list(allowed.unused(names, failed))
    if update_allowlist:
        stale = [each for each in unused if each.severity == "error" and each.path == display_path(lists[0])]
        added = {drift.place.name for _, effects in reported for drift in effects}
        update(lists[0], added, stale)
        run.counts.update(allowed=len(reported), added=len(added), removed=len(stale))
        reported, unused = [], [each for each in unused if each not in stale]
    findings = [*(drift.as_finding() for drift, _ in reported), *failed.values(), *unused]
    return _report(run, findings, lists[0] if update_allowlist else None, incomplete=bool(failed))


def _find_stubs(workspace: Workspace, names: list[str]) -> tuple[StubIndex, dict[str, Module]]:
    folder = workspace.settings.stubs
    if folder is not None and not folder.is_dir():
        raise TypewrightError("no such folder of stubs", folder)
    interpreter = locate(workspace, names)
    trees = {top: stub_trees(top, interpreter, folder) for top in interpreter.locations}
    for top, places in trees.items() if folder is None else ():
        if not any(any(tree.below(top)) for tree in places):  # then where `generate` writes by default
            places += stub_trees(top, interpreter, workspace.root / DEFAULT_STUBS)
    index = StubIndex(trees, interpreter, workspace.python)
    modules: set[str] = set()
    for name in names:
        top = name.partition(".")[0]
        below = stubbed_modules(trees[top], name)
        if not below and folder is None and not interpreter.locations[top]:
            raise TypewrightError(f"{workspace.python} has no module `{top}`; choose another with --python")
        if not below:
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
    """A private module may exist only to hold helpers, or definitions that another stub exports."""
    offered = run.stubs.offered(stub).values()
    is_part = run.index.is_imported(name) or all(
        run.stubs.is_helper(d) or run.stubs.is_shape(d) for d in offered
    )
    if any(map(is_private, name.split("."))) and is_part:
        run.overlap.unchecked.add(name)
    else:
        yield absent(Place(name, stub.path))


def _same_under_several_names(drifts: list[Drift], stubs: dict[str, Module]) -> Iterable[list[Drift]]:
    """A definition that several modules export is reported under the name that its own stub gives it."""
    homes = {stub.path: name for name, stub in stubs.items()}
    groups: dict[object, list[Drift]] = {}
    for drift in sorted(drifts, key=lambda d: -d.place.name.startswith(f"{homes.get(d.place.path)}.")):
        at = drift.place
        key = at.path, at.line, at.column, at.name.rpartition(".")[2], drift.text
        groups.setdefault(key, []).append(drift)
    return groups.values()


def _unexcused(
    run: Comparison, groups: Iterable[list[Drift]], allowed: Allowlist
) -> list[tuple[Drift, list[Drift]]]:
    """What the allowlist leaves to report, each with the drifts that it stands for."""

    def is_allowed(drifts: list[Drift]) -> bool:
        # stubtest may blame the other half of a constructor.
        halves = (
            re.sub(r"\.__(init|new)__$", f".__{h}__", d.place.name) for d in drifts for h in ("init", "new")
        )
        is_listed = sum(map(allowed.allows, set(halves))) > 0  # every entry that matches counts as used
        run.counts["allowed"] += is_listed
        return is_listed

    left = [group[0] for group in groups if not is_allowed(group)]
    return [
        (drift, effects) for drift, effects in by_cause(left) if drift in effects or not is_allowed([drift])
    ]


def _report(run: Comparison, findings: list[Finding], updated: Path | None, *, incomplete: bool) -> Report:
    summary = {
        "modules": len(run.runtime.modules),
        "modules_skipped": run.counts["skipped"],
        "definitions": run.counts["definitions"],
        "not_verifiable": run.counts["not_verifiable"],
        "allowed": run.counts["allowed"],
        "stubtest_only": run.counts["stubtest_only"],
        "errors": sum(finding.severity == "error" for finding in findings),
        "warnings": sum(finding.severity == "warning" for finding in findings),
    }
    outcome = [counted(summary["errors"], "error"), counted(summary["warnings"], "warning")]
    outcome += [f"{summary[k]:,} {k.replace('_', ' ')}" for k in ("not_verifiable", "allowed") if summary[k]]
    if skipped := summary["modules_skipped"]:
        outcome.append(f"{counted(skipped, 'module')} skipped")
    if kept := summary["stubtest_only"]:
        outcome.append(f"{kept:,} listed only for stubtest")
    changes = ""
    if updated is not None:
        summary |= {key: run.counts[key] for key in ("added", "removed")}
        changes = f" {display_path(updated)}: {summary['added']:,} added, {summary['removed']:,} removed."
    checked = f"{counted(summary['definitions'], 'definition')} in {counted(summary['modules'], 'module')}"
    return Report(
        command="stubs check",
        findings=tuple(findings),
        summary=summary,
        summary_text=f"Checked {checked}: {', '.join(outcome)}.{changes}",
        incomplete=incomplete,
    )
