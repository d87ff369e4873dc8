"""Which slots there are, and the state of each."""

import pytest

from typewright import TypewrightError, measure_coverage

MODULE = """
    import functools
    import typing as t
    from typing import Any as Whatever

    Loose = t.Optional[t.Any]

    def untyped(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)
        return wrapper

    def every_kind(a: int, /, b, *rest: str, c=1, **options) -> None: ...
    async def vague(a: Whatever, b: "t.Any | None", c: Loose, d: list[t.Any]): ...

    @untyped
    def hidden(a: int, b) -> int: ...

    class Box:
        def method(self, a: int) -> None: ...
        @classmethod
        def made(cls): ...
        @staticmethod
        def plain(a) -> int: ...
        @property
        def size(self) -> int: ...
"""
STATES = ("typed", "any", "hidden", "bare")


def counts(row):
    return tuple(row[state] for state in STATES)


def test_each_slot_is_typed_any_hidden_or_bare(project):
    report = measure_coverage(project.write({"m.py": MODULE}).root)
    assert {row["name"]: counts(row) for row in report.summary["modules"][0]["functions"]} == {
        "untyped": (0, 0, 0, 2),
        "untyped.wrapper": (0, 0, 0, 3),
        "every_kind": (3, 0, 0, 3),
        "vague": (1, 3, 0, 1),
        "hidden": (0, 0, 2, 1),
        "Box.method": (2, 0, 0, 0),
        "Box.made": (0, 0, 0, 1),
        "Box.plain": (1, 0, 0, 1),
        "Box.size": (1, 0, 0, 0),
    }
    assert (report.summary["percent"], report.exit_code) == (52, 0)
    assert [(each.code, each.message) for each in report.findings] == [
        (
            "untyped-decorator",
            "m.untyped keeps no signature, and hides 2 annotations of 1 function from callers",
        )
    ]


def test_packages_add_up_their_modules_and_a_stub_stands_for_its_module(project):
    bare, typed = "def f(a): ...\n", "def f(a: int) -> None: ...\n"
    project.write({"src/p/__init__.py": typed, "src/p/a.py": bare, "src/p/q/__init__.py": ""})
    project.write({"src/p/q/b.py": bare, "src/p/q/b.pyi": typed, "src/p/q/c.py": bare})
    packages = measure_coverage().summary["packages"]
    assert {row["name"]: counts(row) for row in packages} == {"p": (4, 0, 0, 4), "p.q": (2, 0, 0, 2)}


def test_a_file_that_is_named_has_its_bare_slots_listed(project):
    report = measure_coverage(project.write({"m.py": "\ndef f(a, b: int): ...\n"}).root / "m.py")
    assert [(each.line, each.message) for each in report.findings] == [(1, "f has bare slots: a, return")]


def test_nearly_all_is_not_all_and_neither_is_nothing(project):
    project.write({"m.py": "def f() -> None: ...\n" * 2_500 + "def g(): ...\n", "empty.py": ""})
    assert "Coverage 99.9%" in measure_coverage("m.py").summary_text
    assert measure_coverage("empty.py").summary["percent"] is None


def test_a_broken_file_is_named_and_the_others_are_counted(project):
    report = measure_coverage(project.write({"a.py": "def f(:\n", "b.py": "def f(): ...\n"}).root)
    assert (report.exit_code, report.summary["slots"]) == (2, 1)
    assert [(each.path, each.code) for each in report.findings] == [("a.py", "syntax")]


@pytest.mark.parametrize("page", ["m.py", "pkg", "m.py/page.html"])
def test_a_page_that_cannot_be_written_is_refused_and_replaces_nothing(project, page):
    project.write({"m.py": "def f(): ...\n", "pkg/__init__.py": ""})
    with pytest.raises(TypewrightError, match=page):
        measure_coverage(html=page)
    assert project.read("m.py") == "def f(): ...\n"


def test_variables_are_counted_apart_and_public_only_leaves_out_the_private(project):
    source = """
        __version__ = "1"
        LIMIT: int = 3
        names = []
        _cache = {}  # type: dict[str, int]

        class Base:
            size = 1
            def __init__(self):
                local = None
                self.owner = self._spare = None
                self.size = 2

        class _Hidden(Base):
            def reset(self) -> None:
                self.owner = None
                self.marks = set()
    """
    project.write({"m.py": source})
    whole, public = measure_coverage("m.py"), measure_coverage(public_only=True)
    assert whole.summary["variables"] == {"total": 7, "annotated": 2, "inferred": 1, "bare": 4}
    assert public.summary["variables"] == {"total": 4, "annotated": 1, "inferred": 1, "bare": 2}
    assert public.summary["modules"][0]["bare_variables"] == ["names", "Base.owner"]
    assert (whole.summary["percent"], public.summary["percent"]) == (50, 0)
    assert [each.line for each in whole.findings if each.code == "bare-variable"] == [3, 10, 10, 16]
    assert "2 of 7 annotated, 1 left to inference, 4 bare" in whole.summary_text


def test_what_to_type_next_is_public_and_called_from_most_places(project):
    library = """
        def wide(a, b, c, d): wide(a, b, c, d)
        def used(a): _helper(), _helper(), _helper(), _helper(), _helper()
        def _helper(): ...
        def done() -> None: used(1)
        class Box:
            def __init__(self): ...
            def unpack(self): ...
            def get(self): ...
            @property
            def size(self): ...
    """
    test = """
        import pkg
        from pkg.core import used as alias

        def test_it(box, table):
            alias(1), pkg.core.used(2), pkg.core.used(3), pkg.core.Box()
            box.unpack(), box.unpack(), box.unpack(), box.size, box.size, table.get()
    """
    project.write({"src/pkg/__init__.py": "", "src/pkg/core.py": library, "tests/test_it.py": test})
    project.write(
        {"src/pkg/testing/__init__.py": "def assert_same(a, b): ...", "tools/a/run.py": "def f(): ..."}
    )
    report = measure_coverage()
    order = ["used", "Box.unpack", "Box.size", "Box.__init__", "wide"]
    wanted = [*(f"pkg.core.{name}" for name in order), "pkg.testing.assert_same", "pkg.core.Box.get"]
    assert report.summary["next"] == [*wanted, "tools.a.run.f", "pkg.core._helper"]
    table = report.summary_text.partition("Function\n")[2].partition("\n\n")[0].splitlines()
    assert [row.split()[-1] for row in table] == report.summary["next"]
    assert [row.split()[-2] for row in table] == list("432100005")
    assert (report.summary["left_out"], measure_coverage(["src", "tests"]).summary["left_out"]) == (1, 0)
