"""Real runs of the checkers: where their errors are, and that a run which did not finish is refused."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checkers.helpers import make_environment
from typewright import TypewrightError, check_examples
from typewright.checkers.diagnostics import Blocked
from typewright.checkers.mypy.run import run_mypy
from typewright.checkers.registry import open_checker
from typewright.workspace.workspace import open_workspace

CHECKERS = ["mypy", "pyright", "pyrefly", "ty"]
WRONG = "size: int = ''\n"


def errors(project, names, checker="mypy", python=None, **options):
    files = [project.root / name for name in names]
    run = open_checker(open_workspace(python=python), checker).check_files(files, cache="test", **options)
    return [item for item in run.diagnostics if item.severity == "error"]


def names(project, found):
    return [item.path.relative_to(project.root).as_posix() for item in found]


@pytest.mark.parametrize(
    ("checker", "settings"), [*((name, "") for name in CHECKERS), ("mypy", "native_parser = False")]
)
def test_columns_count_characters(project, checker, settings):
    texts = ["".join(text) for size in range(4) for text in itertools.product("aé宽😀", repeat=size)]
    lines = [use.format(text) for text in texts for use in ("print('{}', absent, 'é')", "'{0}{0}'; absent")]
    project.write({"m.py": "\n".join(lines), "mypy.ini": f"[mypy]\n{settings}\n"})
    found = errors(project, ["m.py"], checker)
    spans = [lines[item.line - 1][item.column - 1 : item.end_column - 1] for item in found]
    assert spans == ["absent"] * len(lines)


@pytest.mark.parametrize("checker", CHECKERS)
def test_every_file_is_checked_whatever_its_name_and_place(project, checker):
    files = [".hidden/a.py", "a b/[ü].py", "one/conftest.py", "out/b.py", "two/conftest.py"]
    project.write({**dict.fromkeys(files, WRONG), "pyrightconfig.json": '{"exclude": ["out"], /* why */}'})
    assert names(project, errors(project, files, checker)) == files


def test_files_of_one_name_share_one_start_and_each_sees_its_own_neighbours(project, caplog):
    main = "import helper\nlen(helper.value)\n"
    project.write({f"{folder}/main.py": main for folder in "abcd"})
    values = {"a": "1", "b": "''", "c": "1", "d": "1"}
    project.write({f"{folder}/helper.py": f"value = {value}\n" for folder, value in values.items()})
    files = [f"{folder}/{name}.py" for folder in "abcd" for name in ("helper", "main")]
    caplog.set_level("DEBUG", "typewright")
    for _ in ("cold", "warm"):
        assert names(project, errors(project, files)) == ["a/main.py", "c/main.py", "d/main.py"]
    assert caplog.text.count("driver.py") == 2


def test_examples_of_an_installed_package_need_no_symbolic_links(project, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    module = 'def f(n: int) -> None:\n    """>>> f("a")"""\n'
    python = make_environment(tmp_path / "env", {"ruler/__init__.py": module}, with_mypy=False)
    monkeypatch.setattr(Path, "symlink_to", refuse)  # as Windows does for most users
    assert [finding.code for finding in check_examples("ruler", python=python).findings] == ["arg-type"]


def test_an_edit_of_the_same_size_and_second_is_seen(project):
    for value, count in (("11", 0), ("''", 1)):
        project.write({"m.py": f"size: int = {value}\n"})
        os.utime("m.py", (1_000_000, 1_000_000))
        assert len(errors(project, ["m.py"])) == count


def test_a_moved_file_has_its_errors_at_its_new_path(project):
    project.write({"one/m.py": WRONG, "two/m.py": WRONG})
    for name in ("one/m.py", "two/m.py", "one/m.py"):
        assert names(project, errors(project, [name])) == [name]


@pytest.mark.parametrize("checker", CHECKERS)
def test_a_shadow_is_read_in_place_of_its_file(project, checker):
    project.write({"m.py": "size = ''\n", "n.py": "import m\nlen(m.size)\n", "pyrightconfig.json": "{}"})
    project.write({"draft.txt": "é = 'é'; absent\nsize = 1\n"})
    shadows = {project.root / "m.py": project.root / "draft.txt"}
    found = errors(project, ["m.py", "n.py"], checker, shadows=shadows)
    assert (names(project, found), found[0].column) == (["m.py", "n.py"], 10)


CONFIGURED = {
    "pyright": ({"app/pyrightconfig.json": '{"extends": "../conf/base.json"}'}, {}),
    "pyrefly": (
        {"conf/own.toml": 'search-path = ["../common", "APP/src"]'},
        {"PYREFLY_CONFIG": "../conf/own.toml"},
    ),
    "ty": (
        {"conf/own.toml": 'environment.extra-paths = ["../common", "APP/src"]'},
        {"TY_CONFIG_FILE": "../conf/own.toml"},
    ),
}


@pytest.mark.parametrize("checker", CONFIGURED)
def test_a_configurations_paths_hold_for_shadows_too(project, monkeypatch, checker):
    files, variables = CONFIGURED[checker]
    app = project.root / "app"
    project.write({name: text.replace("APP", str(app)) for name, text in files.items()})
    project.write(
        {
            "conf/base.json": '{"extraPaths": ["../common", "../app/src"], "reportRetired": true}',
            "common/rulers.py": "def measure(text: str) -> None: ...\n",
            "app/pyproject.toml": "",
            "app/src/m.py": "size = ''\n",
            "app/use.py": "import m, rulers\nrulers.measure(m.size)\n",
            "draft.txt": "size = 1\n",
        }
    )
    monkeypatch.chdir(app)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert errors(project, ["app/use.py"], checker) == []
    found = errors(project, ["app/use.py"], checker, shadows={app / "src/m.py": project.root / "draft.txt"})
    assert [(item.path, item.line) for item in found] == [(app / "use.py", 2)]
    assert project.read("app/src/m.py") == "size = ''\n" and project.read("common/rulers.py")


def test_an_override_beats_the_projects_narrower_section(project):
    settings = '[tool.mypy]\n[[tool.mypy.overrides]]\nmodule = ["pkg.a", "other"]\nignore_errors = true\n'
    project.write({"pyproject.toml": settings, "pkg/__init__.py": "", "pkg/a.py": WRONG, "other.py": WRONG})
    found = errors(project, ["pkg/a.py", "other.py"], overrides={"pkg.*": {"ignore_errors": "False"}})
    assert names(project, found) == ["pkg/a.py"]


def test_a_projects_module_cannot_stand_in_for_one_of_mypys(project):
    project.write({"m.py": WRONG, "argparse.py": "open('ran', 'w')\n", "json.py": "open('ran', 'w')\n"})
    assert names(project, errors(project, ["m.py"])) == ["m.py"]
    assert not os.path.exists("ran")


@pytest.mark.parametrize("checker", CHECKERS)
def test_our_checker_serves_an_environment_that_has_none(project, tmp_path, checker):
    library = {"ruler/__init__.py": "size = 1\n", "ruler/py.typed": ""}
    python = make_environment(tmp_path / "env", library, with_mypy=False)
    project.write({"m.py": "import ruler\nlen(ruler.size)\n"})
    assert [item.line for item in errors(project, ["m.py"], checker, python)] == [2]


def test_a_blocker_is_named_with_its_place(project):
    project.write({"a.py": "import b\n", "b.py": "pass\nx = = 1\n"})
    with pytest.raises(Blocked, match=r"b\.py:2: mypy cannot go on"):
        errors(project, ["a.py"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "not valid JSON"), ('{"extends": "pyrightconfig.json"}', "itself"), ('{"bogus": 1}', "bogus")],
)
def test_a_bad_pyright_configuration_is_refused(project, content, cause):
    project.write({"m.py": "", "pyrightconfig.json": content})
    with pytest.raises(TypewrightError, match=rf"pyrightconfig\.json.*{cause}"):
        open_checker(open_workspace(), "pyright").check_project()


@pytest.mark.parametrize("ending", ["os._exit(0)", "os._exit(1)", "os.kill(os.getpid(), 9)", "sys.exit(0)"])
def test_a_mypy_that_ends_early_is_no_pass(project, ending):
    plugin = f"import os, sys\n{ending}\n"
    project.write({"m.py": WRONG, "quit.py": plugin, "mypy.ini": "[mypy]\nplugins = quit.py\n"})
    with pytest.raises(TypewrightError, match=r"mypy (crashed|did not finish)"):
        errors(project, ["m.py"], python=sys.executable)


def test_mypy_suggests_what_it_would_alone_unless_told_not_to(project):
    project.write({"m.py": "import os\nos.getcdw\nos.stat_reslut\nos.pathh\nos.zzz\nlist.appnd\n"})
    alone = subprocess.run([sys.executable, "-m", "mypy", "m.py"], capture_output=True, text=True).stdout
    messages = [item.message for item in errors(project, ["m.py"])]
    assert all(f"{message}  [" in alone for message in messages)
    assert sum("maybe" in message for message in messages) == alone.count("maybe") == 3
    plain = run_mypy(open_workspace(), [project.root / "m.py"], cache="other", suggestions=False)
    assert len(plain.diagnostics) == 5
    assert not any("maybe" in item.message for item in plain.diagnostics)
