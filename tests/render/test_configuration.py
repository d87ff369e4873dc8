"""Formatter settings are found where ruff finds them."""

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
