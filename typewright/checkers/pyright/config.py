"""The project's own pyright configuration, and the one that we generate on top of it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from typewright.report.errors import TypewrightError
from typewright.workspace.settings import read_toml, toml_table
from typewright.workspace.source import read_document
from typewright.workspace.workspace import upwards

_PATH_LISTS = ("include", "exclude", "ignore", "strict", "extraPaths")
_ENVIRONMENT_KEYS = ("root", "extraPaths", "pythonVersion", "pythonPlatform")
_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")


@dataclass(frozen=True)
class PyrightConfig:
    """``options`` has those of extended files too, and its lists of paths are absolute."""

    path: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)


def read_pyright_config(root: Path, name: str = "pyright") -> PyrightConfig:
    """basedpyright reads pyright's table too, where it has none of its own."""
    for folder in upwards(root):
        if os.path.isfile(path := folder / "pyrightconfig.json"):
            return PyrightConfig(path, _options(path))
        if os.path.isfile(path := folder / "pyproject.toml") and {name, "pyright"}.intersection(
            toml_table(read_toml(path), "tool")
        ):
            return PyrightConfig(path, _options(path))
    return PyrightConfig()


def _options(path: Path, extending: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path in extending:
        raise TypewrightError("extends itself", path, code="checker-config")
    if path.suffix == ".toml":
        tools = toml_table(read_toml(path), "tool")
        options = dict(toml_table(tools, "basedpyright") or toml_table(tools, "pyright"))
    else:
        options = _json(path)
    try:
        _make_absolute(options, path.parent)
        for environment in options.get("executionEnvironments", []):
            _make_absolute(environment, path.parent)
            environment["root"] = os.path.normpath(path.parent / environment["root"])
        base = Path(os.path.normpath(path.parent / options["extends"])) if "extends" in options else None
    except (TypeError, KeyError):
        cause = "a path or a list of paths is missing or of the wrong kind"
        raise TypewrightError(cause, path, code="checker-config") from None
    return {**(_options(base, (*extending, path)) if base else {}), **options}


def _make_absolute(options: dict[str, Any], folder: Path) -> None:
    for key in _PATH_LISTS:
        if key in options:
            if not isinstance(options[key], list):
                raise TypeError(key)
            options[key] = [os.path.normpath(folder / item) for item in options[key]]


def _json(path: Path) -> dict[str, Any]:
    text = read_document(path).text
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = pattern.sub(lambda found: found[1] or "", text)
    try:
        options = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TypewrightError(f"is not valid JSON: {error}", path, code="checker-config") from None
    if not isinstance(options, dict):
        raise TypewrightError("must hold a JSON object", path, code="checker-config")
    return options


def without_environment_rules(config: PyrightConfig) -> PyrightConfig:
    """An execution environment whose root is the project also covers the cache, and outranks our rules."""
    environments = [
        {key: value for key, value in environment.items() if key in _ENVIRONMENT_KEYS}
        for environment in config.options.get("executionEnvironments", [])
    ]
    return PyrightConfig(config.path, {**config.options, "executionEnvironments": environments})


def generated(
    config: PyrightConfig, root: Path, folder: Path, files: Sequence[Path], search_path: Sequence[Path]
) -> dict[str, object]:
    """A configuration to keep in ``folder`` that checks exactly the files, hidden or excluded ones too."""
    home = config.path.parent if config.path else root

    def search(options: Mapping[str, Any]) -> list[str]:
        # pyright looks in the folder of its configuration, which is no longer the project's.
        own = options.get("extraPaths", config.options.get("extraPaths", []))
        source = [] if own or os.path.exists(home / "src" / "__init__.py") else [home / "src"]
        return list(dict.fromkeys(map(str, [home, *own, *filter(os.path.isdir, source), *search_path])))

    options: dict[str, object] = {
        "include": [os.path.relpath(file, folder) for file in files],
        "exclude": [],
        "ignore": [],
        "extraPaths": search({}),
        "verboseOutput": False,
        "executionEnvironments": [
            {**environment, "extraPaths": search(environment)}
            for environment in config.options.get("executionEnvironments", [])
        ],
    }
    if config.path:
        options["extends"] = str(config.path)
    if "stubPath" not in config.options and os.path.isdir(home / "typings"):
        options["stubPath"] = str(home / "typings")
    return options
