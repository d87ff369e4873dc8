"""A file that only a later Python can parse may read annotations, so it stops the run."""

import sys

import pytest

from tests.conftest import interpreter
from typewright import annotate
from typewright.report.errors import TypewrightError

PLAIN = "def shout(word='a'):\n    return word.upper()\n"
FILES = {"pyproject.toml": "", "pkg/__init__.py": "", "pkg/m.py": PLAIN}


def refusal(project, minor, **options):
    if sys.version_info >= (3, minor):
        pytest.skip("this Python reads it")
    with pytest.raises(TypewrightError) as raised:
        annotate("pkg/m.py", verify=False, **options)
    assert project.read("pkg/m.py") == PLAIN
    return str(raised.value)


@pytest.mark.parametrize("name", ["pkg/new.py", "tests/test_new.py"])
@pytest.mark.parametrize(
    ("source", "minor"),
    [
        ("type Size = int", 12),
        ("class Box[T]: ...", 12),
        ("def first[T = int](): ...", 13),
        ("text = t'{1}'", 14),
        ("try: ...\nexcept KeyError, OSError: ...", 14),
        ("lazy import json", 15),
        ("lazy from json import loads", 15),
        ("flat = [*each for each in ()]", 15),
        ("merged = {**each for each in ()}", 15),
    ],
)
def test_the_python_to_install_under_is_named(project, name, source, minor):
    project.write({**FILES, name: f"import pkg.m\n{source}\n"})
    assert f"under Python 3.{minor} or later" in refusal(project, minor)


def test_the_projects_python_decides_what_libcst_cannot(project):
    project.write({**FILES, "pkg/new.py": "try: ...\nexcept socket_error, os_error: ...\n"})
    assert "under Python 3.14 or later" in refusal(project, 14, python=interpreter("3.14"))


@pytest.mark.parametrize("source", ["print 'a'", "try: pass\nexcept IOError, error: print error", "def f(:"])
def test_a_file_that_no_python_3_runs_stops_nothing(project, source):
    project.write({**FILES, "pkg/old.py": source})
    assert annotate("pkg/m.py", verify=False).exit_code == 0
    assert "word: str" in project.read("pkg/m.py")
