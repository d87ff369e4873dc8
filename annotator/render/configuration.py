"""What a project says about its code: oldest Python, line length, quotes and the order of imports."""

from __future__ import annotations

import configparser
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from typewright.annotator.render import versions
from typewright.index.index import Index
from typewright.index.symbols import Module
from typewright.report.errors import TypewrightError
from typewright.workspace.settings import read_toml, toml_table
from typewright.workspace.source import read_document
from typewright.workspace.workspace import Workspace

# What ruff 0.17 assumes, and those of its default rules that bear on what we write.
_RUFF_DEFAULT_TARGET = (3, 11)
_RUFF_DEFAULT_RULES = ("UP006", "UP007", "UP037", "UP045", "PYI041")
_FORMATTERS_LINE_LENGTH = 88
_USUAL_LINE_LENGTHS = (79, 80, 88, 90, 99, 100, 110, 119, 120)
# A limit shows as enough statements in the columns up to it, and several times fewer in as many after it.
_WINDOW, _LEAST_SAMPLE, _STEEPNESS = 8, 15, 5
_RUFF_FILES = (".ruff.toml", "ruff.toml", "pyproject.toml")
_INI_FILES = (".isort.cfg", ".flake8", "setup.cfg", "tox.ini")
_TYPING_EXTENSIONS = re.compile(r"\s*typing[-_.]extensions\b[^;]*", re.IGNORECASE)
_CLASSIFIER = re.compile(r"Programming Language :: Python :: ([23])\.([0-9]{1,2})\b")
_COMMENT = re.compile(r"^\s*#.*", re.MULTILINE)
_Table = Mapping[str, Any]


@dataclass(frozen=True)
class ImportOrder:
    """The options of isort, and of ruff's rules after it, that decide where a new import goes."""

    first_party: frozenset[str] = frozenset()
    third_party: frozenset[str] = frozenset()
    force_single_line: bool = False
    force_sort_within_sections: bool = False
    combine_as_imports: bool = False
    order_by_type: bool = True
    lines_after_imports: int | None = None


@dataclass(frozen=True)
class Lints:
    """The prefixes of the ruff rules that a project selects and ignores."""

    selected: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    def enforces(self, *rules: str) -> bool:
        """Whether any of the rules is on. The longest prefix decides."""
        return bool(self.selected) and any(
            _longest(self.selected, rule) > _longest(self.ignored, rule) for rule in rules
        )


def _longest(prefixes: tuple[str, ...], rule: str) -> int:
    family = rule.rstrip("0123456789")
    found = (each.replace("TCH", "TC") for each in prefixes)
    lengths = (len(each) for each in found if rule.startswith(each) and each.startswith(family))
    return max(lengths, default=0 if "ALL" in prefixes else -1)


@dataclass(frozen=True)
class Configuration:
    """What rendering needs to know of a project.

    Attributes:
        declared_python: The oldest Python that the project says it supports.
        linted_python: The Python by which its linter judges imports from ``typing_extensions``.
        quote: Serves the files that show no preference of their own.
        guards_imports: It wants imports for annotations under ``TYPE_CHECKING``.
        has_typing_extensions: It depends on that package, on every Python.
        watches_imports: A test replaces ``__import__``, and so would see even a standard module that is new.
    """

    declared_python: versions.Version | None = None
    linted_python: versions.Version | None = None
    line_length: int = _FORMATTERS_LINE_LENGTH
    quote: str = '"'
    import_order: ImportOrder = ImportOrder()
    lints: Lints = Lints()
    guards_imports: bool = False
    has_typing_extensions: bool = False
    watches_imports: bool = False

    @property
    def oldest_python(self) -> versions.Version:
        """Where the result runs. Python 2 has no annotations: such a project moves on as little as it can."""
        declared = self.declared_python or versions.DEFAULT_OLDEST
        return declared if declared >= (3, 0) else versions.VARIABLE_ANNOTATIONS

    @property
    def imports_typing(self) -> bool:
        """Whether we may import ``typing`` at run time: some older releases lack it, or its flag."""
        return self.oldest_python >= versions.VARIABLE_ANNOTATIONS and not self.watches_imports


def read_configuration(workspace: Workspace, index: Index) -> Configuration:
    """Other tools' files are advice here: one that cannot be read says nothing."""
    root, pyproject = workspace.root, workspace.pyproject
    # A package may have a ruff.toml of its own.
    start = os.path.commonpath([path if path.is_dir() else path.parent for path in workspace.paths])
    ruff, ini = _ruff_settings(Path(start)), _ini_sections(root)
    isort = {
        **ini.get("settings", {}),
        **ini.get("isort", {}),
        **_dashed(toml_table(pyproject, "tool", "isort")),
    }
    black = _dashed(toml_table(pyproject, "tool", "black"))
    lengths = [
        workspace.settings.line_length,
        ruff.get("line-length"),
        black.get("line-length"),
        _FORMATTERS_LINE_LENGTH if black or "format" in ruff else None,
        isort.get("line-length"),
    ]
    linters = [ini.get(name, {}).get("max-line-length") for name in ("flake8", "pycodestyle")]
    declared = versions.oldest_admitted(_python_requirements(root, pyproject, ini))
    target = versions.oldest_admitted([re.sub("^py3", ">=3.", str(ruff.get("target-version")))])
    ruff_sees_floor = "requires-python" in toml_table(pyproject, "project")
    return Configuration(
        declared or min(filter(None, [_oldest_classified(root, pyproject, ini), target]), default=None),
        target or (_RUFF_DEFAULT_TARGET if ruff and not ruff_sees_floor else None),
        _first_number(lengths)
        or _observed_line_length(index)
        or _first_number(linters)
        or _FORMATTERS_LINE_LENGTH,
        "'" if toml_table(ruff, "format").get("quote-style") == "single" else '"',
        _import_order({**isort, **toml_table(ruff, "isort"), **toml_table(ruff, "lint", "isort")}),
        _lints(ruff),
        workspace.settings.guard_imports or _lints(ruff).enforces("TC001", "TC002", "TC003"),
        any(map(_TYPING_EXTENSIONS.fullmatch, _dependencies(pyproject, ini))),
        any("builtins.__import__ = " in module.source.text for module in index.context),
    )


def _first_number(values: Iterable[object]) -> int | None:
    return next((int(str(value)) for value in values if re.fullmatch("[0-9]{1,4}", str(value))), None)


def _dashed(table: _Table) -> dict[str, Any]:
    return {key.replace("_", "-"): value for key, value in table.items()}


def _text(path: Path) -> str:
    try:
        return read_document(path).text
    except TypewrightError:
        return ""


def _ruff_settings(start: Path) -> _Table:
    """Those of the nearest file that has any, as ruff looks for them."""
    paths = (folder / name for folder in (start, *start.parents) for name in _RUFF_FILES)
    return next((settings for path in paths if (settings := _ruff_file(path)) is not None), {})


def _ruff_file(path: Path, extending: tuple[Path, ...] = ()) -> _Table | None:
    try:
        settings: Any = read_toml(path)
    except TypewrightError:
        return None
    if path.name == "pyproject.toml":
        settings = toml_table(settings, "tool").get("ruff")
    if not isinstance(settings, dict):
        return None
    if not isinstance(name := settings.get("extend"), str) or path in extending:
        return settings
    base = Path(os.path.normpath(path.parent / os.path.expandvars(os.path.expanduser(name))))
    return _merged(_ruff_file(base, (*extending, path)) or {}, settings)


def _merged(base: _Table, own: _Table) -> _Table:
    tables = {
        key: _merged(toml_table(base, key), value) for key, value in own.items() if isinstance(value, dict)
    }
    return {**base, **own, **tables}


def _ini_sections(root: Path) -> dict[str, _Table]:
    sections: dict[str, _Table] = {}
    for name in reversed(_INI_FILES):
        parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=["#"])
        try:
            parser.read_string(_text(root / name))
        except configparser.Error:
            continue
        sections |= {title.removeprefix("tool:"): _dashed(parser[title]) for title in parser.sections()}
    return sections


def _import_order(options: _Table) -> ImportOrder:
    def names(key: str) -> frozenset[str]:
        return frozenset(re.findall(r"[\w.]+", str(options.get(key, ""))))

    def is_on(key: str, default: bool = False) -> bool:
        return str(options.get(key, default)).lower() in ("true", "1", "yes")

    return ImportOrder(
        names("known-first-party"),
        names("known-third-party"),
        is_on("force-single-line"),
        is_on("force-sort-within-sections"),
        is_on("combine-as-imports"),
        is_on("order-by-type", default=True),
        _first_number([options.get("lines-after-imports")]),
    )


def _python_requirements(root: Path, pyproject: _Table, ini: _Table) -> Iterator[object]:
    yield toml_table(pyproject, "project").get("requires-python")
    yield re.sub(
        r"^[\^~](?=\d)", ">=", str(toml_table(pyproject, "tool", "poetry", "dependencies").get("python"))
    )
    yield ini.get("options", {}).get("python-requires")
    yield from re.findall(r"""python_requires\s*=\s*["']([^"']+)""", _text(root / "setup.py"))


def _oldest_classified(root: Path, pyproject: _Table, ini: Mapping[str, _Table]) -> versions.Version | None:
    tables = [("project",), ("tool", "poetry"), ("tool", "flit", "metadata")]
    metadata = ini.get("metadata", {})
    listed = [
        *(toml_table(pyproject, *keys).get("classifiers") for keys in tables),
        metadata.get("classifiers"),
    ]
    text = f"{listed} {metadata.get('classifier')} {_COMMENT.sub('', _text(root / 'setup.py'))}"
    return min(((int(major), int(minor)) for major, minor in _CLASSIFIER.findall(text)), default=None)


def _dependencies(pyproject: _Table, ini: Mapping[str, _Table]) -> Iterator[str]:
    listed = toml_table(pyproject, "project").get("dependencies")
    yield from map(str, listed) if isinstance(listed, list) else ()
    poetry = toml_table(pyproject, "tool", "poetry", "dependencies")
    yield from (name for name, version in poetry.items() if isinstance(version, str))
    yield from ini.get("options", {}).get("install-requires", "").splitlines()


def _lints(ruff: _Table) -> Lints:
    options = {**ruff, **toml_table(ruff, "lint")}

    def prefixes(*keys: str) -> tuple[str, ...]:
        return tuple(word for key in keys for word in re.findall(r"\w+", str(options.get(key, ""))))

    selected = _RUFF_DEFAULT_RULES if ruff and "select" not in options else prefixes("select")
    return Lints((*selected, *prefixes("extend-select")), prefixes("ignore", "extend-ignore"))


def _observed_line_length(index: Index) -> int | None:
    """The usual limit that statements come up to, and at which they stop most sharply."""
    widths: Counter[int] = Counter()
    for module in index.modules:
        widths.update(_widths(module))

    def drop(limit: int) -> float:
        below = sum(widths[limit - step] for step in range(_WINDOW))
        above = sum(widths[limit + 1 + step] for step in range(_WINDOW))
        return below / (above + 1) if below >= _LEAST_SAMPLE else 0

    best = max(_USUAL_LINE_LENGTHS, key=drop)
    return best if drop(best) >= _STEEPNESS else None


def _widths(module: Module) -> list[int]:
    statements = (each for f in module.functions for each in f.node.body[bool(f.docstring) :])
    widths = (each.end_col_offset or 0 for each in statements if each.lineno == each.end_lineno)
    return [width for width in widths if width > _USUAL_LINE_LENGTHS[0] - _WINDOW]
