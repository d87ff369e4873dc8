"""The rounds: what each one reads, what is tried again, and how many there are."""

import logging
import re

import pytest

from tests.verify.scripted import verify
from tests.verify.test_body_errors import assert_a_second_run_changes_nothing, mypy_errors

# Each function in `pkg.m` meets its contradiction by a different road.
FAR_AWAY = {
    "pkg/__init__.py": "from pkg.m import exported as renamed\nfrom pkg.m import *\n",
    "pkg/m.py": """
        def exported(x):  # x: int => int | str
            ...
        def starred(x):  # x: int => int | str
            ...
        def imported_late(x):  # x: int => int | str
            ...
        def assigned(x):  # x: int => int | str
            ...
        def formatted(x):  # x: int => int | str
            ...
        def from_attribute(x):  # x: int => int | bytes
            ...
        def from_global(x):  # x: int => int | bytes
            ...
        def from_coroutine(x):  # x: int => int | bytes
            ...
        def untouched(x):  # x: int
            ...
        class Base:
            def __init__(self, size):  # size: int => int | str
                ...
            def put(self, item):  # item: int => int | str
                ...
            def get(self):  # return: int => bare
                return 1
        """,
    "pkg/middle.py": """
        from pkg import m

        other_name = m.assigned
        kept = None

        def keep() -> None:
            global kept
            kept = b""
        async def chunks():
            yield b""
        async def fetch() -> bytes:
            return b""
        class Child(m.Base):
            def fill(self) -> None:
                self.data = b""
            def get(self) -> str:
                return ""
        def make() -> "Child":
            return Child(1)
        """,
    "pkg/user.py": """
        import pkg
        from pkg import middle, starred

        def a():
            pkg.renamed("")
        def b():
            starred("")
        def c():
            from pkg.m import imported_late
            imported_late("")
        def d():
            middle.other_name("")
        def e():
            return f"{pkg.m.formatted('')}"
        def f():
            pkg.m.from_attribute(middle.make().data)
        def g():
            if middle.kept is not None:
                pkg.m.from_global(middle.kept)
        async def h():
            pkg.m.from_coroutine(await middle.fetch())
        def i():
            middle.Child("")
        def j():
            middle.make().put("")
        """,
}


@pytest.fixture
def checks(caplog):
    """Gives the number of lines that each check of a draft has read."""
    caplog.set_level(logging.DEBUG, "typewright")
    return lambda: [int(lines) for lines in re.findall(r"check \d+: (\d+) lines", caplog.text)]


def test_verdicts_from_other_modules(project, checks):
    project.write(FAR_AWAY)
    assert verify("pkg/m.py", body_errors="report").surprises() == {}
    assert len(checks()) == 2


def test_the_last_check_of_a_large_project_reads_all_of_it(project, checks):
    library = """
        class Box:
            def __init__(self, size):  # size: int => int | str
                self.size = size
        Box("large")
        """
    filler = "".join(f"def f{n}(x):\n" + "    # nothing\n" * 97 + "    return x\n\n" for n in range(90))
    project.write(
        {
            "pkg/m.py": library,
            "pkg/shelf.py": "from pkg import m\ntop = m.Box(1)\n",
            "pkg/far.py": "from pkg.shelf import top\ndef twice() -> int:\n    return top.size * 2\n",
            **{f"pkg/filler{n}.py": filler for n in range(3)},
        }
    )
    result = verify("pkg/m.py", body_errors="report")
    assert result.surprises() == {}
    assert [(f.path, f.line, f.code) for f in result.verified.findings] == [("pkg/far.py", 3, "body-error")]
    *earlier, last = checks()
    assert len(earlier) == 2 and last > 25_000 > 100 > max(earlier)


def test_an_annotation_comes_back_once_its_grounds_are_gone(project, caplog, checks):
    source = """
        def step():  # return: str => int
            return 1
        def add(count):  # count: int
            return count + step()
        def shout(word):  # word: int => bare
            return word.upper()
        """
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}
    assert re.findall(r"`(\w+)` gets another try", caplog.text) == ["count"]
    assert len(checks()) == 2


def test_an_annotation_comes_back_if_the_error_outlives_it(project):
    library = """
        def make(size):  # size: int; return: list[int] => bare
            return [size]
        def count():  # return: int
            return 0
        """
    test = "from pkg.m import count, make\ndef test_it():\n    (count(), make(1))[1][0].upper()\n"
    project.write({"pyproject.toml": "", "pkg/m.py": library, "tests/test_m.py": test})
    result = verify("pkg", body_errors="report")
    assert result.surprises() == {}
    assert result.verified.findings == []
    result.write()
    assert_a_second_run_changes_nothing("pkg", body_errors="report")


def test_a_script_behind_a_re_export_costs_only_the_type_that_it_contradicts(project):
    library = """
        def show(text, width):  # text: str => bare; width: int; return: None
            ...
        def count(word):  # word: str; return: int => bare
            return 1
        class Box:
            def fill(self, item, times):  # item: str => bare; times: int; return: None
                ...
        """
    project.write(
        {
            "pyproject.toml": "",
            "pkg/m.py": library,
            "facade/__init__.py": "from .names import *\n",
            "facade/names.py": "from pkg.m import Box, count, show as display\n",
            "scripts/run.py": "import facade\nfrom facade import Box, display\n"
            "display(1, 2)\nlabel: str = facade.count('a')\nBox().fill(1, 2)\n",
        }
    )
    result = verify("pkg")
    assert result.surprises() == {}
    result.write()
    assert mypy_errors(project, "pkg", "scripts") == ""


def test_a_guess_is_not_widened_by_what_its_body_cannot_use(project, checks):
    source = """
        def shout(word):  # ~word: str => bare
            print(word.upper())
        def whisper(word):  # ~word: str => str | bytes
            print(word.lower())
        shout(1)
        whisper(b"")
        """
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}
    assert len(checks()) == 2


def test_an_annotation_comes_back_if_another_argument_was_at_fault(project):
    source = """
        import os
        def root():  # return: bytes => str
            return ""
        def find(name):  # ~name: str | os.PathLike[str]
            os.path.join(root(), name)
        """
    project.write({"pkg/m.py": source})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}


def test_an_annotation_comes_back_if_an_attribute_that_we_could_not_trace_was_at_fault(project):
    library = """
        class Response:
            def __init__(self):  # return: None
                self.raw = None  # planned: str | None
            def close(self):  # return: None
                self.raw.upper()
                self.raw.lower()
                self.raw.title()
        def get():  # return: Response
            return Response()
        """
    test = """
        import contextlib
        from pkg.m import get
        def test_it():
            with contextlib.closing(get()) as response:
                response.raw.strip()
        """
    project.write({"pyproject.toml": "", "pkg/m.py": library, "tests/test_m.py": test})
    assert verify("pkg", body_errors="report").surprises() == {}
