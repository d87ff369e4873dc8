"""The library's source as ``annotate`` would leave it, worked out on a copy."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from typewright.annotator.run import annotated_sources
from typewright.annotator.stubgen.targets import Target, find_targets
from typewright.annotator.stubgen.type_comments import with_annotations
from typewright.annotator.traces.model import Trace
from typewright.index.index import Index
from typewright.index.scopes import read_module
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.report.finding import Finding
from typewright.runtime.probe import Interpreter
from typewright.workspace.collector import collector_paused
from typewright.workspace.layout import location_under
from typewright.workspace.source import Source, read_source
from typewright.workspace.workspace import Workspace


def annotated_index(
    workspace: Workspace,
    interpreter: Interpreter,
    targets: Sequence[Target],
    *,
    verify: bool,
    trace: Trace | None,
) -> tuple[Index, dict[str, list[Finding]]]:
    """The packages that the targets are in, and what could not be read of each module, by its name.

    mypy reports nothing about files in ``site-packages``, and reads a stub in place of the source beside it.
    On a copy, neither the library's place nor an earlier run's stubs change the result.
    """
    tops = sorted({target.name.partition(".")[0] for target in targets})
    failures: dict[str, list[Finding]] = {}
    with workspace.cache.exclusive("stub-sources") as folder, collector_paused():
        root = folder / "library"
        shutil.rmtree(root, ignore_errors=True)
        sources = dict(
            _copies([t for top in tops for t in find_targets(workspace, top, interpreter)], root, failures)
        )
        # A module that the walk of its package passes over, such as `pkg.tests`, may be asked for by name.
        sources |= _copies([t for t in targets if _place(root, t) not in sources], root, failures)
        if paths := tuple(path for target in targets if (path := _place(root, target)) in sources):
            sources |= annotated_sources(_around(workspace, root, paths), verify=verify, trace=trace)
        return _index(root, sources), failures


def _place(root: Path, target: Target) -> Path:
    place = root.joinpath(*target.name.split("."))
    return place / "__init__.py" if target.is_package else place.with_suffix(".py")


def _copies(
    targets: Sequence[Target], root: Path, failures: dict[str, list[Finding]]
) -> Iterator[tuple[Path, Source]]:
    for target in progress.tracked("Copying sources", targets):
        if target.file is None or not target.has_source:
            continue
        try:
            source, unused = with_annotations(read_source(target.file))
        except TypewrightError as error:
            failures[target.name] = [error.as_finding()]
            continue
        failures[target.name] = [replace(each.as_finding(), severity="warning") for each in unused]
        path = _place(root, target)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.data)
        yield path, replace(source, path=path)


def _around(workspace: Workspace, root: Path, paths: tuple[Path, ...]) -> Workspace:
    """The project's words for types still apply; its checker's settings and its choice of files do not."""
    (root / "mypy.ini").write_text("[mypy]\n")
    settings = replace(
        workspace.settings,
        cache_dir=workspace.cache.root,
        source_roots=(root,),
        exclude=(),
        public_only=False,
        body_errors="report",
    )
    return replace(workspace, root=root, paths=paths, settings=settings)


def _index(root: Path, sources: Mapping[Path, Source]) -> Index:
    paths = progress.tracked("Reading annotated sources", sorted(sources))
    return Index(read_module(sources[path], location_under(root, path)) for path in paths)
