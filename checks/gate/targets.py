"""Which files the gate checks: those that the checker would check, under the project's configuration."""

from __future__ import annotations

import dataclasses
import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from typewright.checkers.mypy.config import MypyConfig, read_mypy_config
from typewright.checkers.pyright.config import read_pyright_config
from typewright.report.errors import TypewrightError
from typewright.workspace.files import PYTHON_SUFFIXES, find_files
from typewright.workspace.workspace import Workspace

_GLOB_PARTS = {"/**": "(?:/[^/]+)*", "*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class Targets:
    """``paths`` are the files and folders that the run answers for, and ``files`` what is checked in them."""

    paths: tuple[Path, ...]
    files: list[Path]


@dataclass(frozen=True)
class _Rules:
    config: Path | None
    included: list[Path]
    is_excluded: Callable[[Path], bool]


def find_targets(workspace: Workspace, *, paths_given: bool) -> Targets:
    rules = _mypy_rules(workspace) if workspace.settings.checker == "mypy" else _pyright_rules(workspace)
    paths = workspace.paths
    if not paths_given:
        here = paths[0]
        inside = [path for path in rules.included if path.is_relative_to(here) and may_hold_code(path)]
        paths = paths if any(map(here.is_relative_to, rules.included)) else tuple(inside) or paths
    found = find_files(dataclasses.replace(workspace, paths=paths))
    found += _behind_links(workspace, paths, found)
    named, stubs = set(paths), {file.with_suffix(".py") for file in found if file.suffix == ".pyi"}
    files = [file for file in found if file in named or not (file in stubs or rules.is_excluded(file))]
    if not files:
        raise TypewrightError("nothing is left to check: every file is excluded", rules.config or paths[0])
    return Targets(paths, files)


def may_hold_code(path: Path) -> bool:
    return path.suffix in PYTHON_SUFFIXES or any(
        name.endswith(PYTHON_SUFFIXES) for _, _, names in os.walk(path) for name in names
    )


def _behind_links(workspace: Workspace, paths: Iterable[Path], files: list[Path]) -> Iterator[Path]:
    """The files of subpackages that are links to folders outside the paths: checkers follow those."""
    covered = [Path(os.path.realpath(path)) for path in paths if path.is_dir()]
    named = set(paths)
    for package in [file.parent for file in files if file.stem == "__init__" and file not in named]:
        for link in sorted(Path(entry.path) for entry in os.scandir(package) if entry.is_symlink()):
            real = Path(os.path.realpath(link))
            overlaps = any(real.is_relative_to(path) or path.is_relative_to(real) for path in covered)
            if not overlaps and os.path.isfile(link / "__init__.py"):
                covered.append(real)
                yield from find_files(dataclasses.replace(workspace, paths=(link,)))


def _mypy_rules(workspace: Workspace) -> _Rules:
    config = read_mypy_config(workspace.root)
    home = config.path.parent if config.path else workspace.root
    value = config.option("exclude") or []
    try:
        texts = value if isinstance(value, list) else [value]
        patterns = [re.compile(str(text).strip()) for text in texts if str(text).strip()]
    except re.error as error:
        cause = f"`exclude` is not a regular expression: {error}"
        raise TypewrightError(cause, config.path, code="checker-config") from None

    def is_excluded(file: Path) -> bool:
        path = os.path.relpath(file, home).replace(os.sep, "/") if patterns else ""
        levels = [path, *(path[: slash.end()] for slash in re.finditer("/", path))]
        return any(pattern.search(level) for pattern in patterns for level in levels)

    return _Rules(config.path, list(_mypy_sources(config, home)), is_excluded)


def _mypy_sources(config: MypyConfig, home: Path) -> Iterator[Path]:
    for pattern in config.items("files"):
        found = glob.glob(os.path.expandvars(os.path.expanduser(pattern)), root_dir=home, recursive=True)
        if not found:
            raise TypewrightError(
                f"`files` names {pattern}, which is not there", config.path, code="checker-config"
            )
        yield from (Path(os.path.normpath(home / name)) for name in sorted(found))
    folders = [folder for item in config.items("mypy_path") for folder in item.split(":")]
    for name in [*config.items("packages"), *config.items("modules")]:
        places = (
            Path(os.path.normpath(home / folder / (name.replace(".", "/") + suffix)))
            for folder in (*folders, ".", "src")
            for suffix in ("", ".pyi", ".py")
        )
        place = next(filter(os.path.exists, places), None)
        if place is None:
            raise TypewrightError(
                f"names {name}, which is not in the project", config.path, code="checker-config"
            )
        yield place


def _pyright_rules(workspace: Workspace) -> _Rules:
    config = read_pyright_config(workspace.root)
    included = [
        Path(name)
        for pattern in config.options.get("include", [])
        for name in sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True))
    ]
    patterns = [_glob_pattern(text) for key in ("exclude", "ignore") for text in config.options.get(key, [])]
    return _Rules(
        config.path, included, lambda file: any(pattern.match(file.as_posix()) for pattern in patterns)
    )


def _glob_pattern(text: str) -> re.Pattern[str]:
    parts = re.split(r"(/\*\*(?=/|$)|\*|\?)", text.replace(os.sep, "/"))
    return re.compile("".join(_GLOB_PARTS.get(part) or re.escape(part) for part in parts) + "(?:/|$)")
