"""Starting a checker, and asking an interpreter which checkers it has."""

from __future__ import annotations

import json
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from typewright.checkers.protocol import Tool
from typewright.report.errors import TypewrightError
from typewright.workspace.settings import CheckerName
from typewright.workspace.workspace import Workspace
from typewright.workspace.writing import write_file

_log = logging.getLogger("typewright")
_LINES_QUOTED = 12
_OLDEST_FOR_MYPY = (3, 7)  # it runs a script there, to find the installed packages
# The working folder leaves the path first, so that a project's own json.py is never run.
_PROBE = """\
import sys
sys.path[:] = [folder for folder in sys.path if folder]
import json
if sys.version_info < (3, 4):
    print(json.dumps([sys.version_info[:2], None, {}]))
    sys.exit()
import importlib.util
def folder(name):
    spec = importlib.util.find_spec(name)
    return spec and spec.origin and spec.submodule_search_locations and spec.submodule_search_locations[0]
try:
    from mypy.version import __version__ as mypy
except Exception:
    mypy = None
print(json.dumps([sys.version_info[:2], mypy, {name: folder(name) for name in sys.argv[1:]}]))
"""


@dataclass(frozen=True)
class Output:
    status: int
    stdout: str
    stderr: str

    def describe(self) -> str:
        """How the process ended and its last lines of output, for an error message."""
        ending = f"killed by signal {-self.status}" if self.status < 0 else f"exit status {self.status}"
        lines = [line for line in f"{self.stdout}\n{self.stderr}".splitlines() if line.strip()]
        quoted = [line for line in lines if not line.startswith(("{", "  ", "Traceback"))] or lines
        return "\n".join([f"({ending})", *quoted[-_LINES_QUOTED:]])


@dataclass(frozen=True)
class Environment:
    """An interpreter, the version of its mypy, and the folders of the packages that were asked about."""

    python_version: tuple[int, int]
    mypy_version: str | None
    packages: Mapping[str, Path]


def run_process(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str] = {}) -> Output:
    """Run to the end. Any exception here, Ctrl-C among them, ends the child as well."""
    words = [os.fspath(word) for word in command]
    _log.debug("%s", shlex.join([*(f"{name}={value}" for name, value in variables.items()), *words]))
    try:
        done = subprocess.run(
            words, cwd=folder, env={**os.environ, **variables}, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise TypewrightError(f"cannot be started: {error.strerror}", Path(words[0])) from None
    _log.debug("exit status %d", done.returncode)
    return Output(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def probe(
    python: Path, folder: Path, *packages: str, oldest: tuple[int, int] = _OLDEST_FOR_MYPY
) -> Environment:
    output = run_process([python, "-c", f"exec({_PROBE!r})", *packages], folder)
    try:
        (major, minor), mypy, found = json.loads(output.stdout.splitlines()[-1])
    except (ValueError, IndexError, TypeError):
        raise TypewrightError(f"is not a working Python 3 interpreter {output.describe()}", python) from None
    if (major, minor) < oldest:
        needed = "{}.{}".format(*oldest)
        cause = f"is Python {major}.{minor}, and the checker needs {needed} or later"
        raise TypewrightError(f"{cause}; choose another with --python", python)
    return Environment((major, minor), mypy, {name: Path(at) for name, at in found.items() if at})


def not_installed(name: CheckerName) -> TypewrightError:
    return TypewrightError(f"{name} is not installed; run `pip install 'typewright[{name}]'`")


def find_executable(name: CheckerName, workspace: Workspace) -> Tool:
    """A native checker: the one in the project's environment, or else ours, or else the one on ``PATH``."""
    beside = os.pathsep.join(map(str, [workspace.python.parent, workspace.python.parent / "Scripts"]))
    own, ours = (shutil.which(name, path=path) for path in (beside, sysconfig.get_path("scripts")))
    if not (found := own or ours or shutil.which(name)):
        raise not_installed(name)
    is_substitute = bool(ours) and not own and workspace.python != Path(sys.executable)
    return described(name, [Path(found)], workspace, is_substitute=is_substitute)


def described(
    name: CheckerName, command: Sequence[Path], workspace: Workspace, *, is_substitute: bool
) -> Tool:
    output = run_process([*command, "--version"], workspace.root)
    if output.status or not (version := re.search(r"\d+\.\d\S*", output.stdout)):
        raise TypewrightError(f"{name} does not start {output.describe()}", command[-1], code="checker-crash")
    reason = f"the project's environment has no {name}" if is_substitute else ""
    return Tool(name, version[0], tuple(command), reason).logged()


def write_arguments(path: Path, arguments: Iterable[str | Path]) -> str:
    """An ``@file`` argument, as a command line has no room for thousands of paths."""
    write_file(path, os.fsencode("".join(f"{argument}\n" for argument in arguments)))
    return f"@{path}"
