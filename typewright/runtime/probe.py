"""Asking the target's interpreter about its modules, in a process of its own and with a time limit."""

from __future__ import annotations

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from typewright.index.platforms import Platform
from typewright.report import progress
from typewright.report.errors import TypewrightError
from typewright.runtime.signatures import is_spellable
from typewright.runtime.signatures_runtime import RuntimeClass, RuntimeModule, read_class, read_module
from typewright.workspace.workspace import Workspace

_SCRIPT = Path(__file__).with_name("probe_script.py")
# Neither the script's folder nor the working folder may hide the standard library from the script.
_START = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "sys.version_info < (3, 8) and sys.exit('Python %d.%d' % sys.version_info[:2]); "
    "import runpy; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
)
_START_UP_SECONDS = 60
_POLL_SECONDS = 0.05
_STANDARD_METACLASSES = ("abc", "builtins", "typing", "typing_extensions")


@dataclass(frozen=True)
class Interpreter:
    """``locations`` has each top-level package's folders, or a lone module's file."""

    path: tuple[Path, ...]
    platform: Platform
    locations: Mapping[str, tuple[Path, ...]]
    native_suffixes: tuple[str, ...]


@dataclass(frozen=True)
class ImportFailure:
    """``module`` is the one at fault, which may be a parent of the one asked for."""

    module: str
    cause: str
    is_absent: bool = False


@dataclass(frozen=True)
class Runtime:
    """``imported`` names every module that ran, those of other libraries too."""

    modules: dict[str, RuntimeModule] = field(default_factory=dict)
    classes: dict[str, RuntimeClass] = field(default_factory=dict)
    failures: dict[str, ImportFailure] = field(default_factory=dict)
    imported: set[str] = field(default_factory=set)

    def failure(self, module: str) -> ImportFailure | None:
        """Why the module, or a package above it, could not be imported."""
        parts = module.split(".")
        names = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return next((self.failures[name] for name in names if name in self.failures), None)

    def lineage(self, cls: RuntimeClass) -> list[RuntimeClass]:
        """The class and its ancestors, in lookup order."""
        return [cls, *(self.classes[key] for key in cls.ancestors if key in self.classes)]

    def is_facade(self, cls: RuntimeClass) -> bool:
        """Whether its metaclass overrides ``isinstance``, so that instances may be of another class."""
        metaclasses = [] if "bound" in cls.traits else self.lineage(self.classes[cls.metaclass])
        return any(
            "__instancecheck__" in m.members and m.home not in _STANDARD_METACLASSES for m in metaclasses
        )


def module_names(modules: str | Iterable[str]) -> list[str]:
    """The names that a user gave, each once."""
    names = list(dict.fromkeys([modules] if isinstance(modules, str) else map(str, modules)))
    if not names:
        raise TypewrightError("name at least one module")
    for name in names:
        if not all(map(is_spellable, name.split("."))):
            raise TypewrightError(
                f"{name!r} is not a module's name; write it as in an import, like `pkg.sub`"
            )
    return names


def is_within(name: str, module: str) -> bool:
    """Whether the dotted name is the module's own, or that of something in it."""
    return f"{name}.".startswith(f"{module}.")


def import_roots(workspace: Workspace) -> list[Path]:
    """Where the project's own modules are, ahead of the interpreter's path."""
    folders = (*workspace.settings.source_roots, Path.cwd(), workspace.root, workspace.root / "src")
    return [at for at in dict.fromkeys(folders) if at.is_dir() and not (at / "__init__.py").exists()]


def locate(workspace: Workspace, modules: Iterable[str]) -> Interpreter:
    """Find the modules' top-level packages. Nothing of theirs runs."""
    facts = _ask(workspace, sorted({name.partition(".")[0] for name in modules}), {})[0][0]
    return Interpreter(
        tuple(map(Path, facts["path"])),
        Platform(tuple(facts["version"]), facts["platform"]),
        {name: tuple(map(Path, places)) for name, places in facts["found"].items()},
        tuple(facts["suffixes"]),
    )


def inspect_modules(workspace: Workspace, wanted: Mapping[str, Sequence[str] | None]) -> Runtime:
    """Import each module and describe the wanted names: for None, everything, native submodules too.

    An import that hangs or ends the process is a failure of that module; the others get a new process.
    """
    runtime = Runtime()
    waiting = dict(sorted(wanted.items()))
    while waiting:
        answers, ending = _ask(workspace, [], waiting)
        prefix = f"{len(runtime.failures)}:"  # each process numbers its classes afresh
        current = next(iter(waiting))
        for answer in answers:
            current = answer.get("at", current)
            runtime.imported.update(answer.get("imported", ()))
            if "failed" in answer:
                cause = " ".join(answer["cause"].split())
                runtime.failures[answer["failed"]] = ImportFailure(answer["failed"], cause, answer["absent"])
            elif "module" in answer:
                runtime.modules[answer["module"]] = read_module(answer, prefix)
                runtime.classes.update(
                    (prefix + k, read_class(c, prefix)) for k, c in answer["classes"].items()
                )
        if "done" not in answers[-1]:
            runtime.failures[current] = ImportFailure(current, ending)
        waiting = {n: w for n, w in waiting.items() if n not in runtime.modules and not runtime.failure(n)}
    runtime.imported.update(runtime.modules)
    return runtime


def _ask(
    workspace: Workspace, top_levels: list[str], modules: Mapping[str, Sequence[str] | None]
) -> tuple[list[dict[str, Any]], str]:
    """The script's answers, of which there is at least one, and how its process ended."""
    progress.stage("Importing modules" if modules else "Finding modules")
    with tempfile.TemporaryDirectory(prefix="typewright-") as scratch:
        request, answers, errors = (Path(scratch, name) for name in ("request", "answers", "errors"))
        roots = [str(root) for root in import_roots(workspace)]
        request.write_text(
            json.dumps({"roots": roots, "locate": top_levels, "modules": modules, "answers": str(answers)})
        )
        answers.touch()
        ending = _run(workspace, request, answers, errors)
        said = errors.read_bytes()[-2000:].decode(errors="replace").strip().splitlines()
        ending += f"; its last words were: {said[-1].strip()}" if said else ""
        whole_lines = answers.read_bytes().split(b"\n")[:-1]
    if not whole_lines and said and re.fullmatch(r"Python \d\.\d", said[-1]):
        cause = f"is {said[-1]}, and importing modules needs 3.8 or later; choose another with --python"
        raise TypewrightError(cause, workspace.python)
    if not whole_lines:
        raise TypewrightError(f"is not a working Python 3.8 or later: {ending}", workspace.python)
    return [json.loads(line) for line in whole_lines], ending


def _run(workspace: Workspace, request: Path, answers: Path, errors: Path) -> str:
    limit = workspace.settings.import_timeout
    try:
        with errors.open("wb") as stream:
            process = subprocess.Popen(
                [workspace.python, "-B", "-c", _START, _SCRIPT, request],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stream,
                start_new_session=True,
            )
    except OSError as error:
        raise TypewrightError(f"cannot be run: {error.strerror}", workspace.python) from None
    size, deadline = 0, time.monotonic() + _START_UP_SECONDS
    try:
        while time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return _ending(process.wait(_POLL_SECONDS))
            if size != (size := answers.stat().st_size):  # the limit is for each import
                deadline = time.monotonic() + limit
        return f"it did not finish within {limit:g} seconds (the `import-timeout` setting)"
    finally:
        if hasattr(os, "killpg"):  # with whatever the import started
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _ending(status: int) -> str:
    if status < 0:
        return f"the process was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"the process exited with status {status}"
