"""Where a checker would pass without having checked, the gate and the example check do not."""

import json
import subprocess
import sys

import pytest

from tests.gate.helpers import entries, git, places
from typewright import TypewrightError, check_examples, run_gate

WRONG = "def f(x: int) -> str:\n    return x\n"
OTHERS = ["basedpyright", "pyrefly", "ty"]
NOTHING = {
    "basedpyright": {"pyrightconfig.json": '{"exclude": ["m.py"]}'},
    "pyrefly": {"pyrefly.toml": "project-excludes = ['m.py']"},
    "ty": {"ty.toml": "[src]\nexclude = ['m.py']"},
}


def bare_status(*arguments):
    return subprocess.run([sys.executable, "-m", *arguments], capture_output=True).returncode


@pytest.mark.parametrize("checker", OTHERS)
def test_a_run_on_no_files_is_no_pass(project, checker):
    project.write({"m.py": WRONG, **NOTHING[checker]})
    assert checker != "ty" or bare_status("ty", "check") == 0
    with pytest.raises(TypewrightError, match=r"no files|No Python files"):
        run_gate(checker=checker)


@pytest.mark.parametrize("checker", OTHERS)
def test_a_file_that_is_named_is_checked_wherever_it_is(project, checker):
    files = [".hidden/a.py", "[id].py", "m.py", "venv/b.py"]
    project.write(dict.fromkeys(files, WRONG) | NOTHING[checker])
    assert places(run_gate(files, checker=checker)) == [(name, 2) for name in files]


@pytest.mark.parametrize("settings", ["", "[tool.pyright]\n", "[tool.black]\n"])
def test_pyrefly_without_a_configuration_checks_with_its_default_preset(project, settings):
    project.write({"m.py": WRONG, "pyproject.toml": settings})
    assert settings or bare_status("pyrefly", "check") == 0
    assert places(run_gate(checker="pyrefly")) == [("m.py", 2)]


@pytest.mark.parametrize("checker", ["pyrefly", "ty"])
def test_a_tracked_file_that_the_checker_skips_is_named(project, checker):
    project.write({".gitignore": "lib/\n", "m.py": "", "lib/tracked.py": WRONG, "lib/scratch.py": WRONG})
    git(project.root, "init")
    git(project.root, "add", "--force", "lib/tracked.py")
    assert [(it.path, it.severity) for it in run_gate(checker=checker).findings] == [
        ("lib/tracked.py", "warning")
    ]


@pytest.mark.parametrize(
    ("checker", "broken", "doubtful"),
    [("pyrefly", "preset = 1", "bogus = 1"), ("ty", "x = 1", "rules.bogus = 'warn'")],
)
def test_a_bad_configuration_is_refused_and_a_doubtful_one_named(project, checker, broken, doubtful):
    project.write({"m.py": "", f"{checker}.toml": broken})
    with pytest.raises(TypewrightError, match=rf"^{checker}\.toml: {checker} cannot run"):
        run_gate(checker=checker)
    project.write({f"{checker}.toml": doubtful})
    [warning] = run_gate(checker=checker).findings
    assert (warning.path, warning.severity, "bogus" in warning.message) == (
        f"{checker}.toml",
        "warning",
        True,
    )


@pytest.mark.parametrize("checker", ["pyrefly", "ty"])
def test_a_syntax_error_is_never_recorded(project, checker):
    project.write({"m.py": "def f(:\n"})
    with pytest.raises(TypewrightError, match=r"m\.py:1: cannot be parsed"):
        run_gate(checker=checker, update_baseline=True)


@pytest.mark.parametrize("checker", ["pyrefly", "ty"])
def test_paths_stay_right_through_a_link_and_in_gitlab(project, tmp_path, monkeypatch, checker):
    project.write({"pkg/m.py": WRONG, "pyproject.toml": ""})
    (tmp_path / "link").symlink_to(project.root)
    monkeypatch.setenv("CI_PROJECT_DIR", str(tmp_path))
    assert places(run_gate(tmp_path / "link/pkg", checker=checker)) == [("../link/pkg/m.py", 2)]


@pytest.mark.parametrize("checker", ["pyrefly", "ty"])
def test_an_error_in_a_notebook_can_be_recorded(project, checker):
    def write(*texts):
        cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        cells = [{**cell, "source": [text]} for text in texts]
        project.write(
            {"n.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})}
        )

    write("len(1)")
    assert run_gate(checker=checker, update_baseline=True).summary["entries"] == 1
    write("print()", "len(1)", "len(1)")
    assert run_gate(checker=checker).summary["new"] == 1


@pytest.mark.parametrize("ci", ["", "1"])
def test_basedpyrights_own_baseline_is_obeyed_and_left_alone(project, monkeypatch, ci):
    monkeypatch.setenv("CI", ci)
    project.write({"m.py": WRONG, "n.py": WRONG, "pyrightconfig.json": "{}"})
    bare_status("basedpyright", "--writebaseline")
    before = project.read(".basedpyright/baseline.json")
    project.write({"n.py": ""})
    assert run_gate(checker="basedpyright").findings == ()
    assert project.read(".basedpyright/baseline.json") == before


def test_one_baseline_holds_every_checker(project):
    project.write({"m.py": WRONG})
    for checker in ["mypy", *OTHERS]:
        run_gate(checker=checker, update_baseline=True)
    assert [line.split()[0] for line in entries(project)] == sorted(["mypy", *OTHERS])
    project.write({"m.py": f"\n{WRONG}".replace("x", "y")})
    assert [run_gate(checker=checker).summary["known"] for checker in ("pyrefly", "ty")] == [1, 1]


@pytest.mark.parametrize(
    ("checker", "settings", "code"),
    [
        ("pyrefly", "[tool.pyrefly]\npreset = 'off'\nproject-excludes = ['**']", "bad-argument-type"),
        ("ty", "[tool.ty.src]\ninclude = ['nothing']\nexclude = ['**']", "invalid-argument-type"),
    ],
)
def test_examples_are_checked_and_marked_whatever_the_project_leaves_out(project, checker, settings, code):
    marked = f">>> f('b')  # type: ignore[arg-type]\n>>> f('c')  # {checker}: ignore[{code}]\n"
    other = f">>> f('d')  # type: ignore[{checker}:other]\n"
    project.write(
        {"pyproject.toml": settings, "m.py": WRONG, "a.md": f">>> from m import f\n{marked}{other}"}
    )
    git(project.root, "init")
    assert [(it.line, it.code) for it in check_examples(checker=checker).findings] == [(4, code)]
    assert check_examples(checker=checker, add_ignores=True).exit_code == 0
    assert project.read("a.md").endswith(f"[{checker}:other, {checker}:{code}]\n")
    [unused] = check_examples(checker=checker, warn_unused_ignores=True).findings
    assert unused.message == f'Unused "type: ignore[{checker}:other]" comment'
