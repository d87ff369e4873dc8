"""``typewright stubs generate``: import the modules, describe each one, check the stubs and write them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from typewright.annotator.stubgen.annotating import annotated_index
from typewright.annotator.stubgen.checking import mypy_errors, with_directives, with_ignores
from typewright.annotator.stubgen.conditions import Conditions, Environment
from typewright.annotator.stubgen.from_runtime import native_stub
from typewright.annotator.stubgen.from_source import SourceStubs
from typewright.annotator.stubgen.homes import Homes
from typewright.annotator.stubgen.incomplete import Gaps, unmarked
from typewright.annotator.stubgen.native_types import not_a_type, parse_values
from typewright.annotator.stubgen.ownership import remove_stale, write_stub
from typewright.annotator.stubgen.runtime_types import RuntimeTypes
from typewright.annotator.stubgen.targets import Target, find_targets
from typewright.annotator.stubgen.text import Names, document
from typewright.annotator.traces.model import Trace
from typewright.annotator.traces.storage import read_traces
from typewright.decorators.applied import Decorators
from typewright.index.index import Index
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding, Report, display_path
from typewright.report.text import counted
from typewright.runtime.probe import Interpreter, Runtime, inspect_modules, is_within, locate, module_names
from typewright.workspace.settings import DEFAULT_STUBS
from typewright.workspace.workspace import StrPath, Workspace, open_workspace

_NOT_A_MODULE = "does not define module export function"


def generate_stubs(
    modules: str | Iterable[str],
    *,
    output: StrPath | None = None,
    force: bool = False,
    verify: bool = True,
    trace: StrPath | Iterable[StrPath] = (),
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Write stubs for modules and their submodules. The modules are imported, in another process.

    Args:
        modules: Names as in an import, such as ``pkg.sub``.
        output: The folder to write to. Default: the ``stubs`` setting, then ``typings`` in the project.
        force: Also replace stubs that were written or edited by hand.
        verify: Run mypy on the source, and take back the types that the code contradicts.
        trace: Files that ``trace`` wrote, as further evidence for Python source.
        python: The interpreter that has the modules.
        config: A file to read ``[tool.typewright]`` from, in place of ``pyproject.toml``.

    Returns:
        The report. A stub that could not be made or written is a finding, and makes it ``incomplete``.

    Raises:
        TypewrightError: A named module cannot be imported, or a setting is wrong. No file has changed.
    """
    names = module_names(modules)
    workspace = open_workspace(config=config, python=python, stubs=output)
    folder = workspace.settings.stubs or workspace.root / DEFAULT_STUBS
    if os.path.lexists(folder) and not folder.is_dir():
        raise TypewrightError("is not a folder, so it cannot hold stubs", folder, code="cannot-write")
    parse_values(workspace.settings)
    seen = read_traces(trace)
    interpreter = locate(workspace, names)
    targets, runtime = _import(workspace, interpreter, names)
    for failure in runtime.failures.values():
        if any(is_within(name, failure.module) for name in names):
            cause = f"`{failure.module}` could not be imported by {workspace.python}: {failure.cause}"
            raise TypewrightError(cause, code="cannot-import")
    findings = list(_import_findings(runtime, targets))
    writer, stubs = _describe(workspace, interpreter, runtime, targets, findings, verify=verify, trace=seen)
    drafts = {_stub_path(name, targets, stubs): stub for name, stub in stubs.items()}
    checked, ignores = _checked(workspace, drafts, writer.homes, writer.conditions.running)
    counts, gaps = Counter(modules=len(stubs), ignores=ignores), Gaps()
    paths = {_placed(folder, draft): draft for draft in drafts}
    with workspace.cache.exclusive("stub-output"):
        for path, draft in progress.tracked("Writing", paths.items()):
            try:
                counts["written" if write_stub(path, checked[draft], force=force) else "unchanged"] += 1
                gaps.count(drafts[draft])
            except TypewrightError as error:
                findings.append(error.as_finding())
        if not _has_errors(findings):  # or else a module that seems gone may only have failed
            for name in names:
                below = _placed(folder, Path(*name.split("."), "__init__.pyi")).parent
                counts["removed"] += len(list(remove_stale(below, paths)))
    return _report(folder, counts, gaps, writer.homes, [*findings, *_lone_parts(folder, names, interpreter)])


def _import(
    workspace: Workspace, interpreter: Interpreter, names: list[str]
) -> tuple[dict[str, Target], Runtime]:
    def targets_among(imported: Collection[str]) -> dict[str, Target]:
        return {t.name: t for name in names for t in find_targets(workspace, name, interpreter, imported)}

    targets = targets_among(())
    runtime = inspect_modules(workspace, dict.fromkeys(targets))
    # A folder called `samples` that the library itself imports is a part of it after all.
    if (more := targets_among(runtime.imported)).keys() != targets.keys():
        return more, inspect_modules(workspace, dict.fromkeys(more))
    return targets, runtime


def _import_findings(runtime: Runtime, targets: Mapping[str, Target]) -> Iterator[Finding]:
    """A module with source still gets a stub; often it only needs a library that is optional."""
    for name, failure in runtime.failures.items():
        target = targets.get(name, Target(name))
        if _NOT_A_MODULE in failure.cause and not target.has_source:
            continue  # a shared library that the package loads itself
        outcome = "its stub is from the source alone" if target.has_source else "it has no stub"
        cause = f"`{name}` could not be imported, so {outcome}: {failure.cause}"
        finding = TypewrightError(cause, target.file, code="cannot-import").as_finding()
        yield replace(finding, severity="warning") if target.has_source else finding


def _describe(
    workspace: Workspace,
    interpreter: Interpreter,
    runtime: Runtime,
    targets: Mapping[str, Target],
    findings: list[Finding],
    *,
    verify: bool,
    trace: Trace | None,
) -> tuple[SourceStubs, dict[str, str]]:
    """What described the modules, and each one's stub by its name, with the causes of `Incomplete` marked."""
    written = {name: target for name, target in targets.items() if target.has_source}
    index = Index(())
    if written:
        index, unread = annotated_index(
            workspace, interpreter, list(written.values()), verify=verify, trace=trace
        )
        findings += [finding for name in written for finding in unread.get(name, ())]
    native = [module for name, module in runtime.modules.items() if name not in written]
    homes = Homes(runtime, index, native, interpreter.path, workspace.settings)
    conditions = Conditions(index, interpreter.platform)
    from_source = SourceStubs(index, Decorators(index, workspace.settings), runtime, homes, conditions)
    stubs = {module.name: native_stub(module, runtime, homes) for module in native}
    for module in progress.tracked("Describing", [each for each in index.modules if each.name in written]):
        try:
            stubs[module.name] = from_source.stub(module)
        except RecursionError:
            cause = "is nested too deeply to be read"
            findings.append(TypewrightError(cause, written[module.name].file, code="too-large").as_finding())
    return from_source, dict(sorted(stubs.items()))


def _checked(
    workspace: Workspace, drafts: Mapping[Path, str], homes: Homes, running: Environment
) -> tuple[dict[Path, str], int]:
    """The finished stubs, and how many lines they ignore. The same mypy run judges ``native-types``."""
    stubs = {path: with_directives(unmarked(stub)) for path, stub in drafts.items()}
    keys = {Path(f"_native_type_{number}.pyi"): key for number, key in enumerate(homes.configured)}
    samples = {}
    for path, key in keys.items():
        names = Names(path.stem, ())
        declaration = f"_: {RuntimeTypes(homes, names).printed(homes.configured[key])}"
        samples[path] = unmarked(document(names.imports(), [declaration]))
    errors = mypy_errors(workspace, stubs | samples, running)
    for path, key in keys.items():
        for error in errors[path]:
            if error.code != "import-untyped":
                raise not_a_type(workspace.settings, key, error.message)
    ignores = sum(len({error.line for error in errors[path]}) for path in stubs)
    return {path: with_ignores(stub, errors[path]) for path, stub in stubs.items()}, ignores


def _stub_path(name: str, targets: Mapping[str, Target], others: Iterable[str]) -> Path:
    place = Path(*name.split("."))
    is_package = name in targets and targets[name].is_package
    is_parent = is_package or any(other.startswith(f"{name}.") for other in others)
    return place / "__init__.pyi" if is_parent else place.with_suffix(".pyi")


def _placed(folder: Path, stub: Path) -> Path:
    """Where the stub goes: into a ``-stubs`` package, if the folder is one or holds one."""
    top, *rest = stub.parts
    package = f"{top.removesuffix('.pyi')}-stubs"
    home = folder if folder.name == package else folder / package
    return home.joinpath(*rest or ["__init__.pyi"]) if home is folder or home.is_dir() else folder / stub


def _lone_parts(folder: Path, names: list[str], interpreter: Interpreter) -> Iterator[Finding]:
    """mypy merges stubs with their library only beside its code, or from an installed partial package."""
    for top in sorted({name.partition(".")[0] for name in names if "." in name}):
        homes, stub = interpreter.locations[top], _placed(folder, Path(top, "__init__.pyi"))
        is_package = any((home / "__init__.py").exists() for home in homes)
        if is_package and stub.parent.name == top and stub.parent not in homes and not stub.exists():
            text = f"on `mypy_path`, stubs for a part of `{top}` may hide the rest; generate all of `{top}`"
            yield Finding(display_path(stub.parent), 1, 1, "note", "stub-partial", text)


def _has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def _report(folder: Path, counts: Counter[str], gaps: Gaps, homes: Homes, findings: list[Finding]) -> Report:
    summary = {key: counts[key] for key in ("modules", "written", "unchanged", "removed", "ignores")}
    where = "the working folder" if folder == Path.cwd() else display_path(folder)
    parts = [f"Wrote {counted(counts['written'], 'stub')} to {where}"]
    parts += [f"{counts[key]:,} {key}" for key in ("unchanged", "removed") if counts[key]]
    if counts["ignores"]:
        parts.append(f"{counted(counts['ignores'], 'line')} marked `type: ignore`")
    return Report(
        command="stubs generate",
        findings=tuple(findings),
        summary={**summary, **gaps.summary(), "output": display_path(folder)},
        summary_text="\n".join([f"{', '.join(parts)}.", *gaps.lines(homes.namesake)]),
        incomplete=_has_errors(findings),
    )
