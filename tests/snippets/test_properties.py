"""Whatever a text holds, its examples become modules that compile, and positions lead back to it."""

import ast
import json
import re
import warnings
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from typewright.snippets.examples import build, document_unit, python_examples
from typewright.snippets.modules.implicit_names import ExampleContext, HostModule
from typewright.snippets.modules.model import ExampleModule
from typewright.workspace.layout import ModuleLocation
from typewright.workspace.source import decode_source

MARKUP = [
    *["```python", "```", "~~~py", "~~~", "```{code-block} python", "````{note}", "```{eval-rst}", "!!! tip"],
    *[".. code-block:: python", ".. testsetup::", ".. testcode::", ".. testoutput::", ".. doctest::"],
    *[":linenos:", ".. typewright: skip", "<!-- typewright: skip -->", "Traceback (most recent call last):"],
    *["", "", "Prose.", "- item", "1", "ValueError: no"],
]
CODE = [
    *[
        "x = 1",
        "x = f(x)",
        "x: int",
        "x += 1",
        "del x",
        "_",
        "f(_); g()",
        "(x := 1)",
        "x, *y = z",
        "é = 'é😀'",
    ],
    *[
        "def f(x):",
        "class x:",
        "async def x():",
        "@x",
        "if x:",
        "else:",
        "for x in x:",
        "while True:",
        "try:",
    ],
    *[
        "except E as x:",
        "finally:",
        "with x as x:",
        "match x:",
        "case [x, *y]:",
        "case {**x}:",
        "pass",
        "...",
    ],
    *[
        "return",
        "yield",
        "break",
        "raise x",
        "assert False",
        "await x",
        "global x",
        "global x, \\\n y; x",
        "nonlocal x",
        "exit()",
    ],
    *["import x.y", "import y as x", "from . import x", "from x import *", "from __future__ import x"],
    *["f(", ")", "f(a=1, ...)", "[...]", "'''", "x = \\", "\\", "f'{x}'", "lambda x: x", "x = TypeVar('x')"],
    *["# type: ignore", "x = []  # type: list[x]", "# mypy: strict", "#", "%time x", "\f", "\0", "\ufffc"],
]
MARGINS = st.sampled_from(["", "", "", "    ", "  ", "\t"])
PROMPTS = st.sampled_from(["", ">>> ", ">>> ", "... ", "...     ", "> ", "In [1]: "])
CONTENT = st.sampled_from(CODE) | st.sampled_from(CODE) | st.text(st.characters(codec="utf-8"), max_size=6)
LINES = st.tuples(MARGINS, PROMPTS, CONTENT) | st.tuples(MARGINS, st.sampled_from(MARKUP))
TEXTS = st.lists(LINES.map("".join), max_size=14).map("\n".join)
STATEMENTS = st.lists(st.tuples(MARGINS, CONTENT).map("".join), max_size=8).map("\n".join)


def read(name, text, isolated=False):
    source = decode_source(Path(name), text.encode())
    context = ExampleContext(isolated=isolated)
    if name.endswith(".py"):
        return source, python_examples(source, source.parse(), ModuleLocation("p.m", Path(), False), context)
    return source, build([document_unit(source)], HostModule(), context)[0]


def assert_sound(source, modules):
    for module in modules:
        with warnings.catch_warnings(action="ignore"):
            compile(module.text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        assert module.text.count("\n") == len(module.origins)
        assert ExampleModule.from_json(json.loads(json.dumps(module.to_json()))) == module
        for fault in module.broken:
            assert 0 < fault.column <= len(source.lines[fault.line - 1]) + 1


@given(TEXTS, st.sampled_from(["a.md", "a.rst"]), st.booleans())
def test_any_document_gives_modules_that_compile(text, name, isolated):
    assert_sound(*read(name, f"\n\n{text}", isolated))


@given(TEXTS)
def test_any_docstring_gives_modules_that_compile(text):
    assert_sound(*read("m.py", f"def f():\n    {text!r}\n"))


@given(st.lists(STATEMENTS, min_size=1, max_size=3))
def test_any_blocks_give_one_module_and_at_most_a_finding_each(blocks):
    source, modules = read("a.md", "".join(f"``````````python\n{code}\n``````````\n" for code in blocks))
    assert_sound(source, modules)
    assert sum(len(module.broken) for module in modules) <= len(blocks)


NOISE = st.text("aé宽😀 ", max_size=4)
USES = ["x = ('{}', {})", "print('{}', x, ..., {})", "x = x('{}', _, {})", "assert x('{}') == {}", "'{}'; {}"]
HOLDERS = {
    "fence": ("a.md", "```python\n{}\n```\n", ""),
    "quoted fence": ("a.md", "> ```python\n{}\n> ```\n", "> "),
    "fence in a list": ("a.md", "1. item\n\n   ```pycon\n{}\n   ```\n", "   >>> "),
    "admonition": ("a.md", "!!! tip\n\n    ```python\n{}\n    ```\n", "    "),
    "directive": ("a.rst", ".. code:: python\n\n{}\n", "\t"),
    "session": ("a.rst", "Prose\n\n{}\n", "  >>> "),
    "docstring": ("m.py", 'def é(): """Text \\N{{DASH}}\n\n{}\n"""\n'.replace("DASH", "EM DASH"), "\t>>> "),
    "escapes": ("m.py", '"""\n{}\n"""\n', ">>> '\\x41\\\\n\\u00e9'; "),
    "joined lines": ("m.py", '"""\n{}\n"""\n', ">>> 1; \\\n"),
    "attached": ("m.py", 'add_docstr(f, "é" + r"""\n{}\n""")\n', "    >>> '\\d'; "),
}


@given(
    st.sampled_from(list(HOLDERS.values())),
    st.lists(st.tuples(st.sampled_from(USES), NOISE), min_size=1, max_size=5),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_position_in_the_module_is_the_same_character_in_the_file(holder, uses, newline):
    name, frame, prefix = holder
    code = "\n".join(prefix + use.format(noise, f"mark{at}") for at, (use, noise) in enumerate(uses))
    source, [module] = read(name, frame.format(code).replace("\n", newline))
    shown = []
    for number, text in enumerate(module.text.split("\n"), 1):
        for found in re.finditer(r"(?<!import )mark\d", text):
            line, column = module.position(number, found.start() + 1)
            shown.append(source.lines[line - 1][column - 1 :][:5])
    assert shown == [f"mark{at}" for at in range(len(uses))]
