"""Statements' hashes: the same under every Python."""

import ast
import json
import subprocess
import sys

import pytest

from tests.conftest import interpreter
from typewright.checks.gate import definitions, statements
from typewright.checks.gate.reading import outline_of, query_at, read_fingerprints, read_outline
from typewright.checks.gate.similarity import sketch
from typewright.workspace.source import read_source, split_lines
from typewright.workspace.workspace import open_workspace

CODE = '''\
"""A docstring with code:

def fake():
    return (
"""
import os, sys as system
text = f"{os.sep!r:>{3}} and {{}}" "more" f'{system.argv=}' + u"é#(" + 'it\\'s'
@decorate(1,
2)
@other
class Box(Base, metaclass=Meta):
    size: int = 1; limit = 0xFF
# a comment at the margin, with a quote '
    async def open(self, a, /, b=2.5, *rest, c: "int" = ..., **more) -> None:
        async with self.open() as lid, other:
            del (a, b), rest[1:2, ::3]
        try:
            total = a + \\
b
        except (OSError, ValueError) as error:
            raise Box from error
        else:
            pass
        finally:
            return [x async for x in lid if (y := x)]

    def close(self): return lambda k=b"", *a: {**k, 1: {2}}
match text:
    case [1, *tail] | {"k": Box(size=tail)} if tail:
        case = 1
    case _:
        for x in text:
            if x:
                continue
            elif not x: break
            else:
                print(x, end="")
        else:
            assert -1j, None
'''
LINES = split_lines(CODE)


def queries(numbers):
    return [query_at(LINES, number, 1, "misc", 'About "text"') for number in numbers]


def every_column():
    places = [(number, column) for number, line in enumerate(LINES, 1) for column in range(1, len(line))]
    return [query_at(LINES, *place, "arg-type", "", (place[0], place[1] + 1)) for place in places]


def test_hashes_are_pinned_as_baselines_hold_them():
    marks = statements.fingerprints(ast.parse(CODE), queries([7, 14, 16, 29]))
    assert [mark[1:3] for mark in marks] == [
        ("<module>", "2f07a6bfaf"),
        ("Box.open", "51041b62d6"),
        ("Box.open", "313fd49ffd"),
        ("<module>", "2faad754ad"),
    ]


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_every_python_gives_the_same_hashes(version, tmp_path):
    asked = queries(range(1, len(LINES) + 1)) + every_column()
    (tmp_path / "request.json").write_text(json.dumps([CODE, asked]))
    command = [interpreter(version), "-I", statements.__file__, tmp_path / "request.json"]
    theirs = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    assert theirs.strip() == json.dumps(statements.fingerprints(ast.parse(CODE), asked))

    (tmp_path / "request.json").write_text(json.dumps(CODE))
    command[2] = definitions.__file__
    theirs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    ours = {name: sketch(each().features) for name, each in outline_of(ast.parse(CODE)).items()}
    assert {name: sketch(features) for name, (features, *_) in theirs.items()} == ours


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="our own Python reads this syntax")
def test_syntax_newer_than_ours_is_read_by_the_projects_python(project):
    project.write({"m.py": "def first[T](items: list[T]) -> T:\n    return items\n"})
    workspace = open_workspace(python=interpreter("3.13"))
    source = read_source(project.root / "m.py")
    (mark,) = read_fingerprints(workspace, source, [query_at(source.lines, 2, 12, "misc", "")])
    assert mark.scope == "first"
    assert "items" in read_outline(workspace, source.path)["first"]().bound
