"""``annotate`` from end to end: index, plan, render, verify, check and write."""

from __future__ import annotations

import contextlib
import dataclasses
import graphlib
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from typewright.annotator.evidence.sources import EVIDENCE_NAMES
from typewright.annotator.model.corrections import Corrections
from typewright.annotator.model.plan import slots_of
from typewright.annotator.model.verification import Verification
from typewright.annotator.outcome import Outcome
from typewright.annotator.release.checklist import Release
from typewright.annotator.release.completing import CompletingPlanner
from typewright.annotator.render.equivalence import require_equivalent
from typewright.annotator.render.renderer import Rendered, Renderer
from typewright.annotator.safety.newer_syntax import refuse_newer_syntax
from typewright.annotator.safety.readers import OffLimits
from typewright.annotator.solve.eligibility import READ
from typewright.annotator.solve.planner import Planner
from typewright.annotator.solve.selection import Selection, split_names
from typewright.annotator.summary import report_of
from typewright.annotator.traces.model import Trace
from typewright.annotator.traces.observations import Observations
from typewright.annotator.traces.refutation import refuted_annotations
from typewright.annotator.traces.storage import read_traces
from typewright.index.index import build_index
from typewright.index.symbols import Module
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Report
from typewright.workspace.changes import changes_since
from typewright.workspace.collector import collector_paused
from typewright.workspace.files import find_files
from typewright.workspace.settings import BodyErrors, ConfidenceName, nearest_name
from typewright.workspace.source import Source
from typewright.workspace.workspace import StrPath, Workspace, as_list, open_workspace
from typewright.workspace.writing import write_file


@dataclass(frozen=True)
class _Request:
    verify: bool = True
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    from_stubs: Path | None = None
    sync_kwargs: bool = False
    complete: bool = False
    trace: Trace | None = None
    revise: bool = False
    is_for_stubs: bool = False
    selection: Selection = field(default_factory=Selection)


def annotate(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    check: bool = False,
    diff: bool = False,
    explain: bool = False,
    public_only: bool | None = None,
    verify: bool = True,
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    confidence: ConfidenceName | None = None,
    variables: bool | None = None,
    body_errors: BodyErrors | None = None,
    from_stubs: StrPath | None = None,
    sync_kwargs: bool = False,
    complete: bool = False,
    trace: StrPath | Iterable[StrPath] = (),
    revise: bool = False,
    since: str | None = None,
    context: StrPath | Iterable[StrPath] = (),
    python: StrPath | None = None,
    config: StrPath | None = None,
) -> Report:
    """Add type annotations to the Python files in the paths. Arguments left as None follow the settings.

    Args:
        paths: Files or folders; by default the working folder. ``FILE::name`` is one function or class.
        check: Write nothing, and fail if there is something to add.
        diff: Write nothing, and put the changes in the report's ``diff``.
        explain: Add a note for each slot that was bare, with the reason for its type or for having none.
        public_only: Leave private functions bare.
        verify: Run mypy before any write, and take back the types that the code contradicts.
        only: Use only these sources of evidence.
        skip: Do not use these sources of evidence.
        confidence: The least confidence that a type must have to be written.
        variables: Annotate the variables and attributes whose first value would mislead a checker.
        body_errors: What to do about new errors that contradict no annotation.
        from_stubs: A folder of ``.pyi`` files whose signatures are merged in.
        sync_kwargs: Add the missing keys to the TypedDicts that already describe a ``**kwargs``.
        complete: Write ``Any`` where no type is known, make re-exports explicit, and add ``py.typed``.
        trace: Files that ``trace`` wrote. What they saw is evidence, and existing annotations must fit it.
        revise: Also change existing types: replace ``Any``, widen what is refuted, convert type comments.
        since: A git revision. Only the definitions that have changed since are edited.
        context: Code that uses the project. It is read as callers and verified, but never edited.
        python: The project's interpreter.
        config: A file with ``[tool.typewright]``, in place of the nearest ``pyproject.toml``.

    Returns:
        The report. A file that cannot be read or written is a finding, and makes it ``incomplete``.

    Raises:
        TypewrightError: The run could not start or be verified. No file has changed.
    """
    paths, names = split_names(paths)
    workspace = open_workspace(
        paths,
        config=config,
        python=python,
        public_only=public_only,
        confidence=confidence,
        variables=variables,
        body_errors=body_errors,
    )
    dependents = tuple(Path(os.path.abspath(path)) for path in as_list(context))
    workspace = dataclasses.replace(workspace, dependents=dependents)
    request = _Request(
        verify,
        _evidence(only),
        _evidence(skip),
        _stub_folder(from_stubs),
        sync_kwargs,
        complete,
        read_traces(trace),
        revise,
    )
    writes = not (check or diff)
    # A second run waits, and then starts from what the first one wrote.
    with workspace.cache.exclusive("annotate") if writes else contextlib.nullcontext(), collector_paused():
        changes = None if since is None else changes_since(since, workspace.root)
        outcome = _prepared(workspace, dataclasses.replace(request, selection=Selection(names, changes)))
        outcome = _written(outcome) if writes else outcome
        report = report_of(outcome, check=check, diff=diff, explain=explain)
        report = _with_verifier(report, workspace) if verify else report
        return Release(workspace, outcome).finished(report, check=check, diff=diff) if complete else report


def _with_verifier(report: Report, workspace: Workspace) -> Report:
    from typewright.checkers.mypy.run import Mypy  # a run without verification starts sooner
    from typewright.checkers.protocol import with_environment

    return with_environment(report, workspace, Mypy(workspace).tool)


def annotated_sources(
    workspace: Workspace, *, verify: bool = True, trace: Trace | None = None
) -> dict[Path, Source]:
    """Each readable module in the workspace's paths, as ``annotate`` would leave it. Nothing is written."""
    with collector_paused():
        outcome = _prepared(workspace, _Request(verify, trace=trace, is_for_stubs=True))
    return {module.path: outcome.changes.get(module, module).source for module in outcome.targets}


def _evidence(names: Iterable[str], file: Path | None = None) -> tuple[str, ...]:
    found = (names,) if isinstance(names, str) else tuple(names)
    for name in found:
        if name not in EVIDENCE_NAMES:
            cause = f"unknown evidence `{name}`; the nearest is `{nearest_name(name, EVIDENCE_NAMES)}`"
            raise TypewrightError(f"{cause}, of {', '.join(EVIDENCE_NAMES)}", file, code="settings")
    return found


def _stub_folder(given: StrPath | None) -> Path | None:
    folder = None if given is None else Path(os.path.abspath(given))
    if folder is not None and not folder.is_dir():
        raise TypewrightError("no such folder of stubs", folder)
    return folder


def _prepared(workspace: Workspace, request: _Request) -> Outcome:
    _evidence(workspace.settings.skip_evidence, workspace.settings.file)
    files = find_files(workspace, (".py",))
    index = build_index(workspace, files, installed_types=True, context=True)
    if not request.is_for_stubs:  # nothing reads a stub's annotations at run time
        refuse_newer_syntax([*index.failures, *index.context_failures], workspace.python)
    selection = request.selection
    targets = selection.narrowed(index.by_path[path] for path in files if path in index.by_path)
    wanted = set(filter(selection.has_file, files))
    failures = [error for error in index.failures if error.path in wanted]
    # A bad file elsewhere in the package hides evidence and callers, but stops no part of the job.
    findings = [
        dataclasses.replace(error.as_finding(), severity="warning")
        for error in index.failures
        if error.path not in wanted
    ]
    observations = Observations(index, request.trace) if request.trace else None
    off_limits = OffLimits(index, workspace)
    renderer = Renderer(index, workspace, off_limits)

    def make_planner() -> Planner:
        if 2 * len(targets) > len(index.modules):
            index.mentions.read_everything()
        return (CompletingPlanner if request.complete else Planner)(
            index,
            workspace,
            targets,
            only=request.only,
            skip=request.skip,
            from_stubs=request.from_stubs,
            sync_kwargs=request.sync_kwargs,
            can_spell=renderer.can_spell,
            can_annotate=renderer.can_annotate,
            can_overload=renderer.can_overload,
            generic_obstacle=renderer.generic_obstacle,
            off_limits=off_limits,
            observations=observations,
            selection=selection,
            revise=request.revise,
            is_last_run=request.is_for_stubs,
            can_convert=renderer.can_convert,
        )

    # Most commits that a hook sees have nothing to add, and then need neither mypy nor a search for readers.
    slots = (slot for m in targets for f in m.functions if selection.has(f) for slot in slots_of(f))
    is_idle = not (selection.is_everything or request.revise or request.complete or request.sync_kwargs)
    is_idle = is_idle and all(slot.annotation or not selection.has_slot(slot) for slot in slots)
    verification = Verification()
    if request.verify and targets and not is_idle:
        from typewright.annotator.verify.verifier import Verifier  # a run without it starts sooner

        with Verifier(workspace, index, targets) as verifier:
            planner = make_planner()
            verified = verifier.verify(planner, renderer)
        plan, verification = verified.plan, verified
        rendered = _checked(
            verified.rendered.__getitem__, [m for m in targets if m in verified.rendered], failures
        )
    else:
        planner = make_planner()
        plan = planner.plan(Corrections())
        while planner.solver.adopt(plan.variables):
            plan = planner.plan(Corrections())
        edits = plan.edits()
        rendered = _checked(
            lambda m: renderer.render(m, edits[m], edits), [m for m in targets if m in edits], failures
        )
    if observations:
        functions = (f for m in targets for f in m.functions if selection.has(f))
        revised = {slot for slot in plan.decisions if slot.function.module in rendered}
        findings += refuted_annotations(observations, functions, revised)
    return Outcome(
        index=index,
        inference=planner.knowledge,
        targets=targets,
        selection=selection,
        plan=plan,
        changes={module: each for module, each in rendered.items() if each.is_changed},
        skipped=frozenset(slot for each in rendered.values() for slot in each.skipped),
        findings=[
            *findings,
            *planner.findings(plan),
            *(() if is_idle else off_limits.findings(targets)),
            *(renderer.warnings() if rendered else ()),
        ],
        verification=verification,
        is_verified=request.verify,
        failures=failures,
        observations=observations,
        has_tests=any(each.name.startswith("test") for module in index.context for each in module.functions),
        unresolved=planner.unresolved_names(),
        readers=off_limits.costs(slot.function for slot, why in plan.bare.items() if why.kind == READ),
    )


def _checked(
    render: Callable[[Module], Rendered], modules: Sequence[Module], failures: list[TypewrightError]
) -> dict[Module, Rendered]:
    """Each module's new text, once it is shown to be the same program."""
    checked = {}
    for module in progress.tracked("Comparing programs", modules):
        try:
            rendered = render(module)
            if rendered.is_changed:
                require_equivalent(
                    module, rendered.source, rendered.extended, rendered.replaced, rendered.dropped
                )
            checked[module] = rendered
        except TypewrightError as error:
            failures.append(error)
    for module, rendered in _in_writing_order(checked).items():
        if unmet := _unmet(rendered, checked):
            failures.append(unmet)
            del checked[module]
    return checked


def _in_writing_order(changes: Mapping[Module, Rendered]) -> dict[Module, Rendered]:
    """Each after those that it needs, so that the program runs wherever the writing stops."""
    needs = {module: sorted(each.requires, key=lambda m: m.name) for module, each in changes.items()}
    return {m: changes[m] for m in graphlib.TopologicalSorter(needs).static_order() if m in changes}


def _unmet(rendered: Rendered, done: Collection[Module]) -> TypewrightError | None:
    missing = min((each.name for each in rendered.requires if each not in done), default="")
    cause = f"left as it was: it would need the changes to `{missing}`"
    return TypewrightError(cause, rendered.source.path, code="cannot-write") if missing else None


def _written(outcome: Outcome) -> Outcome:
    changes: dict[Module, Rendered] = {}
    failures = list(outcome.failures)
    for module, rendered in progress.tracked("Writing", _in_writing_order(outcome.changes).items()):
        try:
            if unmet := _unmet(rendered, changes):
                raise unmet
            write_file(module.path, rendered.source.data, expected=module.source.data)
        except TypewrightError as error:
            failures.append(error)
        else:
            changes[module] = rendered
    unwritten = {module: each for module, each in outcome.changes.items() if module not in changes}
    changes = {module: each for module, each in outcome.changes.items() if module in changes}
    return dataclasses.replace(
        outcome, changes=changes, unwritten=unwritten, failures=failures, is_written=True
    )
