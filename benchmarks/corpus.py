"""``make corpus``: annotate popular packages, and check that each behaves as before and is settled.

python -m benchmarks.corpus [PACKAGE...]
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.downloads import distribution, environment
from benchmarks.timing import TYPEWRIGHT, print_table
from typewright.workspace.cache import CACHE_FOLDER


class Package(NamedTuple):
    """``tests`` are pytest's arguments. ``examples`` is a folder that is annotated too.

    ``scripts`` is a glob of programs, which are run with ``--help``.
    """

    requirement: str
    tests: str = ""
    examples: str = ""
    scripts: str = ""
    is_sdist: bool = False


def _sdist(requirement: str, tests: str = "tests", examples: str = "", scripts: str = "") -> Package:
    return Package(requirement, tests, examples, scripts, is_sdist=True)


PACKAGES = {
    "argh": _sdist("argh==0.31.3"),
    "attr": Package("attrs==23.2.0"),
    "babel": Package("babel==2.14.0"),
    "blinker": _sdist("blinker==1.4"),
    "boltons": _sdist("boltons==23.1.1", "tests --ignore tests/test_socketutils.py"),
    "boto3": Package("boto3==1.34.0"),
    "bottle": _sdist("bottle==0.13.4", "test --ignore test/test_server.py"),
    "bs4": Package("beautifulsoup4==4.12.3"),
    "cachetools": _sdist("cachetools==5.3.3"),
    "cerberus": Package("cerberus==1.3.5"),
    "click": _sdist("click==7.1.2", examples="examples"),
    "clize": _sdist("clize==5.0.2", "clize/tests", "examples", "examples/*.py"),
    "dateutil": Package("python-dateutil==2.9.0.post0"),
    "docopt": _sdist("docopt==0.6.2", "", "examples", "examples/*.py"),
    "fastapi": Package("fastapi==0.110.0"),
    "fire": Package("fire==0.7.0", "fire"),
    "flask": _sdist("flask==1.1.4", examples="examples/tutorial/flaskr"),
    "injector": _sdist("injector==0.22.0", "injector_test.py"),
    "itsdangerous": _sdist("itsdangerous==1.1.0"),
    "jinja2": _sdist("Jinja2==2.11.3"),
    "joblib": Package("joblib==1.4.2"),
    "jsonschema": Package("jsonschema==4.21.1"),
    "markdown": Package("markdown==3.3.7"),
    "marshmallow": Package("marshmallow==2.21.0"),
    "more_itertools": Package("more-itertools==10.2.0"),
    "multipledispatch": Package("multipledispatch==1.0.0"),
    "oauthlib": Package("oauthlib==3.2.2"),
    "pinject": Package("pinject==0.14.1"),
    "plac_core": _sdist("plac==1.4.3", "", "doc", "doc/example[368].py"),
    "pluggy": _sdist("pluggy==0.13.1", "testing", "docs/examples", "docs/examples/*.py"),
    "pluginbase": Package("pluginbase==1.0.1"),
    "punq": Package("punq==0.7.0"),
    "pydantic": Package("pydantic==2.6.4"),
    "requests": Package("requests==2.31.0"),
    "schedule": _sdist("schedule==0.6.0", "test_schedule.py"),
    "sortedcontainers": Package("sortedcontainers==2.4.0"),
    "toolz": _sdist("toolz==0.12.1", "toolz"),
    "tqdm": Package("tqdm==4.66.2"),
    "webargs": Package("webargs==5.5.3"),
    "yaml": Package("pyyaml==6.0.1"),
}
_COMPANIONS = ("markupsafe==2.0.1", "pytest==7.4.4", "mock==5.1.0", "pytz==2024.1", "repeated-test==2.3.3")
_READ = "annotations are read"
# Runs a module or a script as `python` would, but no downloaded code may use the network.
_OFFLINE = """
import os, runpy, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo"):
        raise OSError("offline")
sys.addaudithook(refuse)
del sys.argv[0]
if sys.argv[0].endswith(".py"):
    sys.path.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])))
    runpy.run_path(sys.argv[0], run_name="__main__")
else:
    runpy.run_module(sys.argv[0], run_name="__main__")
"""
_IMPORTER = """
import importlib, os, sys
for name in sys.argv[1:]:
    try:
        if importlib.import_module(name).__file__.startswith(os.getcwd()):
            print("\\nIMPORTED", name)
    except BaseException:
        pass
"""
# What importing one module loads from outside the standard library, in order.
_LOADER = """
import importlib, sys
importlib.import_module(sys.argv[1])
print("\\nLOADED", *(name for name in sys.modules if name.partition(".")[0] not in sys.stdlib_module_names))
"""
_HINTS = """
import importlib, inspect, sys, typing
def functions(holder, prefix):
    for name, value in list(vars(holder).items()):
        value = getattr(value, "__func__", value) if isinstance(value, (classmethod, staticmethod)) else value
        value = value.fget if isinstance(value, property) else value
        if name.startswith("_") and not name.endswith("__"):
            continue
        if inspect.isfunction(value) and value.__module__ in sys.argv:
            yield value
        elif isinstance(value, type) and value.__module__ in sys.argv and value not in prefix:
            yield from functions(value, (*prefix, value))
for name in (name for name in sys.argv[1:] if "._" not in name):
    for function in functions(importlib.import_module(name), ()):
        try:
            typing.get_type_hints(function)
        except Exception as error:
            print("\\nUNRESOLVED", f"{function.__module__}.{function.__qualname__}", repr(error))
        else:
            print("\\nRESOLVED", f"{function.__module__}.{function.__qualname__}")
"""
_SCRIPTS = {"importer.py": _IMPORTER, "loader.py": _LOADER, "hints.py": _HINTS}
# Each takes a process of its own, so a large package is sampled.
_MOST_ENTRIES = 12
_Hints = dict[str, tuple[int, int]]
"""For each package, on how many public functions ``get_type_hints`` succeeds afterwards and before."""


class Fault(Exception):
    pass


def main() -> None:
    names = sys.argv[1:] or list(PACKAGES)
    if unknown := [name for name in names if name not in PACKAGES]:
        sys.exit(f"no package called {unknown[0]}; choose from {', '.join(PACKAGES)}")
    python = environment(*(package.requirement for package in PACKAGES.values()), *_COMPANIONS)
    faults: list[str] = []
    hints: _Hints = {}

    def rows() -> Iterator[list[object]]:
        with ThreadPoolExecutor(2) as pool:
            for name, row in zip(names, pool.map(lambda name: _row(name, python, hints), names), strict=True):
                faults.extend([name] * (row[-1] != "ok"))
                yield [PACKAGES[name].requirement, *row]

    header = ["Package", "modules imported", "tests passed", "scripts run", "annotations", "coverage"]
    print_table([*header, "bare for readers", "hints resolve", "example errors", "result"], rows())
    still, resolved = (sum(each[at] for each in hints.values()) for at in range(2))
    print(f"\nHints still resolve for {still:,} of {resolved:,} functions ({still / max(resolved, 1):.1%}).")
    if faults:
        sys.exit(f"faults in: {', '.join(faults)}")


def _row(name: str, python: Path, hints: _Hints) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return _Trial(name, python, Path(scratch).resolve() / "project").row(hints)
        except Fault as fault:
            return [*[""] * 8, _shortened(str(fault))]


class _Trial:
    """One package, copied to a folder of its own."""

    def __init__(self, name: str, python: Path, folder: Path) -> None:
        self._name, self._package, self._python, self._folder = name, PACKAGES[name], python, folder
        if self._package.is_sdist:
            shutil.copytree(distribution(self._package.requirement), folder)
        else:
            site = next(python.parents[1].glob("lib/*/site-packages"))
            unused = ("__pycache__",) if self._package.tests else ("__pycache__", "tests", "test")
            if (site / name).is_dir():
                shutil.copytree(site / name, folder / name, ignore=shutil.ignore_patterns(*unused))
            else:
                folder.mkdir()
                shutil.copy(site / f"{name}.py", folder)
        self._root = folder / "src" if (folder / "src").is_dir() else folder
        self._path = self._root / name if (self._root / name).is_dir() else self._root / f"{name}.py"
        for script, text in _SCRIPTS.items():
            (folder.parent / script).write_text(text, encoding="utf-8")

    def row(self, hints: _Hints) -> list[object]:
        paths = [str(self._path), *self._package.examples.split()]
        before, covered = self._behaviour(), self._tool("coverage", self._path)["percent"]
        resolved = self._resolved(before["imports"])
        written = self._tool("annotate", *paths)
        for changed in written["changed_files"]:
            _require_compiles(self._folder / changed)
        after = self._behaviour()
        faults = [
            f"{kind} differ: {sorted(before[kind] ^ after[kind])[:3]}"
            for kind in before
            if before[kind] != after[kind]
        ]
        for cache in ("a warm", "no"):
            if changed := self._tool("annotate", *paths)["changed_files"]:
                faults.append(f"a second run with {cache} cache changes {changed}")
            shutil.rmtree(self._folder / CACHE_FOLDER, ignore_errors=True)
        still = resolved & self._resolved(before["imports"])
        hints[self._name] = len(still), len(resolved)
        share = written["bare_by_reason"].get(_READ, 0) / max(written["annotations"] + written["bare"], 1)
        return [
            len(before["imports"]),
            sum(line.startswith("PASSED") for line in before["tests"]) or "",
            len(before["scripts"]) or "",
            written["annotations"],
            f"{covered}% to {self._tool('coverage', self._path)['percent']}%",
            f"{share:.1%}",
            f"{len(still)} of {len(resolved)}",
            self._tool("examples", self._path, exits=(0, 1))["errors"],
            _shortened("; ".join(faults)) or "ok",
        ]

    def _behaviour(self) -> dict[str, set[str]]:
        files = sorted(self._path.rglob("*.py")) or [self._path]
        paths = (path.relative_to(self._root).with_suffix("") for path in files if path.stem != "__main__")
        names = [".".join(path.parts).removesuffix(".__init__") for path in paths]
        imports = set(re.findall(r"^IMPORTED (\S+)", self._run("../importer.py", *names), re.MULTILINE))
        if self._name not in imports:
            raise Fault("cannot be imported")
        scripts = sorted(self._folder.glob(self._package.scripts)) if self._package.scripts else []
        outputs = {f"{script.name}: {self._run(str(script), '--help')}" for script in scripts}
        entries = {self._name, *sorted(imports)[:: len(imports) // _MOST_ENTRIES + 1]}
        loads = {f"{name}: {self._loaded(name)}" for name in entries}
        return {"imports": imports, "loaded modules": loads, "tests": self._outcomes(), "scripts": outputs}

    def _loaded(self, name: str) -> list[str]:
        return re.findall(r"^LOADED (.*)", self._run("../loader.py", name), re.MULTILINE)

    def _resolved(self, modules: set[str]) -> set[str]:
        """The public functions on which ``get_type_hints`` succeeds."""
        output = self._run("../hints.py", *sorted(modules))
        if "\nexit 0 " not in output:
            raise Fault(f"its hints cannot be asked for: {output[-300:]}")
        failed = re.findall(r"^UNRESOLVED (\S+)", output, re.MULTILINE)
        return set(re.findall(r"^RESOLVED (\S+)", output, re.MULTILINE)).difference(failed)

    def _outcomes(self) -> set[str]:
        if not self._package.tests:
            return set()
        options = "-q -rA --tb=no -p no:cacheprovider --continue-on-collection-errors -W default -o addopts="
        output = self._run("pytest", *options.split(), *self._package.tests.split())
        outcomes = set(re.findall(r"^(?:PASSED|FAILED|ERROR) \S+\.py\S*", output, re.MULTILINE))
        if not any(line.startswith("PASSED") for line in outcomes):
            raise Fault(f"no test passes: {output[-300:]}")
        return {re.sub(r"0x[0-9a-f]+", "", line) for line in outcomes}

    def _run(self, *arguments: str) -> str:
        env = {"PYTHONPATH": str(self._root), "PYTHONHASHSEED": "0", "PATH": os.defpath, "LANG": "C.UTF-8"}
        command = [str(self._python), "-B", "-c", _OFFLINE, *arguments]
        done = subprocess.run(
            command, cwd=self._folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        # A traceback has line numbers, which our imports move.
        return f"{done.stdout}\nexit {done.returncode} {done.stderr.splitlines()[-1:]}"

    def _tool(self, *arguments: str | Path, exits: tuple[int, ...] = (0,)) -> dict[str, Any]:
        command = [*TYPEWRIGHT, *arguments, "--python", self._python, "--format", "json", "--quiet"]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
        report = json.loads(done.stdout or "{}")
        if done.returncode not in exits:
            errors = [each for each in report.get("findings", ()) if each["severity"] == "error"]
            raise Fault(f"`{arguments[0]}` exited {done.returncode}: {done.stderr} {errors[:2]}")
        summary: dict[str, Any] = report["summary"]
        return summary


def _require_compiles(path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(path.read_bytes(), path.name, "exec", dont_inherit=True)
        except SyntaxError as error:
            raise Fault(f"no longer compiles: {error}") from None


def _shortened(text: str) -> str:
    return " ".join(text.split())[:400]


if __name__ == "__main__":
    main()
