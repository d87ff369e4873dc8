"""What the command line prints, into a pipe and onto a terminal."""

import contextlib
import json
import os
import pty
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

BROKEN = {"m.py": "def f(x): ...\n", "bad.py": "größe = (1 2)\n"}


def on_terminal(project, *arguments, **variables):
    """What a terminal gets as standard output."""
    ours, theirs = pty.openpty()
    env = {**os.environ, "NO_COLOR": "", **variables}
    command = [sys.executable, "-m", "typewright", *arguments]
    with subprocess.Popen(command, cwd=project.root, env=env, stdout=theirs, stderr=subprocess.DEVNULL):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # which is how a terminal's output ends
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("command", ["annotate", "examples", "gate", "coverage", "stubs check"])
def test_every_command_reports_its_failure_in_the_format_asked_for(project, command):
    done = project.run(*command.split(), "absent.py", "--format", "junit")
    assert done.returncode == 2
    suite = ElementTree.fromstring(done.stdout).find("testsuite")
    assert (suite.get("name"), suite.get("errors")) == (f"typewright {command}", "1")


def test_a_terminal_shows_the_line_with_a_mark_under_the_column(project):
    shown = on_terminal(project.write(BROKEN), "coverage")
    assert "\x1b[31m error:" in shown
    assert "\n    größe = (1 2)\n             ^\n" in shown
    assert "\x1b" not in on_terminal(project, "coverage", NO_COLOR="1")


def test_the_mark_allows_for_wide_characters(project):
    shown = on_terminal(project.write({"bad.py": "宽度 = (1 2)\n"}), "coverage")
    assert "\n    宽度 = (1 2)\n            ^\n" in shown


def test_a_pipe_gets_plain_lines_and_quiet_leaves_only_errors(project):
    done = project.write(BROKEN).run("coverage", "m.py", "bad.py", "--quiet")
    assert re.fullmatch(r"bad\.py:1:10: error: .* \[syntax\]\n", done.stdout)
    assert (done.returncode, done.stderr) == (2, "")


def test_an_output_that_cannot_hold_a_character_loses_no_finding(project):
    project.write({"größe.py": "def f(x): ...\n"})
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    assert "gr\\xf6\\xdfe.py:1:1: note" in project.run("coverage", "größe.py", env=ascii_only).stdout
    written = project.run("coverage", "größe.py", "--format", "json", env=ascii_only).stdout
    assert json.loads(written)["findings"][0]["path"] == "größe.py"
