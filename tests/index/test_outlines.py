"""A module that is read without its bodies, from an earlier run's notes, is the same as one read whole."""

import argparse
import ast
import asyncio.base_events
from pathlib import Path

import pytest

from typewright.index.index import build_index
from typewright.index.outlines import read_outline
from typewright.index.scopes import read_module
from typewright.workspace.cache import Cache
from typewright.workspace.notes import Notes
from typewright.workspace.source import read_source
from typewright.workspace.workspace import open_workspace

AWKWARD = '''
count = 0
async def stream(größe):
    """Words."""
    total = "é" + größe
    async for item in total:
        yield item  # a comment
def outer(a):
    first = 1
    second = (first,
2)
    import os
    def inner(b):
        nonlocal first
        first = b
        return """
not indented
"""
    third = inner(a); fourth = os
    return third, \\
        fourth
def rebound():
    thing = 1
    def thing(): ...
    return thing
def counts():
    global count
    count += 1
    return count;
class Tabs:
\tdef method(self):
\t\tself.size = 1
\t\treturn self.size
\tdef short(self): return 1
def last():
    a = 1
    return a'''


def facts(module):
    functions = [
        (f.qualname, f.docstring, f.code_lines, {n: len(b) for n, b in f.bindings.items()}, {*f.body.loads})
        for f in module.functions
    ]
    names = {name: len(bound) for name, bound in module.bindings.items()}
    imports = [each.name for each in module.imports]
    return functions, names, imports, ast.dump(module.node, include_attributes=True)


@pytest.mark.parametrize(
    "data",
    [
        AWKWARD.encode(),
        AWKWARD.replace("\n", "\r\n").encode("utf-8-sig"),
        f"# coding: latin-1{AWKWARD}\n".encode("latin-1"),
        Path(argparse.__file__).read_bytes(),
        Path(asyncio.base_events.__file__).read_bytes(),
    ],
    ids=["awkward", "crlf-bom", "latin-1", "argparse", "asyncio"],
)
def test_an_outline_grows_into_the_whole_module(project, data):
    path = project.write({"m.py": data}).root / "m.py"
    source, location = read_source(path), open_workspace([path]).layout.locate(path)
    first = Notes(Cache(project.root / "cache"))
    read_outline(source, location, first)
    first.save()

    outline = read_outline(source, location, Notes(Cache(project.root / "cache")))
    assert any("body" not in vars(function.node) for function in outline.functions)
    assert facts(outline) == facts(read_module(source, location))


def indexed(project):
    leaf = project.root / "pkg" / "leaf.py"
    index = build_index(open_workspace([leaf]), [leaf])
    scopes = [scope.qualname for scope, _ in index.mentions.of("needle")]
    index.notes.save()
    return scopes, facts(index.module("pkg.m0"))


def damage(project):
    notes = project.root / ".typewright_cache" / "values" / "notes"
    notes.write_bytes(notes.read_bytes().replace(b"[[2,", b"[[1,"))


def edit(project):
    project.write({"pkg/m0.py": "\n\ndef g():\n    x = 1\n    y = needle\n    return x, y\n"})


@pytest.mark.parametrize(("change", "mentions"), [(damage, []), (edit, ["g"])])
def test_notes_that_no_longer_hold_are_not_used(project, change, mentions):
    project.write({"pkg/__init__.py": "", "pkg/leaf.py": ""})
    project.write({f"pkg/m{n}.py": "def f():\n    x = 1\n    return x\n" for n in range(60)})
    assert indexed(project) == indexed(project)
    change(project)
    found = indexed(project)
    (project.root / ".typewright_cache" / "values" / "notes").unlink()
    assert found == indexed(project)
    assert found[0] == mentions
