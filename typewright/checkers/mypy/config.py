"""The project's own mypy configuration: finding it and reading it."""

from __future__ import annotations

import configparser
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from typewright.report.errors import TypewrightError
from typewright.workspace.settings import read_toml, toml_table
from typewright.workspace.source import read_document
from typewright.workspace.workspace import upwards

GLOBAL = ""
_OWN_FILES = ("mypy.ini", ".mypy.ini")
_SHARED_FILES = ("pyproject.toml", "setup.cfg")
TARGET_KEYS = ("files", "packages", "modules")
_SET_BY_STRICT = ("check_untyped_defs",)
_Sections = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class MypyConfig:
    """``sections`` has the options of each module pattern, and the global ones under ``GLOBAL``."""

    path: Path | None = None
    sections: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def option(self, name: str) -> Any:
        return self.sections.get(GLOBAL, {}).get(name)

    def switch(self, name: str, pattern: str = GLOBAL) -> bool | None:
        """A yes-or-no option of one section, in either of its spellings; None where it is not set."""
        options = self.sections.get(pattern, {})
        for key, meaning in ((name, True), (f"no_{name}", False)):
            value = configparser.RawConfigParser.BOOLEAN_STATES.get(str(options.get(key)).lower())
            if value is not None:
                return value == meaning
        return None

    def module_switch(self, module: str, name: str) -> bool:
        """A yes-or-no option for one module, where it is off by default."""
        patterns = [pattern for pattern in self.sections if pattern and _covers(pattern, module)]
        # mypy goes by the module's own name, then the last `a.*.b`, then the longest `a.*`.
        patterns.sort(key=lambda it: (it == module, "*" in it[:-1], 0 if "*" in it[:-1] else len(it)))
        for pattern in [*reversed(patterns), GLOBAL]:
            if (value := self.switch(name, pattern)) is not None:
                return value
            if name in _SET_BY_STRICT and self.switch("strict", pattern):
                return True
        return False

    def excludes(self, path: Path) -> bool:
        """Whether the option ``exclude`` matches the file. mypy has accepted the patterns already."""
        value = self.option("exclude") or []
        name = Path(os.path.relpath(path, self.path.parent if self.path else None)).as_posix()
        return any(re.search(each.strip(), name) for each in ([value] if isinstance(value, str) else value))

    def items(self, name: str) -> list[str]:
        """A global option that holds a list, with mypy's variables expanded."""
        value = self.option(name) or []
        words = value if isinstance(value, list) else str(value).split(",")
        return [self.expand(str(word).strip()) for word in words if str(word).strip()]

    def expand(self, text: str, folder: str = "") -> str:
        """``folder`` is how to spell the file's own, if not as an absolute path."""
        folder = folder or (str(self.path.parent) if self.path else "")
        return re.sub(r"\$MYPY_CONFIG_FILE_DIR\b|\$\{MYPY_CONFIG_FILE_DIR\}", lambda _: folder, text)


def _covers(pattern: str, module: str) -> bool:
    """A star stands for any number of a name's parts."""
    parts = (r"(?:\..*)?" if part == "*" else rf"\.{re.escape(part)}" for part in pattern.strip().split("."))
    return re.fullmatch("".join(parts), f".{module}") is not None


def read_mypy_config(root: Path) -> MypyConfig:
    """The file that mypy would pick, but never one from the user's home, which CI would not have."""
    for folder in upwards(root):
        for name in (*_OWN_FILES, *_SHARED_FILES):
            if os.path.isfile(path := folder / name):
                sections = _toml_sections(path) if name.endswith(".toml") else _ini_sections(path)
                if GLOBAL in sections or name in _OWN_FILES:
                    return MypyConfig(path, sections)
    return MypyConfig()


def _ini_sections(path: Path) -> _Sections:
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(read_document(path).text, path.name)
    except configparser.Error as error:
        raise TypewrightError(f"is not a valid INI file: {error}", path, code="checker-config") from None
    return {
        pattern: dict(parser[name])
        for name in parser.sections()
        if name == "mypy" or name.startswith("mypy-")
        for pattern in name.partition("-")[2].split(",")
    }


def _toml_sections(path: Path) -> _Sections:
    tools = toml_table(read_toml(path), "tool")
    if "mypy" not in tools:
        return {}
    sections: _Sections = {GLOBAL: dict(toml_table(tools, "mypy"))}
    overrides = sections[GLOBAL].pop("overrides", [])
    for override in overrides if isinstance(overrides, list) else [None]:
        if not isinstance(override, dict) or not isinstance(override.get("module"), str | list):
            cause = "each [[tool.mypy.overrides]] must be a table with a `module`"
            raise TypewrightError(cause, path, code="checker-config")
        modules = override.pop("module")
        for module in [modules] if isinstance(modules, str) else modules:
            sections.setdefault(str(module), {}).update(override)
    return sections
