"""Finds the files that Cython or mypyc compile. Both enforce annotations, and give ``float`` C semantics."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from typewright.annotator.safety.patterns import UNKNOWN, matches, patterns_of
from typewright.index.scopes import read_module
from typewright.index.symbols import Module, last_name
from typewright.report.errors import TypewrightError
from typewright.report.finding import display_path
from typewright.workspace.layout import location_under
from typewright.workspace.settings import read_toml
from typewright.workspace.source import read_bytes, read_source

_DIRECTIVE = re.compile(r"\A(?:[ \t]*(?:#.*)?\r?\n)*?#\s*(?:cython|distutils)\s*:\s*\w+\s*=")
_BUILD_SCRIPTS = ("*setup*.py", "*build*.py")
_BUILD_FILES = ("meson.build", "CMakeLists.txt", "Makefile", "setup.cfg", "tox.ini", "build.sh")
# The argument of each function that names the files: the compiler, its position and its keyword.
_COMPILING_CALLS = {
    "cythonize": ("Cython", 0, "module_list"),
    "Extension": ("Cython", 1, "sources"),
    "mypycify": ("mypyc", 0, "paths"),
}
_COMPILING_LINE = re.compile(
    r"(?i)\b(?:(mypyc) |(cython(?:ize)?)[ (]|(cython_transpile|add_cython_target)\()(.*)"
)


class _Rule(NamedTuple):
    """``pattern`` and ``excluded`` are relative to the folder of ``file``, which states the rule."""

    compiler: str
    file: Path
    pattern: str
    excluded: frozenset[str] = frozenset()

    def covers(self, path: Path) -> bool:
        relative = path.relative_to(self.file.parent).as_posix()
        is_excluded = any(_names(pattern, relative) for pattern in self.excluded if UNKNOWN not in pattern)
        return _names(self.pattern, relative) and not is_excluded


class Compilers:
    """``root`` is the project's folder. Build files are looked for from each module's folder up to it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._rules = functools.cache(lambda folder: list(_rules_in(folder)))
        self._extensions = functools.cache(_built_extensions)
        self.reason = functools.cache(self._reason)

    def _reason(self, module: Module) -> str | None:
        sign = self._sign(module)
        return sign and f"{sign}, and compiled code enforces annotations"

    def _sign(self, module: Module) -> str | None:
        path = module.path
        origins = (*(each.origin for each in module.imports), *module.star_imports)
        if any(origin.partition(".")[0] == "cython" for origin in origins):
            return "the file imports `cython`"
        if _DIRECTIVE.match(module.source.text):
            return "the file starts with a Cython directive"
        if path.with_suffix(".pxd").is_file():
            return f"Cython compiles the file with {path.with_suffix('.pxd').name}"
        for folder in (each for each in path.parents if each.is_relative_to(self._root)):
            for rule in self._rules(folder):
                if rule.covers(path):
                    verb = "may have" if rule.pattern.strip(f"{UNKNOWN}/") == ".py" else "has"
                    return f"{display_path(rule.file)} {verb} {rule.compiler} compile the file"
        built = self._extensions(path.parent).get(path.stem)
        return built and f"the file is compiled to {built}"


def _names(pattern: str, relative: str) -> bool:
    """Whether the pattern names the file or a folder above it. An unknown start may be the root."""
    pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
    pattern = re.sub(r"^(?:\0+/)+", "**/", pattern)
    return matches(pattern, relative) or matches(f"{pattern}/**", relative)


def _built_extensions(folder: Path) -> dict[str, str]:
    built = (path.name for path in folder.iterdir() if path.suffix in (".so", ".pyd"))
    return {name.partition(".")[0]: name for name in built}


def _rules_in(folder: Path) -> Iterator[_Rule]:
    for name in _BUILD_FILES:
        if (folder / name).is_file():
            yield from _rules_of_commands(folder / name)
    if (folder / "pyproject.toml").is_file():
        yield from _rules_of_settings(folder / "pyproject.toml")
    for path in sorted({path for name in _BUILD_SCRIPTS for path in folder.glob(name) if path.is_file()}):
        if re.search(rb"(?i)cython|mypyc", read_bytes(path)):
            yield from _rules_of_script(path)


def _rules_of_commands(path: Path) -> Iterator[_Rule]:
    """Command lines, such as ``cythonize -i pkg/fast.py``."""
    for mypyc, *_, rest in _COMPILING_LINE.findall(read_bytes(path).decode("latin-1").replace("\\\n", " ")):
        for word in re.findall(r"[\w./*-]+", rest):
            if word.endswith(".py") or (mypyc and (path.parent / word / "__init__.py").is_file()):
                yield _Rule("mypyc" if mypyc else "Cython", path, word)


def _rules_of_settings(path: Path) -> Iterator[_Rule]:
    tool = read_toml(path).get("tool", {})
    for extension in _table(tool, "setuptools").get("ext-modules", ()):
        sources = _table(extension).get("sources", ())
        yield from (_Rule("Cython", path, str(source)) for source in sources)
    for hooks in (_table(tool, "hatch", "build", *at, "hooks") for at in ((), ("targets", "wheel"))):
        if "mypyc" in hooks:  # the patterns are git's, in which only a leading slash anchors
            include, exclude = (
                [
                    text[1:] if text[:1] == "/" else f"**/{text}"
                    for text in map(str, _table(hooks, "mypyc").get(key, ()))
                ]
                for key in ("include", "exclude")
            )
            yield from (_Rule("mypyc", path, each, frozenset(exclude)) for each in include or ["**"])
        if "cython" in hooks and _table(hooks, "cython", "options").get("compile_py", True):
            yield _Rule("Cython", path, "**")


def _table(value: Any, *keys: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        return {}
    return _table(value.get(keys[0]), *keys[1:]) if keys else value


def _rules_of_script(path: Path) -> Iterator[_Rule]:
    try:
        script = read_module(read_source(path), location_under(path.parent, path))
    except TypewrightError as error:
        raise TypewrightError(f"cannot tell which files it compiles: {error}", path) from None
    renamed = {each.name: each.attribute for each in script.imports if each.attribute}
    texts = [node.value for node in ast.walk(script.node) if isinstance(node, ast.Constant)]
    # Most Cython builds compile .pyx files alone. One that picks .py files has to spell the suffix.
    picks_python = any(isinstance(text, str) and re.fullmatch(r"(.*[*}]|.*%s)?\.py", text) for text in texts)
    for scope in script.scopes():
        for call in scope.body.calls:
            name = renamed.get(last_name(call.func), last_name(call.func))
            if name not in _COMPILING_CALLS:
                continue
            compiler, position, keyword = _COMPILING_CALLS[name]
            named = {each.arg: each.value for each in call.keywords}
            files = [*call.args[position : position + 1], *filter(None, [named.get(keyword)])]
            excluded = frozenset(patterns_of(scope, named["exclude"]) if "exclude" in named else ())
            for pattern in sorted(text for node in files for text in patterns_of(scope, node)):
                if not pattern.endswith(UNKNOWN):
                    yield _Rule(compiler, path, pattern, excluded)
                elif picks_python or compiler == "mypyc":
                    yield _Rule(compiler, path, f"{pattern}.py", excluded)
