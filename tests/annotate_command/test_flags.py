"""Each flag of ``annotate``, and what its report says."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import typewright
from tests.annotate_command.test_files import BARE, TYPED

LIBRARY = '''
def area(shape, scale=1.0):
    """
    Args:
        shape (Polygon): What to measure.
    """
    print(shape, scale)


def _round(digits=2):
    print(digits)
'''


def headers(project):
    return [line for line in project.read("m.py").splitlines() if line.startswith("def ")]


def test_the_diff_is_a_patch_and_nothing_is_written(project):
    project.write({"my m.py": BARE})
    patch = project.run("annotate", "--no-verify", "--diff").stdout
    assert project.read("my m.py") == BARE
    subprocess.run(["git", "apply"], input=patch, text=True, check=True)
    assert project.read("my m.py") == TYPED


def test_explain_and_the_summary_account_for_every_slot(project):
    project.write({"m.py": LIBRARY})
    report = typewright.annotate(check=True, explain=True, verify=False)
    notes = {each.message.split("`")[1]: each for each in report.findings if "area" in each.message}
    assert (notes["shape"].code, notes["shape"].line, notes["shape"].column) == ("left-bare", 1, 10)
    assert "`Polygon` names no type" in notes["shape"].message
    assert "`float` (defaults)" in notes["scale"].message
    assert report.summary["annotations_by_evidence"] == {"defaults": 2, "returns": 2}
    assert report.summary["unresolved_names"] == {"Polygon": 1}
    assert '[tool.typewright.docstring-types]\n  "Polygon" = ' in report.summary_text


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        (["--public-only"], ["def area(shape, scale: float = 1.0) -> None:", "def _round(digits=2):"]),
        (["--only", "returns"], ["def area(shape, scale=1.0) -> None:", "def _round(digits=2) -> None:"]),
        (
            ["--skip", "returns,names"],
            ["def area(shape, scale: float = 1.0):", "def _round(digits: int = 2):"],
        ),
    ],
)
def test_choosing_what_to_write(project, flags, wanted):
    project.write({"m.py": LIBRARY})
    assert project.run("annotate", "--no-verify", *flags).returncode == 0
    assert headers(project) == wanted


def test_unknown_evidence_is_refused(project):
    done = project.write({"m.py": BARE}).run("annotate", "--only", "docstrings")
    assert done.returncode == 2 and "the nearest is `docstring`" in done.stderr


def test_from_stubs_brings_signatures_and_their_imports(project):
    stub = "from decimal import Decimal\ndef area(shape: Decimal, scale: float | str = ...) -> None: ...\n"
    project.write({"m.py": LIBRARY, "typings/m.pyi": stub})
    assert project.run("annotate", "m.py", "--from-stubs", "typings").returncode == 0
    assert headers(project)[0] == "def area(shape: Decimal, scale: float | str = 1.0) -> None:"
    assert "\nfrom decimal import Decimal\n" in project.read("m.py")


def test_a_class_that_mypy_takes_for_a_variable_is_written_and_reported_once(project):
    function = 'def {}(grid):\n    """:param Grid grid: Data."""\n    print(grid.rows)\n'
    start = "from pkg import core\nGrid = core.native.Grid\n"
    files = {
        "pkg/core.py": "from absent import *\n",
        "pkg/m.py": start + function.format("f") + function.format("g"),
    }
    project.write({"pkg/__init__.py": "", **files})
    report = typewright.annotate()
    assert [each.code for each in report.findings] == ["variable-as-type"]
    assert project.read("pkg/m.py").count("(grid: Grid)") == 2


def test_the_demo_shows_the_diff_and_then_the_bug():
    demo = Path(__file__).parents[2] / "demo" / "show.py"
    done = subprocess.run([sys.executable, demo], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.index("**configs: Unpack[_SaveOptions]") < done.stdout.index('argument "compress"')
    readme = (demo.parents[1] / "README.md").read_text("utf-8")
    shown = "".join(re.findall(r"```diff\n(.*?)```", readme, re.S)).splitlines()
    assert "+@overload" in shown and set(shown) - {""} <= set(done.stdout.splitlines())


def test_the_summary_says_what_to_do_about_body_errors(project):
    project.write({"m.py": "def f(size=1):\n    size = str(size)\n"})
    planned = project.run("annotate", "--diff", "--body-errors", "report").stderr
    assert "1 more error. --body-errors ignore marks" in planned
    assert "`gate --update-baseline` records" in project.run("annotate", "--body-errors", "report").stdout


def test_a_diff_on_a_terminal_shows_control_characters_as_text(project):
    project.write({"m.py": "def f():  # \x1b]0;title\x07 \x0c end\n    pass\n"})
    command = [sys.executable, "-m", "typewright", "annotate", "--diff", "--no-verify"]
    reader, terminal = os.openpty()
    subprocess.run(command, stdout=terminal, env={**os.environ, "NO_COLOR": "1"}, check=True)
    os.close(terminal)
    shown = os.read(reader, 4096).decode()
    os.close(reader)
    assert r"+def f() -> None:  # \x1b]0;title\x07 \x0c end" in shown and "\x1b" not in shown
    assert "# \x1b]0;title\x07 \x0c end\n" in project.run(*command[3:]).stdout


def test_the_summary_counts_what_a_terminal_lists_only_when_verbose(project):
    source = 'def f(size=1):\n    """:type size: int"""\n    size = str(size)\n    seen = []\n'
    test = "from pkg import f\nclass Fake: ...\ndef test_f():\n    f(Fake())\n"
    project.write({"pkg/__init__.py": source, "tests/test_f.py": test})
    command = [sys.executable, "-m", "typewright", "annotate", "pkg", "--check", "--body-errors", "report"]

    def on_terminal(*flags):
        reader, terminal = os.openpty()
        subprocess.run([*command, *flags], stdout=terminal, stderr=subprocess.DEVNULL)
        os.close(terminal)
        with open(reader, "rb", buffering=0) as stream:
            return stream.read(4096).decode()

    shown = on_terminal()
    assert "[body-error]" not in shown and "-v lists 2 more findings." in shown
    assert "1  a name is rebound to another type" in shown and "rejects 1 line of the tests" in shown
    assert "[body-error]" in on_terminal("-v")
    summary = typewright.annotate("pkg", check=True, explain=True, body_errors="ignore").summary
    assert (summary["ignores_added"], summary["rejected_lines"], summary["variables"]) == (1, 1, 1)
    assert sum(summary["annotations_by_confidence"].values()) == summary["annotations"] == 2
    assert [slot["name"] for slot in summary["slots"]] == ["size", "return", "seen"]


def test_a_helper_that_its_class_body_calls_stays_bare(project):
    source = "class A:\n    def maker(name, flag=True):\n        return flag\n    add = maker('+')\n"
    project.write({"m.py": source})
    assert typewright.annotate("m.py", verify=False).summary["bare_by_reason"] == {"class helper": 2}
