"""On untidy modules, rendering keeps the program and every comment, and is stable."""

import ast
import io
import tokenize

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.render.helpers import DECIMAL, PATH, bench, variables_of
from typewright import types
from typewright.annotator.model.plan import Edits, Key, NewTypedDict, slots_of
from typewright.annotator.render.equivalence import require_equivalent
from typewright.types import Named
from typewright.types.reading import Annotations

OPENINGS = [
    *("", "# Copyright.\n", "'''Words.'''\n", "'Words.'; size = 1\n", "\f\n", "'Words.' \\\n  'More.'\n"),
    *("from __future__ import division\n", "from __future__ import division; import os\n"),
    *("from __future__ import (  # old\n  division)\n", "from __future__ import annotations\n"),
]
STATEMENTS = [
    *("import os; import sys\n", "import typing\n", "import decimal, os\n", "from typing import *\n"),
    *(
        "from typing import (IO,  # a\n  cast)\n",
        "from typing import \\\n  IO\n",
        "from typing import (\n  IO  # b\n)\n",
    ),
    *(
        "from typing import IO ; size = (\n  1)\n",
        "from pathlib import PurePath as Path\n",
        "# A comment.\n",
        "\n",
    ),
    "from typing import TYPE_CHECKING\nif TYPE_CHECKING: import abc\n",
    "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n  pass  # c\n",
    "from typing import TYPE_CHECKING\nif (TYPE_CHECKING\n):\n"
    "  # d\n  import abc; import re\nelse:\n  abc = None\n",
    "import typing\nif typing.TYPE_CHECKING:\n\tfrom decimal import Context\n",
    "try:\n  from typing import TYPE_CHECKING\nexcept ImportError:\n  TYPE_CHECKING = False\n",
    *("Literal = list = Decimal = 1\n", "annotations = {}\n", "class Any: int = 1\n"),
]
GAPS = st.sampled_from(["", "", "", " ", "\n", "  # (a): b\n    ", " \\\n", "\n# own line\n  "])
DEFAULTS = st.sampled_from(
    ["1", "(2)", "'é, ):#'", "lambda a: a", "[\n1,  # one\n]", "'''a\n b'''", "(  # c\n3)"]
)
LEAVES = st.sampled_from([types.INT, types.STR, types.NONE, types.ANY, DECIMAL, PATH])
TYPES = st.recursive(
    LEAVES | (st.text(max_size=12) | st.binary(max_size=3) | st.integers()).map(types.literal),
    lambda inner: st.lists(inner, min_size=2, max_size=4).map(types.union) | inner.map(types.LIST.of),
    max_leaves=6,
)


@st.composite
def functions(draw):
    names = draw(st.lists(st.sampled_from(["a", "größe", "a_rather_long_name", "名前"]), unique=True))
    required = draw(st.integers(0, 4))
    entries = [
        name if at < required else f"{name}{draw(GAPS)}={draw(GAPS)}{draw(DEFAULTS)}"
        for at, name in enumerate(names)
    ]
    entries += draw(st.sampled_from([[], ["* rest"], ["*", "k", "**more"], ["/"] * bool(entries)]))
    inside = ",".join(draw(GAPS) + entry + draw(GAPS) for entry in entries) + "," * (
        bool(entries) and draw(st.booleans())
    )
    body = draw(
        st.sampled_from(
            [
                " pass\n",
                " u = v = 1; w = [\n]; z = 2\n",
                "\n\t\tu, *v = w = 'é', 1\n\t\tz=\\\n1  # e\n",
                " return (1,\n 2)\n",
                "  # noqa\n\t\tpass\n",
                "\n\t\t@id\n\t\tdef g(): ...\n",
            ]
        )
    )
    holder = draw(st.sampled_from(["", "async ", "class C:\n\tlist = 1\n\t", "if 1:\n\t"]))
    return f"{holder}def f ({inside or draw(GAPS)}) :{body}"


@st.composite
def modules(draw):
    pieces = [
        *draw(st.lists(st.sampled_from(STATEMENTS), max_size=4)),
        *draw(st.lists(functions(), min_size=1, max_size=2)),
    ]
    text = draw(st.sampled_from(OPENINGS)) + "".join(
        draw(st.permutations(pieces)) if draw(st.booleans()) else pieces
    )
    text = text.removesuffix(draw(st.sampled_from(["", "\n"]))).replace(
        "\n", draw(st.sampled_from(["\n", "\r\n"]))
    )
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))


def comments(data):
    return sorted(
        t.string.rstrip() for t in tokenize.tokenize(io.BytesIO(data).readline) if t.type == tokenize.COMMENT
    )


def behaviour(data):
    """Runs the module: its values, and the names in its function."""
    exec(compile(data, "m", "exec", dont_inherit=True), scope := {})
    codes = [scope[name].__code__ for name in ("f",) if name in scope]
    plain = {
        name: value
        for name, value in scope.items()
        if isinstance(value, int | str) and name != "TYPE_CHECKING"
    }
    return plain, [(code.co_varnames, code.co_cellvars) for code in codes]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(source=modules(), data=st.data())
def test_rendering_keeps_the_program_means_the_types_and_is_stable(project, source, data):
    first = bench(project, source, {"pyproject.toml": "[tool.typewright]\nline-length = 50\n"})
    module = first.index.module("pkg.m")
    wanted = {slot: data.draw(TYPES) for function in module.functions for slot in slots_of(function)}
    variables = {each: data.draw(TYPES) for scope in module.scopes() for each in variables_of(scope)}
    keys = data.draw(
        st.lists(st.builds(Key, st.text(max_size=3), TYPES), max_size=2, unique_by=lambda k: k.name)
    )
    declarations = [NewTypedDict("_Options", tuple(keys))] if keys else []
    rendered = first.renderer.render(module, Edits(wanted, variables, declarations))
    new = rendered.source.data

    assert not rendered.skipped
    require_equivalent(module, rendered.source)
    assert behaviour(new) == behaviour(source)
    assert comments(new) == comments(source)
    assert new.count(b"\r\n") == new.count(b"\n") * (b"\r\n" in source)
    assert (new[:3] == b"\xef\xbb\xbf", new[-1:] == b"\n") == (
        source[:3] == b"\xef\xbb\xbf",
        source[-1:] == b"\n",
    )
    ast.parse(new, feature_version=(3, 8))
    assert (
        first.renderer.render(
            module, Edits(dict(reversed(wanted.items())), dict(reversed(variables.items())), declarations)
        ).source.data
        == new
    )

    second = bench(project, new)
    again = second.index.module("pkg.m")
    for old, moved in zip(module.functions, again.functions, strict=True):
        if old.code_lines:
            assert rendered.new_span(old.code_lines) == moved.code_lines
    slots = [slot for function in again.functions for slot in slots_of(function)]
    reader = Annotations(second.index)
    assert [reader.read_in_signature(slot.function, slot.annotation) for slot in slots] == [*wanted.values()]
    assert not second.renderer.render(again, Edits(dict.fromkeys(slots, Named("re", "Pattern")))).is_changed
