"""Which interpreter is the project's."""

import sys
from pathlib import Path

import pytest

from typewright.workspace.workspace import open_workspace


@pytest.mark.parametrize("name", ["bin/python", "Scripts/python.exe", "python.exe"])
def test_an_active_conda_environment_comes_before_venv_unless_it_is_base(project, monkeypatch, name):
    project.write({f"conda/{name}": "", "pyproject.toml": ""})
    monkeypatch.setenv("CONDA_PREFIX", str(project.root / "conda"))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert open_workspace().python == project.root / "conda" / name
    project.write({".venv/bin/python": ""})
    assert open_workspace().python == project.root / ".venv/bin/python"
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "science")
    assert open_workspace().python == project.root / "conda" / name


def test_a_venv_further_up_counts_only_within_the_repository(project):
    project.write({".venv/bin/python": "", "libs/one/pyproject.toml": ""})
    assert open_workspace("libs/one").python == Path(sys.executable)
    (project.root / ".git").mkdir()
    assert open_workspace("libs/one").python == project.root / ".venv/bin/python"


def test_a_workspaces_members_are_known_from_each_of_them(project):
    table = "[tool.uv.workspace]\nmembers = ['libs/*']\nexclude = ['libs/out']\n"
    project.write({"pyproject.toml": table, "libs/notes/a.txt": ""})
    project.write({f"libs/{name}/pyproject.toml": "" for name in ("one", "out", "two")})
    assert open_workspace("libs/two").members == [
        project.root / name for name in ("", "libs/one", "libs/two")
    ]
    assert open_workspace("libs/out").members == []
