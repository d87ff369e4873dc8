"""Tests and examples are read as callers, and are no part of the project."""

import pytest

from typewright.index.index import build_index
from typewright.report.errors import TypewrightError
from typewright.workspace.files import find_files
from typewright.workspace.workspace import open_workspace

TEST = "from pkg import Base\ndef test_it():\n    Base()\n"
OWN = {
    "src/pkg/__init__.py": "from .examples.gallery import show\nclass Base: ...\n",
    "src/pkg/examples/__init__.py": "",
    "src/pkg/examples/gallery.py": "def show(): ...\n",
    "src/pkg/testing/__init__.py": "def assert_close(): ...\n",
    "src/pkg/test_utils.py": "def make_server(): ...\n",
    "src/pkg/tests.py": "def test_odd(value): ...\n",
}
CONTEXT = {
    "conftest.py": "",
    "test_top.py": TEST,
    "src/pkg/tests/__init__.py": "",
    "src/pkg/tests/test_inside.py": TEST,
    "tests/a/conftest.py": "from pkg import Base\nclass Fake(Base): ...\n",
    "tests/a/test_a.py": "from conftest import Fake\n",
    "tests/b/conftest.py": "class Fake: ...\n",
    "tests/b/test_b.py": "from conftest import Fake\n",
    "docs/examples/demo.py": "",
}


def indexed(project, *paths):
    project.write({**OWN, **CONTEXT, "setup.cfg": "", "tests/test_old.py": "print 'x'\n"})
    workspace = open_workspace(paths)
    return build_index(workspace, find_files(workspace), context=True)


def names(project, modules):
    return {module.path.relative_to(project.root).as_posix() for module in modules}


@pytest.mark.parametrize("path", ["src/pkg", "."])
def test_context_is_found_with_no_settings(project, path):
    index = indexed(project, path)

    assert (names(project, index.modules), names(project, index.context)) == ({*OWN}, {*CONTEXT})
    assert (index.failures, index.packages, index.module("conftest")) == ([], {"pkg"}, None)
    base = index.find("pkg.Base")
    assert (index.hierarchy.subclasses(base), index.mentions.of("Base")) == ([], [])
    assert [cls.name for cls in index.context_hierarchy.subclasses(base)] == ["Fake"]
    assert [index.resolve(*mention) for mention in index.context_mentions.of("Base")] == [base] * 3
    for test in (module for module in index.context if module.name in ("test_a", "test_b")):
        assert index.lookup(test, "Fake").module.path == test.path.with_name("conftest.py")


def test_tests_that_are_named_are_worked_on(project):
    index = indexed(project, "src/pkg", "tests/a")
    assert names(project, index.modules) == {*OWN, "tests/a/conftest.py", "tests/a/test_a.py"}


def test_the_setting_replaces_the_search(project):
    project.write({"pyproject.toml": '[tool.typewright]\ncontext = ["tests/b"]\n'})
    assert names(project, indexed(project, "src").context) == {"tests/b/conftest.py", "tests/b/test_b.py"}
    project.write({"pyproject.toml": '[tool.typewright]\ncontext = ["gone"]\n'})
    with pytest.raises(TypewrightError, match="`context`"):
        indexed(project, "src")


@pytest.mark.parametrize("files", [["example/__init__.py", "setup.py"], ["examples/one.py", "tests/two.py"]])
def test_a_project_that_only_looks_like_context_is_worked_on(project, files):
    project.write(dict.fromkeys(files, ""))
    workspace = open_workspace()
    assert names(project, build_index(workspace, find_files(workspace), context=True).modules) == {*files}
