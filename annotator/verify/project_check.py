"""mypy as the project itself runs it, which decides whether it passes and which lines need an ignore."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error, new_errors
from typewright.annotator.verify.running import Runner, Shadows
from typewright.annotator.verify.sites import site_of
from typewright.annotator.verify.strict_check import State
from typewright.checkers.mypy.config import GLOBAL, read_mypy_config
from typewright.index.index import Index
from typewright.report.errors import TypewrightError
from typewright.workspace.files import PYTHON_SUFFIXES, walk
from typewright.workspace.source import read_bytes
from typewright.workspace.workspace import Workspace

_PROJECT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", "mypy.ini", ".mypy.ini", ".git", ".hg")
_USUAL_NEIGHBOURS = ("test", "tests", "*.py")
# Outside functions, these are errors whether or not the bodies of untyped functions are read.
_CERTAIN_CODES = frozenset({"import-not-found", "import-untyped", "name-defined", "no-redef"})


class ProjectCheck:
    """The files are those that the configuration names, or else the indexed packages.

    Tests and scripts beside those packages are kept passing too, if they pass.
    """

    def __init__(self, workspace: Workspace, index: Index, shadows: Shadows, like: str) -> None:
        self._workspace, self._index, self._like = workspace, index, like
        self._runner = Runner(workspace, index, shadows, "verify-own")
        self.config = read_mypy_config(workspace.root)

    def passes(self, strict: State) -> bool:
        """``strict`` is the stricter run, which may settle the matter."""
        if not self.config.sections and any(_is_certain(e) for e in strict.errors if not e.script):
            return False
        if self.is_implied_by(strict):
            return True
        errors = [error.path for error in self._before]
        return all(path in self._neighbours for path in [*errors, *self._runner.hidden])

    def is_implied_by(self, strict: State) -> bool:
        """Whether the stricter run has shown that this one would find nothing."""
        is_whole = strict.is_whole and not self._index.failures
        has_errors = any(error.code != "unreachable" for error in strict.errors)
        return is_whole and not has_errors and not self.config.sections and not self._neighbours

    def new_errors(self, draft: Draft) -> list[Error]:
        before = self._before
        if not self._files:
            return []
        found = new_errors(self._runner.after(self._files, draft), before)
        if self._neighbours.isdisjoint([*(error.path for error in before), *self._runner.hidden]):
            return found
        return [error for error in found if error.path not in self._neighbours]

    def reads_untyped_functions(self) -> bool:
        return bool(self.config.switch("check_untyped_defs") or self.config.switch("strict"))

    @cached_property
    def _before(self) -> list[Error]:
        return self._runner.before(self._files, like=self._like) if self._files else []

    @cached_property
    def _files(self) -> list[Path]:
        indexed = [*self._index.by_path, *(failure.path for failure in self._index.failures if failure.path)]
        named = [path for path in self._named if path.is_file()]
        found = [file for path in self._named for file in walk(path, PYTHON_SUFFIXES)] or indexed
        stubbed = {file.with_suffix(".py") for file in found if file.suffix == ".pyi"}
        kept = (
            file for file in [*found, *self._neighbours] if not (file in stubbed or self._is_excluded(file))
        )
        return sorted({*named, *kept})

    @cached_property
    def _home(self) -> Path:
        return self.config.path.parent if self.config.path else self._workspace.root

    @cached_property
    def _named(self) -> list[Path]:
        patterns = [os.path.expandvars(os.path.expanduser(item)) for item in self.config.items("files")]
        found = [
            self._home / name for p in patterns for name in glob.glob(p, root_dir=self._home, recursive=True)
        ]
        names = [*self.config.items("packages"), *self.config.items("modules")]
        found += [m.path for m in self._index.modules if any(f"{m.name}.".startswith(f"{n}.") for n in names)]
        return [Path(os.path.normpath(path)) for path in found]

    def _is_excluded(self, file: Path) -> bool:
        given = self.config.sections.get(GLOBAL, {}).get("exclude") or []
        name = os.path.relpath(file, self._home).replace(os.sep, "/") if given else ""
        levels = [name, *(name[: slash.end()] for slash in re.finditer("/", name))]
        patterns = filter(
            None, (str(text).strip() for text in (given if isinstance(given, list) else [given]))
        )
        try:
            return any(re.search(pattern, level) for pattern in patterns for level in levels)
        except re.error as error:
            cause = f"`exclude` is not a regular expression: {error}"
            raise TypewrightError(cause, self.config.path, code="checker-config") from None

    @cached_property
    def _neighbours(self) -> frozenset[Path]:
        return frozenset(() if self._named else self._importers())

    def _importers(self) -> Iterator[Path]:
        root = self._workspace.root
        is_project = any(os.path.exists(root / marker) for marker in _PROJECT_MARKERS)
        places = (
            [root] if is_project else [path for pattern in _USUAL_NEIGHBOURS for path in root.glob(pattern)]
        )
        known = {*self._index.by_path, *(failure.path for failure in self._index.failures)}
        names = "|".join(map(re.escape, self._index.packages))
        imports = re.compile(rf"^\s*(?:from|import) +(?:{names})\b".encode(), re.MULTILINE)
        for place in places:
            try:
                files = [file for file in walk(place, PYTHON_SUFFIXES) if file not in known]
                yield from [file for file in files if imports.search(read_bytes(file))]
            except TypewrightError:  # what we cannot read, the project's mypy cannot either
                continue


def _is_certain(error: Error) -> bool:
    site = site_of(error) if error.code in _CERTAIN_CODES else None
    return site is not None and site.scope.parent is None and site.header is None
