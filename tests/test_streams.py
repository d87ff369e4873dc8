"""The command line with unusual standard streams, Ctrl-C at its start, and an interpreter that is too old."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.conftest import interpreter

FILES = {"m.py": "def f(x):\n    return x\n", "use.py": "import m\nprint(m.f('own'))\n"}
TRACE = "trace --source m.py -- use.py"


def shell(arguments, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(
        ["sh", "-c", f'exec "$0" -m typewright {arguments}', sys.executable], text=True, **streams
    )


def test_trace_with_one_stream_on_a_file_and_one_on_a_pipe(project):
    project.write(FILES)
    done = shell(f"{TRACE} > log")
    assert (done.returncode, project.read("log"), done.stderr[:10]) == (0, "own\n", "Saw 1 of 1")
    done = shell("trace --format json --source m.py -- use.py > log")
    assert (json.loads(project.read("log"))["summary"]["functions_seen"], done.stderr) == (1, "own\n")


@pytest.mark.parametrize(("arguments", "status"), [(TRACE, 0), ("coverage m.py", 0), ("coverage absent", 2)])
def test_a_closed_stream_leaves_the_status(project, arguments, status):
    project.write(FILES)
    for closing in (">&-", "<&- >&- 2>&-"):
        done = shell(f"{arguments} {closing}")
        assert (done.returncode, "Traceback" in done.stderr) == (status, False)


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        ("annotate --check --no-verify m.py", 1, "annotation"),
        ("annotate --diff m.py", 0, "def f(x: "),
        (TRACE, 0, "own"),
        ("examples m.py", 0, "example"),
        ("gate use.py", 0, "error"),
        ("coverage m.py", 0, "%"),
        ("stubs generate m -o out", 0, "Wrote"),
        ("stubs check m --stubs typed", 1, "stub-"),
        ("--help", 0, "Usage"),
    ],
)
def test_each_stream_on_a_file_on_a_pipe_and_closed(project, arguments, status, says):
    project.write({**FILES, "m.py": "def f(x='a'):\n    return x + 'b'\n", "typed/m.pyi": "def g(): ...\n"})
    for redirections in ("< use.py 2>&-", "> log <&-", "2> log >&-"):  # the third stream is a pipe
        done = shell(f"{arguments} {redirections}", input="")
        output = done.stdout + done.stderr + (project.read("log") if "log" in redirections else "")
        assert (done.returncode, "Traceback" in output) == (status, False), output
        assert says in output or " >&-" in redirections


def test_a_reader_that_has_gone_leaves_the_status_and_a_full_disk_is_an_error(project):
    project.write(FILES)
    reader, writer = os.pipe()
    os.close(reader)
    statuses = [
        shell(f"coverage {name}", stdout=writer, stderr=writer).returncode for name in ("m.py", "absent")
    ]
    os.close(writer)
    assert statuses == [0, 2]
    done = shell("coverage m.py > /dev/full")
    assert (done.returncode, done.stderr) == (
        2,
        "typewright: error: cannot write the output: No space left on device\n",
    )


@pytest.mark.parametrize(("module", "status"), [("click", -signal.SIGINT), ("typewright.cli.shared", 130)])
def test_ctrl_c_during_the_start(project, module, status):
    script = f"""
import runpy, sys
def interrupt(event, details):
    if event == "import" and details[0] == {module!r}:
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
runpy.run_module("typewright", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script, "coverage"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)


@pytest.mark.parametrize("version", ["2.7", "3.6"])
@pytest.mark.parametrize("command", ["annotate m.py", "stubs generate m"])
def test_an_interpreter_that_is_too_old(project, command, version):
    done = project.write(FILES).run(*command.split(), "--python", interpreter(version))
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert f"is Python {version}, and" in done.stderr
