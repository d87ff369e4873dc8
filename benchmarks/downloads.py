"""Third-party libraries for tests and benchmarks, by pinned version, in a cache outside the checkout."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

CACHE = Path(os.environ.get("TYPEWRIGHT_DOWNLOADS", Path.home() / ".cache" / "typewright-downloads"))
CORPORA = {
    "paddle": "paddlepaddle==3.3.1:paddle",
    "paddle-untyped": "paddlepaddle==2.6.2:paddle",
    "xarray": "xarray==2025.1.2:xarray",
    "rich": "rich==13.9.4:rich",
    "azure-core": "azure-core==1.32.0:azure",
}


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """A folder that ``build`` fills once, however many processes ask for it."""
    plain = re.sub(r"[^\w.+-]+", "-", name)
    home = CACHE / (plain if len(plain) < 100 else f"{plain[:80]}-{zlib.crc32(name.encode()):x}")
    ready = home.with_name(f"{home.name}.ready")
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(home.with_name(f"{home.name}.lock")):
        if not ready.exists():
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
            build(home)
            ready.touch()
    return home


def sources(corpus: str) -> Path:
    """A wheel's Python sources, without its tests. ``corpus`` is a name above, or REQUIREMENT:PACKAGE."""
    requirement, package = CORPORA.get(corpus, corpus).split(":")

    def extract(home: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            pip(
                Path(sys.executable),
                "download",
                "--no-deps",
                "--only-binary=:all:",
                "-d",
                scratch,
                requirement,
            )
            with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                for name in wheel.namelist():
                    inside = name.startswith((f"{package}/", f"{package}.py")) and "/tests/" not in name
                    if inside and name.endswith((".py", ".pyi", "py.typed")):
                        wheel.extract(name, home)

    return cached(f"sources-{requirement}", extract)


def distribution(requirement: str) -> Path:
    """The top folder of a source distribution, tests included. Callers must not change it."""

    def extract(home: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            name = requirement.partition("=")[0]
            pip(
                Path(sys.executable), "download", "--no-deps", "--no-binary", name, "-d", scratch, requirement
            )
            shutil.unpack_archive(next(Path(scratch).iterdir()), home, filter="data")

    return next(cached(f"sdist-{requirement}", extract).iterdir())


def installed_python(version: str) -> Path | None:
    """An interpreter such as ``3.12``, from pyenv or the search path."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in filter(
        None, [*pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")]
    ):
        if not subprocess.run(
            [python, "-V"], capture_output=True
        ).returncode:  # pyenv's shims may lead nowhere
            return Path(python)
    return None


def environment(*requirements: str, python: str | Path = sys.executable) -> Path:
    """The interpreter of a virtual environment that has the requirements. Callers must not change it."""

    def install(home: Path) -> None:
        subprocess.run([python, "-m", "venv", home], check=True)
        pip(home / "bin" / "python", "install", "--no-compile", *requirements)

    version = subprocess.check_output([python, "-V"], text=True).split()[1].rpartition(".")[0]
    return cached(f"env-{version}-{'+'.join(requirements)}", install) / "bin" / "python"


def pip(python: Path, *arguments: str) -> None:
    done = subprocess.run([python, "-m", "pip", "--quiet", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"pip {' '.join(arguments)} failed:\n{done.stderr[-2000:]}")
