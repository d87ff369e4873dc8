"""Formatter settings are found where ruff finds them."""

import pytest

from tests.render.helpers import bench
from typewright.annotator.render.configuration import read_configuration
from typewright.index.index import build_index
from typewright.workspace.workspace import open_workspace


def test_ruffs_settings_are_searched_upward_and_extended(project):
    files = {
        "ruff.toml": "extend = 'shared/base.toml'\n[format]\nindent-style = 'tab'\n",
        "shared/base.toml": "extend = '../ruff.toml'\nline-length = 123\n[format]\nquote-style = 'single'\n",
        "libs/one/pyproject.toml": "[project]\nname = 'one'\n",
        "libs/one/m.py": "",
    }
    project.write(files)
    workspace = open_workspace("libs/one")
    found = read_configuration(workspace, build_index(workspace, [project.root / "libs/one/m.py"]))
    assert (found.line_length, found.quote) == (123, "'")


CLASSIFIER = "Programming Language :: Python :: 3."


@pytest.mark.parametrize(
    ("name", "text", "oldest"),
    [
        ("pyproject.toml", f'[project]\nclassifiers = ["{CLASSIFIER}12", "{CLASSIFIER}10"]', (3, 10)),
        ("pyproject.toml", f'[project]\nrequires-python = ">=3.9"\nclassifiers = ["{CLASSIFIER}6"]', (3, 9)),
        ("pyproject.toml", f'[tool.poetry]\nclassifiers = ["{CLASSIFIER}7"]', (3, 7)),
        ("setup.cfg", f"[metadata]\nclassifiers =\n    {CLASSIFIER}7\n    {CLASSIFIER}11", (3, 7)),
        ("setup.py", f'setup(classifiers=[\n    # "{CLASSIFIER}5",\n    "{CLASSIFIER}6",\n])', (3, 6)),
        ("setup.py", 'setup(classifiers=["Programming Language :: Python :: 3 :: Only"])', (3, 8)),
    ],
)
def test_classifiers_give_the_oldest_python_where_nothing_is_required(project, name, text, oldest):
    assert bench(project, "", {name: text}).renderer.configuration.oldest_python == oldest
