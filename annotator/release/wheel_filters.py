"""Build backends that ship every file of a package, and the settings with which a project narrows that."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from typewright.workspace.settings import toml_table

_Table = Mapping[str, Any]


def _table(table: _Table, name: str) -> _Table:
    for key in name.split("."):
        table = toml_table(table, key)
    return table


def _items(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else []


def _matches(path: str, patterns: Iterable[object], *, anchored: bool = False) -> bool:
    """As in ``.gitignore``, so a pattern for a folder covers its files."""
    with contextlib.suppress(ValueError):  # the backend refuses such a pattern too
        lines = (f"/{Path(str(each)).as_posix()}" if anchored else str(each) for each in patterns)
        return GitIgnoreSpec.from_lines(lines).match_file(path)
    return False


def _hatch(tools: _Table, path: str) -> str | None:
    options = {**_table(tools, "hatch.build"), **_table(tools, "hatch.build.targets.wheel")}
    include, exclude, artifacts, forced = (
        _items(options.get(key)) for key in ("include", "exclude", "artifacts", "force-include")
    )
    only = _items(options.get("only-include") or options.get("packages"))
    is_visited = not only or "." in only or _matches(path, only, anchored=True)
    is_selected = (only or not include or _matches(path, include)) and not _matches(path, exclude)
    if _matches(path, forced, anchored=True) or (is_visited and (is_selected or _matches(path, artifacts))):
        return None
    key = "artifacts" if is_visited else "only-include"
    return f'add "{path}" to `{key}` in [tool.hatch.build.targets.wheel]'


def _poetry(tools: _Table, path: str) -> str | None:
    options = _table(tools, "poetry")

    def for_wheel(key: str, default: str) -> list[_Table]:
        tables = (each for each in _items(options.get(key)) if isinstance(each, dict))
        return [each for each in tables if "wheel" in str(each.get("format", default))]

    # Since poetry-core 2.0, an `include` without a format is for the source archive alone.
    included = [each.get("path") for each in for_wheel("include", "sdist")]
    packages = [f"{each.get('from', '.')}/{each.get('include')}" for each in for_wheel("packages", "wheel")]
    is_selected = not packages or _matches(path, packages, anchored=True)
    is_excluded = _matches(path, _items(options.get("exclude")), anchored=True)
    if (is_selected and not is_excluded) or _matches(path, included, anchored=True):
        return None
    if is_selected:
        return f"change `exclude` in [tool.poetry] so that it does not match {path}"
    return f"add a pattern that matches {path} to `packages` in [tool.poetry]"


def _pdm(tools: _Table, path: str) -> str | None:
    includes, excludes = (_items(_table(tools, "pdm.build").get(key)) for key in ("includes", "excludes"))
    is_selected = not includes or _matches(path, includes, anchored=True)
    if path in includes or (is_selected and not _matches(path, excludes, anchored=True)):
        return None
    return f"have `includes` and `excludes` in [tool.pdm.build] keep {path}"


def _excluding(table: str, key: str) -> Callable[[_Table, str], str | None]:
    def remedy(tools: _Table, path: str) -> str | None:
        is_excluded = _matches(path, _items(_table(tools, table).get(key)))
        return f"change `{key}` in [tool.{table}] so that it does not match {path}" if is_excluded else None

    return remedy


REMEDIES: Mapping[str, Callable[[_Table, str], str | None]] = {
    "flit_core": lambda _tools, _path: None,
    "hatchling": _hatch,
    "maturin": _excluding("maturin", "exclude"),
    "pdm": _pdm,
    "poetry": _poetry,
    "scikit_build_core": _excluding("scikit-build.wheel", "exclude"),
    "uv_build": _excluding("uv.build-backend", "wheel-exclude"),
}
"""By backend. Given ``[tool]`` and a file's relative path, what to change if the wheel would lack it."""
