"""Where a run takes place: the project's root, its settings, its interpreter and its cache."""

from __future__ import annotations

import contextlib
import glob
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from typewright.report.errors import TypewrightError
from typewright.workspace.cache import CACHE_FOLDER, Cache
from typewright.workspace.environments import PythonOrigin, find_interpreter
from typewright.workspace.layout import Layout
from typewright.workspace.settings import Settings, load_settings, read_toml, toml_table, with_flags

StrPath = str | os.PathLike[str]
_log = logging.getLogger("typewright")
_CHECKER_FILES = ("mypy.ini", ".mypy.ini", "pyrightconfig.json", "pyrefly.toml", "ty.toml")
_ROOT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg", *_CHECKER_FILES)
_REPOSITORY_MARKERS = (".git", ".hg")


@dataclass(frozen=True)
class Workspace:
    """``paths`` are the absolute paths to work on: those given, or else the working folder.

    ``dependents`` are those of other code that uses the project.
    """

    root: Path
    paths: tuple[Path, ...]
    settings: Settings
    python: Path
    python_origin: PythonOrigin = "chosen"
    dependents: tuple[Path, ...] = ()

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.settings.cache_dir or self.root / CACHE_FOLDER)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.root, self.settings.source_roots)

    @cached_property
    def pyproject(self) -> Mapping[str, Any]:
        path = self.root / "pyproject.toml"
        return read_toml(path) if path.is_file() else {}

    @cached_property
    def members(self) -> list[Path]:
        """The projects of the uv workspace that this one heads or belongs to."""
        top, table = _uv_workspace(self.root) or (self.root, {})

        def matching(key: str) -> set[Path]:
            patterns = table[key] if isinstance(table.get(key), list) else []
            names = (name for each in patterns for name in glob.glob(str(each), root_dir=top, recursive=True))
            return {Path(os.path.normpath(top / name)) for name in names}

        found = [top, *sorted(matching("members") - matching("exclude"))] if table else []
        return (
            [folder for folder in found if holds_any(folder, ["pyproject.toml"])]
            if self.root in found
            else []
        )


def as_list(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def open_workspace(
    paths: StrPath | Iterable[StrPath] = (),
    *,
    config: StrPath | None = None,
    python: StrPath | None = None,
    **flags: Any,
) -> Workspace:
    """Find the project around the paths. ``flags`` that are not None win over the settings of that name."""
    targets = tuple(dict.fromkeys(Path(os.path.abspath(path)) for path in as_list(paths))) or (Path.cwd(),)
    for target in targets:
        if not os.path.exists(target):
            raise TypewrightError("no such file or folder", target)
    try:
        start = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in targets]))
    except ValueError:
        raise TypewrightError("the paths are on different drives; give one project's at a time") from None
    root = _project_root(start)
    settings = with_flags(_settings(root, config), **flags)
    interpreter, origin = find_interpreter(python or settings.python, _environment_homes(root))
    _log.info("Interpreter: %s%s", interpreter, " (typewright's own)" if origin == "typewright" else "")
    return Workspace(root, targets, settings, interpreter, origin)


def upwards(start: Path) -> Iterator[Path]:
    """The folder and those above it, as far as the top of its repository."""
    for folder in (start, *start.parents):
        yield folder
        if holds_any(folder, _REPOSITORY_MARKERS):
            return


def holds_any(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _project_root(start: Path) -> Path:
    # A package may have a module called setup.py; that does not make it a project.
    outside = [folder for folder in upwards(start) if not holds_any(folder, ["__init__.py"])]
    for folder in outside:
        if holds_any(folder, (*_ROOT_MARKERS, *_REPOSITORY_MARKERS)):
            return folder
    return Path.cwd() if Path.cwd() in outside else next(iter(outside), start)


def _settings(root: Path, config: StrPath | None) -> Settings:
    if config is not None:
        path = Path(os.path.abspath(config))
        settings = load_settings(path)
        if settings is None and path.name != "pyproject.toml":
            raise TypewrightError("has no [tool.typewright] table", path, code="settings")
        return settings or Settings(path.parent)
    for folder in upwards(root):
        if (folder / "pyproject.toml").is_file() and (settings := load_settings(folder / "pyproject.toml")):
            return settings
    return Settings(root)


def _uv_workspace(root: Path) -> tuple[Path, Mapping[str, Any]] | None:
    for folder in upwards(root):
        if (path := folder / "pyproject.toml").is_file():
            with contextlib.suppress(TypewrightError):  # another project's file need not be sound
                if table := toml_table(read_toml(path), "tool", "uv", "workspace"):
                    return folder, table
    return None


def _environment_homes(root: Path) -> list[Path]:
    """A ``.venv`` further up counts within the repository or the uv workspace; beyond, it is not ours."""
    folders = list(upwards(root))
    if holds_any(folders[-1], _REPOSITORY_MARKERS):
        return folders
    top, _ = _uv_workspace(root) or (root, {})
    return [root, top]
