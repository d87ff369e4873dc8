"""The releases that never had types, their environments, and what they are judged by."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.downloads import cached, distribution, environment, installed_python, sources
from benchmarks.typetext import Tree

_HERE = Path(__file__).parent
# For each slot, its values: the names that admit one, and its text if it is a short string or a boolean.
Values = dict[str, list[tuple[list[str], str]]]


@dataclass(frozen=True)
class Campaign:
    """One table of ``campaigns.toml``."""

    name: str
    release: str
    answers: str
    package: str
    needs: Sequence[str] = ()
    tests: Sequence[str] = ()
    clients: Sequence[str] = ()

    def original(self) -> Path:
        """The source distribution, or the wheel's sources for a campaign without tests. Not to be changed."""
        return distribution(self.release) if self.tests else sources(f"{self.release}:{self.package}")

    def hidden_tests(self) -> list[Path]:
        """Every second test module, relative to the release."""
        home = self.original()
        modules = sorted((home / self.tests[0]).rglob("test_*.py")) if self.tests else []
        return [path.relative_to(home) for path in modules[1::2]]

    def prepare(self, work: Path) -> Path:
        """Make a copy to annotate, without the hidden tests."""
        shutil.copytree(self.original(), work)
        for path in self.hidden_tests():
            (work / path).unlink()
        return work

    def python(self, version: str = "", *more: str) -> Path:
        """An interpreter with pytest and the release's dependencies, but not the release."""
        python = installed_python(version) if version else sys.executable
        if python is None:
            raise RuntimeError(f"this benchmark needs Python {version}, from pyenv or on the search path")
        return environment("pytest==7.4.4", *self.needs, *more, python=python)

    def pytest_arguments(self) -> list[str]:
        """A test module may import a hidden one; the others still run."""
        plugins = ["-p", "no:cacheprovider", "-p", "offline"]
        return ["-m", "pytest", "-q", *plugins, "--continue-on-collection-errors", *self.tests]

    def variables(self, work: Path) -> dict[str, str]:
        """The environment variables with which the tests import the copy in ``work``."""
        folders = ((work / self.package).parent, _HERE / "plugins")
        return {"PYTHONPATH": os.pathsep.join(map(str, folders)), "PYTHONHASHSEED": "0"}

    def tree(self, folder: Path) -> Tree:
        """The annotations of the package in ``folder``, keyed as in a wheel."""
        package = folder / self.package
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(package, Path(scratch, package.name), ignore=shutil.ignore_patterns("tests"))
            return Tree(Path(scratch))

    def typed_package(self) -> Path:
        """The package's folder in the later release, or typeshed's stubs under the package's name."""
        name = Path(self.package).name
        if not self.answers.startswith("types-"):
            return sources(f"{self.answers}:{name}") / name
        stubs = sources(f"{self.answers}:{name}-stubs") / f"{name}-stubs"
        return cached(f"stubs-{self.answers}", lambda home: shutil.copytree(stubs, home / name)) / name

    def later_types(self) -> Tree:
        return Tree(self.typed_package().parent, ".pyi" if self.answers.startswith("types-") else ".py")

    def values(self) -> Values:
        """What the passing tests of the untouched release pass around."""
        if not self.tests:
            return {}
        found: Values = json.loads(
            (cached(f"values-{self.release}", self._observe) / "values.json").read_bytes()
        )
        return found

    def _observe(self, home: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(self.original(), Path(scratch, "copy"))
            variables = self.variables(copy)
            variables["OBSERVE_PACKAGE"] = str(copy / self.package)
            variables["OBSERVE_OUTPUT"] = str(home / "values.json")
            command = [str(self.python()), *self.pytest_arguments(), "-p", "observer"]
            done = subprocess.run(
                command, cwd=copy, env=os.environ | variables, capture_output=True, text=True
            )
        if " passed" not in done.stdout:
            raise RuntimeError(
                f"{self.release}'s tests did not run:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
            )


CAMPAIGNS = {
    name: Campaign(name, **table)
    for name, table in tomllib.loads((_HERE / "campaigns.toml").read_text("utf-8")).items()
}
SMALL = [campaign for campaign in CAMPAIGNS.values() if campaign.clients]
