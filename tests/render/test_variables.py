"""Annotations on assignments."""

import pytest

from tests.render.helpers import DECIMAL, bench, formatting_faults, text
from typewright import types
from typewright.types import INT, NONE, STR, Named

MAYBE = types.union([INT, NONE])
MODERN = {"pyproject.toml": '[project]\nrequires-python = ">=3.10"\n[tool.ruff]\nline-length = 50\n'}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a = None  # why", "a: int | None = None  # why"),
        ("a=None", "a: int | None = None"),
        ("a = \\\n    None", "a: int | None = \\\n    None"),
        ("a = f(\n    1,\n)", "a: int | None = f(\n    1,\n)"),
        ("a = b = None", "a: int | None\na = b = None"),
        ("b, *a = f()", "a: int | None\nb, *a = f()"),
        ("(a) = None", "a: int | None\n(a) = None"),
        ("é = 1; a = None; b = 2", "é = 1; a: int | None = None; b = 2"),
        ("if c: a = b = None", "if c: a: int | None; a = b = None"),
        ("if c: \\\n  a = b = None", "if c: \\\n  a: int | None; a = b = None"),
        ("a = None  # type: ignore", "a: int | None = None  # type: ignore"),
        (f"a = {'x' * 40}", f"a: int | None\na = {'x' * 40}"),
    ],
)
def test_shapes_of_assignment(project, old, new):
    assert bench(project, f"{old}\n", MODERN).write({"=a": MAYBE}) == f"{new}\n"


def test_a_header_and_its_body_share_a_line(project):
    made = bench(project, "class C:\n    def f(self): self.a = 1; self.b = 2\n", MODERN)
    written = made.write({"C.f:return": NONE, "C.f=self.a": INT, "C.f=self.b": INT})
    assert written == "class C:\n    def f(self) -> None: self.a: int = 1; self.b: int = 2\n"


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("def f():\n    global a\n    a = 1\n", "f=a"),
        ("def f():\n    a = 0\n    def g():\n        nonlocal a\n        a = 1\n", "f.g=a"),
        ("def f(a):\n    a = 1\n", "f=a"),
        ("def f(other):\n    other.a = 1\n", "f=other.a"),
        ("class C:\n    @classmethod\n    def f(cls):\n        cls.a = 1\n", "C.f=cls.a"),
        ("class C:\n    a: int\n    def f(self):\n        self.a = 1\n", "C.f=self.a"),
        ("a = []  # type: list[int]\n", "=a"),
        ("try:\n    import a\nexcept ImportError:\n    a = None\n", "=a"),
    ],
)
def test_what_can_take_no_annotation_is_skipped(project, source, name):
    made = bench(project, source)
    rendered = made.render({name: INT})
    assert not made.renderer.can_annotate(made.variable(name), INT)
    assert not rendered.is_changed and rendered.skipped_variables == {made.variable(name)}


def test_names_are_those_of_the_assignments_scope(project):
    source = text("""
        from decimal import Decimal


        class C:
            Decimal = None

            def f(self, str):
                class Local: ...

                self.a = None
                self.b = None
    """)
    made, local = bench(project, source), Named("pkg.m", "C.f.Local")
    assert not made.renderer.can_annotate(made.variable("C=Decimal"), local)
    written = made.write({"C=Decimal": DECIMAL, "C.f=self.a": STR, "C.f=self.b": local})
    for line in ("Decimal: _Decimal\n", "self.a: builtins.str = None", "self.b: Local = None"):
        assert line in written
    exec(written, {})


def test_new_syntax_is_quoted_where_annotations_must_stay_evaluated(project):
    source = "from dataclasses import dataclass\n@dataclass\nclass D:\n    x: int\na = None\nb = 1\n"
    written = bench(project, source).write({"=a": MAYBE, "=b": INT})
    assert written.endswith('a: "int | None" = None\nb: int = 1\n') and "__future__" not in written


def test_long_declarations_stay_formatted_and_lead_back(project):
    source = "class C:\n    def f(self):\n        self.a = self.b = g(\n            1,\n        )\n"
    long = types.DICT.of(STR, types.LIST.of(types.TUPLE.of(DECIMAL, DECIMAL, MAYBE)))
    made = bench(project, source, MODERN)
    rendered = made.render({"C.f=self.a": long, "C.f=self.b": INT})
    rendered.source.path.write_bytes(rendered.source.data)
    assert not formatting_faults(project.root)
    lines, both = rendered.source.lines, [made.variable("C.f=self.a"), made.variable("C.f=self.b")]
    first, argument = lines.index("        self.a: dict[\n") + 1, lines.index("            1,\n") + 1
    assert rendered.position_of(both[0]) == (first, 9)
    assert [rendered.original_line(line) for line in (first, argument - 1, argument)] == [3, 3, 4]
    assert [rendered.variables_at(line) for line in (first - 1, first, argument)] == [[], both, both]


@pytest.mark.parametrize("width", [44, 52, 56, 60])
def test_a_class_variable_is_broken_as_the_formatter_would(project, width):
    values = {"a": "None", "b": "{}", "c": "set()", "d": "[1, 2]"}
    source = "class _C:\n" + "".join(f"    {name} = {value}\n" for name, value in values.items())
    made = bench(project, source, {"ruff.toml": f'line-length = {width}\ntarget-version = "py310"'})
    long = types.DICT.of(STR, types.LIST.of(types.TUPLE.of(INT, STR, MAYBE)))
    written = made.write({"_C=a": types.union([long, NONE]), "_C=b": long, "_C=c": long, "_C=d": long})
    assert [written.count(f"    {name}") for name in ("a", "b", "c", "d:", "d =")] == [1, 1, 1, 1, 0]
    assert not formatting_faults(project.root)


@pytest.mark.parametrize("value", ["Union[int, str]", "list[int]", "TypeVar('Kind')", "Decimal"])
def test_a_name_for_a_type_takes_no_annotation(project, value):
    made = bench(
        project, f"from decimal import Decimal\nfrom typing import TypeVar, Union\nKind = {value}\nsize = 1\n"
    )
    assert not made.renderer.can_annotate(made.variable("=Kind"), INT)
    assert made.renderer.can_annotate(made.variable("=size"), INT)
