"""The command lines in a project's Makefile, task runners, hooks and CI files. Nothing is run."""

from __future__ import annotations

import ast
import configparser
import contextlib
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from typewright.report.errors import TypewrightError
from typewright.workspace.settings import read_toml
from typewright.workspace.source import read_document, read_source

_COMMAND_KEYS = frozenset({"commands", "run", "script", "scripts", "tasks"})
_ASSIGNMENT = re.compile(r"^(?:export +)?(\w+)[ \t]*(\+|\?|:*)=(.*)", re.MULTILINE)
_VARIABLE = re.compile(r"\$\((\w+)\)|\$\{(\w+)\}|\{\{ *(\w+) *\}\}|\$(\w+)")
# tox's, hatch's and pdm's: `{posargs:src}` stands for `src` unless the user says otherwise.
_ARGUMENTS = re.compile(r"\{(?:pos)?args:?([^{}]*)\}")
_ROOT = re.compile(r"\{(?:toxinidir|tox_root|root)\}")
_LONGEST_LINE, _NESTED_VARIABLES = 10_000, 4
_MYPY_HOOK_DEFAULTS = ["--ignore-missing-imports", "--scripts-are-modules"]


@dataclass(frozen=True)
class CommandLine:
    """pre-commit adds the files whose paths match ``files`` and none of ``excludes``."""

    words: tuple[str, ...]
    files: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()


def command_lines(folder: Path) -> Iterator[tuple[Path, CommandLine]]:
    """Each with its file. A file that cannot be read runs nothing for the project either."""
    for patterns, read in _READERS.items():
        for path in sorted(path for pattern in patterns.split() for path in folder.glob(pattern)):
            with contextlib.suppress(TypewrightError, configparser.Error, yaml.YAMLError, RecursionError):
                yield from [(path, line) for line in read(path)]


def _shell(text: str) -> Iterator[CommandLine]:
    text = _ARGUMENTS.sub(r"\1", _ROOT.sub(".", re.sub(r"\\\r?\n", " ", text)))
    for line in text.splitlines():
        lexer = shlex.shlex(line.strip().lstrip("@-+")[:_LONGEST_LINE], posix=True, punctuation_chars=";&|<>")
        lexer.whitespace_split = True
        words: list[str] = []
        with contextlib.suppress(ValueError):  # a quote that goes on in the next line
            for word in [*lexer, ";"]:
                if word.strip(";&|<>"):
                    words.append(word)
                elif words:
                    yield CommandLine(tuple(words))
                    words = []


def _with_variables(text: str) -> str:
    """The text of a Makefile, a justfile or a script, with its plain variables filled in."""
    text = re.sub(r"\\\r?\n", " ", text)
    values: dict[str, str] = {}
    for name, operator, value in _ASSIGNMENT.findall(text):
        value = value.partition(" #")[0].strip().strip("\"'")
        if operator != "?" or name not in values:
            values[name] = f"{values.get(name, '')} {value}" if operator == "+" else value

    def filled(line: str) -> str:
        for _ in range(_NESTED_VARIABLES):
            line = _VARIABLE.sub(lambda it: values.get(it[it.lastindex or 0], it[0]), line[:_LONGEST_LINE])
        return line

    return "\n".join(map(filled, _ASSIGNMENT.sub("", text).splitlines()))


def _recipes(path: Path) -> Iterator[CommandLine]:
    lines = _with_variables(read_document(path).text).splitlines()
    return _shell("\n".join(line for line in lines if line[:1].isspace()))


def _script(path: Path) -> Iterator[CommandLine]:
    return _shell(_with_variables(read_document(path).text))


def _tox(path: Path) -> Iterator[CommandLine]:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(read_document(path).text)
    for section in parser.values():
        yield from _shell(section.get("commands", ""))


def _nox(path: Path) -> Iterator[CommandLine]:
    for node in ast.walk(read_source(path).parse()):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "run":
            yield CommandLine(tuple(str(each.value) for each in node.args if isinstance(each, ast.Constant)))


def _nested(value: object, seen: set[tuple[int, bool]], is_command: bool = False) -> Iterator[CommandLine]:
    """What stands under a key such as ``run``. With YAML's aliases, one value may stand in many places."""
    if isinstance(value, str):
        yield from _shell(value) if is_command else ()
    elif isinstance(value, dict | list) and (id(value), is_command) not in seen:
        seen.add((id(value), is_command))
        words = [each for each in value if isinstance(each, str)]
        if isinstance(value, dict):
            for key, each in value.items():
                yield from _nested(each, seen, is_command or key in _COMMAND_KEYS)
        elif is_command and words and " " not in "".join(words):
            yield from _shell(" ".join(words))
        else:
            for each in value:
                yield from _nested(each, seen, is_command)


def _yaml(path: Path) -> Any:
    return yaml.load(read_document(path).text, yaml.BaseLoader)  # plain strings, whatever the tags


def _hooks(path: Path) -> Iterator[CommandLine]:
    config = _yaml(path)
    with contextlib.suppress(AttributeError, KeyError, TypeError, ValueError):  # pre-commit refuses it too
        for repository in config["repos"]:
            for hook in repository.get("hooks", []):
                defaults = _MYPY_HOOK_DEFAULTS if "mirrors-mypy" in repository["repo"] else []
                entry = hook.get("entry") or re.sub(r"^(pyrefly|ty)\b.*", r"\1 check", hook["id"])
                files, excludes = (
                    tuple(str(each[key]) for each in (config, hook) if each.get(key))
                    for key in ("files", "exclude")
                )
                for line in _shell(f"{entry.strip()} {shlex.join(hook.get('args', defaults))}"):
                    is_given_files = str(hook.get("pass_filenames")).lower() != "false"
                    yield CommandLine(line.words, files, excludes) if is_given_files else line


_READERS: Mapping[str, Callable[[Path], Iterator[CommandLine]]] = {
    "[Mm]akefile GNUmakefile [Jj]ustfile .justfile": _recipes,
    "*.sh scripts/*.sh": _script,
    "tox.ini setup.cfg": _tox,
    "noxfile.py": _nox,
    "pyproject.toml tox.toml hatch.toml": lambda path: _nested(read_toml(path), set()),
    ".pre-commit-config.yaml": _hooks,
    ".github/workflows/*.y*ml .gitlab-ci.yml": lambda path: _nested(_yaml(path), set()),
}
