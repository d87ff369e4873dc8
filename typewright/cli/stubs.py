"""``typewright stubs``."""

from __future__ import annotations

from typing import Any

import click

from typewright.cli.shared import reporting
from typewright.report.finding import Report

_modules = click.argument("modules", nargs=-1, required=True, metavar="MODULE...")


@click.group("stubs")
def command() -> None:
    """Check .pyi stubs against the running code, or generate them."""


@command.command()
@_modules
@click.option(
    "--stubs",
    metavar="DIR",
    help="The folder of the stubs. Default: the `stubs` setting, or else wherever type checkers "
    "look: a -stubs package, the module's folder, `typings`, `mypy_path` and the like.",
)
@click.option(
    "--allowlist",
    metavar="FILE",
    multiple=True,
    help="Names or regular expressions, one a line, whose differences are accepted. May be repeated.",
)
@click.option(
    "--update-allowlist",
    is_flag=True,
    help="Record today's differences in the allowlist, and drop unused entries.",
)
@reporting
def check(**options: Any) -> Report:
    """Report where stubs differ from their modules.

    This runs your code: each MODULE, such as `pkg` or `pkg._native`, is imported in another process, and so
    is each of its submodules that has a stub. Pure Python, pybind11 and nanobind are understood.
    """
    from typewright.checks.stubs.run import check_stubs

    return check_stubs(**options)


@command.command()
@_modules
@click.option(
    "-o", "--output", metavar="DIR", help="Where to write. Default: the `stubs` setting, then `typings`."
)
@click.option("--force", is_flag=True, help="Also replace stubs that were written or edited by hand.")
@click.option("--verify/--no-verify", default=True, help="Verify the types with mypy first. Default: on.")
@click.option(
    "--trace",
    metavar="FILE",
    multiple=True,
    help="Use the types that `typewright trace` recorded. May be repeated.",
)
@reporting
def generate(**options: Any) -> Report:
    """Write stubs for modules and their submodules.

    Python source gets the types that `annotate` would give it, and is left as it is. Native modules are
    described from the signatures that they report.

    This runs your code: each MODULE and its submodules are imported in another process.
    """
    from typewright.annotator.stubgen.run import generate_stubs

    return generate_stubs(**options)
