"""Finding the files below some paths, without what git ignores or the settings exclude."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from typewright.report.errors import TypewrightError
from typewright.workspace.workspace import Workspace

PYTHON_SUFFIXES = (".py", ".pyi")
_NEVER_SOURCE = frozenset({"__pycache__", "__pypackages__", "node_modules", "site-packages"})
_BUILD_OUTPUT = frozenset({"build", "dist"})
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def find_files(workspace: Workspace, suffixes: tuple[str, ...] = PYTHON_SUFFIXES) -> list[Path]:
    """The files to work on, sorted, each once. Paths that hold none of the right kind are an error."""
    excluded = _patterns(workspace.settings.exclude)
    base = workspace.settings.folder
    found: dict[str, Path] = {}
    for path in workspace.paths:
        files = list(walk(path, suffixes))
        if not files:
            kinds = " or ".join(filter(None, [", ".join(suffixes[:-1]), suffixes[-1]]))
            raise TypewrightError(f"has no {kinds} files", path)
        for file in files:
            if not (file.is_relative_to(base) and excluded.match_file(file.relative_to(base).as_posix())):
                real = os.path.realpath(file)
                if real not in found or found[real].is_symlink():
                    found[real] = file
    # A hook may pass on just the excluded files of a commit; a folder that yields nothing is a mistake.
    if not found and (folders := [path for path in workspace.paths if path.is_dir()]):
        raise TypewrightError("has only files that the `exclude` setting leaves out", folders[0])
    return sorted(found.values())


def walk(path: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """A file itself, or the files of a folder. Links to folders are not followed."""
    if not path.is_dir():
        yield from [path] if _has_suffix(path.name, suffixes) else []
        return
    rules = _inherited_rules(path)
    # Naming an ignored folder asks for its files.
    yield from _walk_folder(path, suffixes, () if _is_ignored(path, rules, is_folder=True) else rules)


def _has_suffix(name: str, suffixes: tuple[str, ...]) -> bool:
    """``README.MD`` is a document, but Python imports no ``m.PY``."""
    lower = name.lower()
    return (name if lower.endswith(PYTHON_SUFFIXES) else lower).endswith(suffixes)


def _walk_folder(folder: Path, suffixes: tuple[str, ...], rules: _Rules) -> Iterator[Path]:
    rules = (*rules, *_own_rules(folder))
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise TypewrightError(f"cannot be read: {error.strerror}", folder, code="unreadable") from None
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            if not _is_not_source(path) and not _is_ignored(path, rules, is_folder=True):
                yield from _walk_folder(path, suffixes, rules)
        elif (
            _has_suffix(entry.name, suffixes) and os.path.isfile(path) and not _is_ignored(path, rules, False)
        ):
            yield path


def _is_not_source(folder: Path) -> bool:
    if folder.name in _BUILD_OUTPUT:
        return not any(os.path.exists(place / "__init__.py") for place in (folder, folder.parent))
    return folder.name in _NEVER_SOURCE or any(os.path.exists(folder / name) for name in _ENVIRONMENT_MARKERS)


def _inherited_rules(folder: Path) -> _Rules:
    levels = (folder, *folder.parents)
    top = next((depth for depth, level in enumerate(levels) if os.path.exists(level / ".git")), 0)
    return tuple(rule for level in reversed(levels[1 : top + 1]) for rule in _own_rules(level))


def _own_rules(folder: Path) -> _Rules:
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()
    except OSError:
        return ()
    return ((folder, GitIgnoreSpec.from_lines(line for line in lines if _is_pattern(line))),)


def _is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _patterns(lines: Iterable[str]) -> GitIgnoreSpec:
    for line in lines:
        if not _is_pattern(line):
            raise TypewrightError(f"setting `exclude`: {line!r} is not a .gitignore pattern", code="settings")
    return GitIgnoreSpec.from_lines(lines)


def _is_ignored(path: Path, rules: _Rules, is_folder: bool) -> bool:
    for base, spec in reversed(rules):  # the nearest .gitignore decides
        verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
