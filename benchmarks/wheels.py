"""The guide's own commands on releases that never had types, and what users get from each wheel.

``python -m benchmarks.wheels [NAME...] [--keep DIR]`` leaves the annotated trees and environments there.
"""

from __future__ import annotations

import argparse
import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.campaigns.releases import CAMPAIGNS
from benchmarks.downloads import distribution, pip
from benchmarks.timing import MYPY, TYPEWRIGHT, print_table, timed

_GUIDE = Path(__file__).parents[1] / "docs" / "typed-release.md"
_TOOLS = ("pytest==7.4.4", "build==1.2.2")
_CHECKERS = ("mypy", "pyright")
_FLASK = """
    Flask==3.0.0 Werkzeug==3.0.1 Jinja2==3.1.2 MarkupSafe==2.1.3 itsdangerous==2.1.2 click==8.1.7
    blinker==1.6.3 asgiref==3.7.2 semantic-version==2.10.0
""".split()


@dataclass(frozen=True)
class Library:
    """``tests`` are pytest's arguments, of which the first is the folder."""

    release: str
    needs: Sequence[str]
    tests: Sequence[str]


LIBRARIES = {
    **{
        name: Library(CAMPAIGNS[name].release, CAMPAIGNS[name].needs, CAMPAIGNS[name].tests)
        for name in ("click", "h2")
    },
    "flask_login": Library("Flask-Login==0.6.3", _FLASK, ["tests", "-Wdefault"]),
}


@dataclass(frozen=True)
class Installed:
    """What a user finds. ``undefined`` are the names that the README uses and leaves to its reader."""

    has_marker: bool
    completeness: float
    outcomes: dict[str, str]
    untyped: int
    readme_errors: dict[str, list[str]]
    undefined: list[str]

    @property
    def passed(self) -> str:
        return f"{list(self.outcomes.values()).count('passed'):,}"


class Trial:
    """One library, with a tree to annotate, an environment, and a folder that holds none of its source."""

    def __init__(self, package: str, home: Path) -> None:
        self._package, self._library = package, LIBRARIES[package]
        self._tree, self._outside, self._environment = home / "tree", home / "outside", home / "env"
        self._python = self._environment / "bin" / "python"
        original = distribution(self._library.release)
        self._readme = next(original.glob("README.*")).name
        shutil.copytree(original, self._tree)
        shutil.copytree(original, self._outside, ignore=shutil.ignore_patterns("src"))
        subprocess.run([sys.executable, "-m", "venv", self._environment], check=True)
        pip(self._python, "install", *_TOOLS, *self._library.needs)

    def before(self) -> Installed:
        """With a marker added, since checkers would otherwise not read the package at all."""
        with tempfile.TemporaryDirectory() as scratch:
            self._install(shutil.copytree(self._tree, Path(scratch, "copy")))
        (self._installed() / "py.typed").touch()
        found = self._examine()
        shutil.rmtree(self._installed())
        return found

    def after(self) -> Installed:
        self._install("--editable", self._tree)
        first_day = _GUIDE.read_text("utf-8").partition("## The second day")[0]
        for command in re.findall(r"^\$ (.+)", first_day, re.M):
            self._follow(command)
        self._install(*self._tree.glob("dist/*.whl"))
        return self._examine()

    def _follow(self, command: str) -> None:
        """Tests that failed before may fail again, and `grep` may find nothing: both are judged later."""
        runs_tests = "pytest tests" in command
        command = command.replace("pytest tests", f"pytest {shlex.join(self._library.tests)}")
        shell = [*(_without_network() if runs_tests else ()), "sh", "-c", command]
        self._run(shell, self._tree, (0, 1) if runs_tests or "grep " in command else (0,))

    def _examine(self) -> Installed:
        reports = {checker: self._readme_findings(checker) for checker in _CHECKERS}
        errors = {
            checker: [
                f"{self._readme}:{f['line']}: {f['message']}" for f in found if f["severity"] == "error"
            ]
            for checker, found in reports.items()
        }
        warnings = (f for found in reports.values() for f in found if f["code"] == "undefined-names")
        lists = (f["message"].rpartition(": ")[2] for f in warnings)
        return Installed(
            has_marker=(self._installed() / "py.typed").exists(),
            completeness=self._completeness(),
            outcomes=self._outcomes(),
            untyped=self._untyped(),
            readme_errors=errors,
            undefined=sorted({name for names in lists for name in names.split(", ")}),
        )

    def _completeness(self) -> float:
        command = [sys.executable, "-m", "pyright", "--verifytypes", self._package, "--ignoreexternal"]
        report = json.loads(self._run([*command, "--outputjson"], self._outside))["typeCompleteness"]
        if Path(report["packageRootDirectory"]) != self._installed():
            raise RuntimeError(f"pyright read {report['packageRootDirectory']}, not the installed wheel")
        return float(report["completenessScore"])

    def _outcomes(self) -> dict[str, str]:
        pytest = [str(self._python), "-m", "pytest", *self._library.tests, "--junitxml=outcomes.xml"]
        self._run([*_without_network(), *pytest], self._outside)
        return {
            f"{case.get('classname')}.{case.get('name')}": next((each.tag for each in case), "passed")
            for case in ElementTree.parse(self._outside / "outcomes.xml").iter("testcase")
        }

    def _untyped(self) -> int:
        command = [*MYPY, "--strict", f"--python-executable={self._python}", "-p", self._package]
        return self._run(command, self._outside).count("[no-untyped-def]")

    def _readme_findings(self, checker: str) -> list[dict[str, str]]:
        command = [*TYPEWRIGHT, "examples", self._readme, f"--checker={checker}", "--format=json"]
        report = json.loads(self._run(command, self._outside))
        if not report["summary"]["blocks_checked"]:
            raise RuntimeError(f"found no usage in {self._library.release}'s {self._readme}")
        return list(report["findings"])

    def _install(self, *what: str | Path) -> None:
        pip(self._python, "install", "--no-deps", "--force-reinstall", *map(str, what))

    def _installed(self) -> Path:
        return next(self._environment.glob("lib/*/site-packages")) / self._package

    def _run(self, command: Sequence[str | Path], folder: Path, exits: Container[int] = (0, 1)) -> str:
        """With the library's environment active, and typewright behind it."""
        path = os.pathsep.join(
            [str(self._python.parent), str(Path(sys.executable).parent), *os.get_exec_path()]
        )
        active = {"PATH": path, "VIRTUAL_ENV": str(self._environment), "PYTHONHASHSEED": "0"}
        return timed(command, folder, exits, **active).output


@functools.cache
def _without_network() -> tuple[str, ...]:
    """A prefix for commands, where the system allows it. These suites ask for no network in any case."""
    prefix = ("unshare", "--map-root-user", "--net")
    works = shutil.which(prefix[0]) and not subprocess.run([*prefix, "true"], capture_output=True).returncode
    return prefix if works else ()


def broken_promises(package: str, before: Installed, after: Installed) -> Iterator[str]:
    if not after.has_marker:
        yield "the wheel has no py.typed"
    if "passed" not in before.outcomes.values():
        yield "no test passed before annotating"
    for test in sorted({*before.outcomes, *after.outcomes}):
        if (old := before.outcomes.get(test, "absent")) != (new := after.outcomes.get(test, "absent")):
            yield f"{test} went from {old} to {new}"
    if after.untyped:
        yield f"mypy --strict reports no-untyped-def {after.untyped} times"
    if package in after.undefined:
        yield "the README was checked without the package's types"
    for checker, errors in after.readme_errors.items():
        yield from (f"{checker}: {error}" for error in errors)


def _row(package: str, before: Installed, after: Installed) -> list[object]:
    return [
        LIBRARIES[package].release.replace("==", " "),
        f"{before.completeness:.1%} → {after.completeness:.1%}",
        f"{before.passed} → {after.passed} of {len(after.outcomes):,}",
        f"{before.untyped} → {after.untyped}",
        ", ".join(str(len(after.readme_errors[checker])) for checker in _CHECKERS),
        ", ".join(f"`{name}`" for name in after.undefined) or "none",
    ]


def main(packages: Sequence[str] = (), keep: Path | None = None) -> None:
    broken: list[str] = []

    def rows(home: Path) -> Iterator[list[object]]:
        for package in packages or LIBRARIES:
            trial = Trial(package, home / package)
            before, after = trial.before(), trial.after()
            broken.extend(f"{package}: {each}" for each in broken_promises(package, before, after))
            yield _row(package, before, after)

    header = ["Release", "`--verifytypes`", "Tests passed", "`no-untyped-def`"]
    header += ["README errors: mypy, pyright", "Names that the README leaves undefined"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(header, rows((keep or Path(scratch)).resolve()))
    if broken:
        raise SystemExit("\n".join(broken))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wheels")
    parser.add_argument("packages", nargs="*", metavar="NAME", help=f"{', '.join(LIBRARIES)}; default: all")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave it")
    options = parser.parse_args()
    if unknown := [name for name in options.packages if name not in LIBRARIES]:
        parser.error(f"no library called {unknown[0]}; choose from {', '.join(LIBRARIES)}")
    main(options.packages, options.keep)
