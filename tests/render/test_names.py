"""Each type is spelt with names that mean it in that scope, and imported as the project would."""

import pytest

from tests.render.helpers import DECIMAL, GUARDED, bench, choices, run_module, text
from typewright import types
from typewright.annotator.model.plan import Key, NewTypedDict, NewTypeVariable
from typewright.types import Alias, Named, Parameters, TypeVariable

F = "def f(x): ...\n"
ARRAY, PIN = Named("numpy", "ndarray"), Named("pkg.kinds", "Pin")
KINDS = {"pkg/kinds.py": "class Pin:\n    class Head: ...\n"}


def requires(version):
    return {"pyproject.toml": f'[project]\nrequires-python = "{version}"\n'}


@pytest.mark.parametrize(
    ("imports", "type_", "spelt"),
    [
        ("import numpy as np", ARRAY, "np.ndarray"),
        ("import os.path", Named("os", "PathLike"), "os.PathLike[Any]"),
        ("import xml.dom.minidom", Named("xml.dom.minidom", "Element"), "xml.dom.minidom.Element"),
        ("import typing as t", types.ANY, "t.Any"),
        ("from decimal import Decimal as Money", DECIMAL, "Money"),
        ("from decimal import *", DECIMAL, "Decimal"),
        (
            "from typing import List, Sequence",
            types.LIST.of(types.SEQUENCE.of(types.INT)),
            "list[Sequence[int]]",
        ),
        ("from .kinds import Pin", Named("pkg.kinds", "Pin.Head"), "Pin.Head"),
        ("from pkg import kinds\n\nkinds.Pin()", PIN, "kinds.Pin"),
    ],
)
def test_names_that_the_module_has_are_used(project, imports, type_, spelt):
    written = bench(project, f"{imports}\n{F}", KINDS).write({"f:x": type_})
    assert f"def f(x: {spelt})" in written
    assert "TYPE_CHECKING" not in written


@pytest.mark.parametrize(
    ("others", "type_", "line"),
    [
        (KINDS, PIN, "from pkg.kinds import Pin"),
        ({**KINDS, "pkg/a.py": "from .kinds import Pin"}, PIN, "from .kinds import Pin"),
        ({"pkg/a.py": "import numpy as np"}, ARRAY, "import numpy as np"),
        ({}, ARRAY, "from numpy import ndarray"),
        (requires(">=3.10"), types.UNPACK.of(types.INT), "from typing_extensions import Unpack"),
        (requires(">=3.11,<4"), types.UNPACK.of(types.INT), "from typing import Unpack"),
        (
            {"setup.cfg": "[options]\npython_requires = >=3.11"},
            types.UNPACK.of(types.INT),
            "from typing import Unpack",
        ),
    ],
)
def test_new_imports_follow_the_project(project, others, type_, line):
    assert f"{line}\n" in bench(project, F, others).write({"f:x": type_})


@pytest.mark.parametrize(
    ("front", "home"),
    [
        ('from pkg._inner import Pin\n__all__ = ["Pin"]', "pkg"),
        ("from pkg._inner import Pin as Pin", "pkg"),
        ("from pkg._inner import *", "pkg"),
        ("from pkg._inner import Pin", "pkg._inner"),  # strict checkers refuse an implicit export
        ('class Pin: ...\n__all__ = ["Pin"]', "pkg._inner"),
    ],
)
def test_a_public_name_is_preferred_to_a_private_module(project, front, home):
    files = {"pkg/__init__.py": front, "pkg/_inner.py": "class Pin: ..."}
    assert f"from {home} import Pin\n" in bench(project, F, files).write({"f:x": Named("pkg._inner", "Pin")})


def test_builtins_need_no_import_where_the_oldest_python_evaluates_them(project):
    wanted = {"f:x": types.union([types.LIST.of(types.INT), types.NONE])}
    assert bench(project, F, requires(">=3.10")).write(wanted) == "def f(x: list[int] | None): ...\n"
    assert (
        bench(project, F, requires(">=3.9")).write(wanted).startswith("from __future__ import annotations\n")
    )
    assert (
        bench(project, F).write({"f:x": types.INT, "f:return": types.NONE}) == "def f(x: int) -> None: ...\n"
    )


def test_literals_merge_and_take_the_files_quotes(project):
    type_ = types.union([types.INT, choices("a", "it's", b"\xff", -1, True, "\n\\"), types.NONE])
    written = bench(project, f"WORD = 'w'\n{F}").write({"f:x": type_})
    assert r"""x: int | Literal['a', "it's", b'\xff', -1, True, '\n\\'] | None""" in written


def test_annotations_are_quoted_where_the_future_import_would_change_the_program(project):
    source = "def make(kind):\n    def take(x: kind): ...\n\n\ndef f(x, y=1): ...\n"
    written = bench(project, source).write({"f:x": choices("a"), "f:y": types.INT})
    assert """def f(x: "Literal['a']", y: int = 1)""" in written
    assert "__future__" not in written


def test_a_local_class_is_named_only_where_it_can_be_seen(project):
    source = "def outer(x):\n    class Local:\n        def same(self, x): ...\n\n    def inner(x): ...\n"
    made, local = bench(project, source), Named("pkg.m", "outer.Local")
    seen = {f.name for f in made.index.module("pkg.m").functions if made.renderer.can_spell(f, local)}
    assert seen == {"same", "inner"}
    rendered = made.render({"outer:x": types.union([DECIMAL, local]), "outer.inner:x": local})
    assert rendered.skipped == {made.slot("outer:x")}
    assert "def inner(x: Local)" in rendered.source.text
    assert "Decimal" not in rendered.source.text


def test_what_cannot_be_named_is_refused(project):
    made = bench(project, F, {"pkg/my-script.py": "class Job: ..."})
    function = made.slot("f:x").function
    only_in_typeshed = types.builtin("function")
    for type_ in (Named("pkg.my-script", "Job"), types.SELF, TypeVariable("pkg.m.g", "T"), only_in_typeshed):
        assert not made.renderer.can_spell(function, type_)


CAPTURES = {
    "pkg/__init__.py": """
        from pkg.rules import *
        from pkg.starred import *
    """,
    "pkg/rules.py": """
        from typing import Generic, TypeVar

        T = TypeVar("T")
        Pair = tuple[T, T]

        class Literal: ...
        class Box(Generic[T]): ...
        class Decimal: ...
    """,
    "pkg/starred.py": "def g(x): ...\n",
    "pkg/client.py": """
        import decimal
        import pkg
        from pkg.m import Node, Store, f, h

        pkg.Literal()
        pkg.g("a")
        pkg.g("b")  # E
        Store().list([1], Node())
        Store().list(["1"], Node())  # E
        Store().list([1], 1)  # E
        f(decimal.Decimal(1), pkg.Decimal(), {1: 2})
        f(pkg.Decimal(), pkg.Decimal(), {})  # E
        h(type=int, list=[], **{"x-y": 1})  # type: ignore[arg-type]
        h(list=[])  # E
    """,
}
CAPTURING = """
    class Any: ...
    class Node: ...

    class Store:
        def list(self, x, y): ...
        def Node(self) -> None: ...

    def f(x, y, z): ...
    def g(x, y, z): ...
    def h(**k): ...
    def same(x): return x
"""


def test_strict_mypy_reads_every_name_as_it_was_meant(project):
    made = bench(project, CAPTURING, CAPTURES)
    variable, none = TypeVariable("pkg.rules", "T"), types.NONE
    own = TypeVariable("pkg.m", "_F")
    keys = (Key("type", types.TYPE.of(types.INT), required=True), Key("list", types.LIST))
    made.write({"g:x": choices("a"), "g:return": none}, "pkg.starred")
    written = made.write(
        {
            "Store.list:x": types.LIST.of(types.INT),
            "Store.list:y": Named("pkg.m", "Node"),
            "f:x": DECIMAL,
            "f:y": Named("pkg.rules", "Decimal"),
            "f:z": types.DICT,
            "g:x": Named("pkg.rules", "Box"),
            "g:y": Alias("pkg.rules", "Pair", types.TUPLE.of(variable)),
            "g:z": types.union(
                [types.CALLABLE.of(Parameters((types.TUPLE,)), types.ITERATOR), types.CALLABLE]
            ),
            "h:k": types.UNPACK.of(Named("pkg.m", "_More")),
            "same:x": own,
            "same:return": own,
            **{f"{name}:return": none for name in ("Store.list", "f", "g", "h")},
        },
        declarations=[
            NewTypeVariable("_F", bound=Named("pkg.m", "Node")),
            NewTypedDict("_Base", keys),
            NewTypedDict("_More", (Key("x-y", types.INT), Key("z", types.STR)), (Named("pkg.m", "_Base"),)),
        ],
    )
    assert "def list(self, x: builtins.list[int], y: _Node) -> None" in written

    done = run_module(project.root, "mypy", "--strict", "--no-warn-unused-ignores", "pkg")
    flagged = {tuple(line.split(":")[:2]) for line in done.stdout.splitlines() if ": error:" in line}
    lines = enumerate(text(CAPTURES["pkg/client.py"]).splitlines(), 1)
    assert flagged == {("pkg/client.py", str(n)) for n, line in lines if line.endswith("# E")}, done.stdout
    assert run_module(project.root, "pkg.m").returncode == 0


def test_modules_that_one_star_import_gathers_never_disagree_on_a_name(project):
    files = {
        "pkg/__init__.py": "from pkg.m import *\nfrom pkg.n import *",
        "pkg/n.py": F,
        "pkg/one.py": "class Pin: ...",
        "pkg/two.py": "class Pin: ...",
    }
    assert "x: _Pin" in bench(project, F, files).write({"f:x": Named("pkg.one", "Pin")})
    assert "x: Pin" in bench(project, f"__all__ = ['f']\n{F}", files).write({"f:x": Named("pkg.one", "Pin")})


@pytest.mark.parametrize(
    "taker",
    [
        "def setup():\n    global Decimal\n    Decimal = 1",
        "if Decimal := 3: ...",
        "from somewhere_native import *\nDecimal()",
        "Decimal = float",
    ],
)
def test_a_name_that_may_be_bound_is_not_taken_over(project, taker):
    assert "x: _Decimal" in bench(project, f"{taker}\n{F}").write({"f:x": DECIMAL})


def test_a_module_with_its_own_flag_keeps_it(project):
    written = bench(project, f"TYPE_CHECKING = 'mine'\n{F}", GUARDED).write({"f:x": DECIMAL})
    assert "import typing\n\nif typing.TYPE_CHECKING:\n" in written
