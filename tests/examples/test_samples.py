"""Every habit and every source of examples, under one run of each real checker."""

import contextlib
import textwrap

import pytest

from tests.conftest import Project
from tests.examples.marks import LIBRARY, expected, reported
from tests.examples.samples import HABITS, SOURCES
from typewright import check_examples

FILES = {name: f"pkg/habit_{number}.py" for number, name in enumerate(HABITS)}
NAMES = {**FILES, **{name: name for name in SOURCES}}
STRICT = "[tool.mypy]\nstrict = true\nwarn_unreachable = true\n[tool.pyright]\ntypeCheckingMode = 'strict'\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("samples"))
    project.write({"pyproject.toml": STRICT, "pkg/__init__.py": "from pkg import lib as lib\n"})
    project.write({"pkg/lib.py": LIBRARY, **SOURCES})
    for name, text in HABITS.items():
        project.write({FILES[name]: f'"""{textwrap.dedent(text)}"""\nfrom pkg.lib import fail, repeat\n'})
    return project.root


@pytest.fixture(scope="module")
def by_mypy(root):
    with contextlib.chdir(root):
        return check_examples()


@pytest.fixture(scope="module")
def by_pyright(root):
    with contextlib.chdir(root):
        return check_examples(checker="pyright")


@pytest.mark.parametrize("name", NAMES)
def test_mypy_reports_exactly_the_mistakes(name, root, by_mypy):
    assert reported(by_mypy, NAMES[name]) == expected(root / NAMES[name])


@pytest.mark.parametrize("name", NAMES)
def test_pyright_reports_the_same_lines(name, root, by_pyright):
    lines = {line for line, _ in reported(by_pyright, NAMES[name])}
    assert lines == {line for line, _ in expected(root / NAMES[name])}


@pytest.mark.parametrize("checker", ["basedpyright", "pyrefly", "ty"])
def test_the_other_checkers_report_the_same_lines(root, checker):
    with contextlib.chdir(root):
        report = check_examples(checker=checker)
    found = {(name, line) for name in NAMES.values() for line, _ in reported(report, name)}
    assert found == {(name, line) for name in NAMES.values() for line, _ in expected(root / name)}
    assert [each for each in report.findings if "_tw" in each.message or "example_" in each.message] == []


def test_no_message_shows_a_generated_name(by_mypy, by_pyright):
    messages = [finding.message for finding in (*by_mypy.findings, *by_pyright.findings)]
    assert len(messages) > 100
    assert [message for message in messages if "_tw" in message or "example_" in message] == []
