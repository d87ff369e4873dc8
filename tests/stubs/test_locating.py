"""``stubs check`` finds a module's stubs wherever a type checker would."""

import pytest

from typewright import check_stubs

STALE = "def fire(glaze: str) -> None: ...\n"
RIGHT = "def fire(degrees: int) -> None: ...\n"
PACKAGE = {
    "pyproject.toml": "",
    "kiln/__init__.py": "",
    "kiln/core.py": "def fire(degrees): ...\n",
    "kiln/shelf.py": "",
    "kiln/shelf.pyi": "",
}


def faulty():
    return sorted((finding.path, finding.code) for finding in check_stubs("kiln").findings)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("mypy.ini", "[mypy]\nmypy_path = absent:$MYPY_CONFIG_FILE_DIR/types\n"),
        ("pyproject.toml", '[tool.mypy]\nmypy_path = [".", "types"]\n'),
        ("pyrightconfig.json", '{"stubPath": "types"}'),
        ("pyproject.toml", '[tool.pyright]\nextraPaths = ["types"]\n'),
        ("ty.toml", '[environment]\nextra-paths = ["types"]\n'),
        ("pyrefly.toml", 'search-path = ["types"]\n'),
    ],
)
def test_a_checkers_folder_is_searched(project, file, text):
    # `shelf` has its stub beside the code, so the folder does not lack it.
    project.write({**PACKAGE, file: text, "types/kiln/__init__.pyi": "", "types/kiln/core.pyi": STALE})
    assert faulty() == [("types/kiln/core.pyi", "stub-parameter")]


def test_each_of_a_modules_stubs_is_checked(project):
    paths = ("kiln/core.pyi", "typings/kiln/core.pyi")
    for stale in paths:
        project.write({**PACKAGE, **dict.fromkeys(paths, RIGHT), stale: STALE})
        assert faulty() == [(stale, "stub-parameter")]
    assert check_stubs("kiln", stubs=".").findings == ()


def test_a_stub_in_the_projects_root_describes_an_installed_module(project):
    project.write(
        {"pyproject.toml": "", "colorsys.pyi": "def __getattr__(name): ...\ndef rgb_to_hsv(x): ..."}
    )
    assert [finding.code for finding in check_stubs("colorsys").findings] == ["stub-parameter"]
