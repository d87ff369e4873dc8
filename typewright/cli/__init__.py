"""The command line: a thin layer over the API. Each command's module loads only when it is used."""

# ruff: noqa: E402
from __future__ import annotations

import sys

_INTERRUPTED = 130
_show_exception = sys.excepthook


def _unless_interrupted(kind: type[BaseException], error: BaseException, *traceback: Any) -> None:
    if not is_interruption(error):
        _show_exception(kind, error, *traceback)


def is_interruption(error: BaseException) -> bool:
    """Ctrl-C during an import may arrive wrapped in another error."""
    return any(isinstance(each, KeyboardInterrupt) for each in (error, error.__cause__, error.__context__))


sys.excepthook = _unless_interrupted  # before the imports, which are most of the start

import importlib
import os
from typing import Any

if sys.argv[1:2] == ["trace"]:
    # Here PYTHONPATH is meant for the traced program, which may be another version of a library that we use.
    _theirs = {os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    sys.path.sort(key=_theirs.__contains__)

import click

from typewright.cli.streams import prepare_streams

_COMMANDS = ("annotate", "trace", "examples", "gate", "coverage", "stubs")


class _LazyGroup(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_streams()
        options["standalone_mode"] = False
        status: int | None
        try:
            try:
                status = super().main(*arguments, **options)
            finally:
                sys.stdout.flush()
        except click.ClickException as error:
            error.show()
            status = error.exit_code
        except BaseException as error:
            if is_interruption(error):  # click would exit with 1, which says that errors were found
                click.echo("typewright: interrupted; every file is whole, old or new", err=True)
                status = _INTERRUPTED
            elif isinstance(error, OSError):
                click.echo(f"typewright: error: cannot write the output: {error.strerror}", err=True)
                status = 2
            else:
                raise
        sys.exit(status)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            import difflib  # only a mistyped command needs it

            nearest = difflib.get_close_matches(cmd_name, _COMMANDS, n=1)
            if nearest and not ctx.resilient_parsing:
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {nearest[0]!r}?")
            return None
        command: click.Command = importlib.import_module(f"typewright.cli.{cmd_name}").command
        return command


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="typewright")
def main() -> None:
    """Write a Python library's type annotations, and keep them true.

    Only `trace` and `stubs` run your code; mypy also loads the plugins that you configure.

    Exit status: 0 for a pass, 1 when errors were found, 2 when part of the job could not be done.
    """
