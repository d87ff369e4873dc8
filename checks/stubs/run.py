"""``typewright stubs check``: find the stubs, import their modules, and report where the two differ."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from typewright.checks.stubs.allowlist import Allowlist, update
from typewright.checks.stubs.classes import absent
from typewright.checks.stubs.definitions import Comparison, Run
from typewright.checks.stubs.drift import Drift, Place, by_cause
from typewright.checks.stubs.locating import stub_folders, stub_trees, stubbed_modules
from typewright.checks.stubs.modules import compare_module
from typewright.checks.stubs.stub_index import StubIndex
from typewright.index.symbols import Module
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.runtime.probe import ImportFailure, inspect_modules, is_within, locate, module_names
from typewright.runtime.signatures import is_private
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
        stubs: The folder of the stubs. Default: wherever the project's type checkers look.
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
    places = _find_stubs(workspace, names)
    wanted: dict[str, list[str]] = {}
    for index, stubs_there in places:
        for name, stub in stubs_there.items():
            wanted.setdefault(name, []).extend(index.offered(stub))
    run = Run(workspace, inspect_modules(workspace, wanted))
    drifts: list[Drift] = []
    failed: dict[str, Finding] = {}
    for index, stubs_there in places:
        comparison = Comparison(run, index)
        for name, stub in progress.tracked("Comparing", stubs_there.items()):
            failure = run.runtime.failure(name)
            if failure is None:
                drifts += compare_module(comparison, stub, run.runtime.modules[name])
            elif any(is_within(asked, failure.module) for asked in names):
                failed.setdefault(failure.module, _import_finding(failure, stub))
            elif failure.is_absent:
                drifts += _stub_without_module(comparison, name, stub)
            elif allowed.skips(failure.module):
                run.counts["skipped"] += 1
            else:
                failed.setdefault(failure.module, _import_finding(failure, stub))
        failed |= {name: error.as_finding() for name, error in index.unread.items()}
    homes = {stub.path: name for _, stubs_there in places for name, stub in stubs_there.items()}
    reported = _unexcused(run, _same_under_several_names(drifts, homes), allowed)
    run.counts["stubtest_only"] = allowed.keep_for_stubtest(run.overlap, names, wanted)
    unused = list(allowed.unused(names, failed))
    if update_allowlist:
        stale = [each for each in unused if each.severity == "error" and each.path == display_path(lists[0])]
        added = {drift.place.name for _, effects in reported for drift in effects}
        update(lists[0], added, stale)
        run.counts.update(allowed=len(reported), added=len(added), removed=len(stale))
        reported, unused = [], [each for each in unused if each not in stale]
    findings = [*(drift.as_finding() for drift, _ in reported), *failed.values(), *unused]
    return _report(run, findings, lists[0] if update_allowlist else None, incomplete=bool(failed))


def _find_stubs(workspace: Workspace, names: list[str]) -> list[tuple[StubIndex, dict[str, Module]]]:
    """The stubs of each place, with an index in which that place comes first.

    Checkers disagree on which of a module's stubs wins, so all of them are checked.
    """
    given = workspace.settings.stubs
    if given is not None and not given.is_dir():
        raise TypewrightError("no such folder of stubs", given)
    interpreter = locate(workspace, names)
    folders: list[Path | None] = [given] if given else [None, *stub_folders(workspace)]
    tops = interpreter.locations
    places = [{top: stub_trees(top, interpreter, folder) for top in tops} for folder in folders]
    everywhere = {top: [tree for place in places for tree in place[top]] for top in tops}
    found = []
    taken: set[str] = set()
    unstubbed = dict.fromkeys(names)
    for place in places:
        trees = {top: list(dict.fromkeys([*place[top], *everywhere[top]])) for top in tops}
        index = StubIndex(trees, interpreter, workspace.python)
        paths: dict[str, Path] = {}
        for name in names:
            if below := stubbed_modules(place[name.partition(".")[0]], name):
                paths |= below
                unstubbed.pop(name, None)
        fresh = sorted(name for name, path in paths.items() if os.path.realpath(path) not in taken)
        taken.update(map(os.path.realpath, paths.values()))
        stubs = {name: index.stub(name) for name in progress.tracked("Reading stubs", fresh)}
        if fresh:
            found.append((index, {name: stub for name, stub in stubs.items() if stub}))
    for name in unstubbed:
        top = name.partition(".")[0]
        if given is None and not tops[top]:
            raise TypewrightError(f"{workspace.python} has no module `{top}`; choose another with --python")
        usual = f"beside it, in `{top}-stubs`, in typings or on a type checker's path; try --stubs"
        raise TypewrightError(
            f"found no stubs for `{name}` {f'in {display_path(given)}' if given else usual}"
        )
    return found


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


def _same_under_several_names(drifts: list[Drift], homes: dict[Path, str]) -> Iterable[list[Drift]]:
    """A definition that several modules export is reported under the name that its own stub gives it."""
    groups: dict[object, list[Drift]] = {}
    for drift in sorted(drifts, key=lambda d: -d.place.name.startswith(f"{homes.get(d.place.path)}.")):
        at = drift.place
        key = at.path, at.line, at.column, at.name.rpartition(".")[2], drift.text
        groups.setdefault(key, []).append(drift)
    return groups.values()


def _unexcused(
    run: Run, groups: Iterable[list[Drift]], allowed: Allowlist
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


def _report(run: Run, findings: list[Finding], updated: Path | None, *, incomplete: bool) -> Report:
    summary = {
        "modules": len(run.runtime.modules),
        "modules_skipped": run.counts["skipped"],
        "definitions": len(run.tally.definitions),
        "not_verifiable": len(run.tally.unverified),
        "allowed": run.counts["allowed"],
        "stubtest_only": run.counts["stubtest_only"],
        "errors": sum(finding.severity == "error" for finding in findings),
        "warnings": sum(finding.severity == "warning" for finding in findings),
    }
    outcome = [counted(summary["errors"], "error"), counted(summary["warnings"], "warning")]
    if summary["allowed"]:
        outcome.append(f"{summary['allowed']:,} allowed")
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
        summary={**summary, "not_compared": {cause.name: n for cause, n in run.tally.by_cause().items()}},
        summary_text="\n".join([f"Checked {checked}: {', '.join(outcome)}.{changes}", *run.tally.lines()]),
        incomplete=incomplete,
    )
