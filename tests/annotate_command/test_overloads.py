"""Overloads: which functions get them, what callers then see, and when they are taken back."""

import ast
import subprocess
import sys

import pytest

from tests.render.helpers import formatting_faults, run_module
from typewright import annotate

LIBRARY = '''
    import functools


    def split(text: str, sep: str = ",", count=False):
        parts = text.split(sep)
        return (parts, len(parts)) if count else parts


    def words(text: str):
        return split(text, " ")


    def parse(text):
        """:type text: str or None"""
        if text is None:
            return None
        return len(text)


    def read(path: str, mode="text"):
        if mode == "binary":
            content = path.encode()
            return content
        return path


    def find(key: str, *others: str, strict: bool = True):
        if key in others:
            return 1
        if strict:
            raise KeyError(key)
        return None


    def encoded(text: "str | bytes | None"):
        if isinstance(text, str):
            return text.encode()
        if text is None:
            return None
        return text


    def speed(gear: int):
        if gear == 1:
            return 0.5
        if gear == 2:
            return 1.5
        return None


    class Store:
        # Comments stay above.
        @classmethod
        async def load(cls, raw=False):
            """Load it."""
            if raw:
                return b""
            return ""

        def extended(self, raw=False):
            return b"" if raw else ""


    class Bigger(Store):
        def extended(self, raw=False):
            return b"more" if raw else "more"


    def _private(raw=False):
        return b"" if raw else ""


    def rebound(raw=False):
        raw = raw or bool(words(""))
        return b"" if raw else ""


    def undecided(raw=False):
        return b"" if raw != bool(words("")) else ""


    @functools.cache
    def cached(raw=False):
        return b"" if raw else ""
'''
CALLER = """
    from typing_extensions import assert_type

    from pkg.m import Store, encoded, find, parse, read, split, words


    async def use(flag: bool, maybe: str | None) -> None:
        assert_type(split("a"), list[str])
        assert_type(split("a", count=True), tuple[list[str], int])
        assert_type(split("a", " ", True), tuple[list[str], int])
        assert_type(split("a", count=flag), list[str] | tuple[list[str], int])
        assert_type(words("a"), list[str])
        assert_type(parse("a"), int)
        assert_type(parse(maybe), int | None)
        assert_type(encoded(None), None)
        assert_type(read("a"), str)
        assert_type(read("a", "binary"), bytes)
        assert_type(read("a", maybe or ""), str | bytes)
        assert_type(find("a", "b"), int)
        assert_type(find("a", strict=False), int | None)
        assert_type(await Store.load(raw=True), bytes)
        assert_type(Store().extended(), str)
"""


def overloaded(text):
    functions = (node for node in ast.walk(ast.parse(text)) if hasattr(node, "returns"))
    return {node.name for node in functions if "overload" in ast.unparse(node.decorator_list)}


def test_callers_need_no_narrowing_and_a_second_run_adds_nothing(project):
    project.write({"pkg/__init__.py": "", "pkg/m.py": LIBRARY, "ruff.toml": ""})
    report = annotate("pkg")
    written = project.read("pkg/m.py")
    assert overloaded(written) == {"split", "parse", "read", "find", "load", "encoded", "extended"}
    assert report.summary["overloaded"] == 8 and "type: ignore" not in written
    assert "# Comments stay above.\n    @overload\n    @classmethod\n" in written
    assert not formatting_faults(project.root)
    assert annotate("pkg", diff=True).diff == ""

    project.write({"caller.py": CALLER})
    assert run_module(project.root, "mypy", "caller.py").stdout.startswith("Success")
    probe = "from pkg.m import *; assert split('a', count=True) == (['a'], 1) and Store.load.__doc__"
    subprocess.run([sys.executable, "-c", probe], check=True)


FLAGGED = 'def f(x: int, raw=False):\n    return b"" if raw else ""\n'


@pytest.mark.parametrize(
    ("above", "options", "decorator"),
    [
        ("import typing as t\n", {}, "@t.overload"),
        ("def overload(): pass\n", {}, "@_overload"),
        (
            "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from typing import overload\n",
            {},
            "@_overload",
        ),
        ("names = dir()\n", {}, None),
        ("", {"skip": ["overloads"]}, None),
    ],
)
def test_the_decorator_is_there_at_run_time(project, above, options, decorator):
    project.write({"m.py": above + FLAGGED})
    annotate("m.py", verify=False, **options)
    written = project.read("m.py")
    assert written.count(decorator) == 3 if decorator else "overload" not in written
    exec(written, scope := {})
    assert scope["f"](1, True) == b""


def test_overloads_that_draw_an_error_go_together_and_the_union_stays(project):
    library = "class Box:\n    def read(self, raw=False):\n        return b'' if raw else ''\n\n\n" + FLAGGED
    double = """
        from pkg.m import Box

        class Fake(Box):
            def read(self, raw: bool = False) -> "str | bytes":
                return ""
    """
    project.write({"pkg/__init__.py": "", "pkg/m.py": library, "tests/test_box.py": double})
    report = annotate("pkg")
    written = project.read("pkg/m.py")
    assert overloaded(written) == {"f"} and not report.findings
    assert "def read(self, raw: bool = False) -> bytes | str:" in written


@pytest.mark.parametrize(("options", "is_split"), [(3, True), (20, False)])
def test_a_very_long_signature_is_not_repeated(project, options, is_split):
    rest = ", ".join(f"option{number}=0" for number in range(options))
    project.write({"m.py": f"def connect(lazy=False, {rest}):\n    return None if lazy else 1\n"})
    annotate("m.py", verify=False)
    assert ("@overload" in project.read("m.py")) == is_split
