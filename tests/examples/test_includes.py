"""Includes show what Sphinx, MyST and MkDocs show, and one that shows nothing never passes."""

import sys

import pytest

from tests.examples.marks import places
from tests.examples.test_flags import git
from typewright import TypewrightError, check_examples, run_gate
from typewright.checks.examples.extraction import Extractor
from typewright.workspace.workspace import open_workspace

PART = """\
a = 1  # %% one
b = 2
# %% two --8<-- [ start : body ]
@overload
def f(x): ...
def f(x):
    return x
# %% "three"
if a:
    class C:
        def m(self): ...
"""


def rst(*options, name="literalinclude"):
    return "a.rst", f".. {name}:: ../part.py\n" + "".join(f"   {each}\n" for each in options)


def code(*options):
    return rst(":code: python", *options, name="include")


def fence(text):
    return "a.md", f"```python\n{text}\n```\n"


def extract(project, name, text):
    files = {"mkdocs.yml": "", "part.py": PART, f"docs/{name}": text}
    return Extractor(open_workspace([project.write(files).root])).extract(project.root / "docs" / name)


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        (rst(":pyobject: f"), [6, 7]),
        (rst(":pyobject: C.m"), [11]),
        (rst(":start-at: # %% one", ":end-before: # %%"), [1, 2]),
        (rst(":start-after: b = 2", ":end-before: # %%"), [3, 4, 5, 6, 7]),
        (rst(":start-at: @over", ":end-at: return", ":lines: 3-"), [6, 7]),
        (rst(":lines: -1,", "   6-7"), [1, 6, 7]),
        (("a.rst", ".. literalinclude::\n   ../part.py\n   :lines: 2\n"), [2]),
        (code(":start-line: 1", ":end-line: 3"), [2, 3]),
        (code(":start-line: -3"), [9, 10, 11]),
        (code(":start-after: one", ":end-before: # %%"), [2]),
        (code(":end-before: # %%"), [1]),
        (code(":end-line: 0"), []),
        (("a.md", '```{literalinclude} ../part.py\n:start-after: "# %% \\"three\\""\n```'), [9, 10, 11]),
        (("a.md", "```{include} ../part.py\n---\nliteral:\nend-before: 'b = '\n---\n```"), [1]),
        (fence('--8<-- "part.py:9"'), [9, 10, 11]),
        (fence('--8<-- "part.py::1,6:7"'), [1, 6, 7]),
        (fence('--8<-- "part.py:-4:-3"'), [9, 10]),
        (fence('--8<-- "part.py:body"'), [4, 5, 6, 7, 8, 9, 10, 11]),
        (fence("{!part.py!lines=1 6-7}"), [1, 6, 7]),
        (fence("{!+> part.py [ln:7.2-6.1] !}"), [6, 7]),
        (fence('{%\n  include "../part.py"\n  start="one\\n"\n  end=\'# %%\'\n%}'), [2]),
        (fence('{% include "../pa*.py" start="= " end="\\n" %}'), [1, 2]),
        (fence('{% include "../part.py" start="\\"three\\"" end="never" %}'), [9, 10, 11]),
        (("a.md", "<div markdown>\n{* ../part.py ln[2] *}\n</div>"), [2]),
    ],
)
def test_the_lines_that_are_shown(project, page, lines):
    found = extract(project, *page)
    origins = [anchors for each in found.examples if each.is_included for anchors in each.module.origins]
    assert (sorted({anchors[0][1] for anchors in origins if anchors}), found.passed_over) == (lines, [])
    assert [fault for each in found.examples for fault in each.module.broken] == []


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (rst(":pyobject: b"), "../part.py has no class or function `b`"),
        (rst(":start-at: if a", ":end-before: if a"), "has no 'if a' for `end-before`"),
        (rst(":lines: 40-"), "has no lines '40-'"),
        (rst(":lines: 1:3"), "has no lines '1:3'"),
        (code(":end-line: 2", ":start-after: two"), "has no 'two' for `start-after`"),
        (code(":end-line: x"), "has no line 'x'"),
        (
            ("a.rst", ".. include:: ../GONE.rst"),
            "GONE.rst does not exist. To skip it on purpose, put `.. type",
        ),
        (("a.mdx", '--8<-- "gone.md"'), "put `{/* typewright: skip */}` above"),
        (fence('--8<-- "part.py:gone"'), "has no section `gone`. To skip it on purpose, put `<!-- type"),
        (fence('--8<-- "https://example.invalid/a.py"'), "lies outside the project"),
        (fence('{% include "../part.py" start="gone" %}'), "has no 'gone' for `start`"),
        (fence('{% include "../*.py" exclude="../part.py" %}'), "does not exist"),
    ],
)
def test_a_part_that_is_not_there(project, page, cause):
    [failure] = extract(project, *page).passed_over
    assert (failure.note.severity, failure.note.code) == ("error", "unreadable")
    assert cause in failure.note.message


@pytest.mark.parametrize(
    "page",
    [
        ("a.rst", "Write this::\n\n    .. literalinclude:: gone.py\n"),
        ("a.rst", "Example::\n\n    .. doctest::\n\n       >>> len(1)\n"),
        ("a.rst", ".. parsed-literal::\n\n    .. code-block:: python\n\n       len(1)\n"),
        ("a.rst", "In Markdown::\n\n    ```python\n    len(1)\n    ```\n"),
        ("a.rst", 'In MkDocs::\n\n    --8<-- "gone.py"\n'),
        ("a.rst", ".. include:: {{module}}.examples\n"),
        ("a.md", '````\n```python\n--8<-- "gone.py"\n>>> len(1)\n```\n````\n'),
        ("a.md", "Write:\n\n    ```{literalinclude} gone.py\n    ```\n"),
        ("a.md", "<!-- typewright: skip -->\n--8<--\ngone.md\ngone.py\n--8<--\n"),
        ("a.py", '"""\nPut this in your manual::\n\n    .. literalinclude:: gone.py\n"""'),
        fence(';--8<-- "gone.py"'),
        rst(":diff: old.py"),
    ],
)
def test_markup_that_is_only_shown_is_no_example(project, page):
    found = extract(project, *page)
    assert (found.examples, [each for each in found.passed_over if each.is_failure]) == ([], [])


def test_a_tag_in_a_string_is_no_include(project):
    found = extract(project, *fence('page = """\n{% include "base.html" %}\n"""'))
    assert ([each.module.broken for each in found.examples], found.passed_over) == ([()], [])


def test_included_text_is_checked_where_it_is_shown_and_gives_its_names(project):
    readme = (
        "```python\nlen(1)\n```\n<!-- go -->\n```python\nsize = len(2)\n```\n```{include} docs/a.md\n```\n"
    )
    page = "```{include} ../README.md\n:start-after: <!-- go -->\n```\n```python\nsize.upper()\n```\n"
    project.write({"pyproject.toml": "", "README.md": readme, "docs/a.md": page})
    shown = [("README.md", 6, "arg-type"), ("docs/a.md", 5, "attr-defined")]
    assert places(check_examples("docs")) == shown
    assert places(check_examples()) == [("README.md", 2, "arg-type"), *shown]


def test_no_flag_or_baseline_passes_a_missing_include(project):
    page = "```py\n{!absent.py!}\n```\n```py\n{!../secret.py!}\n```\n```py\n{!link.py!}\n```\n>>> len(1)\n"
    settings = '[tool.typewright]\ndisable-codes = ["unreadable"]\n'
    docstring = 'def f():\n    """.. literalinclude:: absent.py"""\n'
    project.write({"pyproject.toml": settings, "../secret.py": "len(1)\n", "a.md": page, "m.py": docstring})
    (project.root / "link.py").symlink_to("../secret.py")
    report = check_examples("a.md", add_ignores=True)
    assert (report.exit_code, places(report)) == (2, [("a.md", line, "unreadable") for line in (2, 5, 8)])
    assert ["outside the project" in each.message for each in report.findings] == [False, True, True]
    assert "3 blocks could not be checked." in report.summary_text
    assert check_examples("m.f").exit_code == 2
    with pytest.raises(TypewrightError, match=r"absent\.py does not exist"):
        run_gate(examples=True, update_baseline=True)


def test_since_notices_an_included_file_that_was_renamed(project):
    project.write({"a.rst": ".. literalinclude:: part.py\n", "part.py": "1\n", "b.rst": ".. include:: old\n"})
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    git("mv", "part.py", "new.py")
    assert places(check_examples(since="HEAD")) == [("a.rst", 1, "unreadable")]


@pytest.mark.parametrize(
    ("version", "statements"),
    [
        ((3, 12), ["@final\nclass A[T]: ...", "type B = int", 'f"{dict(a=1)["a"]}"']),
        ((3, 13), ["def f[T: list[int] = int](): ..."]),
        ((3, 14), ['x = t"a"']),
    ],
)
def test_syntax_that_is_too_new_fails_until_it_is_skipped(project, version, statements):
    if sys.version_info >= version:
        pytest.skip("this Python reads it")
    for number, text in enumerate(statements):
        project.write({f"{number}.md": f"```python\n{text}\n```\n"})
        project.write({f"{number}-rest.md": f"```python\n1\n# type: ignore\n{text}\n```\n"})
        project.write({f"{number}-skip.md": f"<!-- typewright: skip -->\n```python\n{text}\n```\n"})
        project.write(
            {f"{number}.py": f"1\n{text}\n", f"{number}.rst": f".. literalinclude:: {number}.py\n  :lines: 1"}
        )
    report = check_examples(add_ignores=True, warn_unused_ignores=True)
    assert places(report) == [(f"{number}.md", 2, "unreadable") for number in range(len(statements))]
    assert all("Python {}.{} or later".format(*version) in each.message for each in report.findings)
    assert (report.exit_code, report.summary["errors"]) == (2, 0)
    assert report.summary["blocks_passed_over"]["newer_syntax"] == len(statements)


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="this Python reads it")
def test_a_block_with_no_language_may_be_too_new_as_well(project):
    project.write({"shop/__init__.py": "", "a.md": '```\nx = shop.f(t"a")\n```\n```\ny = other(t"a")\n```\n'})
    assert places(check_examples()) == [("a.md", 2, "unreadable")]
