"""How the project runs its checkers: ``mypy --strict src`` may stand in a Makefile and nowhere else."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from typewright.checkers.command_lines import CommandLine, command_lines
from typewright.checkers.severities import FAIL_ON_WARNINGS
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import upwards

# Only the flags that decide what is an error are taken. Others install packages or write reports.
_MYPY_SWITCH = re.compile(
    r"--(no-)?(strict(-[a-z-]+)?|(dis)?allow-[a-z-]+|warn-(?!unused-configs)[a-z-]+|implicit-[a-z]+"
    r"|check-untyped-defs|extra-checks|ignore-missing-imports|follow-untyped-imports|local-partial-types)"
)
_MYPY_OPTION = re.compile(
    r"--((en|dis)able-error-code|python-version|platform|follow-imports|always-(true|false)"
    r"|untyped-calls-exclude|enable-incomplete-feature|config-file)"
)
_PACKAGE_OPTIONS = ("-p", "--package", "-m", "--module")
_OTHER_OPTION = re.compile(
    r"--(exclude|cache-dir|junit-xml|project|python-?(executable|path)?|[a-z-]+-report)"
)
# After one of these, a checker's name is a package, a task or a word.
_NOT_RUNNERS = frozenset({"install", "add", "sync", "echo", "printf", "make", "tox", "nox", "pre-commit"})


@dataclass(frozen=True)
class Command:
    """``paths`` is empty where it names none, or none that we can tell. The patterns start at ``folder``."""

    checker: CheckerName
    flags: tuple[str, ...]
    paths: tuple[Path, ...]
    folder: Path
    patterns: tuple[str, ...]
    excludes: tuple[str, ...]
    origin: Path = field(compare=False)

    def covers(self, file: Path) -> bool:
        name = Path(os.path.relpath(file, self.folder)).as_posix()
        return (
            (not self.paths or any(map(file.is_relative_to, self.paths)))
            and all(re.search(pattern, name) for pattern in self.patterns)
            and not any(re.search(pattern, name) for pattern in self.excludes)
        )


def project_commands(root: Path) -> list[Command]:
    """Each different one, in the project's folder and those above it in its repository."""
    lines = ((folder, *each) for folder in upwards(root) for each in command_lines(folder))
    return list(dict.fromkeys(filter(None, (_command(*each) for each in lines))))


def _command(folder: Path, origin: Path, line: CommandLine) -> Command | None:
    names = [word.rpartition("bin/")[2] for word in line.words]
    starts = [(at, name) for at, word in enumerate(names) for name in get_args(CheckerName) if word == name]
    if not starts:
        return None
    start, checker = starts[-1]  # the last, for `uv run --with mypy mypy`
    arguments = line.words[start + 1 :]
    if not _NOT_RUNNERS.isdisjoint(names[:start]) or {"--version", "--verifytypes"}.intersection(arguments):
        return None
    if checker in ("pyrefly", "ty"):
        if arguments[:1] != ("check",):
            return None
        arguments = arguments[1:]
    flags: list[str] = []
    targets: list[str] = []
    excludes = list(line.excludes)
    for option, value in _options(arguments):
        word = f"{option}={value}" if value else option
        if not option:
            targets.append(value)
        elif checker != "mypy":
            flags += FAIL_ON_WARNINGS.intersection([word])
        elif option in _PACKAGE_OPTIONS:
            name = value.replace(".", "/")
            targets += (f"{home}{name}{end}" for home in ("", "src/") for end in ("", ".py"))
        elif option == "--exclude":
            excludes.append(value)
        elif option == "--config-file":
            flags.append(f"{option}={folder / value}" if value else f"{option}=")
        # A value such as `${{ matrix.python }}` is known only where the command runs.
        elif _MYPY_SWITCH.fullmatch(word) or (
            _MYPY_OPTION.fullmatch(option) and re.fullmatch(r"[\w.-]+", value)
        ):
            flags.append(word)
    matches = (name for target in targets for name in glob.glob(target, root_dir=folder))
    paths = sorted({Path(os.path.normpath(folder / name)) for name in matches})
    return Command(checker, tuple(flags), tuple(paths), folder, _valid(line.files), _valid(excludes), origin)


def _options(arguments: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value. A switch has no value, and a path no option."""
    words = iter(arguments)
    for word in words:
        if not word.startswith("-"):
            yield "", word
        elif word in (*_PACKAGE_OPTIONS, "--min-severity") or any(
            pattern.fullmatch(word) for pattern in (_MYPY_OPTION, _OTHER_OPTION)
        ):
            yield word, next(words, "")
        else:
            option, _, value = word.partition("=")
            yield option, value


def _valid(patterns: Iterable[str]) -> tuple[str, ...]:
    try:
        return tuple(re.compile(pattern).pattern for pattern in patterns)
    except re.error:
        return ()
