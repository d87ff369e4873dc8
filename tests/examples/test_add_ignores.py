"""``--add-ignores`` inserts markers and changes no other byte, however the file was saved."""

import codecs
import doctest
import re
import runpy

import pytest

from tests.examples.marks import places
from typewright import check_examples
from typewright.checks.examples.extraction import Extractor
from typewright.checks.examples.ignores import add_ignores
from typewright.checks.examples.results import example_results
from typewright.report.errors import TypewrightError
from typewright.workspace.workspace import open_workspace

# Each «...» is what the command must insert.
MARKED = {
    "plain.py": r'''
def twice(n: int) -> int:
    r"""
    >>> twice("é")«  # type: ignore[arg-type]»  # doctest: +ELLIPSIS
    '...'
    >>> twice("a")  # type: ignore[misc«, arg-type»]
    'aa'
    >>> twice("#")«  # type: ignore[arg-type]  »# a remark
    '##'
    >>> twice(
    ...     "b",«  # type: ignore[arg-type]»
    ... )
    'bb'
    >>> twice("c") + \
    ...     "d"«  # type: ignore[arg-type, operator]»
    'ccd'
    >>> twice(QQQe
    ... QQQ)«  # type: ignore[arg-type]»
    'e\ne\n'
    """
    return n * 2
'''.replace("QQQ", "'''"),
    "strings.py": r'''
def one(): """>>> len(1)«  # type: ignore[arg-type]»"""
def two(): "A\n\n>>> len(2)«  # type: ignore[arg-type]»\n>>> len(\"a\", 3)«  # type: ignore[call-arg]»"
def three():
    """\
    >>> len(4) + \
len("a")«  # type: ignore[arg-type]»
    >>> 5 + "\t"«  # type: ignore[operator]»
    """
''',
    "tabs.py": 'def f():\n\t"""\n\t>>> if f():\n\t...\t\tlen(1)«  # type: ignore[arg-type]» \t\n\t"""',
    "page.md": "> 1. ```py\n>    len(1)«  # type: ignore[arg-type]»\n>    ```\n\n"
    "```py\nx = <a>«  # type: ignore[syntax]»\n```",
    "page.rst": ".. code:: python\n\n\tlen('é', 1)«  # type: ignore[call-arg]»  \n\f\n",
}
SAVED = {
    "lf": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
}


def versions():
    for name, text in MARKED.items():
        forms = dict(SAVED)
        if name.endswith(".py"):
            forms["latin"] = lambda text: f"# coding: latin-1\n{text}".encode("latin-1")
        else:
            forms["utf16le"] = lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le")
        for form, save in forms.items():
            yield f"{form}_{name}", save(re.sub("«.*?»", "", text)), save(re.sub("[«»]", "", text))


def test_markers_are_the_only_change_and_make_the_check_pass(project):
    project.write({name: before for name, before, _ in versions()})
    (project.root / "lf_plain.py").chmod(0o751)
    done = project.run("examples", "--add-ignores")
    assert done.returncode == 0, done.stdout
    assert f"Added {6 * 2 + 6 + 6 * (6 + 5 + 1)} markers." in done.stdout
    for name, _, after in versions():
        assert (project.root / name).read_bytes() == after, name
    assert (project.root / "lf_plain.py").stat().st_mode & 0o777 == 0o751
    again = check_examples(add_ignores=True)
    assert (again.findings, again.summary["markers_added"]) == ((), 0)
    twice = runpy.run_path("lf_plain.py")["twice"]
    test = doctest.DocTestParser().get_doctest(twice.__doc__, {"twice": twice}, "twice", None, 0)
    assert doctest.DocTestRunner().run(test) == (0, 6)


def test_markers_for_pyright_make_pyright_pass(project):
    project.write({"m.py": '""">>> len(1)"""\n'})
    assert check_examples(checker="pyright", add_ignores=True).exit_code == 0
    assert project.read("m.py") == '""">>> len(1)  # type: ignore[reportArgumentType]"""\n'


def test_what_cannot_be_marked_is_reported_and_left_alone(project):
    files = {"locked.py": '">>> len(1)"\n', "open.md": '```py\nx = """a\n```\n', "free.py": '">>> len(2)"\n'}
    project.write(files)
    (project.root / "locked.py").chmod(0o444)
    report = check_examples(add_ignores=True)
    assert sorted(places(report)) == [
        ("locked.py", 1, "arg-type"),
        ("locked.py", 1, "cannot-write"),
        ("open.md", 2, "syntax"),
    ]
    assert report.exit_code == 2
    assert [name for name in files if project.read(name) != files[name]] == ["free.py"]


def test_a_file_edited_during_the_run_is_left_alone(project):
    project.write({"free.py": '">>> len(2)"\n'})
    workspace = open_workspace()
    extractor = Extractor(workspace)
    results, _ = example_results(workspace, extractor.extract(project.root / "free.py").examples)
    project.write({"free.py": '# edited meanwhile\n">>> len(2)"\n'})
    with pytest.raises(TypewrightError, match="changed by something else"):
        add_ignores(results)
    assert project.read("free.py") == '# edited meanwhile\n">>> len(2)"\n'
