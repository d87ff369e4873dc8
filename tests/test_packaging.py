"""What is installed: every source and data file, under one top-level name, working outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from benchmarks.downloads import pip

ROOT = Path(__file__).parents[1]
FOLDERS = {"typewright": "typewright", "annotator": "typewright/annotator", "checks": "typewright/checks"}
LIBRARY = '''
def shout(text):
    """Upper-case a text.

    Args:
        text (str): What to say.

    Examples:
        >>> shout("a", "b")
    """
    return text.upper()
'''


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of what a build reads, so that building leaves nothing in the real one."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    for name in FOLDERS:
        litter = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=litter)
    return copy


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    """Built from the source distribution, so a file that either of them drops is missed."""
    output = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "build", "--outdir", output, checkout]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return next(output.glob("*.whl"))


def test_the_wheel_holds_every_file_under_one_name(checkout, wheel):
    wanted = {
        f"{installed}/{Path(at, name).relative_to(checkout / folder).as_posix()}"
        for folder, installed in FOLDERS.items()
        for at, _, names in os.walk(checkout / folder)
        for name in names
    }
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {"typewright/py.typed", "typewright/checks/stubs/__init__.py"} <= packed
    assert packed == wanted
    assert {name.partition("/")[0] for name in packed} == {"typewright"}


def git_url(checkout):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    tracked = [*FOLDERS, "pyproject.toml", "README.md", "LICENSE"]
    for arguments in (
        ["init"],
        ["add", *tracked],
        [*identity, "commit", "--allow-empty", "-m", "Everything"],
    ):
        subprocess.run(["git", *arguments], cwd=checkout, check=True, capture_output=True)
    return f"git+{checkout.as_uri()}"


def test_a_clone_without_symbolic_links_builds_the_same_wheel(checkout, wheel, tmp_path):
    clone = [
        "git",
        "clone",
        "-c",
        "core.symlinks=false",
        git_url(checkout).removeprefix("git+"),
        tmp_path / "clone",
    ]
    subprocess.run(clone, check=True, capture_output=True)
    assert (tmp_path / "clone/typewright/checks").is_file()
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", tmp_path / "clone"], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("clone/dist/*.whl"))) as built, zipfile.ZipFile(wheel) as usual:
        assert sorted(built.namelist()) == sorted(usual.namelist())


@pytest.mark.real
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_tool_runs_outside_the_checkout(origin, request, checkout, project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    requirement = str(request.getfixturevalue("wheel")) if origin == "wheel" else git_url(checkout)
    pip(tmp_path / "env/bin/python", "install", "--no-compile", requirement)
    project.write({"lib/__init__.py": LIBRARY})
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*arguments):
        command = [tmp_path / "env/bin/typewright", *arguments]
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)

    annotated = run("annotate", "lib")
    assert annotated.returncode == 0, annotated.stdout + annotated.stderr
    assert "def shout(text: str)" in project.read("lib/__init__.py")
    checked = run("examples", "lib")
    assert checked.returncode == 1, checked.stdout + checked.stderr
    assert "lib/__init__.py:8:" in checked.stdout
    assert "[call-arg]" in checked.stdout
    # Each of these needs a script or a template that is read from the installed package, and not imported.
    for command in (
        ["trace", "--", "-c", "import lib; lib.shout('a')"],
        ["gate", "lib"],
        ["coverage", "lib", "--html", "types.html"],
        ["stubs", "generate", "lib", "--no-verify"],
        ["stubs", "check", "lib"],
    ):
        done = run(*command)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "shout" in project.read("typewright-trace.json") and "<script" in project.read("types.html")
