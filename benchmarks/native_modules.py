"""A small compiled module, its faithful stubs, and ten ways in which such stubs fall behind."""

from __future__ import annotations

import importlib
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.downloads import cached
from typewright.workspace.cache import digest

BINDERS = ("pybind11", "nanobind")
_FOLDER = Path(__file__).with_name("native")


@dataclass(frozen=True)
class Drift:
    """The stub of ``name`` says ``stale`` where it should say ``faithful``."""

    kind: str
    name: str
    faithful: str
    stale: str


_LAST_OVERLOAD = "def twice(value: str) -> str: ...\n"
DRIFTS = (
    Drift("parameter added with a default", "load", "path: str, version: int = -1", "path: str"),
    Drift("parameters swapped", "blend", "base: float, weight: float", "weight: float, base: float"),
    Drift("parameter renamed", "Box.grow", "by: int", "amount: int"),
    Drift("parameter removed", "Crate.__init__", "self, side: int", "self, side: int, depth: int"),
    Drift("default changed", "clip", "limit: int = 10", "limit: int = 5"),
    Drift("parameter made keyword-only", "join", "*, sep", "sep"),
    Drift("private function renamed", "_is_set", "_is_ready", "_is_set"),
    Drift(
        "overload removed",
        "twice",
        _LAST_OVERLOAD,
        f"{_LAST_OVERLOAD}@overload\ndef twice(value: bytes) -> bytes: ...\n",
    ),
    Drift("method made a property", "Box.area", "    @property\n", ""),
    Drift("enum member removed", "Mode.Exact", "    Safe = 1\n", "    Safe = 1\n    Exact = 2\n"),
)


def compiled(binder: str) -> Path:
    """A folder that holds the module ``shapes``, built with the binder. Callers must not change it."""
    library = importlib.import_module(binder)
    home = Path(library.__path__[0])
    source = _FOLDER / "shapes.cpp"
    name = f"shapes{sysconfig.get_config_var('EXT_SUFFIX')}"
    flags = ["-std=c++17", "-O0", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing"]
    flags += [f"-I{sysconfig.get_path('include')}", f"-I{home}/include"]
    if binder == "nanobind":
        flags += ["-DWITH_NANOBIND", f"-I{home}/ext/robin_map/include", f"{home}/src/nb_combined.cpp"]

    def build(folder: Path) -> None:
        subprocess.run([os.environ.get("CXX", "c++"), *flags, source, "-o", folder / name], check=True)

    return cached(f"{binder}-{digest(source.read_bytes(), library.__version__, name)}", build)


def write_stubs(folder: Path, drifts: Iterable[Drift] = ()) -> None:
    """Put the stubs of ``shapes`` in the folder, with the drifts seeded."""
    shutil.copytree(_FOLDER / "shapes", folder / "shapes", dirs_exist_ok=True)
    stub = folder / "shapes" / "__init__.pyi"
    text = stub.read_text()
    for drift in drifts:
        if text.count(drift.faithful) != 1:
            raise ValueError(f"{drift.kind}: the stub must hold {drift.faithful!r} exactly once")
        text = text.replace(drift.faithful, drift.stale)
    stub.write_text(text)
