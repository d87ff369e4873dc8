"""Seeded random edits to a real module: harmless ones always pass, and a new error always fails.

Each seed edits its own copy of the module, so that one run of the checker judges them all.
"""

import ast
import copy
import os
import random
import re
import subprocess
import sys

import pytest

from benchmarks.downloads import sources
from tests.gate.helpers import places
from typewright import run_gate

SEEDS = range(40 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 4)
MARK = "'planted'"
# Recorded with the module: the errors that the new ones are made to resemble.
KNOWN = """
def spare(first: int, second: int) -> None:
    len(first)
    print(second)

def doomed(count: int) -> str:
    return None

def model(text: str) -> int:
    return text

def standing(count: int) -> str:
    return str(count * 2)
"""


class Module:
    def __init__(self, text, error_lines, seed):
        self.tree, self.random, self.name = ast.parse(text), random.Random(seed), None
        self.has_error = lambda node: any(
            getattr(node, "lineno", 0) <= line <= getattr(node, "end_lineno", 0) for line in error_lines
        )

    def pick(self, kind, within=None):
        nodes = [it for it in ast.walk(within or self.tree) if isinstance(it, kind) and self.has_error(it)]
        return self.random.choice(nodes) if nodes else None

    def function(self, name):
        return next(node for node in self.tree.body if getattr(node, "name", "") == name)


def shift(module):
    module.pick(ast.FunctionDef).body.insert(0, ast.Pass())


def rename_variable(module):
    function = module.pick(ast.FunctionDef)
    names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
    taken = {getattr(node, "arg", None) or getattr(node, "name", None) for node in ast.walk(function)}
    taken |= {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
    local = {node.id for node in names if isinstance(node.ctx, ast.Store)} - taken
    if wanted := sorted(local.intersection(node.id for node in names if module.has_error(node))):
        old = module.random.choice(wanted)
        for node in names:
            node.id += "_2" * (node.id == old)


def rename_function(module):
    functions = [it for it in module.tree.body if isinstance(it, ast.FunctionDef) and module.has_error(it)]
    # Not one of ours: they are so short that, once wrapped as well, they are no longer the same function.
    function = module.random.choice([it for it in functions if f"def {it.name}(" not in KNOWN])
    old, function.name = function.name, f"{function.name}_2"
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Name) and node.id == old:
            node.id = function.name


def move_function(module):
    body = module.tree.body
    neighbours = [
        at for at in range(len(body) - 1) if all(isinstance(it, ast.FunctionDef) for it in body[at : at + 2])
    ]
    at = module.random.choice(neighbours)
    body[at : at + 2] = body[at + 1], body[at]


def move_file(module):
    module.name = "moved"


def wrap(module):
    statement = module.pick((ast.Return, ast.Expr))
    gives_none = re.search(r"\.(append|extend|insert)\(", ast.unparse(statement))  # using that is an error
    if isinstance(statement.value, ast.Call | ast.BinOp | ast.Attribute | ast.Subscript) and not gives_none:
        form = module.random.choice(["repr(X)", "X or None", "[X, 1]", "X if id(0) else None"])
        inside = statement.value

        class Fill(ast.NodeTransformer):
            def visit_Name(self, node):
                return inside if node.id == "X" else node

        statement.value = Fill().visit(ast.parse(form, mode="eval").body)


def plant(body, at, statement):
    """A string marks the place, since comments would not survive."""
    body[at:at] = [*ast.parse(MARK).body, *ast.parse(statement).body]


def unrelated_error(module):
    plant(module.pick(ast.FunctionDef).body, 0, "len(404)")


def copied_error(module):
    twin = copy.deepcopy(module.function("model"))
    twin.name = "twin"
    module.tree.body.append(twin)
    plant(twin.body, 0, ast.unparse(twin.body.pop()))


def error_of_a_deleted_function(module):
    module.tree.body.remove(module.function("doomed"))
    plant(module.function("standing").body, 0, "if count: return None")


def error_on_another_variable(module):
    body = module.function("spare").body
    body[0] = ast.parse("print(first)").body[0]
    plant(body, 1, "len(second)")


HARMLESS = [shift, rename_variable, rename_variable, rename_function, move_function, move_file, wrap, wrap]
HARMFUL = [unrelated_error, copied_error, error_of_a_deleted_function, error_on_another_variable]


@pytest.mark.parametrize("checker", ["mypy", "ty"])
def test_harmless_edits_pass_and_new_errors_fail(project, checker):
    text = (sources("tabulate==0.8.9:tabulate") / "tabulate.py").read_text("utf-8") + KNOWN
    project.write({f"copy{seed}/original.py": text for seed in SEEDS})
    project.write({f"copy{seed}/__init__.py": "" for seed in SEEDS})
    project.write({"mypy.ini": "[mypy]\ncheck_untyped_defs = True"})
    lines = {line for path, line in places(run_gate(checker=checker)) if path == "copy0/original.py"}
    assert len(lines) >= 10
    run_gate(checker=checker, update_baseline=True)

    def edit(*, adds_error):
        for seed in SEEDS:
            module = Module(text, lines, seed + len(SEEDS) * adds_error)
            if adds_error:
                HARMFUL[seed % len(HARMFUL)](module)
            for harmless in module.random.choices(HARMLESS, k=12):
                harmless(module)
            for old in project.root.glob(f"copy{seed}/[a-z]*.py"):
                old.unlink()
            project.write({f"copy{seed}/{module.name or 'original'}.py": ast.unparse(module.tree)})
        reformat = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", "--line-length=60"]
        subprocess.run(reformat, check=True, capture_output=True)
        return run_gate(checker=checker)

    report = edit(adds_error=False)
    assert (report.findings, report.summary["moved"] > len(SEEDS)) == ((), True)

    found = places(edit(adds_error=True))
    assert [path.partition("/")[0] for path, _ in found] == sorted(f"copy{seed}" for seed in SEEDS)
    for path, line in found:
        assert "planted" in "".join(project.read(path).splitlines()[line - 3 : line - 1])
