import sys
from contextlib import nullcontext

import pytest

from tests.verify.scripted import verify
from typewright import annotate
from typewright.report.errors import TypewrightError

CONTRADICTED = "def f(x):  # x: int => int | str\n    ...\nf('a')\n"


@pytest.mark.parametrize("mode", ["auto", "ignore"])
def test_files_that_stop_mypy_stop_nothing_else(project, mode):
    project.write(
        {
            "pkg/m.py": "from pkg.legacy import old\nfrom pkg.stray import g\n" + CONTRADICTED,
            "pkg/legacy.py": 'print "hello"\n',
            "pkg/stray.py": "def g(x):  # x: int => bare\n    break\n",
        }
    )
    result = verify("pkg", body_errors=mode)
    assert result.surprises() == {}
    assert [(f.path, f.line, f.severity, f.code) for f in result.verified.findings] == [
        ("pkg/stray.py", 2, "error", "blocked")
    ]
    assert [module.name for module in result.verified.rendered] == ["pkg.m"]


def test_a_checker_that_cannot_run_is_exit_2_and_nothing_is_written(project):
    source = "def shout(loud=False):\n    print(loud)\n"
    project.write({"mypy.ini": "[mypy]\nplugins = no_such_plugin\n", "pkg/m.py": source})
    done = project.run("annotate", "pkg")
    assert done.returncode == 2
    assert "no_such_plugin" in done.stdout + done.stderr
    assert project.read("pkg/m.py") == source
    assert list((project.root / ".typewright_cache" / "verify-texts").iterdir()) == []


def test_it_is_no_pass_even_with_nothing_to_add(project):
    project.write({"mypy.ini": "[mypy]\nplugins = no_such_plugin\n"})
    with pytest.raises(TypewrightError, match="no_such_plugin"):
        verify("pkg")


def test_a_damaged_cache_is_an_empty_one(project):
    project.write({"pkg/m.py": CONTRADICTED})
    for path in (project.root / ".typewright_cache").rglob("*"):
        if path.is_file():
            path.write_bytes(b"\0damaged")
    assert verify("pkg").surprises() == {}


def test_a_warm_cache_tells_drafts_of_one_size_apart(project):
    project.write({"pkg/user.py": "from pkg.m import f\nf('a')\n"})
    for plan in ("str               ", "int => int | str  "):
        project.write({"pkg/m.py": f"def f(x):  # x: {plan}\n    ...\n"})
        assert verify("pkg").surprises() == {}


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="some of the syntax is not new there")
@pytest.mark.parametrize(
    ("path", "text", "python"),
    [
        ("pkg/other.py", "type Pair = tuple[int, int]\n", "3.12"),
        ("tests/test_m.py", 'def test():\n    print(f"{"\\n".join([])}")\n', "3.12"),
        ("pkg/other.py", "class Box[T]: ...\nclass Bag[T = int]: ...\n", "3.13"),
        ("pkg/other.py", "try: ...\nexcept OSError, ValueError: ...\n", "3.14"),
        ("pkg/other.py", "shown = t'{1}'\n", "3.14"),
        ("pkg/other.py", "try: pass\nexcept OSError, error: pass\n", None),
        ("pkg/other.py", "type Pair = int\nprint 'old'\n", None),
        ("pkg/other.py", "x = " + "(" * 5000 + ")" * 5000, None),
        ("pkg/other.pyi", "type Pair = tuple[int, int]\n", None),
    ],
    ids=range(9),
)
def test_only_a_file_that_a_later_python_runs_stops_the_run(project, path, text, python):
    source = "def shout(loud=False):\n    print(loud)\n"
    project.write({"pyproject.toml": "", "pkg/m.py": source, path: text})
    with pytest.raises(TypewrightError, match=f"under Python {python}") if python else nullcontext():
        annotate("pkg/m.py", verify=False)
    assert (project.read("pkg/m.py") == source) == bool(python)
