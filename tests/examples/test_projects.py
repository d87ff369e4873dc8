"""Projects as people have them: layouts, settings that could hide errors, broken files and a bad cache."""

import concurrent.futures
import shutil

import pytest

from tests.examples.marks import LIBRARY, expected, places, reported
from typewright import TypewrightError, check_examples

USE = '"""\n>>> from {0} import repeat\n>>> repeat("a", 1)\n>>> repeat("a", "b")  # E arg-type\n"""\n'
OTHER_LIBRARY = "def repeat(text: int) -> None: ...\n"


def assert_as_marked(report, files):
    assert {name: reported(report, name) for name in files} == {name: expected(name) for name in files}
    assert {finding.path for finding in report.findings} <= set(files)


def test_layouts_in_one_repository(project):
    files = {
        "pyproject.toml": "",
        "src/flat/__init__.py": USE.format("flat") + LIBRARY,
        "src/space/inner/mod.py": USE.format("space.inner.mod") + LIBRARY,
        "docs/ünï code/léame.md": USE.format("flat").replace('"""', "```"),
        "libs/one/pyproject.toml": "",
        "libs/one/src/one/__init__.py": LIBRARY,
        "libs/one/README.rst": USE.format("one").replace('"""', ""),
        "scripts/a/utils.py": USE.format("utils") + LIBRARY,
        "scripts/b/utils.py": '"""\n>>> repeat(1)\n>>> repeat("a")  # E arg-type\n"""\n' + OTHER_LIBRARY,
        "scripts/a/json.py": '">>> len(1)  # E arg-type"\n',
        "scripts/a/not-a-module.py": '"""\n>>> own()\n>>> other()  # E name-defined\n"""\ndef own(): ...\n',
        "src/flat/uses_json.py": '"""\n>>> import json\n>>> json.dumps(1).real  # E attr-defined\n"""\n',
    }
    project.write({**files, ".venv/lib/x.py": '">>> len(1)"', "env/pyvenv.cfg": "", "env/x.md": ">>> len(1)"})
    (project.root / "src/flat/loop").symlink_to("..")
    assert_as_marked(check_examples(), files)
    status, report = project.report("examples", cwd="docs/ünï code")
    assert (status, [(f["path"], f["line"]) for f in report["findings"]]) == (1, [("léame.md", 4)])


def test_no_mypy_setting_turns_the_library_into_any(project):
    settings = "[mypy]\nfollow_imports = skip\n[mypy-pkg.lib]\nfollow_imports = skip\n[mypy-*.x]\n"
    files = {"pkg/__init__.py": USE.format("pkg.lib"), "pkg/lib.py": LIBRARY}
    assert_as_marked(check_examples(project.write({**files, "mypy.ini": settings}).root), files)


def test_names_from_a_conftest_have_their_types(project):
    conftest = """
        from pathlib import Path
        import pytest

        @pytest.fixture(autouse=True)
        def names(doctest_namespace, tmp_path):
            import json as js
            doctest_namespace.update(js=js, home=Path("a"))
            doctest_namespace["scratch"] = tmp_path
    """
    uses = (
        '"""\n>>> scratch.anything\n>>> js.dumps(1).real  # E attr-defined\n>>> len(home)  # E arg-type\n"""'
    )
    files = {"pkg/__init__.py": uses, "outside.py": '">>> js  # E name-defined"'}
    assert_as_marked(check_examples(project.write({**files, "pkg/conftest.py": conftest}).root), files)


def test_a_docstring_reaches_its_own_module_through_the_package(project):
    docstring = '"""\n>>> import pkg\n>>> pkg.sub.lib.repeat("a", "b")  # E arg-type\n"""'
    files = {"pkg/__init__.py": "", "pkg/sub/__init__.py": "", "pkg/sub/lib.py": docstring + LIBRARY}
    assert_as_marked(check_examples(project.write(files).root), files)


def test_a_message_gives_real_line_numbers(project):
    project.write(
        {"m.py": b'\n\n\n"""\n>>> class A:\n...     def f(self): ...\n...     def f(self): ...\n"""'}
    )
    assert [finding.message for finding in check_examples().findings] == [
        'Name "f" already defined on line 6'
    ]


def test_a_file_that_cannot_be_read_hides_no_other(project):
    project.write(
        {
            "pkg/__init__.py": "",
            "pkg/broken.py": "def f(:\n    '>>> 1'\n",
            "no_examples.py": "def f(:\n",
            "pkg/stray.py": "x = 1\nbreak\n",
            "pkg/m.py": '"""\n>>> from pkg import broken, stray\n>>> broken.f(len(1))\n"""\n',
            "latin.md": "é".encode("latin-1"),
            "huge.md": b"a" * (11 << 20),
            "deep.py": f'">>> {"(" * 500}"\n',
        }
    )
    status, report = project.report("examples")
    assert [(f["path"], f["line"], f["code"]) for f in report["findings"]] == [
        ("deep.py", 1, "syntax"),
        ("huge.md", 1, "too-large"),
        ("latin.md", 1, "unreadable"),
        ("pkg/broken.py", 1, "syntax"),
        ("pkg/m.py", 3, "arg-type"),
        ("pkg/stray.py", 2, "blocked"),
    ]
    assert status == 2


def test_an_example_that_stops_mypy_hides_no_other(project):
    project.write(
        {"a.md": "```py\nx = 1  # type: a b\ny = 1 # type: (int) -> int\n```\n", "b.md": ">>> len(1)"}
    )
    project.write(
        {"c.md": "```py\nclass A(A.B): ...\ndef f(x):\n    class B:\n        y = [(z := 1) for _ in x]\n```"}
    )
    assert ("b.md", 1, "arg-type") in places(check_examples())


def test_a_checker_that_cannot_start_is_not_a_pass(project):
    project.write({"m.py": '">>> 1"', "python": "#!/bin/sh\nexit 3\n"})
    (project.root / "python").chmod(0o755)
    with pytest.raises(TypewrightError, match="not a working Python"):
        check_examples(python="./python")


def test_the_cache_follows_edits_and_survives_damage(project):
    project.write({"pkg/__init__.py": USE.format("pkg.lib"), "pkg/lib.py": LIBRARY})
    first = check_examples()
    assert places(first) == [("pkg/__init__.py", 4, "arg-type")]
    cache = project.root / ".typewright_cache"
    for file in [path for path in cache.rglob("*") if path.is_file()]:
        file.write_bytes(file.read_bytes()[:40] + b"\xff damaged")
    assert check_examples() == first
    shutil.rmtree(cache / "example-modules")
    (cache / "example-modules").write_text("not a folder")
    assert check_examples() == first
    # Both edits keep the size of the file, and are very likely made within one second of a run.
    project.write({"pkg/__init__.py": USE.format("pkg.lib").replace('"b"', "123")})
    assert places(check_examples()) == []
    project.write({"pkg/lib.py": LIBRARY.replace("times: int", "times: str")})
    assert [line for _, line, _ in places(check_examples())] == [3, 4]


def test_an_edit_that_changes_no_import_leaves_the_errors_of_other_examples(project):
    """mypy infers `first.size` only if it meets `first` before `second`."""
    files = {
        "first.py": "import second\nsize = second.size\n",
        "second.py": "import first\nsize = len([])\n",
        "a.md": ">>> import first\n>>> first.size.upper()\n",
    }
    cache, fresh = project.root / ".typewright_cache", project.root.with_name("fresh")
    shutil.copytree(cache, fresh)
    for number in range(6):
        shutil.rmtree(cache)
        shutil.copytree(fresh, cache)
        project.write({**files, "b.md": f">>> import second\n>>> print({number})\n"})
        assert places(check_examples()) == [("a.md", 2, "attr-defined")]


def test_two_runs_at_once_agree(project):
    project.write({f"m{number}.py": f'">>> len({number})"' for number in range(20)})
    with concurrent.futures.ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: project.report("examples"), range(2))
    assert first == second
    assert len(first[1]["findings"]) == 20
