"""Runs mypy on the project as it is, or as a draft would leave it."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error, placed
from typewright.annotator.verify.scripts import ContextFile, Example, Script, working
from typewright.checkers.diagnostics import Blocked, Diagnostic
from typewright.checkers.mypy.run import run_mypy
from typewright.checkers.protocol import Checker
from typewright.checkers.severities import failing_severities
from typewright.index.index import Index
from typewright.report.errors import TypewrightError
from typewright.snippets.modules.package import write_package
from typewright.workspace.cache import Cache, digest
from typewright.workspace.workspace import Workspace

_ANYTHING = b"from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"
_EXAMPLES = "verify-examples"
_MOST_CACHES = 10
_SECONDS_IN_THIRTY_YEARS = 2**30


class CheckerBlocked(Exception):
    """A blocking error in the draft of a file that mypy could read before."""

    def __init__(self, error: Error) -> None:
        self.error = error


class Runner:
    """One configuration of a checker. ``hidden`` has the files that stop it; they count as ``Any``."""

    def __init__(
        self,
        workspace: Workspace,
        index: Index,
        shadows: Shadows,
        name: str,
        overrides: Mapping[str, Mapping[str, str]] = {},
        checker: Checker | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        self._workspace, self._index, self._shadows = workspace, index, shadows
        self._overrides, self._flags = overrides, flags
        self._failing = failing_severities(checker.name if checker else "mypy", workspace.root, flags)
        self._other = checker if checker and checker.name != "mypy" else None
        # With a cache for each check, a repeated run finds every state as it left it.
        self.first_cache = self._last_cache = f"{name}-before"
        self._later_caches = [f"{name}-{number}" for number in range(1, _MOST_CACHES)]
        self._checks = 0
        self.hidden: dict[Path, Diagnostic | None] = {}
        self._broken: set[str] = set()

    def before(self, files: Sequence[Path], scripts: Sequence[Script] = (), *, like: str = "") -> list[Error]:
        """``like`` names a cache to start from, if this one is empty."""
        if like:
            self._seed(self.first_cache, like)
        # After a write, the project is what the last check of that run has read.
        state, load = self._state(files, Draft()), self._workspace.cache.load
        caches = (each for each in (self.first_cache, *self._later_caches) if load(f"{each}.state") == state)
        if (same := next(caches, self.first_cache)) != self.first_cache:
            self._seed(self.first_cache, same, anew=True)
        return self._checked(self.first_cache, files, Draft(), scripts)

    def after(self, files: Sequence[Path], draft: Draft, scripts: Sequence[Script] = ()) -> list[Error]:
        cache = self._later_caches[min(self._checks, len(self._later_caches) - 1)]
        self._seed(cache, self._last_cache)
        self._checks, self._last_cache = self._checks + 1, cache
        return self._checked(cache, files, draft, scripts)

    def _checked(
        self, cache: str, files: Sequence[Path], draft: Draft, scripts: Sequence[Script]
    ) -> list[Error]:
        self._workspace.cache.store(f"{cache}.state", self._state(files, draft))
        with self._written(scripts) as placed_scripts:
            return self._run(cache, files, draft, placed_scripts)

    def _state(self, files: Sequence[Path], draft: Draft) -> str:
        """It only chooses a cache. The checker itself decides what in there still holds."""
        texts = (draft.rendered.get(module, module).source.data for module in self._index.modules)
        return digest(*map(str, files), *texts)

    @contextlib.contextmanager
    def _written(self, scripts: Sequence[Script]) -> Iterator[dict[Path, Script]]:
        """The scripts by the path under which mypy gets them."""
        usable = [script for script in scripts if script.key not in self._broken]
        found: dict[Path, Script] = {
            self._path_of(each): each for each in usable if isinstance(each, ContextFile)
        }
        examples = [each for each in usable if isinstance(each, Example)]
        if not examples:
            yield found
            return
        with self._workspace.cache.exclusive(_EXAMPLES) as folder:
            paths = write_package(folder, (example.code for example in examples))
            yield found | {paths[example.key]: example for example in examples}

    def _path_of(self, file: ContextFile) -> Path:
        if not file.is_moved:
            return file.module.path
        name = digest(os.fsencode(file.key) + file.text)
        path = self._workspace.cache.folder("verify-copies") / f"_{name}.py"
        if not path.exists():
            shutil.copy2(self._shadows.file_with(file.text), path)
        return path

    def _run(
        self, cache: str, files: Sequence[Path], draft: Draft, scripts: dict[Path, Script]
    ) -> list[Error]:
        drafted = {module.path: rendered.source.data for module, rendered in draft.rendered.items()}
        in_place = {
            path: each.text
            for path, each in scripts.items()
            if isinstance(each, ContextFile) and path == each.module.path
        }
        while True:
            contents = {**drafted, **in_place, **dict.fromkeys(self.hidden, _ANYTHING)}
            shadows = {path: self._shadows.file_with(content) for path, content in contents.items()}
            if self._other:
                run = self._other.check_files(files, cache=cache, shadows=shadows)
                return list(self._placed(map(self._with_prefix, run.diagnostics), draft, {}))
            try:
                run = run_mypy(
                    self._workspace,
                    [*files, *scripts],
                    cache=cache,
                    flags=self._flags,
                    search_path=[
                        *{path.parents[1] for path, each in scripts.items() if isinstance(each, Example)}
                    ],
                    overrides=self._overrides,
                    shadows=shadows,
                    suggestions=False,
                )
            except Blocked as blocked:
                first = blocked.diagnostics[0]
                if first.path in drafted and first.path not in self.hidden:
                    raise CheckerBlocked(next(self._placed([first], draft, {}))) from None
                if script := scripts.pop(first.path, None):
                    self._broken.add(script.key)
                elif not self._hide(first):
                    raise
            else:
                return working(self._placed(run.diagnostics, draft, scripts))

    def _with_prefix(self, said: Diagnostic) -> Diagnostic:
        """Another checker's code, with the prefix that says whose it is."""
        assert self._other is not None
        return replace(said, code=f"{self._other.name.removeprefix('based')}:{said.code}")

    def _hide(self, blocker: Diagnostic) -> bool:
        failures = [failure.path for failure in self._index.failures if failure.path]
        is_ours = blocker.path in self._index.by_path or blocker.path.is_relative_to(self._workspace.root)
        is_ours = is_ours or str(blocker.path) in self._broken
        if blocker.path in self.hidden or not (is_ours or blocker.path in failures):
            return False
        self.hidden = {**dict.fromkeys(failures), **self.hidden, blocker.path: blocker}
        return True

    def _placed(
        self, diagnostics: Iterable[Diagnostic], draft: Draft, scripts: Mapping[Path, Script]
    ) -> Iterator[Error]:
        for said in diagnostics:
            if said.severity not in self._failing or said.path in self.hidden:
                continue
            if said.path in scripts:
                yield from scripts[said.path].errors(said)
            else:
                module = self._index.by_path.get(said.path) or self._index.neighbour(said.path)
                yield placed(said, module, draft.rendered.get(module) if module else None)

    def _seed(self, name: str, source: str, *, anew: bool = False) -> None:
        """The standard library and the third parties are the same in every run, and most of a small one."""
        if self._other or name == source:
            return
        cache = self._workspace.cache
        with cache.exclusive(name) as folder:
            if anew or cache.load(f"{name}.stamps") is None:
                with cache.exclusive(source) as origin, contextlib.suppress(OSError):
                    shutil.rmtree(folder / "mypy-cache", ignore_errors=True)
                    shutil.copytree(origin / "mypy-cache", folder / "mypy-cache")
                    cache.store(f"{name}.stamps", cache.load(f"{source}.stamps"))


class Shadows:
    """Texts for mypy to read in place of the user's files, which verification never touches."""

    def __init__(self, cache: Cache) -> None:
        parent = cache.folder("verify-texts")
        try:
            self._folder = Path(tempfile.mkdtemp(dir=parent))
        except OSError as error:
            raise TypewrightError(f"cannot write: {error.strerror}", parent, code="cannot-write") from None
        self._lock = threading.Lock()

    def file_with(self, content: bytes) -> Path:
        name = digest(content)
        path = self._folder / f"{name}.py"
        with self._lock:
            if not path.exists():
                # mypy's cache goes by size and time, so the time has to follow the content.
                moment = int(name, 16) % _SECONDS_IN_THIRTY_YEARS
                try:
                    path.write_bytes(content)
                    os.utime(path, (moment, moment))
                except OSError as error:
                    raise TypewrightError(
                        f"cannot write: {error.strerror}", path, code="cannot-write"
                    ) from None
        return path

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
