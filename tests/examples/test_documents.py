"""Manuals: every place where examples live, what a fragment may leave out, and what is passed over."""

import contextlib
import json

import pytest

from tests.conftest import Project
from tests.examples.documents import DOCUMENTS, SHOP
from tests.examples.marks import expected, places
from tests.examples.test_flags import git
from typewright import check_examples, run_gate


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("documents")).write(SHOP | DOCUMENTS).root


@pytest.fixture(scope="module")
def by_mypy(root):
    with contextlib.chdir(root):
        return check_examples()


def errors(report, name):
    return {
        (each.line, each.code) for each in report.findings if (each.path, each.severity) == (name, "error")
    }


@pytest.mark.parametrize("name", DOCUMENTS)
def test_mypy_reports_exactly_the_mistakes(name, root, by_mypy):
    assert errors(by_mypy, name) == expected(root / name)


@pytest.mark.parametrize("checker", ["pyright", "pyrefly", "ty"])
def test_the_other_checkers_report_the_same_lines(root, checker):
    with contextlib.chdir(root):
        report = check_examples(checker=checker)
    found = {(name, line) for name in DOCUMENTS for line, _ in errors(report, name)}
    assert found == {(name, line) for name in DOCUMENTS for line, _ in expected(root / name)}


def test_one_warning_lists_a_documents_undefined_names(by_mypy):
    [warning] = [each for each in by_mypy.findings if (each.path, each.severity) == ("names.md", "warning")]
    assert (warning.line, warning.column, warning.code) == (2, 12, "undefined-names")
    assert warning.message.endswith(": amount, tests, one, other, Base, Item, module myapp")


@pytest.mark.parametrize(
    ("setting", "wanted"),
    [
        ('undefined-names = "error"', [("a.md", 1, "name-defined"), ("m.py", 1, "name-defined")]),
        ('undefined-names = "warning"', [("a.md", 1, "undefined-names"), ("m.py", 1, "undefined-names")]),
        ('undefined-names = "ignore"', []),
        ('disable-codes = ["name-defined"]', []),
    ],
)
def test_settings_override_both_defaults_and_a_marker_stays_used(project, setting, wanted):
    page = ">>> one\n>>> two  # type: ignore[name-defined]\n"
    project.write({"pyproject.toml": f"[tool.typewright]\n{setting}\n", "a.md": page, "m.py": '">>> one"'})
    assert places(check_examples(warn_unused_ignores=True)) == wanted


def test_disabled_codes_still_count_outside_examples(project):
    settings = '[tool.typewright]\ndisable-codes = ["arg-type"]\n'
    project.write(
        {"pyproject.toml": settings, "m.py": '">>> len(1)"\nlen(2)\n', "a.md": ">>> len(1, 2).real.x"}
    )
    assert [(path, line) for path, line, code in places(run_gate(examples=True)) if code == "arg-type"] == [
        ("m.py", 2)
    ]


def test_a_package_that_the_checker_cannot_find_is_no_placeholder(project):
    project.write({"python/shop/__init__.py": "", "a.md": ">>> import shop\n"})
    assert places(check_examples()) == [("a.md", 1, "import-not-found")]


def test_what_is_passed_over_is_counted_and_listed(project):
    blocks = {
        "```sh\nls\n```": "in another language",
        "```\n$ ls\n```": "unlabelled and not Python",
        "```\nlen(1)\n```": "unlabelled and without the project's names",
        "<!--\n```py\nlen(1)\n```\n-->": "commented out",
        "```py\n# type: ignore\nlen(1)\n```": "skipped by a marker",
        "```py\n{!old/gone.py!}\n```": "included from an excluded file",
        "```py\n{!old/generated.py!}\n```": "included from an excluded file",
    }
    project.write({**SHOP, "a.md": "\n\n".join([*blocks, ">>> 1"])})
    done = project.run("examples", "a.md", "-v")
    assert done.returncode == 0
    assert "1 block checked, 7 passed over (-v lists them): 2 included from an excluded" in done.stdout
    listed = [line for line in done.stderr.splitlines() if "Not checked" in line]
    assert [line.partition("Not checked: ")[2] for line in listed] == [
        f"{why} [passed-over]" for why in blocks.values()
    ]
    assert "a.md:2:1: note:" in listed[0]


def notebook(*cells, language="python", indent=1):
    made = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(keepends=True)}
        if isinstance(cell, str)
        else cell
        for cell in cells
    ]
    return json.dumps({"cells": made, "metadata": {"kernelspec": {"language": language}}}, indent=indent)


CELLS = (
    {"cell_type": "markdown", "source": "```python\nlen(1)\n```"},
    "%matplotlib inline\nsize = 4 / 2\ndisplay('é😀', len(size))",
    {"cell_type": "code", "source": "len(2)  # type: ignore[arg-type]\r\nlen(3)\r\n"},
    {"cell_type": "code", "source": "len(4)", "outputs": [{"output_type": "error"}]},
    "%%bash\nls -l /",
    "",
)


def test_a_notebook_is_located_by_cell_and_can_be_marked(project):
    files = {"a.ipynb": notebook(*CELLS), "b.ipynb": notebook(*CELLS, indent=None).replace("/", "\\/")}
    project.write({**files, "r.ipynb": notebook("len(1)", language="R"), "empty.ipynb": ""})
    report = check_examples()
    cells = ["cell 1, line 2", "cell 2, line 3", "cell 3, line 2"]
    assert [each.message.partition(":")[0] for each in report.findings] == cells * 2
    shown = [files[each.path].split("\n")[each.line - 1][each.column - 5 :][:6] for each in report.findings]
    assert shown == ["len(1)", "len(si", "len(3)"] * 2
    assert report.summary["blocks_passed_over"] == {"other_language": 3}
    assert check_examples(add_ignores=True).summary["markers_added"] == 6
    assert check_examples(warn_unused_ignores=True).findings == ()
    for name, text in files.items():
        assert project.read(name).count("  # type: ignore[arg-type]") == 4
        assert project.read(name).replace("  # type: ignore[arg-type]", "") == text.replace(
            "  # type: ignore[arg-type]", ""
        )


@pytest.mark.parametrize(
    "text",
    [
        '{"cells": [',
        "[]",
        '{"worksheets": []}',
        '{"cells": [{"source": 1}]}',
        notebook({"cell_type": "Code", "source": "1"}),
    ],
)
def test_a_broken_notebook_is_named(project, text):
    report = check_examples(project.write({"a.ipynb": text}).root)
    assert (report.exit_code, places(report)) == (2, [("a.ipynb", 1, "unreadable")])


def test_an_included_file_is_followed_by_the_cache_since_and_markers(project):
    project.write({"a.rst": ".. literalinclude:: part.py\n", "part.py": "len('a')\n"})
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    assert check_examples("a.rst").findings == ()
    project.write({"part.py": "len(123)\n"})
    assert places(check_examples("a.rst", since="HEAD")) == [("part.py", 1, "arg-type")]
    assert check_examples("a.rst", add_ignores=True).exit_code == 0
    assert project.read("part.py") == "len(123)  # type: ignore[arg-type]\n"


def test_a_grid_table_is_never_broken_by_a_marker(project):
    table = "+------------+\n| >>> len(1) |\n+------------+\n"
    report = check_examples(project.write({"a.rst": table}).root, add_ignores=True)
    assert (places(report), project.read("a.rst")) == ([("a.rst", 2, "arg-type")], table)


def test_the_baseline_knows_errors_in_notebooks_and_included_files(project):
    files = {"docs/a.rst": ".. literalinclude:: ../part.py\n", "part.py": "len(1)\n"}
    project.write({**files, "docs/b.ipynb": notebook("len(2)"), "pyproject.toml": ""})
    assert run_gate("docs", examples=True, update_baseline=True).summary["entries"] == 2
    project.write({"part.py": "\nlen(\n    1\n)\n", "docs/b.ipynb": notebook("x = 1", "len( 2 )\nlen(x)")})
    [new] = run_gate("docs", examples=True).findings
    assert (new.path, "cell 2, line 2: " in new.message) == ("docs/b.ipynb", True)


def test_what_only_mypy_objects_to_in_an_unannotated_example(project):
    page = """
        ```python
        def f(a: int, b: str) -> dict[str, object]: ...
        options = {"a": 1, "b": ""}
        f(**options)
        f(**f(1, ""))  # E arg-type
        class A:
            @register
            def rule(self): ...
            @register
            def rule(self): ...
            def plain(self): ...
            def plain(self): ...  # E no-redef
            size: ClassVar[int]
        ```
    """
    report = check_examples(project.write({"a.md": page}).root)
    assert errors(report, "a.md") == expected("a.md")
    assert [each.message[-18:] for each in report.findings if each.severity == "warning"] == [
        "register, ClassVar"
    ]
