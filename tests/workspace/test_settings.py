"""Settings read the same however they were saved, and a bad one names itself."""

import pytest

import typewright
from typewright.report.errors import TypewrightError
from typewright.workspace.workspace import open_workspace

SETTINGS = '[tool.typewright]\npublic-only = true\nprelude = """\nimport é\n"""\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_line_end_and_byte_order_mark(project, newline, encoding):
    project.write({"pyproject.toml": SETTINGS.replace("\n", newline).encode(encoding)})
    settings = open_workspace().settings
    assert (settings.public_only, settings.prelude) == (True, "import é\n")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("[tool.typewright]\npublic_onyl = true", "the nearest is `public-only`"),
        ("[tool.typewright]\nchecker = 'pytype'", 'must be one of "mypy", "pyright"'),
        ("[tool.typewright]\nexclude = 'a'", "must be a list of strings"),
        ("[tool.typewright]\nmin-coverage = 101", "from 0 to 100"),
        ("[tool.typewright]\nsource-roots = ['scr']", "scr is not a folder"),
        ("[tool.typewright]\ncache-dir = 'pyproject.toml'", "a folder for the cache alone"),
        ("[tool.typewright]\ncache-dir = '.'", "a folder for the cache alone"),
        ("[tool.typewright\n", "is not valid TOML"),
        (SETTINGS.encode("latin-1"), "save it as UTF-8"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(project, content, said):
    project.write({"pyproject.toml": content})
    with pytest.raises(TypewrightError) as raised:
        open_workspace()
    assert str(raised.value).startswith("pyproject.toml") and said in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_that_mypy_cannot_read_is_named(project, encoding):
    project.write({"pyproject.toml": "[tool.mypy]\nstrict = true\n".encode(encoding), "m.py": ""})
    done = project.run("gate")
    assert done.returncode == 2
    assert "pyproject.toml: mypy cannot read a file with a byte order mark" in done.stderr


def test_a_flag_wins_and_a_member_of_a_monorepo_inherits(project):
    project.write(
        {".git/HEAD": "", "pyproject.toml": SETTINGS, "libs/a/pyproject.toml": "", "libs/a/m.py": ""}
    )
    assert open_workspace("libs/a/m.py").settings.public_only
    assert not open_workspace("libs/a/m.py", public_only=False).settings.public_only


@pytest.mark.parametrize(
    ("setting", "command"),
    [
        ("skip-evidence = ['dockstring']", "annotate"),
        ("parameter-types = { x = 'typing.NoSuch' }", "annotate"),
        ("docstring-types = { x = 'typing.NoSuch' }", "annotate"),
        ("prelude = 'import'", "check_examples"),
    ],
)
def test_a_value_that_only_a_command_can_judge_names_the_file_too(project, setting, command):
    project.write({"pyproject.toml": f"[tool.typewright]\n{setting}\n", "m.py": "def f(x): ...\n"})
    with pytest.raises(TypewrightError, match=r"^pyproject\.toml: "):
        getattr(typewright, command)("m.py")


@pytest.mark.parametrize(("folder", "is_ignored"), [("scratch", True), ("notes", False)])
def test_git_goes_on_seeing_the_users_files_in_a_cache_folder(project, folder, is_ignored):
    project.write({"pyproject.toml": f"[tool.typewright]\ncache-dir = '{folder}'\n", "notes/plan.txt": ""})
    open_workspace().cache.store("value", 1)
    assert (project.root / folder / ".gitignore").exists() is is_ignored
