"""``make corpus``: annotate popular packages, and check that each still compiles, imports and is settled.

python -m benchmarks.corpus [PACKAGE...]
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.downloads import environment
from benchmarks.timing import TYPEWRIGHT, print_table

PACKAGES = {
    "attr": "attrs==23.2.0",
    "babel": "babel==2.14.0",
    "boltons": "boltons==23.1.1",
    "boto3": "boto3==1.34.0",
    "bs4": "beautifulsoup4==4.12.3",
    "cachetools": "cachetools==5.3.3",
    "cerberus": "cerberus==1.3.5",
    "click": "click==7.1.2",
    "dateutil": "python-dateutil==2.9.0.post0",
    "fastapi": "fastapi==0.110.0",
    "fire": "fire==0.7.0",
    "flask": "flask==1.1.4",
    "jinja2": "jinja2==2.11.3",
    "joblib": "joblib==1.4.2",
    "jsonschema": "jsonschema==4.21.1",
    "markdown": "markdown==3.3.7",
    "marshmallow": "marshmallow==2.21.0",
    "more_itertools": "more-itertools==10.2.0",
    "oauthlib": "oauthlib==3.2.2",
    "pydantic": "pydantic==2.6.4",
    "requests": "requests==2.31.0",
    "sortedcontainers": "sortedcontainers==2.4.0",
    "toolz": "toolz==0.12.1",
    "tqdm": "tqdm==4.66.2",
    "yaml": "pyyaml==6.0.1",
}
_COMPANIONS = ("markupsafe==2.0.1",)
_IMPORTER = """
import importlib, json, sys
imported = []
for name in json.load(sys.stdin):
    try:
        importlib.import_module(name)
    except BaseException:
        continue
    imported.append(name)
print("\\n" + json.dumps(imported))
"""


class Fault(Exception):
    pass


def main() -> None:
    names = sys.argv[1:] or list(PACKAGES)
    if unknown := [name for name in names if name not in PACKAGES]:
        sys.exit(f"no package called {unknown[0]}; choose from {', '.join(PACKAGES)}")
    python = environment(*PACKAGES.values(), *_COMPANIONS)
    faults: list[str] = []

    def rows() -> Iterator[list[object]]:
        with ThreadPoolExecutor(2) as pool:
            for name, row in zip(names, pool.map(lambda name: _row(name, python), names), strict=True):
                faults.extend([name] * (row[-1] != "ok"))
                yield [PACKAGES[name], *row]

    print_table(
        ["Package", "modules imported", "annotations", "coverage", "example errors", "result"], rows()
    )
    if faults:
        sys.exit(f"faults in: {', '.join(faults)}")


def _row(name: str, python: Path) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        installed = next(python.parents[1].glob(f"lib/*/site-packages/{name}"))
        shutil.copytree(
            installed, folder / name, ignore=shutil.ignore_patterns("__pycache__", "tests", "test")
        )
        try:
            return [*_checked(folder, name, python), "ok"]
        except Fault as fault:
            return ["", "", "", "", " ".join(str(fault).split())[:400]]


def _checked(folder: Path, name: str, python: Path) -> list[object]:
    def run(*arguments: str, exits: tuple[int, ...] = (0,)) -> dict[str, object]:
        command = [*TYPEWRIGHT, *arguments, name, "--python", str(python), "--format", "json", "--quiet"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        report = json.loads(done.stdout or "{}")
        if done.returncode not in exits:
            errors = [each for each in report.get("findings", ()) if each["severity"] == "error"]
            raise Fault(f"`{' '.join(arguments)}` exited {done.returncode}: {done.stderr} {errors[:2]}")
        summary: dict[str, object] = report["summary"]
        return summary

    imported, before = _imported(folder, name, python), run("coverage")
    written = run("annotate")
    for path in folder.glob(f"{name}/**/*.py"):
        with warnings.catch_warnings(action="ignore"):
            try:
                compile(path.read_bytes(), path.name, "exec", dont_inherit=True)
            except SyntaxError as error:
                raise Fault(f"no longer compiles: {error}") from None
    if lost := imported - _imported(folder, name, python):
        raise Fault(f"no longer import: {sorted(lost)}")
    if changed := run("annotate")["changed_files"]:
        raise Fault(f"a second run changes {changed}")
    coverage = f"{before['percent']}% to {run('coverage')['percent']}%"
    return [len(imported), written["annotations"], coverage, run("examples", exits=(0, 1))["errors"]]


def _imported(folder: Path, name: str, python: Path) -> set[str]:
    paths = (path.relative_to(folder).with_suffix("") for path in sorted(folder.glob(f"{name}/**/*.py")))
    names = [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]
    done = subprocess.run(
        [python, "-B", "-c", _IMPORTER], cwd=folder, input=json.dumps(names), capture_output=True, text=True
    )
    if done.returncode or name not in (found := set(json.loads(done.stdout.splitlines()[-1]))):
        raise Fault(f"cannot be imported: {done.stderr[-300:]}")
    return found


if __name__ == "__main__":
    main()
