"""The pre-commit hooks, which check in the project's environment and not in their own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pre_commit.clientlib import load_manifest

from tests.checkers.helpers import make_environment
from tests.gate.helpers import BASELINE, commit, git
from typewright.workspace.workspace import open_workspace

ROOT = Path(__file__).parents[2]
DEPENDENCY = {"ruler/__init__.py": "def measure(size: int) -> int: ...\n", "ruler/py.typed": ""}
MODULE = '''\
import ruler


def width(size: int) -> int:
    """
    >>> width({})
    """
    return ruler.measure({})
'''


def test_each_hook_runs_a_command_that_exists(project):
    for hook in load_manifest(str(ROOT / ".pre-commit-hooks.yaml")):
        assert project.run(*hook["entry"].split()[1:], "--help").returncode == 0


def test_the_examples_hook_passes_what_the_baseline_knows(project):
    hooks = {
        hook["id"]: hook["entry"].split()[1:] for hook in load_manifest(str(ROOT / ".pre-commit-hooks.yaml"))
    }
    project.write({"m.py": "", "a.md": ">>> len(1)\n", "pyproject.toml": "[tool.typewright]\nchecker = 'ty'"})
    project.run("gate", "--examples", "--update-baseline")
    assert project.run(*hooks["typewright-gate"]).returncode == 0
    assert project.run(*hooks["typewright-examples"], "a.md").returncode == 0
    project.write({"a.md": ">>> len(2)\n>>> len(1)\n"})
    status, report = project.report(*hooks["typewright-examples"], "a.md", "m.py")
    assert (status, [each["line"] for each in report["findings"]], report["summary"]["known"]) == (1, [1], 1)


def test_a_hooks_own_environment_is_passed_over(project, tmp_path, monkeypatch):
    def install(home, marker):
        (home / "bin").mkdir(parents=True)
        (home / "bin/python").symlink_to(sys.executable)
        (home / marker).touch()
        return home / "bin/python"

    def chosen(*pythons):
        monkeypatch.setenv("PATH", os.pathsep.join(str(python.parent) for python in pythons))
        return open_workspace().python

    hook, system = install(tmp_path / "hook", ".install_state_v2"), install(tmp_path / "system", "other")
    active = install(tmp_path / "active", "pyvenv.cfg")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "hook"))
    assert chosen(hook, system) == system
    own = install(project.root / ".venv", "pyvenv.cfg")
    assert chosen(hook, system, active) == own
    assert chosen(hook, active, system) == active


@pytest.mark.real
def test_the_hooks_work_under_try_repo(project, tmp_path):
    """pre-commit installs the package anew for each try, so one runs every hook."""
    checkout = tmp_path / "checkout"
    for name in ("typewright", "annotator", "checks"):
        shutil.copytree(
            ROOT / name, checkout / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, checkout)
    git(checkout, "init")
    commit(checkout)

    make_environment(project.root / ".venv", DEPENDENCY, with_mypy=False)
    known = "label: int = 'known'\n"
    project.write({".gitignore": ".venv\n", "pkg/__init__.py": MODULE.format(1, "size"), "pkg/old.py": known})
    git(project.root, "init")
    assert project.run("gate", "--update-baseline").returncode == 0
    assert "import-not-found" not in project.read(BASELINE)
    project.write(
        {"pkg/fresh.py": MODULE.format("'wide'", "'tall'"), "pkg/bare.py": "def f(n=1):\n    print(n)\n"}
    )
    commit(project.root)

    path = [folder for folder in os.get_exec_path() if not Path(folder).with_name("pyvenv.cfg").exists()]
    env = {**os.environ, "PATH": os.pathsep.join(path), "PRE_COMMIT_HOME": str(tmp_path / "home")}
    command = [sys.executable, "-m", "pre_commit", "try-repo", checkout, "--all-files", "--color=never"]
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    errors = [line.partition(": error: ")[0] for line in done.stdout.splitlines() if ": error: " in line]
    assert (done.returncode, errors) == (1, ["pkg/fresh.py:6:15", "pkg/fresh.py:8:26"]), (
        done.stdout + done.stderr
    )
    assert "1 new error in 4 files; 1 known." in done.stdout
    assert "def f(n: int = 1) -> None:" in project.read("pkg/bare.py")

    # try-repo cannot give a hook its `args`.
    hooks = [{"id": "typewright-stubs", "args": ["pkg.bare"]}]
    repository = {
        "repo": str(checkout),
        "rev": git(checkout, "rev-parse", "HEAD").stdout.strip(),
        "hooks": hooks,
    }
    project.write({".pre-commit-config.yaml": json.dumps({"repos": [repository]})})
    commit(project.write({"pkg/bare.pyi": "def f(count: int = 1) -> None: ...\n"}).root)
    command = [sys.executable, "-m", "pre_commit", "run", "--all-files", "--color=never"]
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    assert (done.returncode, "pkg/bare.pyi:1:" in done.stdout) == (1, True), done.stdout + done.stderr
