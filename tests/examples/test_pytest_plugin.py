"""``pytest --typewright-examples``, in real pytest runs."""

import re
import shutil
import subprocess
import sys

import pytest

FILES = {
    "pyproject.toml": '[tool.typewright]\nexclude = ["old.md"]\n',
    "pkg/__init__.py": "raise SystemExit('the package was imported')\n",
    "pkg/m.py": '''
        """>>> good(1)"""
        def good(n: int) -> None:
            """>>> good(2)"""
        def bad() -> None:
            """>>> good("two")"""
        def skipped() -> None:
            """
            >>> # type: ignore
            >>> good()
            """
    ''',
    "README.md": "```python\nfrom pkg.m import good\n```\n\n```python\ngood(None)\n```\n",
    "old.md": ">>> len(1)",
    "test_own.py": """
        import sys
        def test_loaded():
            print("loaded:", sorted(name for name in sys.modules if name.startswith("typewright")))
    """,
    # mypy starts this once in each of its runs.
    "mypy.ini": "[mypy]\nplugins = counter.py\n",
    "counter.py": """
        from mypy.plugin import Plugin
        def plugin(version):
            with open("runs.txt", "a") as runs:
                runs.write("x")
            return Plugin
    """,
}


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:hypothesispytest", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    outcomes = {name: outcome for outcome, name in re.findall(r"^(PASSED|FAILED) (\S+)", done.stdout, re.M)}
    return done, outcomes


@pytest.mark.parametrize("workers", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_each_docstring_and_document_is_a_test_from_one_batch(project, workers):
    project.write(FILES)
    done, outcomes = run_pytest("--typewright-examples", *workers)
    assert outcomes == {
        "README.md::examples": "FAILED",
        "pkg/m.py::__doc__": "PASSED",
        "pkg/m.py::good": "PASSED",
        "pkg/m.py::bad": "FAILED",
        "test_own.py::test_loaded": "PASSED",
    }, done.stdout
    assert "2 failed, 3 passed, 1 skipped" in done.stdout
    assert 'pkg/m.py:5:17: error: Argument 1 to "good"' in done.stdout
    assert project.read("runs.txt") == "x"


def test_tests_can_be_selected(project):
    project.write({**FILES, "pkg/__init__.py": ""})
    done, outcomes = run_pytest("--typewright-examples", "pkg/m.py::good", "test_own.py", "-m", "typewright")
    assert (done.returncode, outcomes) == (0, {"pkg/m.py::good": "PASSED"}), done.stdout


def test_it_costs_nothing_when_not_asked_for(project):
    shutil.rmtree(project.root / ".typewright_cache")
    project.write(FILES)
    done, outcomes = run_pytest()
    assert outcomes == {"test_own.py::test_loaded": "PASSED"}
    assert "loaded: ['typewright', 'typewright.pytest_plugin']" in done.stdout
    assert not (project.root / ".typewright_cache").exists()


def test_a_check_that_cannot_run_is_not_a_pass(project):
    project.write({**FILES, "mypy.ini": "[mypy]\nplugins = missing.py\n"})
    done, outcomes = run_pytest("--typewright-examples", "pkg")
    assert set(outcomes.values()) == {"FAILED"}
    assert "missing.py" in done.stdout
    project.write({"pkg/broken.py": "def f(:\n    '>>> 1'\n"})
    done, _ = run_pytest("--typewright-examples", "pkg")
    assert (done.returncode, "pkg/broken.py:1: cannot be parsed" in done.stdout) == (2, True)
    project.write({"pyproject.toml": "[tool.typewright]\nprelud = ''\n"})
    done, _ = run_pytest("--typewright-examples")
    assert (done.returncode, "the nearest is `prelude`" in done.stderr) == (4, True)


def test_what_is_included_is_checked_or_fails(project):
    files = {
        "gone.rst": ".. literalinclude:: gone.py",
        "text.rst": ".. include:: a.inc",
        "a.inc": ">>> len(1)",
    }
    project.write({"pyproject.toml": "", **files})
    done, outcomes = run_pytest("--typewright-examples")
    assert outcomes == {"gone.rst::examples": "FAILED", "text.rst::examples": "FAILED"}
    assert "gone.py does not exist" in done.stdout and "a.inc:1:9: error" in done.stdout
