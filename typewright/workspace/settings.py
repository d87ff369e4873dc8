"""``[tool.typewright]``: every setting, its default and the values that it takes."""

from __future__ import annotations

import dataclasses
import difflib
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from typewright.report.errors import TypewrightError
from typewright.report.finding import display_path
from typewright.workspace.source import read_document

CheckerName = Literal["mypy", "pyright", "basedpyright", "pyrefly", "ty"]
BodyErrors = Literal["auto", "report", "ignore", "withdraw"]
ConfidenceName = Literal["low", "medium", "high"]
UndefinedNames = Literal["error", "warning", "ignore"]
DEFAULT_STUBS = "typings"


@dataclass(frozen=True)
class Settings:
    """``folder`` is that of the settings ``file``. Each other field is a key, with ``-`` for ``_``.

    Paths are absolute.
    """

    folder: Path
    file: Path | None = None
    # every command
    exclude: tuple[str, ...] = ()
    source_roots: tuple[Path, ...] = ()
    python: Path | None = None
    cache_dir: Path | None = None
    checker: CheckerName = "mypy"
    # annotate
    public_only: bool = False
    body_errors: BodyErrors = "auto"
    confidence: ConfidenceName = "low"
    variables: bool = True
    guard_imports: bool = False
    skip_evidence: tuple[str, ...] = ()
    docstring_types: Mapping[str, str] = field(default_factory=dict)
    parameter_types: Mapping[str, str] = field(default_factory=dict)
    harmless_decorators: tuple[str, ...] = ()
    annotation_readers: tuple[str, ...] = ()
    line_length: int | None = None
    context: tuple[Path, ...] | None = None
    # examples
    prelude: str = ""
    isolated: bool = False
    warn_unused_ignores: bool = False
    undefined_names: UndefinedNames | None = None
    disable_codes: tuple[str, ...] = ()
    # gate
    baseline: Path | None = None
    min_coverage: float | None = None
    allow_fixed: bool = False
    # stubs
    stubs: Path | None = None
    allowlist: Path | None = None
    import_timeout: float = 120
    native_types: Mapping[str, str] = field(default_factory=dict)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_number(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low <= value <= high


def _path(value: str, folder: Path) -> Path:
    return Path(os.path.abspath(folder / os.path.expanduser(value)))


@dataclass(frozen=True)
class _Kind:
    wanted: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any, Path], object] = lambda value, _: value


def _choice(literal: object) -> _Kind:
    choices = get_args(literal)
    return _Kind("one of " + ", ".join(f'"{choice}"' for choice in choices), lambda value: value in choices)


_SWITCH = _Kind("true or false", lambda value: isinstance(value, bool))
_TEXTS = _Kind("a list of strings", _is_texts, lambda value, _: tuple(value))
_PATH = _Kind("a path", lambda value: isinstance(value, str) and bool(value) and "\0" not in value, _path)
_PATHS = _Kind("a list of paths", _is_texts, lambda value, at: tuple(_path(v, at) for v in value))
_TABLE = _Kind("a table of strings", lambda value: isinstance(value, dict) and _is_texts([*value.values()]))
_KINDS = {
    "exclude": _TEXTS,
    "source-roots": _PATHS,
    "python": _PATH,
    "cache-dir": _PATH,
    "checker": _choice(CheckerName),
    "public-only": _SWITCH,
    "body-errors": _choice(BodyErrors),
    "confidence": _choice(ConfidenceName),
    "variables": _SWITCH,
    "guard-imports": _SWITCH,
    "skip-evidence": _TEXTS,
    "docstring-types": _TABLE,
    "parameter-types": _TABLE,
    "harmless-decorators": _TEXTS,
    "annotation-readers": _TEXTS,
    "line-length": _Kind("a whole number from 20 up", lambda value: type(value) is int and value >= 20),
    "context": _PATHS,
    "prelude": _Kind(
        "Python code, as a string or a list of lines",
        lambda value: isinstance(value, str) or _is_texts(value),
        lambda value, _: value if isinstance(value, str) else "\n".join(value),
    ),
    "isolated": _SWITCH,
    "warn-unused-ignores": _SWITCH,
    "undefined-names": _choice(UndefinedNames),
    "disable-codes": _TEXTS,
    "baseline": _PATH,
    "min-coverage": _Kind("a number from 0 to 100", lambda value: _is_number(value, 0, 100)),
    "allow-fixed": _SWITCH,
    "stubs": _PATH,
    "allowlist": _PATH,
    "import-timeout": _Kind("seconds, from 0.1 to 86400", lambda value: _is_number(value, 0.1, 86400)),
    "native-types": _TABLE,
}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(line.rstrip("\r\n") for line in read_document(path).lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TypewrightError(f"is not valid TOML: {error}", path, code="settings") from None


def toml_table(document: Mapping[str, Any], *keys: str) -> Mapping[str, Any]:
    """The nested table, or an empty one where the document has something else there."""
    for key in keys:
        inner = document.get(key)
        document = inner if isinstance(inner, dict) else {}
    return document


def nearest_name(name: str, known: Iterable[str]) -> str:
    return difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0)[0]


def load_settings(path: Path) -> Settings | None:
    """The file's settings, or None where it has no ``[tool.typewright]``."""
    table = toml_table(read_toml(path), "tool").get("typewright")
    if table is None:
        return None
    if not isinstance(table, dict):
        raise TypewrightError("`tool.typewright` must be a table", path, code="settings")
    values: dict[str, Any] = {}
    for key, value in table.items():
        kind = _KINDS.get(key.replace("_", "-"))
        if kind is None:
            cause = (
                f"unknown setting `{key}` in [tool.typewright]; the nearest is `{nearest_name(key, _KINDS)}`"
            )
            raise TypewrightError(cause, path, code="settings")
        if not kind.accepts(value):
            raise TypewrightError(
                f"setting `{key}` must be {kind.wanted}, not {value!r}", path, code="settings"
            )
        if key.replace("-", "_") in values:
            raise TypewrightError(f"setting `{key}` is given twice", path, code="settings")
        values[key.replace("-", "_")] = kind.convert(value, path.parent)
    settings = Settings(path.parent, path, **values)
    _check_folders(settings, path)
    return settings


def _check_folders(settings: Settings, path: Path) -> None:
    for folder in settings.source_roots:
        if not os.path.isdir(folder):
            cause = f"setting `source-roots`: {display_path(folder)} is not a folder"
            raise TypewrightError(cause, path, code="settings")
    # The cache replaces a file in its place, and has git ignore all that its folder holds.
    cache = settings.cache_dir
    if cache and (os.path.isfile(cache) or cache == settings.folder):
        cause = f"setting `cache-dir` must be a folder for the cache alone, not {display_path(cache)}"
        raise TypewrightError(cause, path, code="settings")


def with_flags(settings: Settings, **flags: Any) -> Settings:
    """The settings with every flag that was given (is not None) in place of its key."""
    given = {name: value for name, value in flags.items() if value is not None}
    for name, value in given.items():
        kind = _KINDS[name.replace("_", "-")]
        if kind is _PATH:
            given[name] = Path(os.path.abspath(value))
        elif not kind.accepts(value):
            raise TypewrightError(f"`{name}` must be {kind.wanted}, not {value!r}", code="settings")
    return dataclasses.replace(settings, **given)
