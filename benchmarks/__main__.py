"""``python -m benchmarks [NAME...]``: run the named benchmarks, or all of them."""

from __future__ import annotations

import argparse
import importlib
import os
import platform
from importlib import metadata

BENCHMARKS = (
    "campaigns",
    "paddle_campaign",
    "annotate",
    "trace",
    "wheels",
    "examples",
    "manuals",
    "gate",
    "replay",
    "stubs",
    "stub_packages",
    "scaling",
)


def _version(distribution: str) -> str:
    try:
        return f"{distribution} {metadata.version(distribution)}"
    except metadata.PackageNotFoundError:
        return f"no {distribution}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run the benchmarks.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)}; default: all")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"no benchmark called {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    versions = f"Python {platform.python_version()}, {_version('mypy')}, {_version('pyright')}"
    print(f"{versions}, {os.cpu_count()} cores ({platform.machine()})\n", flush=True)
    for name in names:
        print(f"## {name}\n", flush=True)
        importlib.import_module(f"benchmarks.{name}").main()


if __name__ == "__main__":
    main()
