"""Files that are clean under the real ``ruff format`` and isort rules stay clean, whatever we add."""

import os
import random

import pytest

from tests.render.helpers import Bench, choices, formatting_faults, run_module
from typewright import types
from typewright.annotator.model.plan import (
    Edits,
    GenericClass,
    Key,
    Method,
    NewAlias,
    NewProtocol,
    NewTypedDict,
    NewTypeVariable,
    slots_of,
)
from typewright.annotator.render.equivalence import require_equivalent
from typewright.types import Named, Parameters, TypeVariable

FILES = 400 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 40
CLASSES = [
    *(types.INT, types.STR, types.ANY, types.DICT, types.SEQUENCE, types.CALLABLE, types.special("Never")),
    *(Named("decimal", "Decimal"), Named("os", "PathLike"), Named("numpy", "ndarray")),
    *(Named("pkg.kinds", name) for name in ("Pin", "URL", "AVeryLongNameForAnOrdinaryClass")),
]
IMPORTS = [
    "import os",
    "import sys  # for the path",
    "import numpy as np",
    "# why this is here\nimport zlib",
    "from __future__ import division",
    "from typing import Optional",
    "from typing import cast as as_type",
    "from typing import (\n    IO,  # for files\n    Union,\n)",
    "from typing import TYPE_CHECKING\n",
    "from collections import deque",
    "from pkg.kinds import Other",
    "from .kinds import helper",
    "from yaml import load",
]
GUARDS = ["import abc", "from pkg.kinds import Zed", "from decimal import Context\nimport yaml", "Size = int"]
HEADS = ["", "", '"""Words."""\n', "# Copyright.\n\n", '#!/usr/bin/env python\n"""Words."""\n']
DEFAULTS = [
    "None",
    "1",
    '"some words"',
    "(1, 2, 3)",
    "[100, 200]",
    "dict(size=10, step=2)",
    '{"key": 1}',
    "(1,)",
]
OPTIONS = [
    "",
    "[tool.typewright]\nguard-imports = true",
    '[tool.ruff.format]\nquote-style = "single"\nindent-style = "tab"',
    "[tool.ruff.lint.isort]\nforce-single-line = true\nlines-after-imports = 2",
    "[tool.ruff.lint.isort]\nforce-sort-within-sections = true\ncombine-as-imports = true",
]


def some_type(dice, depth=2):
    def several(least, most):
        return [some_type(dice, depth - 1) for _ in range(dice.randint(least, most))]

    match dice.randrange(8) if depth else None:
        case 0:
            return choices(*(word(dice) for _ in range(dice.randint(1, 7))))
        case 1 | 2:
            return types.union([*several(1, 3), types.NONE])
        case 3:
            return types.TUPLE.of(*several(1, 3))
        case 4:
            return types.CALLABLE.of(Parameters(tuple(several(0, 3))), *several(1, 1))
    return dice.choice(CLASSES)


def word(dice):
    return "x" + "".join(dice.choices("abc_", k=dice.randint(2, 14)))


def some_function(dice, indent):
    names = [f"{word(dice)}{at}" for at in range(dice.randint(0, 4))]
    optional = dice.randint(0, len(names))
    entries = [*names[:optional], *(f"{name}={dice.choice(DEFAULTS)}" for name in names[optional:])]
    entries += dice.choice([[], [], ["*rest"], ["**more"], ["*", "only=1"]])
    comma = dice.choice([", ", ", ", ", ", ",  # why\n"])
    inside = comma.join(entries) + dice.choice(["", "", ","]) * bool(entries)
    tail = dice.choice(
        ["", "", "", "  # a remark", "  # a remark that takes up much of its line", "  # noqa: N802"]
    )
    return (
        f"{indent}{dice.choice(['', 'async '])}def {word(dice)}({inside}):{tail}\n{indent}    return 'text'\n"
    )


def some_module(dice):
    imports = dice.sample(IMPORTS, dice.choice([0, 1, 2, 5]))
    imports.sort(key=lambda line: "__future__" not in line)
    text = dice.choice(HEADS) + "".join(f"{line}\n" for line in imports)
    if "TYPE_CHECKING" in text and dice.random() < 0.8:
        text += "if TYPE_CHECKING:\n" + "".join(f"    {line}\n" for line in dice.choice(GUARDS).splitlines())
    text += dice.choice(["", "LIMIT = 3\n", "\n\n# About it.\nLIMIT = 3\n", "\n# About it.\n"])
    return f"{text}{some_function(dice, '')}{some_function(dice, '')}class C:\n{some_function(dice, '    ')}"


def some_edits(dice, module):
    slots = [slot for function in module.functions for slot in slots_of(function)]
    depth = dice.randint(0, 2)
    edits = Edits({slot: some_type(dice, depth) for slot in dice.sample(slots, dice.randint(1, len(slots)))})
    for name in dice.sample(["_T", "_P", "_Options", "_Headers"], dice.choice([0, 0, 1, 3])):
        keys = tuple(
            Key(word(dice) + "-" * (name == "_Headers"), some_type(dice), dice.random() < 0.3) for _ in "ab"
        )
        variable = NewTypeVariable(name, name == "_P", some_type(dice) if name == "_T" else None)
        edits.declarations.append(variable if len(name) == 2 else NewTypedDict(name, keys))
    if dice.random() < 0.3:
        edits.declarations.append(NewAlias("_Alias", some_type(dice)))
    if dice.random() < 0.3:
        method = Method("emit", (some_type(dice),), (), some_type(dice))
        edits.declarations.append(NewProtocol("_Sink", (Key("name", types.STR),), (method,)))
    if dice.random() < 0.3:
        edits.declarations.append(NewTypeVariable("_V", is_for_class=True))
        edits.generic_classes.append(GenericClass(module.classes[0], (TypeVariable(module.name, "_V"),), ()))
    return edits


@pytest.mark.parametrize("options", OPTIONS)
def test_clean_files_stay_clean(project, options):
    dice = random.Random(options)
    kinds = "class Pin: ...\nclass URL: ...\nclass AVeryLongNameForAnOrdinaryClass: ...\n"
    project.write({"pkg/__init__.py": "", "pkg/kinds.py": kinds})
    project.write({"pyproject.toml": f"[tool.ruff]\nline-length = {dice.randint(60, 90)}\n{options}"})
    project.write({f"pkg/m{number}.py": some_module(dice) for number in range(FILES)})
    for step in (["format"], ["check", "--select=I", "--fix"], ["format"]):
        run_module(project.root, "ruff", *step, "--no-cache")
    assert formatting_faults(project.root) == ""

    bench = Bench(project.root)
    for module in (module for module in bench.index.modules if module.functions):
        rendered = bench.renderer.render(module, some_edits(dice, module))
        assert rendered.is_changed and not rendered.skipped
        require_equivalent(module, rendered.source)
        module.path.write_bytes(rendered.source.data)
    assert formatting_faults(project.root) == ""
