"""The releases that never had types, their environments, and the two things they are judged by."""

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

    def original(self) -> Path:
        """The source distribution, or the wheel's sources for a campaign without tests. Not to be changed."""
        return distribution(self.release) if self.tests else sources(f"{self.release}:{self.package}")

    def python(self, version: str = "", *more: str) -> Path:
        """An interpreter with pytest and the release's dependencies, but not the release."""
        python = installed_python(version) if version else sys.executable
        if python is None:
            raise RuntimeError(f"this benchmark needs Python {version}, from pyenv or on the search path")
        return environment("pytest==7.4.4", *self.needs, *more, python=python)

    def pytest_arguments(self) -> list[str]:
        return ["-m", "pytest", "-q", "-p", "no:cacheprovider", *self.tests]

    def variables(self, work: Path) -> dict[str, str]:
        """The environment variables with which the tests import the copy in ``work``."""
        return {"PYTHONPATH": str((work / self.package).parent), "PYTHONHASHSEED": "0"}

    def tree(self, folder: Path) -> Tree:
        """The annotations of the package in ``folder``, keyed as in a wheel."""
        package = folder / self.package
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(package, Path(scratch, package.name), ignore=shutil.ignore_patterns("tests"))
            return Tree(Path(scratch))

    def later_types(self) -> Tree:
        """The later release's annotations, or typeshed's stubs."""
        name = Path(self.package).name
        if not self.answers.startswith("types-"):
            return Tree(sources(f"{self.answers}:{name}"))
        stubs = sources(f"{self.answers}:{name}-stubs") / f"{name}-stubs"
        renamed = cached(f"stubs-{self.answers}", lambda home: shutil.copytree(stubs, home / name))
        return Tree(renamed, ".pyi")

    def values(self) -> Values:
        """What the passing tests of the untouched release pass around."""
        if not self.tests:
            return {}
        found: Values = json.loads(
            (cached(f"values-{self.release}", self._observe) / "values.json").read_bytes()
        )
        return found

    def _observe(self, home: Path) -> None:
        shutil.copy(_HERE / "observer.py", home)
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(self.original(), Path(scratch, "copy"))
            variables = self.variables(copy)
            variables["PYTHONPATH"] += f"{os.pathsep}{home}"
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
SMALL = [campaign for campaign in CAMPAIGNS.values() if campaign.tests]
