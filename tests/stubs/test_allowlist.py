"""Allowlists: what they silence, what they report, and how editors save them."""

import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stubs.helpers import found
from typewright import TypewrightError, check_stubs
from typewright.checks.stubs.allowlist import Allowlist

LIST = "# accepted\npkg.größe\npkg.gone  # since 2.0\npkg\\.cuda_.*\n"
SAVED = {
    "as typed": LIST.encode(),
    "CRLF": LIST.replace("\n", "\r\n").encode(),
    "CR": LIST.replace("\n", "\r").encode(),
    "no last line end": LIST.rstrip().encode(),
    "UTF-8 with a mark": LIST.encode("utf-8-sig"),
    "UTF-16": LIST.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end first": f"\ufeff{LIST}".encode("utf-16-be"),
    "decomposed accents": unicodedata.normalize("NFD", LIST).encode(),
    "indented, with trailing space": LIST.replace("\n", " \t\n\t").encode(),
    "no-break spaces": LIST.replace(" ", "\xa0").replace("\n", "\xa0\n").encode(),
    "joined from files with marks": b"".join(line.encode("utf-8-sig") for line in LIST.splitlines(True)),
}


@pytest.fixture
def drifted(project):
    stub = "def größe() -> None: ...\ndef cuda_sync() -> None: ...\ndef other() -> None: ...\n"
    return project.write({"pkg/__init__.py": "", "pkg/__init__.pyi": stub})


def test_an_entry_silences_one_finding(drifted):
    assert len(found(check_stubs("pkg"))) == 3
    drifted.write({"allow.txt": "pkg.other\n"})
    report = check_stubs("pkg", allowlist="allow.txt")
    assert list(found(report)) == ["pkg.größe", "pkg.cuda_sync"]
    assert report.summary["allowed"] == 1


def test_an_unused_entry_fails_the_run(drifted):
    drifted.write({"allow.txt": "pkg.*\n  pkg.gone\n"})
    drifted.write({"pyproject.toml": '[tool.typewright]\nallowlist = "allow.txt"\n'})
    done = drifted.run("stubs", "check", "pkg")
    assert done.returncode == 1
    assert "allow.txt:2:3: error: the allowlist entry `pkg.gone` is unused; remove it" in done.stdout


def test_entries_that_may_go_unused(drifted):
    drifted.write({"allow.txt": "pkg.*\n(pkg.only_with_cuda)?\nelsewhere.thing\n"})
    report = check_stubs("pkg", allowlist="allow.txt")
    assert (report.exit_code, found(report, "note")) == (0, {"elsewhere.thing": "unused-allowlist"})


@pytest.mark.parametrize("form", SAVED)
def test_the_result_is_the_same_however_the_file_was_saved(drifted, form):
    drifted.write({"allow.txt": SAVED[form]})
    report = check_stubs("pkg", allowlist="allow.txt")
    assert found(report) == {"pkg.gone": "unused-allowlist", "pkg.other": "stub-extra"}
    assert (report.findings[0].line, report.summary["allowed"]) == (3, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"pkg.a\npkg.(b\n", r"allow.txt:2: .* is neither a qualified name nor a regular expression"),
        (b"pkg.a pkg.b\n", "allow.txt:1: .*one name a line"),
        (b"pkg.a,pkg.b\n", "allow.txt:1: .*one name a line"),
        (b'"pkg.a"\n', "without quotes"),
        ("pkg.größe\n".encode("cp1252"), "allow.txt:1: .*save it as UTF-8"),
        ("pkg.a\n".encode("utf-16-le"), "allow.txt:1: .*save it as UTF-8"),
        (None, "allow.txt: cannot be read"),
    ],
)
def test_a_bad_allowlist_is_refused(drifted, content, message):
    drifted.write({} if content is None else {"allow.txt": content})
    with pytest.raises(TypewrightError, match=message):
        check_stubs("pkg", allowlist="allow.txt")


def test_an_entry_for_the_whole_package_excuses_no_submodule_that_cannot_be_imported(project):
    project.write({"pkg/__init__.py": "", "pkg/win.py": "import winreg_absent", "pkg/win.pyi": ""})
    project.write({"pattern.txt": "pkg.*", "name.txt": "pkg.win"})
    assert check_stubs("pkg", allowlist="pattern.txt").exit_code == 2
    report = check_stubs("pkg", allowlist="name.txt")
    assert (report.exit_code, report.summary["modules_skipped"]) == (0, 1)
    assert report.summary_text.endswith(", 1 module skipped.")
    assert (
        check_stubs("pkg", allowlist=project.write({"own.txt": "pkg.win.*"}).root / "own.txt").exit_code == 0
    )


def test_update_records_todays_differences_and_a_new_one_still_fails(drifted):
    done = drifted.run("stubs", "check", "pkg", "--allowlist", "new/allow.txt", "--update-allowlist")
    assert (done.returncode, "new/allow.txt: 3 added, 0 removed." in done.stdout + done.stderr) == (0, True)
    assert drifted.read("new/allow.txt") == "pkg.cuda_sync\npkg.größe\npkg.other\n"
    drifted.write({"pkg/__init__.py": "def fresh(): ...\n"})
    assert found(check_stubs("pkg", allowlist="new/allow.txt")) == {"pkg.fresh": "stub-missing"}


@pytest.mark.parametrize("form", ["CRLF", "no last line end", "UTF-8 with a mark", "UTF-16"])
def test_update_keeps_comments_patterns_and_the_files_form(drifted, form):
    path = drifted.write({"allow.txt": SAVED[form]}).root / "allow.txt"
    report = check_stubs("pkg", allowlist=path, update_allowlist=True)
    assert (report.findings, report.summary["added"], report.summary["removed"]) == ((), 1, 1)
    text = LIST.replace("pkg.gone  # since 2.0\n", "") + "pkg.other\n"
    encoding = {"UTF-8 with a mark": "utf-8-sig", "UTF-16": "utf-16"}.get(form, "utf-8")
    assert path.read_bytes() == text.replace("\n", "\r\n" if form in ("CRLF", "UTF-16") else "\n").encode(
        encoding
    )


def test_update_needs_a_file_and_records_no_failed_import(drifted):
    with pytest.raises(TypewrightError, match="needs a file"):
        check_stubs("pkg", update_allowlist=True)
    drifted.write({"pkg/win.py": "import winreg_absent", "pkg/win.pyi": "", "allow.txt": "pkg.win.f\n"})
    assert check_stubs("pkg", allowlist="allow.txt", update_allowlist=True).exit_code == 2
    assert drifted.read("allow.txt").split() == ["pkg.win.f", "pkg.cuda_sync", "pkg.größe", "pkg.other"]


def test_the_allowlist_that_stubtest_generates_works_as_it_is(project):
    code = """
        from .impl import moved

        class Point:
            def __new__(cls, x): ...
            def __reduce_cython__(self): ...

        for step in range(2): ...
        def mended(a): ...
    """
    stub = """
        from .impl import moved as moved

        class Point:
            def __init__(self, y: int) -> None: ...

        def mended(b: int) -> None: ...
    """
    project.write(
        {"pkg/__init__.py": code, "pkg/__init__.pyi": stub, "pkg/inline.py": "a: int = None  # type: ignore"}
    )
    project.write({"pkg/impl.py": "def moved(a): ...", "pkg/impl.pyi": "def moved() -> None: ..."})
    command = [sys.executable, "-m", "mypy.stubtest", "--generate-allowlist", "pkg"]
    first, *rest = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    project.write({"one.txt": first, "two.txt": "\n".join(rest)})
    status, report = project.report(
        "stubs", "check", "pkg", "--allowlist", "one.txt", "--allowlist", "two.txt"
    )
    assert (status, report["summary"]["allowed"], report["summary"]["stubtest_only"]) == (0, 3, 3)

    project.write({"pkg/__init__.pyi": stub.replace("mended(b", "mended(a")})
    assert found(check_stubs("pkg", allowlist=["one.txt", "two.txt"])) == {"pkg.mended": "unused-allowlist"}


PIECES = [
    *"()[]{}?*+|\\^$#.,\n\r \0",
    "pkg",
    "(?P<",
    "(?i)",
    "(?L)",
    "(?a)(?u)",
    "{99999999999}",
    "\\N{",
    "\ufeff",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)


@given(st.binary(max_size=40) | TEXTS.map(str.encode))
def test_any_file_is_read_or_refused_by_name(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any-allowlist.txt"
    path.write_bytes(data)
    try:
        allowlist = Allowlist.read(path)
    except TypewrightError as error:
        assert error.path == path
    else:
        allowlist.allows("pkg.name")
        assert {finding.code for finding in allowlist.unused(["pkg"], [])} <= {"unused-allowlist"}
