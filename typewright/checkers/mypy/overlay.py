"""A copy of the project's mypy configuration with options laid over it, for what no flag can say.

It has the original's format and every section of it, because plugins read their own from the same file.
"""

from __future__ import annotations

import configparser
import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from typewright.checkers.mypy.config import GLOBAL, MypyConfig
from typewright.workspace.settings import read_toml
from typewright.workspace.source import read_document
from typewright.workspace.writing import write_file

Overrides = Mapping[str, Mapping[str, str]]
"""Options by module pattern, and global ones under ``GLOBAL``."""
_PLUGIN_FILE = re.compile(r"\.py(:\w+)?$")


def config_file(config: MypyConfig, overrides: Overrides, folder: Path) -> Path | None:
    """The file to give mypy, which must run in the original's folder: the original wherever that serves."""
    if not overrides and not any(map(_is_report, config.sections.get(GLOBAL, {}))):
        return config.path
    sections = _sections(config, overrides)
    if config.path and config.path.suffix == ".toml":
        path, text = folder / "pyproject.toml", _as_toml(config.path, sections)
    else:
        path, text = folder / "mypy.ini", _as_ini(config.path, sections)
    write_file(path, text.encode(errors="surrogateescape"))
    return path


def _is_report(key: str) -> bool:
    """No flag turns a report off, and ours would overwrite the project's."""
    return key.endswith("_report")


def _sections(config: MypyConfig, overrides: Overrides) -> dict[str, dict[str, Any]]:
    """An override for ``pkg.*`` also beats the project's narrower sections."""

    def expanded(value: object) -> object:
        # mypy splits `mypy_path` at colons, so an absolute path could not hold a drive letter.
        if isinstance(value, list):
            return list(map(expanded, value))
        return config.expand(value, os.curdir) if isinstance(value, str) else value

    sections: dict[str, dict[str, Any]] = {GLOBAL: {}}
    for pattern, options in config.sections.items():
        sections[pattern] = {key: expanded(value) for key, value in options.items() if not _is_report(key)}
    if config.path and (plugins := config.items("plugins")):
        home = config.path.parent
        sections[GLOBAL]["plugins"] = [
            str(home / name) if _PLUGIN_FILE.search(name) else name for name in plugins
        ]
    for pattern in sorted(overrides, key=len):  # the narrower of two overrides comes last, and wins
        inside = [name for name in config.sections if f"{name}.".startswith(pattern.removesuffix("*"))]
        for name in [pattern, *(inside if pattern.endswith(".*") else [])]:
            kept = {
                key: value for key, value in sections.get(name, {}).items() if key not in overrides[pattern]
            }
            sections[name] = {**kept, **overrides[pattern]}
    return sections


def _as_toml(original: Path, sections: Mapping[str, Mapping[str, Any]]) -> str:
    import tomli_w

    document = read_toml(original)
    modules = [{"module": name, **options} for name, options in sections.items() if name]
    document["tool"]["mypy"] = {**sections[GLOBAL], "overrides": modules}
    return tomli_w.dumps(document)


def _as_ini(original: Path | None, sections: Mapping[str, Mapping[str, Any]]) -> str:
    parser = configparser.RawConfigParser()
    if original:
        parser.read_string(read_document(original).text)
    for name in parser.sections():
        if name == "mypy" or name.startswith("mypy-"):
            parser.remove_section(name)
    for name, options in sections.items():
        texts = {
            key: ", ".join(value) if isinstance(value, list) else value for key, value in options.items()
        }
        parser[f"mypy-{name}" if name else "mypy"] = texts
    text = io.StringIO()
    parser.write(text)
    return text.getvalue()
