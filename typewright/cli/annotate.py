"""``typewright annotate``."""

from __future__ import annotations

from typing import Any, get_args

import click

from typewright.cli.shared import reporting
from typewright.report.finding import Report
from typewright.workspace.settings import BodyErrors, ConfidenceName


def _names(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


@click.command("annotate", short_help="Write type annotations, and verify them with mypy.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option(
    "--check", is_flag=True, help="Change no file; exit 1 if there is something to add or to correct."
)
@click.option("--diff", is_flag=True, help="Change no file; print the changes as a patch.")
@click.option("--explain", is_flag=True, help="Say why each slot gets its type, or stays bare.")
@click.option("--public-only/--all", default=None, help="Annotate only public functions. Default: --all.")
@click.option(
    "--no-verify", is_flag=True, help="Do not run mypy: faster, but keeps types that the code contradicts."
)
@click.option(
    "--only", metavar="EVIDENCE", multiple=True, callback=_names, help="Use only these sources of evidence."
)
@click.option(
    "--skip", metavar="EVIDENCE", multiple=True, callback=_names, help="Do not use these sources of evidence."
)
@click.option(
    "--confidence",
    type=click.Choice(get_args(ConfidenceName)),
    help="Write only the types that have at least this confidence. Default: low, which writes all.",
)
@click.option(
    "--variables/--no-variables",
    default=None,
    help="Annotate the variables and attributes whose first value would mislead a checker. Default: on.",
)
@click.option(
    "--body-errors",
    type=click.Choice(get_args(BodyErrors)),
    help="What to do with errors that the new types reveal in function bodies: list them (report), add "
    "`# type: ignore` (ignore), or leave the annotation out (withdraw). Default: auto, which is ignore "
    "if the project passed its checker before, and else report.",
)
@click.option("--from-stubs", metavar="DIR", help="Merge in the signatures of the .pyi files in DIR.")
@click.option("--sync-kwargs", is_flag=True, help="Add missing keys to the existing TypedDicts of **kwargs.")
@click.option(
    "--complete",
    is_flag=True,
    help="For a typed release: write Any where no type is known, make re-exports explicit, add py.typed.",
)
@click.option(
    "--trace",
    metavar="FILE",
    multiple=True,
    help="Use the types that `typewright trace` recorded. May be repeated.",
)
@click.option(
    "--revise",
    is_flag=True,
    help="Change existing types too: replace Any where there is evidence, widen what a trace or a default "
    "refutes, and turn type comments into annotations.",
)
@click.option("--since", metavar="REF", help="Edit only the definitions that changed since a git revision.")
@click.option(
    "--context",
    metavar="PATH",
    multiple=True,
    help="Code that uses yours: it is read as callers and verified, but never edited. May be repeated.",
)
@reporting
def command(no_verify: bool, **arguments: Any) -> Report:
    """Add type annotations to the code in each PATH, by default the working folder.

    FILE::name is one function or class, such as `pkg/m.py::Lamp.dim`.

    Types come from docstrings, the code, its callers and its tests. Existing annotations change only with
    --revise. A slot (a parameter or a result) without evidence stays bare, that is, without an annotation.

    --only and --skip take the names that the summary lists under "by evidence", such as
    `--skip names,wording`.
    """
    from typewright.annotator.run import annotate

    return annotate(verify=not no_verify, **arguments)
