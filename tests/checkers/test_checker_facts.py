"""How mypy and pyright behave, where our code works around it. An upgrade that changes one fails here."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.case_runner import standard_library_cache

WRONG = "size: int = ''\n"


@pytest.fixture
def mypy(project):
    shutil.copytree(standard_library_cache(), project.root / ".mypy_cache")

    def run(*arguments):
        command = [sys.executable, "-m", "mypy", "--output=json", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        said = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        return done.returncode, said

    return run


def pyright(*arguments):
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable, *arguments]
    return json.loads(subprocess.run(command, capture_output=True, text=True).stdout)


def codes(said):
    return sorted((item["file"], item["line"], item["code"]) for item in said)


def test_a_blocker_that_ast_accepts_hides_every_other_file(project, mypy):
    project.write({"a.py": WRONG, "b.py": "import a\nbreak\n", "c.py": "import b\n" + WRONG})
    status, said = mypy(".")
    assert status == 2
    assert "c.py" not in {item["file"] for item in said}


def test_what_mypy_passes_over_in_silence(project, mypy):
    project.write(
        {
            "ignored_first.py": "# type: ignore\n" + WRONG,
            "ignored_later.py": "pass\n# type: ignore\n" + WRONG,
            "after_raise.py": "raise OSError\n" + WRONG,
            "after_a_branch.py": "if input():\n    raise OSError\n" + WRONG,
            "unannotated.py": "def f():\n    len(1)\n",
            "wrapped.py": "len(  # type: ignore[arg-type]\n    1\n)\n",
        }
    )
    assert codes(mypy(".")[1]) == [
        ("after_a_branch.py", 3, "assignment"),
        ("ignored_later.py", 3, "assignment"),
        ("wrapped.py", 2, "arg-type"),
    ]


def test_a_prompts_habits_are_errors_in_a_module_but_block_nothing(project, mypy):
    twice = "# mypy: allow-redefinition, local-partial-types\nx = 1\nx = ''\ndef f(): ...\ndef f(): ...\n"
    waiting = "from typing import Any\nx: Any\nawait x\nasync with x: pass\n"
    project.write({"twice.py": twice, "waiting.py": waiting})
    status, said = mypy(".")
    assert (status, codes(said)) == (
        1,
        [("twice.py", 5, "no-redef"), ("waiting.py", 3, "top-level-await"), ("waiting.py", 4, "syntax")],
    )


def test_mypys_cache_misses_an_edit_of_the_same_size_and_second(project, mypy):
    for value in ("11", "''"):
        project.write({"m.py": f"size: int = {value}\n"})
        os.utime("m.py", (1_000_000, 1_000_000))
        assert mypy("m.py") == (0, [])


def test_mypys_cache_reports_a_moved_file_at_its_old_path(project, mypy):
    project.write({"old/m.py": WRONG})
    mypy("old/m.py")
    os.rename("old", "new")
    assert codes(mypy("new/m.py")[1]) == [("old/m.py", 1, "assignment")]


def test_a_section_beats_the_flag_and_a_stub_is_never_silent(project, mypy):
    use = "import skipped, stubbed\nlen(skipped.size)\n"
    project.write({"m.py": use, "skipped.py": "size = 1\n", "stubbed.pyi": "size: Absent\n"})
    project.write({"mypy.ini": "[mypy]\n[mypy-skipped]\nfollow_imports = skip\n"})
    assert codes(mypy("m.py", "--follow-imports=silent")[1]) == [("stubbed.pyi", 1, "name-defined")]


def test_pyright_skips_a_hidden_folder_even_when_it_is_named(project):
    project.write({".hidden/m.py": WRONG, "pyrightconfig.json": "{}"})
    assert pyright(".hidden/m.py")["summary"]["filesAnalyzed"] == 0


def test_pyright_takes_any_ignore_for_the_whole_line_and_counts_utf16_units(project):
    project.write({"m.py": "len(1)  # type: ignore[unrelated]\nprint('😀', absent)\n"})
    [said] = pyright("m.py")["generalDiagnostics"]
    assert said["range"]["start"] == {"line": 1, "character": 12}
