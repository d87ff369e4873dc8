import subprocess
import sys

import pytest

from tests.verify.scripted import verify
from typewright import annotate

GREEN = """
def total(prices):  # prices: list[int]; return: None
    for shown in range(2):
        shown = str(shown)
def shout(text, times):  # text: str | None; times: int
    text.upper()
def calm(text):  # text: str
    text.lower()
"""
OLD_ERROR = "\n\ndef broken() -> int:\n    return 'old'\n"


def mypy_errors(project, *arguments):
    cache = project.root / ".typewright_cache" / "verify-before" / "mypy-cache"
    command = [sys.executable, "-m", "mypy", f"--cache-dir={cache}", "--no-error-summary", *arguments]
    return subprocess.run(command, capture_output=True, text=True).stdout


def assert_a_second_run_changes_nothing(*paths, **flags):
    assert not any(each.is_changed for each in verify(*paths, **flags).verified.rendered.values())


def test_a_project_that_passed_passes_after(project):
    project.write({"pkg/m.py": GREEN})
    result = verify("pkg")
    assert result.surprises() == {}
    assert result.verified.findings == []
    assert "str(shown)  # type: ignore[assignment]\n" in result.text("m.py")
    assert "text.upper()  # type: ignore[union-attr]\n" in result.text("m.py")
    result.write()
    assert mypy_errors(project, "pkg") == ""


def test_a_project_that_failed_is_told_of_the_new_errors_only(project):
    project.write({"pkg/m.py": GREEN + OLD_ERROR + "def untouched():\n    1 + ''\n"})
    result = verify("pkg")
    assert result.surprises() == {}
    assert "ignore" not in result.text("m.py")
    assert result.flagged() == {"shown = str(shown)", "text.upper()"}
    assert {(f.severity, f.code) for f in result.verified.findings} == {("warning", "body-error")}


def test_ignore_leaves_old_errors_alone(project):
    project.write({"pkg/m.py": GREEN + OLD_ERROR})
    text = verify("pkg", body_errors="ignore").text("m.py")
    assert text.count("# type: ignore[") == 2
    assert "return 'old'\n" in text


def test_an_old_error_in_other_words_is_not_new(project):
    project.write({"pkg/m.py": "def f(x, n: int):  # x: str\n    wrong: int = [x]\n"})
    assert verify("pkg", body_errors="report").verified.findings == []


def test_withdraw_gives_up_no_more_than_it_must(project):
    source = GREEN.replace("]; return: None", "] => bare; return: None => bare").replace(
        "None;", "None => bare;"
    )
    project.write({"pkg/m.py": source})
    result = verify("pkg", body_errors="withdraw")
    assert result.surprises() == {}
    result.write()
    assert "ignore" not in project.read("pkg/m.py")
    assert mypy_errors(project, "pkg") == ""
    assert_a_second_run_changes_nothing("pkg", body_errors="withdraw")


def test_passing_is_judged_without_our_flag(project):
    untyped = "def user(maybe=None):\n    1 + ''\n    calm(maybe or None)\n"
    project.write({"pkg/m.py": GREEN + untyped})
    assert verify("pkg").text("m.py").count("# type: ignore[") == 2


def test_a_strict_project_stays_strict_clean(project):
    config = "[mypy]\nwarn_unused_ignores = True\ndisallow_incomplete_defs = True\nwarn_return_any = True\n"
    source = """
        def half(x, y):  # x: int; return: int
            return y
        def source():  # return: int
            return 1
        def user() -> int:
            return source()  # type: ignore[no-any-return]
        """
    project.write({"mypy.ini": config, "pkg/m.py": source})
    assert mypy_errors(project, "pkg") == ""
    result = verify("pkg")
    assert result.surprises() == {}
    result.write()
    assert mypy_errors(project, "pkg") == ""


@pytest.mark.parametrize(
    ("user", "config"),
    [("pkg/user.py", ""), ("scripts/use.py", ""), ("app/main.py", "[mypy]\nfiles = pkg, app\n")],
)
def test_no_ignore_goes_outside_the_paths(project, user, config):
    library = """
        def find(key):  # key: str; return: str | None => bare
            return key or None
        def show(text, width):  # text: str => bare; width: int
            ...
        """
    caller = """
        from pkg.m import find, show
        def use(text: str | None) -> None:
            find("a").upper()
            show(text, 1)
        """
    project.write(
        {"pyproject.toml": "", "pkg/m.py": library, user: caller} | ({"mypy.ini": config} if config else {})
    )
    result = verify("pkg/m.py")
    assert result.surprises() == {}
    assert user in result.reason("find", "return")
    result.write()
    assert mypy_errors(project, *{"pkg", user.partition("/")[0]}) == ""


def test_a_line_that_takes_no_comment_costs_the_annotation(project):
    source = "def f(x, y):  # x: str | None => bare; y: int\n    print(x.upper(), \\\n        1)\n"
    project.write({"pkg/m.py": source})
    result = verify("pkg")
    assert result.surprises() == {}
    result.write()
    assert mypy_errors(project, "pkg") == ""


def test_no_ignore_hides_a_contradiction_from_a_second_run(project):
    source = """
        class Local:
            def __init__(self, kind):  # kind: int => int | str
                self.kind = kind
        def use(x):  # x: str
            ...
        def caller():
            class Inner: ...
            use(Local("a").kind)
        def both(x, y):  # x: int => bare; y: int => bare
            ...
        def typed(maybe: int | None) -> None:
            class Inner: ...
            both(maybe, Inner())
        """
    project.write({"pkg/m.py": source})
    result = verify("pkg")
    assert "def both(x, y)" in result.text("m.py")
    result.write()
    assert mypy_errors(project, "pkg") == ""
    assert_a_second_run_changes_nothing("pkg")


def test_an_import_that_we_add_changes_no_verdict_in_a_second_run(project):
    source = """
        import asyncio
        def run(loop):  # loop: str => bare
            ...
        def other(loop):  # loop: asyncio.AbstractEventLoop
            ...
        def caller():
            run(asyncio.new_event_loop())
        """
    importer = "from asyncio import AbstractEventLoop\n"
    project.write({"pkg/m.py": source, "pkg/habit.py": importer, "pkg/again.py": importer})
    first = verify("pkg", body_errors="report")
    first.write()
    assert "import AbstractEventLoop" in project.read("pkg/m.py")
    assert verify("pkg", body_errors="report").surprises() == first.surprises() == {}


def test_an_ignore_hides_no_wrong_return_and_props_up_no_guess(project):
    source = """
        def perhaps(found: int | None):  # return: int => bare
            return found
        def falls_off(flag):  # flag: bool; return: int => bare
            if flag:
                return 1
        def honest(flag):  # flag: bool; return: int | None
            if flag:
                return 1
        def guessed(name):  # ~name: str | None => bare; return: None
            name.upper()
        def stated(name):  # name: str | None
            name.upper()
        """
    project.write({"pkg/m.py": source})
    result = verify("pkg")
    assert result.surprises() == {}
    assert result.verified.ignores == result.text("m.py").count("type: ignore") == 2
    assert result.verified.causes == {"None is returned implicitly": 1, "a value may be None": 1}


def test_code_that_our_types_make_unreachable_is_not_taken_for_checked(project):
    source = """
        def optional(x):  # x: int => int | None
            if x is None:
                print("none")
        def tested(x):  # x: int => int | str
            if isinstance(x, str):
                print("text")
        def shortcut(x):  # x: int => bare
            if isinstance(x, int):
                return
            print(x)
        def guard(x):  # x: int
            if not isinstance(x, int):
                message = "no"
                raise TypeError(message)
        def stated(x):  # !x: int; ~return: int => bare
            if isinstance(x, int):
                return x
            return "text"
        """
    project.write({"pkg/m.py": source})
    result = verify("pkg", body_errors="report")
    assert result.surprises() == {}
    assert [finding.code for finding in result.verified.findings] == ["unchecked-code"]
    assert result.flagged() == {'return "text"'}


def test_errors_are_grouped_by_the_annotation_behind_them(project):
    source = (
        "def f(x, y):  # x: str | None; y: int\n    x.upper()\n    x.lower()\n    x.title()\n    y = str(y)\n"
    )
    project.write({"pkg/m.py": source})
    assert verify("pkg", body_errors="report").verified.causes == {
        "`x` of `f` is `str | None`": 3,
        "a name is rebound to another type": 1,
    }


def test_a_module_that_uses_ours_indirectly_keeps_passing_beside_a_folder_that_fails(project):
    project.write(
        {
            "pyproject.toml": "",
            "pkg/m.py": "class Box:\n    def size(self):  # return: int => bare\n        return 1\n"
            "def count():  # return: int\n    return 1\n",
            "state/__init__.py": "from .inner import box as box\n",
            "state/inner.py": "import os, pkg.m\nbox = pkg.m.Box()\n",
            "app/main.py": "from state import box\ndef label() -> str:\n    return box.size()\n",
            "scratch/old.py": "from pkg.m import count\nold: int = ''\nnew: str = count()\n",
        }
    )
    assert verify("pkg").surprises() == {}


@pytest.mark.parametrize(
    ("config", "command", "comment"),
    [
        ("[tool.pyright]\n[tool.mypy]\nwarn_unused_ignores = true\n", ["pyright"], "# pyright: ignore["),
        ("[tool.typewright]\nchecker = 'ty'\n", ["ty", "check"], "# type: ignore[ty:"),
        ("[tool.pyrefly]\n", ["pyrefly", "check"], "# type: ignore[pyrefly:"),
    ],
)
def test_the_projects_other_checker_keeps_passing(project, config, command, comment):
    source = """
        def count(text):  # text: str
            text = text.split()
            return len(text)
        def perhaps(found: int | None):  # return: int => bare
            return found
        """
    project.write({"pyproject.toml": config, "pkg/m.py": source})
    result = verify("pkg")
    assert result.surprises() == {}
    assert result.text("m.py").count(comment) == 1
    result.write()
    done = subprocess.run([sys.executable, "-m", *command, "pkg"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_branch_that_only_warns_of_a_wrong_value_refutes_nothing(project):
    source = """
        import warnings
        def strict(flag):
            if isinstance(flag, bool):
                print(flag)
            else:
                warnings.warn("flag must be a bool")
        def lenient(flag):
            if isinstance(flag, bool):
                print(flag)
            else:
                flag.apply()
        strict(True), lenient(True)
        """
    project.write({"m.py": source})
    annotate("m.py", body_errors="report")
    assert "def strict(flag: bool)" in project.read("m.py") and "def lenient(flag)" in project.read("m.py")


def test_a_use_of_a_class_that_mypy_cannot_read_refutes_nothing(project):
    source = '''
        import native
        if native.ready:
            Tensor = native.Tensor
        else:
            Tensor = native.Other
        def ones():
            """
            Returns:
                Tensor: Ones.

            >>> print(-ones())
            """
            return native.ones()
        '''
    project.write({"m.py": source})
    annotate("m.py", body_errors="report")
    assert "def ones() -> Tensor:" in project.read("m.py")
