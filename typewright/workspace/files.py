"""Finding the files below some paths, without what git ignores or the settings exclude."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from typewright.report.errors import TypewrightError
from typewright.workspace import git
from typewright.workspace.workspace import Workspace, holds_any, upwards

PYTHON_SUFFIXES = (".py", ".pyi")
_NEVER_SOURCE = frozenset({"__pycache__", "__pypackages__", "node_modules", "site-packages"})
_BUILD_OUTPUT = frozenset({"build", "dist"})
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


def find_files(workspace: Workspace, suffixes: tuple[str, ...] = PYTHON_SUFFIXES) -> list[Path]:
    """The files to work on, sorted, each once. Paths that hold none of the right kind are an error."""
    is_excluded = exclusion(workspace)
    found: dict[str, Path] = {}
    for path in workspace.paths:
        files = list(walk(path, suffixes))
        if not files:
            kinds = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
            raise TypewrightError(f"has no {kinds} files", path)
        for file in files:
            if not is_excluded(file):
                real = os.path.realpath(file)
                if real not in found or found[real].is_symlink():
                    found[real] = file
    # A hook may pass on just the excluded files of a commit; a folder that yields nothing is a mistake.
    if not found and (folders := [path for path in workspace.paths if path.is_dir()]):
        raise TypewrightError("has only files that the `exclude` setting leaves out", folders[0])
    return sorted(found.values())


def exclusion(workspace: Workspace) -> Callable[[Path], bool]:
    """Whether the ``exclude`` setting leaves a file out."""
    lines, base = workspace.settings.exclude, workspace.settings.folder
    for line in lines:
        if not _is_pattern(line):
            cause = f"setting `exclude`: {line!r} is not a .gitignore pattern"
            raise TypewrightError(cause, workspace.settings.file, code="settings")
    spec = GitIgnoreSpec.from_lines(lines)
    return lambda file: (
        bool(lines) and file.is_relative_to(base) and spec.match_file(file.relative_to(base).as_posix())
    )


def walk(path: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """A file itself, or the files of a folder. Links to folders are not followed."""
    if path.is_dir():
        yield from (file for file, is_skipped in _entries(path, suffixes, _ignores(path)) if not is_skipped)
    elif _has_suffix(path.name, suffixes):
        yield path


def skipped_paths(folder: Path) -> list[Path]:
    """The Python files and the folders that are not the project's source, hidden ones aside."""
    return [path for path, is_skipped in _entries(folder, PYTHON_SUFFIXES, _ignores(folder)) if is_skipped]


def _has_suffix(name: str, suffixes: tuple[str, ...]) -> bool:
    """``README.MD`` is a document, but Python imports no ``m.PY``."""
    lower = name.lower()
    return (name if lower.endswith(PYTHON_SUFFIXES) else lower).endswith(suffixes)


@dataclass(frozen=True)
class _Ignores:
    """git's own answer; or, where it has none (a source archive, say), the ignore files' patterns."""

    listed: frozenset[Path] | None = None
    patterns: tuple[tuple[Path, GitIgnoreSpec], ...] = ()

    def plus(self, folder: Path, name: str = ".gitignore") -> _Ignores:
        try:
            lines = (folder / name).read_text("utf-8-sig", errors="replace").splitlines()
        except OSError:
            return self
        spec = GitIgnoreSpec.from_lines(filter(_is_pattern, lines))
        return _Ignores(patterns=(*self.patterns, (folder, spec)))

    def covers(self, path: Path, *, is_folder: bool) -> bool:
        if self.listed is not None:
            return path in self.listed
        for base, spec in reversed(self.patterns):  # the nearest file decides
            result = spec.check_file(path.relative_to(base).as_posix() + ("/" if is_folder else "")).include
            if result is not None:
                return result
        return False


def _ignores(folder: Path) -> _Ignores:
    """What is ignored inside the folder. Naming a folder that is itself ignored asks for its files."""
    levels = list(upwards(folder))
    if not os.path.exists(levels[-1] / ".git"):
        return _Ignores()
    listed = git.ignored_paths(folder)
    if listed is not None:
        return _Ignores(listed) if listed.isdisjoint(levels) else _Ignores()
    ignores = _Ignores().plus(levels[-1], ".git/info/exclude")
    for level in reversed(levels[1:]):
        ignores = ignores.plus(level)
    return _Ignores() if levels[1:] and ignores.covers(folder, is_folder=True) else ignores


def _entries(folder: Path, suffixes: tuple[str, ...], ignores: _Ignores) -> Iterator[tuple[Path, bool]]:
    """The files of the right kind and the folders that are not entered, each with whether it is skipped."""
    if ignores.listed is None:
        ignores = ignores.plus(folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise TypewrightError(f"cannot be read: {error.strerror}", folder, code="unreadable") from None
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith("."):
            continue
        if not entry.is_dir(follow_symlinks=False):
            if _has_suffix(entry.name, suffixes) and os.path.isfile(path):
                yield path, ignores.covers(path, is_folder=False)
            elif entry.is_symlink() and os.path.isdir(path) and not _is_linked_subpackage(path):
                yield path, True
        elif ignores.covers(path, is_folder=True) or _is_not_source(path):
            yield path, True
        else:  # a submodule has an index and patterns of its own
            yield from _entries(path, suffixes, _ignores(path) if holds_any(path, [".git"]) else ignores)


def _is_linked_subpackage(link: Path) -> bool:
    is_loop = Path(os.path.realpath(link.parent)).is_relative_to(os.path.realpath(link))
    return not is_loop and holds_any(link.parent, ["__init__.py"])


def _is_not_source(folder: Path) -> bool:
    if folder.name in _BUILD_OUTPUT:
        return not _is_package_named_like_output(folder) and not git.tracked_files(folder)
    return folder.name in _NEVER_SOURCE or holds_any(folder, _ENVIRONMENT_MARKERS)


def _is_package_named_like_output(folder: Path) -> bool:
    if holds_any(folder, ["__init__.py"]) or holds_any(folder.parent, ["__init__.py"]):
        return True
    if folder.parent == Path.cwd() or holds_any(folder.parent, _PROJECT_FILES):
        return False
    # Part of a namespace package: build tools keep their copies of modules further down.
    return folder.parent.parent.name == "src" or any(folder.glob("*.py"))


def _is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
