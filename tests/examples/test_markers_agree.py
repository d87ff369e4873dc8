"""On any example, ``--add-ignores``, ``--warn-unused-ignores`` and ``--no-ignores`` agree."""

import json
import shutil
import textwrap
from collections import Counter

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from typewright import check_examples

EXPRESSIONS = [
    *["len(3)", "len('a')", "1 + 'é'", "'#'.missing", "undefined", "x.real.y", "len(1, 2) + len(3)"],
    *[
        "len(\n    3,\n)",
        "[\n    len(1),\n    '' + 1]",
        "len(3) + \\\n    'a'",
        "len('''a\nb''', 1)",
        "f'{len(3)}'",
    ],
]
STATEMENTS = [
    *["{}", "x = {}", "x.y = {}", "x: str = {}", "x += {}", "a, b = {}", "x = y = {}; z = 1", "del x[{}]"],
    *[
        "x = {}  # type: str",
        "x = {}  # a remark",
        "{}  # doctest: +SKIP",
        "assert {}",
        "raise {}",
        "await {}",
    ],
    *["return {}", "yield {}", "if {}:\n    pass", "if {}:", "while {}:\n    # to do", "for x in {}: pass"],
    *["with {} as x:\n    x", "@{}\ndef f(): ...", "def f(x={}) -> int:\n    return ''", "class A({}): ..."],
    *[
        "import absent",
        "from os import (\n    absent,\n    other)",
        "x = = {}",
        "print({}, ...)",
        "(x := {})",
    ],
]
BLOCKS = st.lists(
    st.builds(str.format, st.sampled_from(STATEMENTS), st.sampled_from(EXPRESSIONS)), min_size=1, max_size=3
)


def prompted(block):
    return "\n".join(">>> " + statement.replace("\n", "\n... ") for statement in block)


def cell(block):
    return {"cell_type": "code", "source": "\n".join(block)}


WRITERS = {
    "md": lambda blocks: "".join("```python\n" + "\n".join(block) + "\n```\n" for block in blocks),
    "rst": lambda blocks: "".join(
        ".. code:: python\n\n" + textwrap.indent("\n".join(block), "   ") + "\n\n" for block in blocks
    ),
    "py": lambda blocks: 'r"""\n' + "\n\nThen:\n\n".join(map(prompted, blocks)) + '\n"""\n',
    "ipynb": lambda blocks: json.dumps({"cells": list(map(cell, blocks))}),
}
FILES = st.tuples(st.sampled_from(list(WRITERS)), st.lists(BLOCKS, min_size=1, max_size=2))


def errors(report):
    found = (each for each in report.findings if each.severity == "error")
    return Counter((each.path, each.line, each.code, each.message) for each in found)


# A run of the checker is costly, so each takes many files, and a failure names its file instead of shrinking.
@settings(
    max_examples=settings().max_examples // 20,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(files=st.lists(FILES, min_size=120, max_size=120))
def test_the_three_flags_agree(project, files):
    shutil.rmtree("docs", ignore_errors=True)
    project.write({f"docs/d{n}.{kind}": WRITERS[kind](blocks) for n, (kind, blocks) in enumerate(files)})
    before = errors(check_examples())
    assert errors(check_examples(add_ignores=True)) == {}
    assert errors(check_examples(warn_unused_ignores=True)) == {}
    assert errors(check_examples(no_ignores=True)) == before
