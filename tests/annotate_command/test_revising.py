"""``--revise``: what it changes, what it leaves, and what it says."""

import subprocess
import sys
import textwrap

import pytest

import typewright

PYPROJECT = """
[project]
name = "pkg"
version = "1"
requires-python = ">=3.11"

[tool.ruff.lint]
select = ["F", "I", "RUF100"]
"""


def text(code):
    return textwrap.dedent(code).lstrip("\n")


def revised(project, code, others=None, **options):
    """The module after a run, once a second run has been seen to change nothing."""
    project.write({"pyproject.toml": PYPROJECT, "pkg/__init__.py": "", "pkg/m.py": code, **(others or {})})
    options = {"revise": True, "verify": False} | options
    if "tests/test_m.py" in (others or {}):
        project.write({"conftest.py": ""})
        assert project.run("trace", "--output", "seen.json", "--", "-m", "pytest", "-q").returncode == 0
        options["trace"] = "seen.json"
    project.first = typewright.annotate("pkg", **options)
    assert not project.first.incomplete, project.first.findings
    assert typewright.annotate("pkg", diff=True, **options).diff == ""
    return project.read("pkg/m.py")


def passes(*command):
    done = subprocess.run([sys.executable, "-m", *command, "pkg"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return True


@pytest.mark.parametrize(
    ("old", "body", "new"),
    [
        ("() -> Any", 'return "a"', "() -> str"),
        ("() -> Optional[Any]", 'return "a"', "() -> str | None"),
        ("() -> list[Any]", 'return ["a"]', "() -> list[str]"),
        ("() -> list", 'return ["a"]', "() -> list[str]"),
        ("() -> Sequence[Any]", 'return ["a"]', "() -> Sequence[str]"),
        ("() -> tuple[Any, float]", 'return "a", 1', "() -> tuple[str, float]"),
        ("(size: int = None) -> None", "print(size)", "(size: int | None = None) -> None"),
        ("(size: 'int' = None) -> None", "print(size)", "(size: int | None = None) -> None"),
        ("(size: int = 0.5) -> None", "print(size)", "(size: float = 0.5) -> None"),
        ("(size: int = '') -> None", "print(size)", "(size: int | str = '') -> None"),
        ("(xs: list[int] = ()) -> None", "print(xs)", "(xs: Sequence[int] = ()) -> None"),
        ("(x: T = None) -> None", "print(x)", "(x: T | None = None) -> None"),
        ("(size: float = 1) -> object", "return 1", None),
        ("(size: Hashable = None) -> Sequence[object]", "return [1]", None),
        ("(size: int = MISSING) -> None", "print(size)", None),
        ("(size: int = ...) -> None", "print(size)", None),
        ("(size: Annotated[int, 'bytes'] = None) -> None", "print(size)", None),
        ("(size: Unknown = None) -> None", "print(size)", None),
        ("(thing: Any) -> None", "print(thing)", None),
        ("(name: Any) -> None", "MISSING.append(name)", None),
        ("() -> str | Any", "return None", None),
        ("() -> dict[str, Any]", "return 1", None),
    ],
)
def test_one_signature(project, old, body, new):
    top = "from typing import Annotated, Any, Hashable, Optional, Sequence, TypeVar\n"
    after = revised(project, f"{top}MISSING = object()\nT = TypeVar('T')\ndef f{old}:\n    {body}\n")
    assert f"def f{new or old}:\n" in after


def test_type_comments_of_every_form_become_annotations_and_their_imports_go(project):
    before = """
        from typing import TYPE_CHECKING, Any, ClassVar, Dict, List, Optional, Tuple  # noqa: F401

        if TYPE_CHECKING:
            from decimal import Decimal  # noqa: F401

        LIMITS = {
            "a": 1,
        }  # type: Dict[str, int]


        class _Cart:
            tax = 0  # type: ClassVar[float]

            def __init__(self, prices=None):  # type: (List[Decimal]) -> None  # in euros
                self.prices = prices or []  # type: List[Decimal]
                self.low, self.high = 0, None  # type: int, Optional[int]

            def add(
                self,
                price,  # type: Decimal
                *more,  # type: Decimal
                quiet=False,
            ):
                # type: (...) -> Tuple[int, int]
                \"""Add.\"""
                print(quiet)
                return 1, 2

            def name(self):
                # type: () -> Any
                return "cart"
    """
    after = """
        from __future__ import annotations

        from typing import TYPE_CHECKING, ClassVar

        if TYPE_CHECKING:
            from decimal import Decimal

        LIMITS: dict[str, int] = {
            "a": 1,
        }


        class _Cart:
            tax: ClassVar[float] = 0

            def __init__(self, prices: list[Decimal] | None = None) -> None:  # in euros
                self.prices: list[Decimal] = prices or []
                self.low: int
                self.high: int | None
                self.low, self.high = 0, None

            def add(
                self,
                price: Decimal,
                *more: Decimal,
                quiet: bool = False,
            ) -> tuple[int, int]:
                \"""Add.\"""
                print(quiet)
                return 1, 2

            def name(self) -> str:
                return "cart"
    """
    assert revised(project, before, verify=True) == text(after)
    assert passes("ruff", "check") and passes("ruff", "format", "--check") and passes("mypy", "--strict")


@pytest.mark.parametrize(
    "code",
    [
        "def f(a, b):\n    # type: (int) -> int\n    return 1\n",
        "def f(a):\n    # type: (Nowhere) -> int\n    return 1\n",
        "def f(a=1):\n    # type: the size\n    return 1\n",
        "def f(a):\n    # type: (int) -> int  # typewright: keep\n    return 1\n",
        "def f(  # typewright: keep\n    a: int = None,\n    b=1,\n):\n    return 1\n",
        "def f(a: int = None) -> None:  # type: ignore[assignment]\n    pass\n",
        "def f(a):\n    # type: (int) -> str  # type: ignore\n    return a\n",
        "def f(a: dict[\n    str,  # the key\n    int,\n] = None) -> (\n    list  # x\n):\n    return [1]\n",
        "class C:\n    size = None  # type: int\n",
        "sizes = []  # type: list[int]  # typewright: keep\n",
        "import dataclasses\n@dataclasses.dataclass\nclass C:\n    size = 1  # type: int\n",
        "import functools\n@functools.singledispatch\ndef f(a: int = None):\n    pass\n",
    ],
)
def test_what_stays(project, code):
    assert revised(project, code, complete=True) == code


def test_keep_holds_one_parameter_of_a_header(project):
    code = "def f(\n    a: int = None,  # typewright: keep\n    b: int = None,\n) -> None: ...\n"
    assert revised(project, code) == code.replace("b: int", "b: int | None")


@pytest.mark.parametrize(
    ("top", "old", "new_top"),
    [
        ("from typing import Any\n\n\n", "Any", ""),
        ('"""A."""\n\nimport typing as t\n\n\n', "t.Any", '"""A."""\n\n\n'),
        (
            "from typing import Any\n\nfrom pkg import o\n\nprint(o)\n\n\n",
            '"Any"',
            "from pkg import o\n\nprint(o)\n\n\n",
        ),
        (
            "from typing import (\n    IO,  # files\n    Any,\n)\n\nprint(IO)\n\n\n",
            "Any",
            "from typing import (\n    IO,  # files\n)\n\nprint(IO)\n\n\n",
        ),
        (
            "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from typing import Any\n\n\n",
            '"Any"',
            "",
        ),
        (
            "from typing import IO, \\\n    Any\n\nprint(IO)\n\n\n",
            "Any",
            "from typing import IO\n\nprint(IO)\n\n\n",
        ),
        ("from pkg.o import Any\n\n\n", "Any", "from pkg.o import Any  # noqa: F401\n\n\n"),
        ('from typing import Any\n\n__all__ = ["Any"]\n\n\n', "Any", None),
        ('from typing import Any, cast\n\nx = cast("Any", 1)\n\n\n', "Any", None),
    ],
)
def test_a_project_that_passed_its_linter_still_does(project, top, old, new_top):
    others = {"pkg/o.py": "from typing import Any as Any\n"}
    after = revised(project, f"{top}def f() -> {old}:\n    return 1\n".encode(), others)
    assert after == f"{top if new_top is None else new_top}def f() -> int:\n    return 1\n"
    assert passes("ruff", "check") and passes("ruff", "format", "--check")


def test_an_import_that_another_module_takes_from_here_stays(project):
    others = {"pkg/o.py": "from pkg.m import Any\n\nprint(Any)\n"}
    after = revised(project, "from typing import Any\n\n\ndef f() -> Any:\n    return 1\n", others)
    assert after.startswith("from typing import Any  # noqa: F401\n") and passes("ruff", "check")


def test_line_ends_stay_and_the_last_line_may_lack_one(project):
    code = b"from typing import List\r\n\r\ndef f(a):\r\n # type: (int) -> None\r\n b = []  # type: List[int]"
    assert revised(project, code) == "def f(a: int) -> None:\r\n b: list[int] = []"


def test_a_change_that_mypy_contradicts_leaves_the_annotation_as_it_was(project):
    code = """
        class Base:
            def fit(self, size: int = None) -> None: ...


        class Sub(Base):
            def fit(self, size: int = 1) -> None: ...


        def pad(width: int = None) -> None: ...
    """
    after = revised(project, code, verify=True)
    assert after == text(code).replace("width: int", "width: int | None")


def test_a_type_comment_goes_although_a_newly_checked_caller_is_at_odds_with_it(project):
    code = "def half(n):\n    # type: (int) -> int\n    return n // 2\n"
    code += "def use(on=True):\n    print(on, half('a'))\n"
    assert revised(project, code, verify=True).startswith("def half(n: int) -> int:\n    return")


TRACED = """
    import json
    from collections.abc import Iterator, Sequence


    def rows(text: str) -> Iterator[int]:
        yield from json.loads(text)


    def first(items: Sequence[int], rest: list[int]) -> str:
        return str([items[0], rest])


    def check(size: int) -> None:
        if not isinstance(size, int):
            raise TypeError
"""
TESTS = """
    import pytest

    from pkg.m import check, first, rows


    def test_all():
        assert list(rows("[1, null]")) == [1, None]
        assert first(["a"], ["b"])


    def test_refusal():
        with pytest.raises(TypeError):
            check("a")
"""


def test_a_trace_widens_and_loses_nothing_that_the_annotation_said(project):
    after = revised(project, TRACED, {"tests/test_m.py": TESTS}, verify=True)
    assert "-> Iterator[int | None]:" in after and "(items: Sequence[int | str], rest: list[int])" in after
    assert "check(size: int)" in after
    assert sorted(each.code for each in project.first.findings) == [
        "refuted-annotation",
        "revised",
        "revised",
    ]
    assert "it yielded `None` in tests/test_m.py::test_all" in project.first.summary["revised"][0]["reason"]


def test_each_change_is_listed_in_text_and_json_and_fails_a_check(project):
    code = "def f(a: int = None) -> None: ...\ndef g():\n    # type: () -> int\n    return 1\n"
    project.write({"m.py": code})
    status, report = project.report("annotate", "--revise", "--check", "--no-verify")
    listed = {
        (e["line"], e["name"], e["previous"], e["type"], e["reason"]) for e in report["summary"]["revised"]
    }
    assert (status, project.read("m.py")) == (1, code)
    assert listed == {
        (1, "a", "int", "int | None", "its default is `None`"),
        (2, "return", "int", "int", "a type comment said so"),
    }
    done = project.run("annotate", "--revise", "--no-verify")
    assert "f: `a` is `int | None`, in place of `int` (defaults): its default is `None`" in done.stdout
    assert "g: its type comment becomes annotations" in done.stdout and "2 revisions" in done.stdout


def test_only_the_selected_definition_is_revised(project):
    code = "def f(a: int = None) -> None: ...\ndef g(a: int = None) -> None: ...\nx = []  # type: list[int]\n"
    project.write({"m.py": code, "pyproject.toml": PYPROJECT})
    typewright.annotate("m.py::g", revise=True, verify=False)
    assert project.read("m.py") == code.replace("g(a: int", "g(a: int | None")


def test_an_any_that_its_author_may_have_meant_stays(project):
    code = """
        from typing import Any


        class Kind:
            def convert(self, value: Any) -> Any:
                return value


        class Flag(Kind):
            def convert(self, value: Any) -> Any:
                return value.strip() == "yes"


        def style(text: Any) -> str:
            return text if isinstance(text, str) else str(text)


        def settings(extra: dict[str, Any]) -> dict[str, Any]:
            print(extra)
            return {"a": "b"}
    """
    tests = """
        from pkg.m import Flag, settings, style


        def test_all():
            assert Flag().convert("yes") and style("a") and style(1) and settings({"a": "b"})
    """
    assert revised(project, code, {"tests/test_m.py": tests}) == text(code)


def test_an_argument_that_works_only_by_chance_widens_nothing(project):
    code = """
        class Exit:
            def __init__(self, code: int = 0) -> None:
                self.code: int = code
    """
    tests = "from pkg.m import Exit\n\n\ndef test_exit():\n    assert Exit('no').code\n"
    assert revised(project, code, {"tests/test_m.py": tests}, verify=True) == text(code)
    assert "refuted-annotation" in [each.code for each in project.first.findings]


def test_a_base_whose_type_comment_says_any_keeps_its_overrides_open(project):
    code = """
        from typing import Any


        class Listener:
            def on_end(self, job):
                # type: (Any) -> None
                pass


        class Printer(Listener):
            def on_end(self, job):
                # type: (Any) -> None
                print(job.result_code())
    """
    assert revised(project, code).count("def on_end(self, job: Any) -> None:") == 2


def test_a_guard_for_mypy_goes_with_its_last_import(project):
    code = """
        MYPY = False
        if MYPY:
            from typing import List


        def f(a):
            # type: (List[int]) -> None
            print(a)
    """
    assert revised(project, code) == "MYPY = False\n\n\ndef f(a: list[int]) -> None:\n    print(a)\n"


def test_a_pragma_on_a_line_that_goes_goes_with_it(project):
    code = "def f(a):\n    # type: (int) -> None  # noqa: E501\n    print(a)\n"
    assert revised(project, code) == "def f(a: int) -> None:\n    print(a)\n"


def test_a_quoted_annotation_that_cannot_fit_its_line_keeps_the_linter_passing(project):
    code = """
        from typing import Dict


        def f(
            a: "Dict[str, Dict[str, Dict[str, Dict[str, Dict[str, Dict[str, int]]]]]]" = None,
        ) -> None:
            print(a, f.__name__)


        def g(a: "Dict[str, int]") -> None: ...
    """
    settings = PYPROJECT.replace('"F"', '"F", "E"').replace("3.11", "3.6")
    assert "| None" in revised(project, code, {"pyproject.toml": settings}) and passes("ruff", "check")
