"""Each flag of the command, with an example that must fail and one that must pass."""

import subprocess
import sys
from importlib import metadata

import pytest

from tests.examples.marks import LIBRARY, expected, places, reported
from typewright import TypewrightError, check_examples

MARKED = '''
"""
>>> len(1)  # type: ignore[arg-type]
>>> len("a")  # type: ignore[arg-type]
>>> len(2)  # type: ignore[arg-type, call-arg]
>>> len("b")  # type: ignore[arg-type, unused-ignore]
>>> len("c")  # pyright: ignore[reportArgumentType]
>>> # type: ignore
>>> len("d")
"""

def skipped() -> None:
    """
    >>> # type: ignore
    >>> len(3)
    """

def broken() -> None:
    """
    >>> len(4)  # type: ignore[arg-type]
    >>> 1 +
    """
'''


def test_markers_hide_errors_and_the_summary_counts_them(project):
    project.write({"m.py": MARKED})
    status, report = project.report("examples")
    assert (status, [(f["line"], f["code"]) for f in report["findings"]]) == (1, [(20, "syntax")])
    assert report["summary"] == {
        "checker": "mypy",
        "checker_version": metadata.version("mypy"),
        "python": sys.executable,
        "files": 1,
        "checked": 2,
        "skipped": 1,
        "unparsable": 1,
        "errors": 1,
        "markers_used": 3,
        "markers_added": 0,
        "blocks_checked": 1,
        "blocks_passed_over": {"skipped": 1, "unparsable": 1},
    }
    _, report = project.report("examples", "--no-ignores")
    assert [finding["line"] for finding in report["findings"]] == [2, 4, 14, 20]
    _, report = project.report("examples", "--warn-unused-ignores")
    assert [(f["line"], f["column"], f["message"]) for f in report["findings"][:-1]] == [
        (3, 15, 'Unused "type: ignore[arg-type]" comment'),
        (4, 13, 'Unused "type: ignore[call-arg]" comment'),
        (7, 5, 'Unused "type: ignore" comment'),
    ]


def test_pyright_judges_its_own_markers_and_is_never_off(project):
    project.write({"m.py": MARKED, "pyrightconfig.json": '{"typeCheckingMode": "off"}'})
    _, report = project.report("examples", "--checker", "pyright", "--warn-unused-ignores")
    assert [finding["line"] for finding in report["findings"]] == [3, 6, 7, 20]
    assert report["summary"]["markers_used"] == 3


def test_isolated_blocks_share_only_the_setup(project):
    blocks = [".. testsetup::\n\n   a = 1", ">>> b = a", "Then:", ">>> b + a"]
    settings = '[tool.typewright]\nundefined-names = "error"\n'
    project.write({"guide.rst": "\n\n".join(blocks), "pyproject.toml": settings})
    assert project.run("examples").returncode == 0
    status, report = project.report("examples", "--isolated")
    assert [(f["line"], f["column"], f["code"]) for f in report["findings"]] == [(9, 5, "name-defined")]
    assert (status, report["summary"]["checked"]) == (1, 1)


def test_settings_apply_without_flags(project):
    settings = '[tool.typewright]\nprelude = ["import math as m"]\nisolated = true\nexclude = ["old/"]\n'
    page = "```py\nx = m.pi\nm.floor('a')  # E call-overload\n```\n```py\nx  # E undefined-names\n```\n"
    project.write({"pyproject.toml": settings, "page.md": page, "old/page.md": page})
    report = check_examples()
    assert (reported(report, "page.md"), len(report.findings)) == (expected("page.md"), 2)


def test_a_name_that_many_examples_lack_is_pointed_out(project):
    project.write({f"m{number}.py": '">>> tk.run()"' for number in range(10)} | {"n.py": '">>> rare"'})
    assert "Undefined in many examples: tk (10). " in check_examples().summary_text
    project.write({"n.py": '">>> import tkinter as tk"'})
    assert check_examples().summary_text.endswith('prelude = ["import tkinter as tk"]')


@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_a_package_that_many_examples_lack_is_pointed_out(project, checker):
    project.write({f"m{number}.py": '">>> import absent.part"' for number in range(10)})
    assert (
        "Missing or untyped in many examples: absent (10). " in check_examples(checker=checker).summary_text
    )


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def function(name, parameter="", body="pass"):
    return f'def {name}({parameter}):\n    """\n    >>> len(1)\n    """\n    {body}\n\n\n'


def test_since_checks_what_this_branch_and_the_working_tree_changed(project):
    names = ("same", "signature", "theirs", "shortened")
    old = "".join(function(name, body="pass\n    pass") for name in names)
    project.write({"sub/mó d.py": old, "same.md": ">>> len(1)\n", "moved.py": function("moved")})
    git("init", "--initial-branch=main")
    git("config", "diff.noprefix", "false")
    git("add", ".")
    git("commit", "-m", "Start")
    git("branch", "work")
    project.write({"sub/mó d.py": old.replace("theirs()", "theirs(x)")})
    git("commit", "-am", "Later work on main")
    git("switch", "work")
    assert project.run("examples", "--since", "main").stdout == "No examples to check.\n"
    git("mv", "moved.py", "renamed.py")
    project.write({"sub/mó d.py": old.replace("signature()", "signature(x)")})
    git("commit", "-am", "Work")
    project.write({"sub/mó d.py": project.read("sub/mó d.py").removesuffix("    pass\n\n\n")})
    project.write({"new.md": ">>> len(1)\n", "good.md": ">>> len('a')\n"})
    status, report = project.report("examples", "..", "--since", "main", cwd="sub")
    found = [(finding["path"], finding["line"]) for finding in report["findings"]]
    assert (status, found) == (1, [("../new.md", 1), ("mó d.py", 11), ("mó d.py", 27)])
    assert report["summary"]["checked"] == 4
    with pytest.raises(TypewrightError, match="no revision '--all'"):
        check_examples(since="--all")


def test_since_needs_a_repository(project):
    done = project.write({"m.py": ""}).run("examples", "--since", "main")
    assert (done.returncode, "needs a git repository" in done.stderr) == (2, True)


PACKAGE = {
    "pyproject.toml": "",
    "src/pkg/__init__.py": """
        from pkg._native import cos, sin
        from pkg.shapes import *
        from pkg.shapes import area as surface
    """,
    "src/pkg/_docs.py": """
        import pkg
        add_docstr(pkg.sin, ">>> len(1)")
        add_docstr("cos", ">>> len(2)")
    """,
    "src/pkg/shapes.py": '''
        def area():
            """>>> len(3)"""
        def area_of():
            """>>> len("good")"""
        def bare(): ...
        class Box:
            """>>> len(4)"""
            def grow(self):
                """>>> len(5)"""
        class Cube(Box): ...
    ''',
}


def test_a_dotted_name_selects_its_docstrings(project):
    project.write(PACKAGE)

    def lines(*names):
        return [(path.rpartition("/")[2], line) for path, line, _ in places(check_examples(names))]

    assert lines("pkg.surface", "pkg.sin") == [("_docs.py", 2), ("shapes.py", 2)]
    assert lines("pkg.Box") == [("shapes.py", 7), ("shapes.py", 9)]
    assert lines("pkg.Cube.grow", "pkg.cos") == [("_docs.py", 3), ("shapes.py", 9)]
    assert lines("pkg.shapes", "src/pkg/shapes.py") == [("shapes.py", 2), ("shapes.py", 7), ("shapes.py", 9)]
    assert check_examples("pkg").summary["checked"] == 6
    assert check_examples("pkg.bare").summary["checked"] == 0
    done = project.run("examples", "pkg.area_of", cwd="src/pkg")
    assert (done.returncode, "checked 1 example in" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("pkg.shapes.aera", "no such definition; the nearest is pkg.shapes.area"),
        ("nowhere.at_all", "nowhere.at_all: no such file, folder or module"),
        ("gone.py", "gone.py: no such file or folder"),
        ("pyproject.toml", "has no .py, .pyi, "),
    ],
)
def test_a_wrong_target_is_named(project, target, message):
    done = project.write(PACKAGE).run("examples", target)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_an_installed_package_is_checked_without_py_typed_and_left_untouched(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    site = next((tmp_path / "env").glob("lib/*/site-packages"))
    (site / "tool").mkdir()
    (site / "tool/__init__.py").write_text(f'""">>> tool.repeat("a", "b")"""{LIBRARY}')
    (site / "typing_extensions.py").write_text("")
    for target in ("tool", site / "tool"):
        report = check_examples(target, python=tmp_path / "env")
        assert [(finding.line, finding.code) for finding in report.findings] == [(1, "arg-type")]
    assert sorted(path.name for path in site.iterdir()) == ["tool", "typing_extensions.py"]


def test_contrary_flags_and_a_bad_prelude_are_refused(project):
    project.write({"m.py": "", "pyproject.toml": '[tool.typewright]\nprelude = "import"\n'})
    with pytest.raises(TypewrightError, match="not both"):
        check_examples(add_ignores=True, no_ignores=True)
    with pytest.raises(TypewrightError, match="`prelude` is not valid Python"):
        check_examples()


def test_a_documents_suffix_may_be_in_capitals(project):
    project.write({"README.MD": "```python\nsize: int = 'a'\n```\n", "m.PY": "'>>> absent'"})
    assert [finding.path for finding in check_examples(".").findings] == ["README.MD"]


def test_many_files_are_all_reported_in_order(project):
    project.write({f"d{n:03}.md": f"```python\nsize: str = {n}\n```\n" for n in range(300)})
    project.write({"e.py": "def f(:\n    '>>> 1'\n"})
    code, report = project.report("examples", ".")
    paths = [finding["path"] for finding in report["findings"]]
    assert (code, paths) == (2, [*(f"d{n:03}.md" for n in range(300)), "e.py"])
