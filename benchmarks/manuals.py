"""``examples`` on source distributions that ship a manual, with no settings."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.downloads import distribution, environment
from benchmarks.timing import TYPEWRIGHT, print_table, timed

MANUALS = {
    "trio==0.32.0": "reST, includes",
    "click==8.1.8": "reST",
    "cattrs==25.3.0": "MyST",
    "starlette==0.47.3": "MkDocs",
    "pint==0.24.4": "reST, notebooks",
    "anyio==4.11.0": "reST",
    "werkzeug==3.1.3": "reST",
    "griffe==1.14.0": "MkDocs, includes",
    "glom==24.11.0": "reST",
    "pyparsing==3.2.5": "reST",
    "marshmallow==4.0.1": "reST",
    "attrs==25.3.0": "MyST, reST",
    "flask==3.1.2": "reST",
    "structlog==25.4.0": "MyST",
    "markdown==3.9": "MkDocs",
    "falcon==4.1.0": "reST, includes",
}
# What the libraries themselves import. An error can depend on the types of any of these.
_DEPENDENCIES = """
    anyio==4.16.0 attrs==26.1.0 colorama==0.4.6 flexcache==0.3 flexparser==0.4 httpx==0.29.0 idna==3.22
    itsdangerous==2.2.0 jinja2==3.1.6 markupsafe==3.0.4 numpy==2.4.6 outcome==1.3.0.post0 packaging==26.4
    platformdirs==4.16.0 pytest==9.2.0 python-multipart==0.0.37 sniffio==1.3.1 sortedcontainers==2.4.0
    typing_extensions==4.16.0
""".split()
# Some of these are manuals themselves, which must not find a second copy installed.
_FURTHER_DEPENDENCIES = {"flask==3.1.2": ("blinker==1.9.0", "click==8.1.8", "werkzeug==3.1.3")}


def check_manual(requirement: str, folder: Path) -> str:
    """The JSON report on a copy in ``folder``."""
    shutil.copytree(distribution(requirement), folder, symlinks=True, dirs_exist_ok=True)
    python = environment(*_DEPENDENCIES, *_FURTHER_DEPENDENCIES.get(requirement, ()))
    # A distribution may lack a file that its manual includes, which is exit 2 with a whole report.
    output = timed([*TYPEWRIGHT, "examples", f"--python={python}", "--format=json"], folder, (0, 1, 2)).output
    if "blocks_checked" not in output:
        raise RuntimeError(f"{requirement} could not be checked:\n{output}")
    return output


def main() -> None:
    print_table(["Manual", "Markup", "Blocks checked", "Passed over", "Errors", "Warnings"], _rows())


def _rows() -> Iterator[list[object]]:
    for requirement, markup in MANUALS.items():
        with tempfile.TemporaryDirectory() as scratch:
            report = json.loads(check_manual(requirement, Path(scratch).resolve()))
        summary = report["summary"]
        counts = [summary["blocks_checked"], sum(summary["blocks_passed_over"].values()), summary["errors"]]
        warnings = sum(finding["severity"] == "warning" for finding in report["findings"])
        yield [requirement.replace("==", " "), markup, *counts, warnings]


if __name__ == "__main__":
    main()
