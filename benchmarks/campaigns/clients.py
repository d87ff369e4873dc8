"""The code of a library's users, which no annotator sees: real packages, and the hidden tests."""

from __future__ import annotations

import ast
import builtins
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.campaigns.releases import Campaign
from benchmarks.downloads import cached, pip
from benchmarks.typetext import last_name, parse

WRONG_CLASS = "_Wrong"
_WRONG_NAME = "_wrong_"
# Calls that are not the library's, or whose arguments mypy reads as declarations.
_UNTOUCHED = {*dir(builtins), "TypeVar", "NewType", "NamedTuple", "namedtuple", "cast", "Enum", "ParamSpec"}


def client_files(campaign: Campaign) -> Path:
    """``real/`` has the files that import the library, and ``misused/`` the same with wrong arguments."""

    def build(home: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--no-deps", "--no-compile", "--target", scratch]
            pip(Path(sys.executable), "install", *options, *campaign.clients)
            (hidden := Path(scratch, "hidden_tests")).mkdir()
            for path in campaign.hidden_tests():
                shutil.copy(campaign.original() / path, hidden / "_".join(path.parts[1:]))
            for path in Path(scratch).rglob("*.py"):
                name = path.relative_to(scratch)
                tree = parse(path) if {"bin", "tests", "test"}.isdisjoint(name.parts) else None
                if tree and _imports(tree, Path(campaign.package).name):
                    for folder, content in (("real", path.read_bytes()), ("misused", _misused(tree))):
                        (home / folder / name).parent.mkdir(parents=True, exist_ok=True)
                        (home / folder / name).write_bytes(content)

    return cached(f"clients-{campaign.release}-{'+'.join(campaign.clients)}", build)


def lines_meant_to_fail(path: Path) -> set[int]:
    """The lines that expect an exception."""
    lines: set[int] = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.With | ast.Call):
            calls = [item.context_expr for item in node.items] if isinstance(node, ast.With) else [node]
            if any(isinstance(call, ast.Call) and "aises" in last_name(call) for call in calls):
                lines.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return lines


def _imports(tree: ast.Module, package: str) -> bool:
    nodes = list(ast.walk(tree))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return any(name.partition(".")[0] == package for name in names)


def _misused(tree: ast.Module) -> bytes:
    """The module with one argument of each call replaced by a value that no signature means to accept."""
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call):
            continue
        if getattr(call.func, "id", getattr(call.func, "attr", "")) in _UNTOUCHED:
            continue
        arguments = [each for each in call.args if not isinstance(each, ast.Starred)]
        arguments += [each.value for each in call.keywords if each.arg]
        # An argument with a call inside stays, so that the inner call is tried too.
        plain = [each for each in arguments if not any(isinstance(n, ast.Call) for n in ast.walk(each))]
        if plain:
            chosen, wrong = plain[call.lineno % len(plain)], ast.Name(_WRONG_NAME)
            call.args = [wrong if each is chosen else each for each in call.args]
            for keyword in call.keywords:
                keyword.value = wrong if keyword.value is chosen else keyword.value
    futures = (n + 1 for n, each in enumerate(tree.body) if getattr(each, "module", "") == "__future__")
    start = max(futures, default=0)
    tree.body[start:start] = ast.parse(f"class {WRONG_CLASS}: ...\n{_WRONG_NAME}: {WRONG_CLASS}\n").body
    return ast.unparse(tree).encode()
