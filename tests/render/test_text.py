"""Where the additions go, and that every other byte stays."""

import pytest

from tests.render.helpers import DECIMAL, GUARDED, PATH, bench, choices, formatting_faults, text
from typewright import types
from typewright.annotator.model.plan import Key, NewTypedDict
from typewright.annotator.render.equivalence import require_equivalent
from typewright.report.errors import TypewrightError
from typewright.types import INT, NONE, STR, Named
from typewright.workspace.source import decode_source

F = "def f(x): ...\n"
NARROW = {"pyproject.toml": "[tool.black]\nline-length = 40\n"}
ADDED = "from __future__ import annotations\n\nfrom decimal import Decimal\n\n\n"


def test_only_what_the_oldest_python_lacks_is_for_checkers_only(project):
    keys = (
        Key("columns", types.union([INT, types.SEQUENCE.of(INT), NONE])),
        Key("layout", choices("wide", "tall"), required=True),
    )
    written = bench(project, '"""Exports."""\n\n\ndef export(path, **options):\n    print(path)\n').write(
        {
            "export:path": STR,
            "export:options": types.UNPACK.of(Named("pkg.m", "_Options")),
            "export:return": NONE,
        },
        declarations=[NewTypedDict("_Options", keys)],
    )
    assert written == text('''
        """Exports."""

        from __future__ import annotations

        import sys
        from collections.abc import Sequence
        from typing import TYPE_CHECKING, Literal, TypedDict

        if TYPE_CHECKING:
            from typing_extensions import Required, Unpack
        elif sys.version_info >= (3, 11):
            from typing import Unpack


        class _Options(TypedDict, total=False):
            columns: int | Sequence[int] | None
            layout: Required[Literal["wide", "tall"]]


        def export(path: str, **options: Unpack[_Options]) -> None:
            print(path)
    ''')


@pytest.mark.parametrize(
    ("above", "attached"),
    [
        ("#!/usr/bin/env python\n# -*- coding: latin-1 -*-\n", ""),
        ("# Copyright 2020.\n# All rights reserved.\n", ""),
        ("# type: ignore\n", ""),
        ("", "# Adds things up.\n"),
        ('"""Words."""\n', "# Licensed users only.\n@staticmethod\n"),
        ("", "@(\n    staticmethod\n)\n"),
    ],
)
def test_imports_go_below_the_files_header_and_above_a_statements_comments(project, above, attached):
    written = bench(project, above + attached + F).write({"f:x": DECIMAL})
    assert written == f"{above}{chr(10) * bool(above)}{ADDED}{attached}def f(x: Decimal): ...\n"


def test_a_declaration_follows_the_base_that_it_extends(project):
    source = f"from typing import TypedDict\n\n\nclass Base(TypedDict):\n    a: int\n\n\n{F}"
    more = NewTypedDict("_More", (Key("b", INT),), (Named("pkg.m", "Base"),))
    written = bench(project, source).write({"f:x": Named("pkg.m", "_More")}, declarations=[more])
    assert (
        written.index("class Base(") < written.index("class _More(Base, total=False)") < written.index("def")
    )
    assert not formatting_faults(project.root)


def test_a_late_guard_is_joined_and_no_import_moves(project):
    head = "import sys\n\nsys.path.append('.')\n\nfrom typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n"
    source = f"{head}    from pathlib import PurePath\nelse:\n    PurePath = object\n{F}"
    written = bench(project, source, GUARDED).write({"f:x": types.union([PATH, DECIMAL])})
    assert f"{head}    from decimal import Decimal\n    from pathlib import Path, PurePath\nelse:" in written


@pytest.mark.parametrize(
    ("header", "wanted"),
    [
        ("def f(x=(1), *, y  =  2):", "def f(x: int = (1), *, y  =  2) -> None:"),
        ("def f(é, x=lambda: ')'):", "def f(é, x: int = lambda: ')') -> None:"),
        ("def f(x  # (why): no\n      ) \\\n  :", "def f(x: int  # (why): no\n      ) -> None \\\n  :"),
        ("def f(first, second, third, x):", "def f(\n    first, second, third, x: int\n) -> None:"),
        (
            "def f(first, second, third, x):  # noqa: ARG",
            "def f(  # noqa: ARG\n    first,\n    second,\n    third,\n    x: int,\n) -> None:",
        ),
        (
            "def f(first,  # one\n      # two\n      second_of_the_parameters, /, *x):  # end",
            "def f(\n    first,  # one\n    # two\n    second_of_the_parameters,\n"
            "    /,\n    *x: int,\n) -> None:  # end",
        ),
        ("def f(first, second, x):  # fmt: skip", "def f(first, second, x: int) -> None:  # fmt: skip"),
        (
            "# fmt: off\ndef f(first, second, third, x):",
            "# fmt: off\ndef f(first, second, third, x: int) -> None:",
        ),
    ],
)
def test_headers(project, header, wanted):
    written = bench(project, f"{header}\n    pass\n", NARROW).write({"f:x": INT, "f:return": NONE})
    assert written == f"{wanted}\n    pass\n"


def test_a_function_typed_by_comment_is_left_alone(project):
    made = bench(project, "def f(x):\n    # type: (int) -> None\n    pass\n")
    rendered = made.render({"f:x": DECIMAL})
    assert not rendered.is_changed and rendered.skipped == {made.slot("f:x")}


def test_line_length_is_learnt_from_the_code_where_no_setting_gives_it(project):
    body = "".join(f"    {'a' * width} = 1\n" for width in range(60, 73) for _ in range(4))
    source = f"def g():\n{body}\n\ndef f({'p' * 64}, x):\n    pass\n"
    assert "def f(\n" in bench(project, source).write({"f:x": types.FLOAT})
    assert "def f(\n" not in bench(project, source, {"ruff.toml": "line-length = 82"}).write(
        {"f:x": types.FLOAT}
    )


def test_encoding_line_ends_tabs_and_a_missing_last_newline_stay(project):
    source = "# coding: latin-1\r\ndef f(x='é'):\r\n\treturn x".encode("latin-1")
    data = (
        bench(project, source, GUARDED).render({"f:x": types.union([choices("é", "€"), DECIMAL])}).source.data
    )
    assert data.endswith(b"def f(x: Literal['\xe9', '\\u20ac'] | Decimal = '\xe9'):\r\n\treturn x")
    assert b"if TYPE_CHECKING:\r\n\tfrom decimal" in data
    assert data.count(b"\n") == data.count(b"\r\n")


def test_a_name_that_the_encoding_lacks_is_refused(project):
    made = bench(project, f"# coding: ascii\n{F}", {"pkg/kinds.py": "class Größe: ..."})
    with pytest.raises(TypewrightError, match="does not fit its encoding"):
        made.render({"f:x": Named("pkg.kinds", "Größe")})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("class A(TypedDict, total=False):\n    a: int\n", "    a: int\n    b: int\n"),
        ("class A(TypedDict):\n    a: int\n    'About a.'\n", "    'About a.'\n    b: 'NotRequired[int]'\n"),
        ("class A(TypedDict, total=False): a: int  # one\n", ": a: int; b: int  # one\n"),
        ('A = TypedDict("A", {"a": int}, total=False)\n', '{"a": int, "b": int}'),
        ('A = TypedDict("A", {}, total=False)\n', '{"b": int}'),
        ('A = TypedDict("A", {\n    "a": int,  # one\n})\n', '# one\n    "b": "NotRequired[int]",\n})'),
    ],
)
def test_keys_are_added_to_an_existing_typed_dict(project, old, new):
    written = bench(project, f"from typing import TypedDict\n{old}").write(
        {}, new_keys={"A": (Key("b", INT),)}
    )
    assert new in written
    exec(written, scope := {})
    assert "b" in scope["A"].__annotations__


def test_ignores_come_first_in_a_comment_and_never_enter_a_string(project):
    source = text('''
        a = "#"
        b = 2  # noqa: X
        c = 3  # type: ignore[misc]  # why
        d = []  # type: list[int]
        e = f"""{a}
        """ + \\
            "x"
    ''')
    rendered = bench(project, source).render({}, ignores={line: frozenset({"index"}) for line in range(1, 8)})
    assert rendered.source.text == text('''
        a = "#"  # type: ignore[index]
        b = 2  # type: ignore[index]  # noqa: X
        c = 3  # type: ignore[misc, index]  # why
        d = []  # type: list[int]  # type: ignore[index]
        e = f"""{a}
        """ + \\
            "x"  # type: ignore[index]
    ''')
    assert rendered.unplaced_ignores == {5, 6}


def test_places_in_the_new_text_lead_back(project):
    made = bench(project, "def f(é, second, third, x=1):\n    return x\n", NARROW)
    rendered = made.render({"f:x": DECIMAL, "f:return": INT})
    lines = rendered.source.lines
    row = lines.index("    é, second, third, x: Decimal = 1\n") + 1
    assert [rendered.original_line(line) for line in (1, row, row + 1, row + 2)] == [1, 1, 1, 2]
    assert [rendered.new_line(line) for line in (1, 2)] == [row - 1, row + 2]
    assert rendered.position_of(made.slot("f:x")) == (row, 23)
    places = [(row, 5), (row, 22), (row, 23), (row, 36), (row + 1, 6), (row + 2, 12)]
    assert [slot and slot.name for slot in (rendered.slot_at(*p) for p in places)] == [
        "é",
        None,
        "x",
        "x",
        "return",
        None,
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def f(x=1): ...", "def f(x: int = True): ..."),
        ("def f(x: int): ...", "def f(x: str): ..."),
        ("def f(): ...", "async def f(): ..."),
        ("@a\ndef f(): ...", "@b\ndef f(): ..."),
        ("if a:\n    b\nc", "if a:\n    b\n    c"),
        ("import a\nimport b", "import b\nimport a"),
        ("import a", "import a\nimport decimal"),
        ("from a import b", "from a import b, c"),
        ("b = 1\nb", "b = 1\nfrom a import b\nb"),
        ("list()", "from a import list\nlist()"),
        ("a", "_T = make()\na"),
        ("a", "class _P(Protocol):\n    print()\na"),
        ("class A:\n    a = 1", "class A:\n    if TYPE_CHECKING:\n        a = 2\n    a = 1"),
        ("class A:\n    'Words.'", "class A:\n    if TYPE_CHECKING:\n        a: int\n    'Words.'"),
        ("from typing import Any, cast", "from typing import Any, Literal"),
        ('"""Words."""', 'from typing import Any\n"""Words."""'),
        ("import a", "import a\nfrom __future__ import annotations"),
        ("a", "a\nif TYPE_CHECKING:\n    import b\nelse:\n    b = 1"),
        ("class A:\n    a: int", "class A:\n    a: int\n    b: int"),
        ("a", "a ="),
        ("a = 1", "a: int = 2"),
        ("a = 1", "a: int"),
        ("a = b = 1", "a: int = 1"),
        ("a = b = 1", "c: int\na = b = 1"),
        ("f().a = b = 1", "f().a: int\nf().a = b = 1"),
        ("def f():\n    return a", "def f():\n    a: int\n    return a"),
        ("def f():\n    a\n    b\n", "def f():\n    a\n    c\n"),
        ("def f():\n    a\n    b\n", "def f():\n    a\n    b\n    c\n"),
        ("def f():\n    a\n    b\n", "def f():\n    c\n    a\n    b\n"),
        ("def f():\n    a\n    b\n", "def f():\n  while c:\n    a\n    b\n"),
        ("def f():\n    a\n    b\n", 'def f():\n    """\n    a\n    b\n    """\n'),
    ],
)
def test_a_changed_program_is_refused(project, old, new):
    module = bench(project, old).index.module("pkg.m")
    require_equivalent(module, module.source)
    with pytest.raises(TypewrightError, match="not the same program"):
        require_equivalent(module, decode_source(module.path, new.encode()))
