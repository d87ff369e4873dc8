"""Files and trees as people have them."""

import os
import resource
import subprocess
import sys

import pytest

import typewright
from typewright.workspace.source import MAX_FILE_BYTES

BARE, TYPED = "def f(x=1):\n    print(x)\n", "def f(x: int = 1) -> None:\n    print(x)\n"
NEEDS_IMPORT = 'def f(x):\n\t""":param Thing x: é"""\n\tprint(x)'


def annotated(*paths):
    report = typewright.annotate(paths, verify=False)
    assert report.exit_code == 0, report.findings
    return report.summary["changed_files"]


@pytest.mark.parametrize(
    ("head", "newline", "encoding"),
    [
        ("", "\r\n", "utf-8"),
        ("", "\r", "utf-8"),
        ("", "\n", "utf-8-sig"),
        ("# coding: cp1252\n", "\r\n", "cp1252"),
    ],
)
def test_encoding_line_ends_tabs_and_a_missing_last_newline_stay(project, head, newline, encoding):
    name = "my lïb/pkg/m.py"
    data = (head + NEEDS_IMPORT).replace("\n", newline).encode(encoding)
    project.write({name: data, "my lïb/pkg/__init__.py": "", "my lïb/pkg/things.py": "class Thing: ...\n"})
    assert annotated() == [name]
    wanted = (
        f"{head}{chr(10) * bool(head)}from __future__ import annotations\n\n"
        "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n\tfrom pkg.things import Thing\n\n\n"
    ) + NEEDS_IMPORT.replace("(x):", "(x: Thing) -> None:")
    assert (project.root / name).read_bytes() == wanted.replace("\n", newline).encode(encoding)


@pytest.mark.parametrize(
    ("folder", "module"),
    [
        ("src/pkg", "pkg"),
        ("src/space/pkg", "space.pkg"),
        ("libs/one/src/pkg", "pkg"),
        ("libs/two/pkg", "pkg"),
    ],
)
def test_layouts_from_a_subfolder(project, folder, module):
    files = {"__init__.py": "", "m.py": NEEDS_IMPORT, "things.py": "class Thing: ...\n"}
    project.write({"pyproject.toml": "", **{f"{folder}/{name}": text for name, text in files.items()}})
    done = project.run("annotate", "m.py", cwd=folder)
    assert done.returncode == 0, done.stdout
    assert f"from {module}.things import Thing" in project.read(f"{folder}/m.py")


def test_environments_ignored_files_and_link_loops_are_passed_over(project):
    others = ["env/lib/a.py", "build/b.py", "generated/c.py", "old/d.py"]
    settings = "[tool.typewright]\nexclude = ['old/']"
    project.write({"env/pyvenv.cfg": "", ".gitignore": "generated/\n", "pyproject.toml": settings})
    project.write(dict.fromkeys(["m.py", *others], BARE))
    os.symlink(".", "loop")
    os.symlink("self.py", "self.py")
    assert annotated() == ["m.py"]
    assert [project.read(name) for name in others] == [BARE] * len(others)


def test_python_m_is_not_misled_by_the_projects_own_click(project):
    project.write({"click/__init__.py": BARE})
    assert project.run("annotate", "--no-verify").returncode == 0
    assert project.read("click/__init__.py") == TYPED


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.parametrize("command", [["annotate", "--no-verify"], ["coverage"], ["examples"]])
@pytest.mark.parametrize(
    "content",
    [
        pytest.param("x = 1\n" * (MAX_FILE_BYTES // 6 + 1), id="size"),
        pytest.param(f'""">>> 1"""\nx = {"(" * 300}1{")" * 300}\n', id="brackets"),
        pytest.param(f'""">>> 1"""\ndef f():\n    return {" + ".join(["1"] * 100_000)}\n', id="chain"),
        pytest.param('""">>> 1"""\n' + "".join(f"{' ' * n}if x:\n" for n in range(200)), id="blocks"),
    ],
)
def test_a_file_past_the_limits_is_refused_alone(project, command, content):
    project.write({"big.py": content, "m.py": BARE})
    done = subprocess.run(
        [sys.executable, "-m", "typewright", *command], capture_output=True, text=True, preexec_fn=capped
    )
    assert (done.returncode, done.stderr) == (2, "")
    assert done.stdout.startswith("big.py:") and done.stdout.count(": error:") == 1
    assert project.read("m.py") == (TYPED if command[0] == "annotate" else BARE)


def test_a_long_chain_below_the_limit_is_annotated(project):
    project.write({"m.py": f"def f(x=1):\n    return {' + '.join(['x'] * 900)}\n"})
    assert annotated() == ["m.py"]
    assert project.read("m.py").startswith("def f(x: int = 1)")


def test_a_project_large_enough_to_share_between_processes_gets_the_same_text(project):
    padding = f"# {'.' * 100}\n" * 4000
    project.write({f"m{n}.py": BARE + padding for n in range(3)} | {"bad.py": b"\xff"})
    code, report = project.report("annotate", "--no-verify")
    assert (code, report["summary"]["changed_files"]) == (2, ["m0.py", "m1.py", "m2.py"])
    assert {project.read(f"m{n}.py") for n in range(3)} == {TYPED + padding}
