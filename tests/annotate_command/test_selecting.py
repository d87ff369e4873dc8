"""Runs that edit a part of a project: ``FILE::name``, ``--since`` and ``--context``."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from pre_commit.clientlib import load_manifest

import typewright
from tests.gate.helpers import commit, git

SHAPES = """
LIMIT = None


class Box:
    class Lid:
        async def open(self, wide=True):
            print(wide)

        def shut(self, hard=True):
            print(hard)

    def __init__(self, size=1):
        self._size = size
        self.owner = None

    @property
    def size(self):
        return self._size + 1

    @size.setter
    def size(self, size=2):
        self._size = size


def outer(depth=1):
    def inner(step=1):
        print(step)

    print(depth, inner)
"""
THREE = """\
def first(a=1):
    print(a)
    print(a, a)


def second(b=1):
    print(b)


def third(c=1):
    print(c)
"""


def typed(project, name="m.py"):
    lines = (line.strip().removeprefix("async ") for line in project.read(name).splitlines())
    return [line[4 : line.index("(")] for line in lines if line.startswith("def ") and "->" in line]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Box.Lid.open"], ["open"]),
        (["Box::Lid"], ["open", "shut"]),
        (["Box.size"], ["size", "size"]),
        (["outer"], ["outer", "inner"]),
        (["outer.inner", "Box.Lid.shut"], ["shut", "inner"]),
    ],
)
def test_a_name_selects_its_definitions_and_no_variable_outside_them(project, names, expected):
    project.write({"m.py": SHAPES})
    report = typewright.annotate([f"m.py::{name}" for name in names], verify=False)
    assert typed(project) == expected
    assert "LIMIT = None" in project.read("m.py") and "self.owner = None" in project.read("m.py")
    assert report.summary["bare"] == 0


def test_a_whole_path_includes_the_names_in_it(project):
    project.write({"m.py": THREE})
    typewright.annotate(["m.py::first", "."], verify=False)
    assert typed(project) == ["first", "second", "third"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["m.py::secnd"], "m.py: has no function or class `secnd`; the nearest is `second`"),
        (["m.py::"], "must be a file and a name"),
        ([".::first"], "must be a file and a name"),
        (["n.py::first"], "n.py: no such file"),
        (["--since", "nowhere"], "git knows no revision 'nowhere'"),
        (["m.py", "--context", "absent"], "absent: no such file"),
        (["m.py", "--context", "."], "never edited"),
        (["m.py", "--context", "empty"], "empty: has no .py"),
        (["m.py", "--context", "old"], "two.py:1"),
    ],
)
def test_bad_selections_change_nothing(project, arguments, cause):
    project.write({"m.py": THREE, "empty/notes.txt": "", "old/two.py": "print 1\n"})
    git(project.root, "init", "-q")
    commit(project.root)
    done = project.run("annotate", *arguments)
    assert (done.returncode, project.read("m.py")) == (2, THREE)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("print(b)", "print(b, b)", ["second"]),
        ("    print(a, a)\n", "", ["first"]),
        ("def second(b=1):\n    print(b)\n\n\n", "", []),
        ("def third", "@staticmethod\ndef third", ["third"]),
        ("def third", "def added(d=1):\n    print(d)\n\n\ndef third", ["added"]),
        ("def second", "# A remark.\ndef second", []),
    ],
)
def test_since_selects_the_functions_that_changed(project, old, new, expected):
    project.write({"m.py": THREE, "other.py": THREE})
    git(project.root, "init", "-q")
    commit(project.root)
    project.write({"m.py": THREE.replace(old, new)})
    typewright.annotate(since="HEAD", verify=False)
    assert (typed(project), typed(project, "other.py")) == (expected, [])
    assert typewright.annotate(since="HEAD", verify=False, check=True).exit_code == 0


def test_since_follows_a_rename_and_takes_all_of_a_new_file(project):
    project.write({"pkg/__init__.py": "", "pkg/m.py": THREE})
    git(project.root, "init", "-q")
    commit(project.root)
    git(project.root, "mv", "pkg/m.py", "pkg/né w.py")
    project.write({"pkg/né w.py": THREE.replace("print(c)", "print(-c)")})
    commit(project.root)
    project.write({"pkg/fresh.py": "def fresh(on=True):\n    print(on)\n"})
    typewright.annotate("pkg", since="HEAD~", verify=False, complete=True)
    assert (typed(project, "pkg/né w.py"), typed(project, "pkg/fresh.py")) == (["third"], ["fresh"])
    assert not (project.root / "pkg/py.typed").exists()


def test_the_hook_works_before_the_first_commit(project):
    project.write({"m.py": THREE})
    git(project.root, "init", "-q")
    git(project.root, "add", ".")
    hooks = load_manifest(str(Path(__file__).parents[2] / ".pre-commit-hooks.yaml"))
    [entry] = [hook["entry"] for hook in hooks if hook["id"] == "typewright-annotate-changed"]
    assert project.run(*entry.split()[1:], "--no-verify", "m.py").returncode == 0
    assert typed(project) == ["first", "second", "third"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [("annotate --check --no-verify", "would get 2 annotations"), ("examples", "arg-type")],
)
def test_since_in_a_hook_of_a_worktree_whose_project_is_in_a_folder(project, tmp_path, command, expected):
    project.write(
        {"lib/pyproject.toml": "", "lib/m.py": THREE + '\n\ndef old() -> None:\n    """>>> len(2)"""\n'}
    )
    git(project.root, "init", "-q")
    commit(project.root)
    tree = tmp_path / "tree"
    git(project.root, "worktree", "add", "-q", str(tree))
    run = f"{shlex.quote(sys.executable)} -m typewright {command} --since HEAD lib"
    project.write({".git/hooks/pre-commit": f'#!/bin/sh\ntest -n "$GIT_DIR" || exit 0\nexec {run}\n'})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)
    path = tree / "lib/m.py"
    path.write_text(path.read_text().replace("    print(b)", '    """>>> len(1)"""\n    print(b)'))
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    done = subprocess.run(["git", *identity, "commit", "-am", "x"], cwd=tree, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count(expected)) == (1, 1), done.stderr


def test_no_ignore_goes_into_a_definition_that_was_not_selected(project):
    user = "def user() -> None:\n    find().upper()\n"
    find = 'def find(key="a"):\n    return key if key else None\n\n\n'
    project.write({"m.py": find + user})
    assert project.run("annotate", "m.py::find").returncode == 0
    assert project.read("m.py").endswith(user) and "key: str" in project.read("m.py")
    assert subprocess.run([sys.executable, "-m", "mypy", "m.py"], capture_output=True).returncode == 0


PACKAGE = {
    "pkg/__init__.py": "",
    "pkg/a.py": """
        from pkg.b import label


        def title(count=1):
            return label(count)


        def show(sheet):
            sheet.render_page()
    """,
    "pkg/b.py": """
        def label(number):
            return "n" * number + str(number)


        def export(page):
            page.render_page()
    """,
}


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
def test_file_by_file_gives_the_types_of_one_run_and_each_declaration_once(project, order):
    def types_of(*runs):
        project.write(PACKAGE)
        reports = [typewright.annotate(path, verify=False, explain=True) for path in runs]
        text = project.read("pkg/a.py") + project.read("pkg/b.py")
        slots = (each for report in reports for each in report.summary["slots"])
        return {(each["function"], each["name"]): each["type"] for each in slots}, text.count("(Protocol)")

    whole = types_of("pkg")
    assert (whole[0]["title", "return"], whole[1]) == ("str", 1)
    assert types_of(*(f"pkg/{name}.py" for name in order)) == whole


def test_a_second_run_on_one_file_of_a_large_package_adds_nothing(project):
    """What ``wide`` leads to is more than a run solves, and once ``wide`` is done there would be room."""
    steps = [f"def step{n}():\n    inner{n}()\n\n\ndef inner{n}():\n    print()\n" for n in range(800)]
    chain = "def near():\n    return 1\n\n\ndef link():\n    return far()\n\n\ndef far():\n    return 'a'\n"
    calls = "".join(f"    rest.step{n}()\n" for n in range(200))
    users = "def size():\n    return rest.near()\n\n\ndef name():\n    return rest.link()\n"
    project.write(
        {
            "pkg/__init__.py": "",
            "pkg/rest.py": "\n\n".join([*steps, chain]),
            "pkg/m.py": f"from pkg import rest\n\n\ndef wide():\n{calls}\n\n{users}",
        }
    )
    typewright.annotate("pkg/m.py", verify=False)
    assert typewright.annotate("pkg/m.py", verify=False, diff=True).diff == ""
    assert "def size() -> int:" in project.read("pkg/m.py")


LIBRARY = {
    "pyproject.toml": "",
    "pkg/__init__.py": "",
    "pkg/m.py": '''
        broken: int = "so the project does not pass"


        def send(body):
            """
            Args:
                body (str): What to send.
            """
            print(body)


        def close(wait=1):
            print(wait)
    ''',
    "tests/test_m.py": "from pkg.m import close\n\n\ndef test_close():\n    close(None)\n",
}
USER = """\
from pkg.m import close, send


class Letter: ...


def main() -> None:
    send(Letter())
    done = close()
    print(done)
"""


def test_a_dependent_outside_the_project_keeps_passing_and_adds_to_the_tests(project, tmp_path):
    project.write({**LIBRARY, "../app/main.py": USER})
    assert project.run("annotate", "pkg", "--context", "../app").returncode == 0
    assert project.read("../app/main.py") == USER and "wait: int | None" in project.read("pkg/m.py")
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "../app/main.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_dependent_below_the_path_is_not_edited_even_if_the_project_imports_it(project):
    project.write(
        {"m.py": "import plugins.one\n" + THREE, "plugins/__init__.py": "", "plugins/one.py": THREE}
    )
    typewright.annotate(context="plugins", verify=False)
    assert (len(typed(project)), project.read("plugins/one.py")) == (3, THREE)


FIELD = (
    "class Field:\n    def __init__(self, label='', size=1, hidden=False, tags: list = [], order=0): ...\n"
)
SUBCLASS = """
    from pkg.base import Field


    class {name}(Field):
        def __init__(self, {own}**kwargs):
            super().__init__({passed}**kwargs)
"""


def test_keys_that_files_share_are_declared_once_although_the_first_file_needs_more_of_them(project):
    files = {"pkg/a.py": ("Plain", ""), "pkg/b.py": ("Named", "label"), "pkg/c.py": ("Titled", "label")}
    project.write({"pkg/__init__.py": "", "pkg/base.py": FIELD})
    for path, (name, own) in files.items():
        project.write(
            {path: SUBCLASS.format(name=name, own=own and f"{own}='', ", passed=own and f"{own}, ")}
        )
    for path in files:
        assert typewright.annotate(path).findings == ()
    text = "".join(map(project.read, files))
    assert (text.count("Unpack["), text.count("hidden: bool")) == (3, 1)


def test_a_change_with_no_bare_slot_starts_no_checker(project):
    project.write({"m.py": THREE})
    git(project.root, "init", "-q")
    commit(project.root)
    project.write({"m.py": THREE + "\n\ndef done(a: int) -> None:\n    print(a)\n"})
    idle = project.run("annotate", "--since", "HEAD", "--verbose")
    busy = project.run("annotate", "m.py::first", "--verbose")
    assert (idle.returncode, "driver.py" in idle.stderr, "driver.py" in busy.stderr) == (0, False, True)
