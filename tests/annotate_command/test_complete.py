"""``annotate --complete``: every slot typed, exports explicit, and a marker that ships."""

import subprocess
import sys

import pytest

from tests.render.helpers import formatting_faults, run_module
from typewright import annotate

PACKAGE = {
    "pyproject.toml": '[build-system]\nrequires = ["setuptools"]\n',
    "src/pkg/__init__.py": """
        from __future__ import annotations

        import os
        from decimal import Decimal
        from fractions import Fraction

        from . import boxes
        from .boxes import Box, _secret, pick  # noqa: F401
        from .boxes import Box as Crate
        from .tools import (
            first,  # the usual one
            second,
        )

        HALF = Fraction(1, 2)
    """,
    "src/pkg/boxes.py": """
        from typing import overload

        _secret = 1


        class Box:
            def __init__(self, content):
                self.content = content

            async def shake(self, *how, **more):
                return self.content


        @overload
        def pick(a: int) -> int: ...
        @overload
        def pick(a: str) -> str: ...
        def pick(a):
            return a
    """,
    "src/pkg/tools.py": """
        def first(a):
            return a.b


        def second(a):
            return a.c
    """,
}


def test_a_package_passes_strict_mypy_and_a_second_run_adds_nothing(project):
    project.write(PACKAGE)
    names = "import pkg; print(sorted(vars(pkg)))"
    before = subprocess.check_output([sys.executable, "-Bc", names], cwd="src")
    report = annotate("src", complete=True)

    assert (report.exit_code, report.summary["bare"], project.read("src/pkg/py.typed")) == (0, 0, "")
    front = project.read("src/pkg/__init__.py")
    for line in (
        "Decimal as Decimal",
        "boxes as boxes",
        "Box as Box  # noqa",
        "first as first,  # the usual",
    ):
        assert line in front
    assert front.count(" as ") == 7  # not `os`, `Fraction` or `_secret`
    assert subprocess.check_output([sys.executable, "-Bc", names], cwd="src") == before
    project.write({"src/user.py": "from pkg import Box, Decimal, first, pick\n\nfirst(Box(pick(1)))\n"})
    assert run_module(project.root, "mypy", "--strict", "src").stdout.startswith("Success")
    build, renamed, unknown = report.summary["release"]["remaining"]
    assert "setuptools>=69" in build and "pkg.Crate" in renamed and "`Any`" in unknown
    assert annotate("src/pkg", complete=True, check=True, verify=False).exit_code == 0


def test_check_and_diff_write_no_marker_and_the_patch_does(project):
    project.write({"pkg/__init__.py": "from pkg.m import A, B\n", "pkg/m.py": "A = B = 1\n"})
    checked = annotate("pkg", complete=True, check=True, verify=False)
    assert {each.path for each in checked.findings} == {"pkg/__init__.py", "pkg/py.typed"}
    patch = annotate("pkg", complete=True, diff=True, verify=False).diff
    assert checked.exit_code == 1 and not (project.root / "pkg/py.typed").exists()
    subprocess.run(["git", "apply"], input=patch.encode(), check=True)
    assert project.read("pkg/py.typed") == "" and "B as B" in project.read("pkg/__init__.py")
    assert not formatting_faults(project.root)


@pytest.mark.parametrize(
    ("path", "more", "markers", "advice"),
    [
        ("pkg/m.py", {}, [], "a run that does all of its files"),
        ("pkg", {"pkg/bad.py": "def f(:\n"}, [], "a run that does all of its files"),
        ("lone.py", {"lone.py": ""}, [], "Only a package"),
        ("src", {"src/space/inner/__init__.py": ""}, ["src/space/inner/py.typed"], "No build configuration"),
        ("pkg", {"pyproject.toml": '[build-system]\nbuild-backend = "mesonpy"'}, ["pkg/py.typed"], "mesonpy"),
        (
            "pkg",
            {"pyproject.toml": '[build-system]\nbuild-backend = "hatchling.build"'},
            ["pkg/py.typed"],
            "",
        ),
        ("pkg", {"setup.py": 'setup(package_data={"pkg": ["py.typed"]})'}, ["pkg/py.typed"], ""),
    ],
)
def test_where_the_marker_goes_and_what_the_build_needs(project, path, more, markers, advice):
    project.write({"pkg/__init__.py": "", "pkg/m.py": "", **more})
    release = annotate(path, complete=True, verify=False).summary["release"]
    assert [each.relative_to(project.root).as_posix() for each in project.root.rglob("py.typed")] == markers
    assert advice in release["remaining"][0] if advice else not release["remaining"]


def test_a_class_that_a_strategy_builds_is_completed(project):
    test = """
        from hypothesis import given
        from hypothesis.strategies import booleans, builds

        import pkg

        BOXES = builds(pkg.Box, is_open=booleans())

        @given(box=BOXES)
        def test_box(box):
            pass

        test_shake = given(times=...)(pkg.shake)
    """
    library = "class Box:\n    def __init__(self, is_open): pass\n\ndef shake(times): pass\n"
    project.write({"pkg/__init__.py": library, "tests/test_box.py": test})
    annotate("pkg", complete=True, verify=False)
    text = project.read("pkg/__init__.py")
    assert "is_open: bool" in text and "def shake(times):" in text
