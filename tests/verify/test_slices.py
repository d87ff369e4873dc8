"""Checking only what a change reaches, as in a large project, gives the verdicts of checking everything."""

from pathlib import Path

import pytest

from tests.verify import test_contradictions
from tests.verify.scripted import verify
from typewright.annotator.verify import rounds, strict_check
from typewright.annotator.verify.slicing.pieces import words_in

BYSTANDERS = {f"pkg/other{n}.py": "def unrelated(x: int) -> str:\n    return x\n" for n in range(3)}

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
            def get(self):  # return: int => int | str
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
def slices(monkeypatch):
    """Makes every project count as large. Gives the slices that mypy then gets."""
    made, slice_for = [], strict_check.slice_for
    monkeypatch.setattr(strict_check, "_SMALL_PROJECT", 0)
    monkeypatch.setattr(strict_check, "slice_for", lambda *given: made.append(slice_for(*given)) or made[-1])
    return made


@pytest.mark.parametrize("name", test_contradictions.SAMPLES)
def test_verdicts_within_a_module(project, slices, name):
    project.write({"pkg/m.py": test_contradictions.SAMPLES[name], **BYSTANDERS})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}
    assert slices


def test_verdicts_from_other_modules(project, slices):
    project.write({**FAR_AWAY, **BYSTANDERS})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}
    texts = [(module.name, text) for part in slices for module, text in part.texts.items()]
    assert not any(name.startswith("pkg.other") for name, _ in texts)
    assert any(b"assert False" in text for _, text in texts)


def test_definitions_that_nothing_needs_are_left_out(project, slices):
    user = """
        from pkg import library
        def call():
            library.wanted().size.bit_length()
        def target(x):  # x: int => int | bytes
            ...
        target(library.wanted().data)
        """
    library = """
        def wanted() -> "Box":
            return Box()
        class Box:
            size, data = 0, b""
        if wanted:
            @staticmethod
            def needless(): ...
        class Needless:
            def method(self):
                return 1
        @(
            staticmethod
        )
        def oddly_decorated(): ...
        """
    project.write({"pkg/__init__.py": "", "pkg/user.py": user, "pkg/library.py": library, **BYSTANDERS})
    assert verify("pkg/user.py", body_errors="report").surprises() == {}
    (text,) = {text for part in slices for module, text in part.texts.items() if module.name == "pkg.library"}
    assert b"class Box" in text
    assert b"eedless" not in text
    assert text.splitlines()[-1] == b"def oddly_decorated(): ..."
    assert len(text.splitlines()) == len(Path("pkg/library.py").read_bytes().splitlines())


# `count` falls in the first round only because of `step`, which is corrected beside it.
COMES_BACK = """
    def step():  # return: str => int
        return 1
    def add(count):  # count: int
        return count + step()
    def shout(word):  # word: int => bare
        return word.upper()
    """


@pytest.mark.parametrize("small_project", [0, 25_000])
def test_an_annotation_comes_back_once_its_contradiction_is_gone(project, monkeypatch, caplog, small_project):
    monkeypatch.setattr(strict_check, "_SMALL_PROJECT", small_project)
    caplog.set_level("DEBUG", "typewright")
    project.write({"pkg/m.py": COMES_BACK, **BYSTANDERS})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}
    assert "pkg.m.add: `count`" in caplog.text


def test_checking_everything_gives_those_verdicts_too(project):
    project.write({**FAR_AWAY, **BYSTANDERS})
    assert verify("pkg/m.py", body_errors="report").surprises() == {}


def test_words_come_from_code_and_quoted_types_but_not_from_prose():
    found = words_in('a.b.c(self.d, "E[F]", "some words", f"no {g.h}")  # i\n"""j\nk"""\nl().m')
    assert found.plain == {"a", ".b", ".c", "self", "self.d", "E", "F", "g", ".h", "l", ".m"}
    assert found.chains == {"a.b.c", "g.h"}


@pytest.mark.parametrize("small_project", [0, 25_000])
def test_two_processes_give_the_verdicts_of_one(project, monkeypatch, small_project):
    monkeypatch.setattr(strict_check, "_SMALL_PROJECT", small_project)
    monkeypatch.setattr(strict_check, "_is_worth_splitting", lambda lines: True)
    project.write({**FAR_AWAY, **BYSTANDERS, "pkg/documented.py": test_contradictions.EXAMPLES})
    result = verify("pkg/m.py", "pkg/documented.py", body_errors="report")
    assert result.surprises() == {}
    assert (project.root / ".typewright_cache" / "verify-after-second" / "mypy-cache").is_dir()


def test_a_rehearsal_that_gives_up_is_reported(project, monkeypatch):
    monkeypatch.setattr(rounds, "_MOST_REHEARSALS", 0)
    project.write({"pkg/m.py": COMES_BACK})
    assert "unsettled" in [finding.code for finding in verify("pkg", body_errors="report").verified.findings]
