"""`typewright trace`: exit status, output, and what it says when it saw nothing."""

import json
import signal
import subprocess
import sys

import pytest

from tests.traces.helpers import sightings

PACKAGE = {"src/pkg/__init__.py": "def f(x):\n    return x\n"}
CALL = "import os, pkg; pkg.f(1); print('own', flush=True); "
ON_PATH = {"PYTHONPATH": "src"}


def test_standard_output_is_the_programs_or_the_reports(project):
    project.write(PACKAGE)
    done = project.run("trace", "--", "-c", CALL, env=ON_PATH)
    assert (done.returncode, done.stdout) == (0, "own\n")
    assert "Saw 1 of 1 function, and wrote typewright-trace.json" in done.stderr

    done = project.run("trace", "--format", "json", "-o", "out/t.json", "--", "-c", CALL, env=ON_PATH)
    assert (json.loads(done.stdout)["summary"]["output"], done.stderr) == ("out/t.json", "own\n")
    assert project.read("out/t.json") == project.read("typewright-trace.json")


@pytest.mark.parametrize(
    ("ending", "says"),
    [("exit(3)", "exited with status 3"), ("os.kill(os.getpid(), 9)", "ended by signal 9")],
)
def test_a_failed_command_leaves_a_whole_trace(project, ending, says):
    done = project.write(PACKAGE).run("trace", "--", "-c", CALL + ending, env=ON_PATH)
    assert (done.returncode, says in done.stderr, list(sightings(project))) == (1, True, ["f"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_a_whole_trace(project, monkeypatch, number):
    project.write(PACKAGE)
    monkeypatch.setenv("PYTHONPATH", "src")
    command = [sys.executable, "-m", "typewright", "trace", "--", "-c", f"{CALL}os.read(0, 1)"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        assert process.stdout.readline() == b"own\n"
        process.send_signal(number)
        assert process.wait(60) == 1
    assert list(sightings(project)) == ["f"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--", "-c", CALL], "imported another copy"),
        (["--", "-I", "-c", "pass"], "without -E, -I or -S"),
        (["--", "-c", "pass"], "--source says where"),
        (["--", "-c", "import sys; sys.path[0] = 'src'; import pkg; pkg.fail()"], "every call raised"),
        (["pytest"], "such as `-m pytest`"),
        ([], "say what to run"),
        (["--source", "absent", "--", "-c", "pass"], "absent: no such file"),
        (["-o", "src/pkg/__init__.py", "--", "-c", "pass"], "cannot hold the trace"),
        (["-o", "typewright-trace.json/t.json", "--", "-c", "pass"], "is not a folder"),
    ],
)
def test_nothing_seen_is_an_error_and_keeps_the_old_trace(project, arguments, says):
    installed = "../site-packages"
    project.write({"src/pkg/__init__.py": "def fail():\n    raise SystemExit(3)\n"})
    project.write({f"{installed}/pkg/__init__.py": "def f(x): pass", "typewright-trace.json": "old"})
    done = project.run("trace", *arguments, env={"PYTHONPATH": installed})
    assert (done.returncode, project.read("typewright-trace.json")) == (2, "old")
    assert says in done.stderr


def test_a_library_that_typewright_uses_can_be_traced(project):
    project.write({"src/click/__init__.py": "def old(x):\n    return x\n"})
    done = project.run("trace", "--", "-c", "import click; click.old(1)", env=ON_PATH)
    assert (done.returncode, list(sightings(project))) == (0, ["old"])


def test_the_environments_own_sitecustomize_still_runs(project):
    project.write({**PACKAGE, "src/sitecustomize.py": "MARK = 'theirs'\n"})
    code = f"{CALL}import sitecustomize; print(sitecustomize.MARK)"
    assert project.run("trace", "--", "-c", code, env=ON_PATH).stdout == "own\ntheirs\n"
