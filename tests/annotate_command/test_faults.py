"""Whatever goes wrong during a run, each file is afterwards whole: old or new."""

import os
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import typewright
from tests.annotate_command.test_files import BARE, TYPED
from typewright import TypewrightError
from typewright.report import progress
from typewright.workspace.cache import Cache

COMMAND = [sys.executable, "-m", "typewright", "annotate"]
# The real command line, which sends itself a signal once the second file's draft is on disk.
SIGNALLED = """
import os, signal, sys
from typewright.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
number, drafts, sync = int(sys.argv.pop(1)), [], os.fsync
def fsync(descriptor):
    sync(descriptor)
    drafts.append(descriptor)
    if len(drafts) == 2:
        os.kill(os.getpid(), number)
os.fsync = fsync
main()
"""


def contents(project):
    return {path.name: path.read_text() for path in project.root.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("number", "status", "said"), [(signal.SIGKILL, -9, ""), (signal.SIGINT, 130, "interrupted")]
)
def test_stopped_in_the_middle_of_a_write(project, number, status, said):
    project.write(dict.fromkeys(["a.py", "b.py", "c.py"], BARE))
    command = [sys.executable, "-c", SIGNALLED, str(int(number)), "annotate", "--no-verify"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status and said in done.stderr and "Traceback" not in done.stderr
    assert [project.read(name) for name in ("a.py", "b.py", "c.py")] == [TYPED, BARE, BARE]

    assert project.run("annotate", "--no-verify").returncode == 0
    assert contents(project) == dict.fromkeys(["a.py", "b.py", "c.py"], TYPED)


def test_no_room_to_write(project):
    large = BARE + "# padding\n" * 1000
    project.write({"large.py": large, "small.py": BARE})

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = subprocess.run([*COMMAND, "--no-verify"], capture_output=True, text=True, preexec_fn=little_room)
    assert done.returncode == 2
    assert "large.py:1:1: error: left as it was: cannot write" in done.stdout
    assert contents(project) == {"large.py": large, "small.py": TYPED}


def test_modes_and_links_are_kept_and_what_cannot_be_is_refused(project):
    project.write(dict.fromkeys(["script.py", "locked.py", "hard.py", ".store/real.py"], BARE))
    os.chmod("script.py", 0o751)
    os.chmod("locked.py", 0o444)
    os.link("hard.py", ".store/twin")
    os.symlink(".store/real.py", "link.py")
    report = typewright.annotate(verify=False)
    assert report.exit_code == 2
    assert {each.path: each.message.split(": ")[1][:15] for each in report.findings} == {
        "hard.py": "it has other ha",
        "locked.py": "it is read-only",
    }
    assert contents(project) == {"script.py": TYPED, "locked.py": BARE, "hard.py": BARE, "link.py": TYPED}
    assert os.stat("script.py").st_mode & 0o777 == 0o751 and os.path.islink("link.py")


def test_an_edit_during_the_run_is_not_lost(project):
    project.write({"a.py": BARE, "b.py": BARE})
    edited = BARE + "# mine\n"
    with progress.listening(lambda stage, *_: stage == "Writing" and project.write({"a.py": edited})):
        report = typewright.annotate(verify=False)
    assert report.exit_code == 2 and "changed by something else" in report.findings[0].message
    assert contents(project) == {"a.py": edited, "b.py": TYPED}


def test_two_runs_at_once(project):
    names = [f"m{n}.py" for n in range(20)]
    project.write(dict.fromkeys(names, BARE))
    runs = [subprocess.Popen(COMMAND, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    said = sorted(re.findall("^(Added|Nothing)", run.communicate()[0], re.M)[0] for run in runs)
    assert ([run.returncode for run in runs], said) == ([0, 0], ["Added", "Nothing"])
    assert contents(project) == dict.fromkeys(names, TYPED)


@pytest.mark.parametrize("command", ["annotate", "examples"])
@pytest.mark.parametrize(
    ("files", "arguments", "said"),
    [
        ({}, ["missing.py"], "missing.py"),
        ({"bad.py": '""">>> 1"""\ndef f(:\n'}, ["bad.py"], "bad.py:2:"),
        ({"pyproject.toml": "[tool.typewright]\nexclud = []"}, [], "the nearest is `exclude`"),
        ({"python": "not a program"}, ["--python", "./python"], "python"),
    ],
)
def test_bad_input_is_exit_2_and_changes_nothing(project, command, files, arguments, said):
    project.write({"m.py": f'""">>> f()"""\n{BARE}', **files})
    before = contents(project)
    done = project.run(command, *arguments)
    assert done.returncode == 2 and said in done.stdout + done.stderr
    assert contents(project) == before


def test_a_full_disk_under_the_cache_is_named(project):
    with pytest.raises(TypewrightError, match="the disk is full"), Cache(project.root).exclusive("work"):
        Path("/dev/full").write_bytes(b"more")
