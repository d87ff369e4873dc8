"""The project's tests and examples as callers, and what verification reports about them."""

from tests.verify.scripted import verify

LIBRARY = '''
class Box: ...
class Shape: ...

def chunks(size):  # size: int => int | None
    ...
def repeat(times):  # times: int
    ...
def send(box):  # !box: Box
    ...
def guessed(box):  # ~box: Box => bare
    ...
def draw(box):  # box: Box => Box | Shape
    ...
def first(x):  # x: int => int | str
    ...
def second(x):  # x: int => int | bytes
    ...
def find():  # return: str | None => str | Any
    return None
def shown():  # return: str | None => str | Any
    return None
def broken_anyway():  # return: str | None => str | Any
    return None
def documented():  # return: list[str] | None => list[str] | Any
    """
    >>> found = documented()
    >>> found[0]
    """
    return None
def badly_documented():  # return: str | None
    """
    >>> badly_documented().upper() + missing
    """
    return None
'''
FILES = {
    "pyproject.toml": "",
    "pkg/m.py": LIBRARY,
    "tests/test_m.py": """
        # mypy: ignore-errors, disable-error-code="no-such-code"
        import pytest
        from pkg import m

        class Fake: ...
        class Square(m.Shape): ...

        def test_all(self):
            m.chunks(None)
            with pytest.raises(TypeError):
                m.repeat("twice")
            self.assertRaises(TypeError, lambda: m.repeat(b"twice"))
            m.send(Fake())
            m.guessed(Fake())
            m.draw(Square())
            m.find().upper()
            old: int = "error"
        """,
    "tests/a/conftest.py": "from . import helper\nfrom pkg.m import first\ndef fixture():\n    first('a')\n",
    "tests/b/conftest.py": "from pkg.m import second\ndef fixture():\n    second(b'b')\n",
    "tests/test_legacy.py": 'import pkg.m\nprint "hello"\n',
    "tests/test_stray.py": "import test_legacy\nfrom pkg.m import repeat\nbreak\n",
    "examples/typing.py": "from pkg.m import shown\nprint(shown().upper())\n",
    "examples/stale.py": "from pkg.m import broken_anyway\nprint(broken_anyway().upper(), missing)\n",
}


def test_tests_and_examples_correct_the_plan(project):
    project.write(FILES)
    result = verify("pkg/m.py", body_errors="report")
    assert result.surprises() == {}
    assert [module.name for module in result.verified.rendered] == ["pkg.m"]
    assert "tests/test_m.py:9 passes None" in result.reason("chunks", "size")
    findings = [(f.path, f.line, f.code) for f in result.verified.findings]
    assert findings == [("tests/test_m.py", 13, "rejected-caller")]  # only the test double


def test_a_class_from_a_docstring_enters_no_annotation(project):
    source = '''
        class Base: ...
        def register(cls):  # ~cls: type[Base] => bare
            """
            >>> class Mine: ...
            >>> register(Mine)
            """
        def keep(item):  # item: int => int | Base
            """
            >>> class Child(Base): ...
            >>> keep(Child())
            """
        '''
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}
