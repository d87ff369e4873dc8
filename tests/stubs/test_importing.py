"""Where stubs are found, and what happens when they or their modules cannot be read."""

import pytest

from tests.stubs.helpers import found
from typewright import TypewrightError, check_stubs, generate_stubs

SOURCE = "def f(a): ...\n"
QUICK = "[tool.typewright]\nimport-timeout = 1.5\n"
FAILING = {
    "raises": ("raise RuntimeError('no GPU')", "RuntimeError: no GPU"),
    "needs another library": ("import not_installed", "No module named 'not_installed'"),
    "has bad syntax": ("def (", "SyntaxError"),
    "exits": ("import sys; sys.exit(0)", "SystemExit"),
    "exits at once": ("import os; os._exit(0)", "exited with status 0"),
    "is killed": ("import os; os.kill(os.getpid(), 9)", "killed by signal 9"),
    "asks for input": ("input()", "EOFError"),
    "hangs": ("import time; time.sleep(600)", "did not finish within 1.5 seconds"),
}


@pytest.mark.parametrize("how", FAILING)
def test_an_import_that_fails_is_never_a_pass(project, how):
    source, cause = FAILING[how]
    project.write({"lone.py": source, "lone.pyi": "", "pyproject.toml": QUICK * (how == "hangs")})
    report = check_stubs("lone")
    assert (report.exit_code, found(report)) == (2, {"lone": "cannot-import"})
    assert cause in report.findings[0].message
    with pytest.raises(TypewrightError, match=cause):
        generate_stubs("lone")
    assert not (project.root / "typings").exists()


def test_the_modules_after_one_that_ends_the_process_are_still_checked(project):
    project.write({"pkg/__init__.py": "", "pkg/a.py": "import os; os._exit(0)", "pkg/a.pyi": ""})
    project.write({"pkg/b.py": SOURCE, "pkg/b.pyi": "def f(b): ..."})
    status, report = project.report("stubs", "check", "pkg")
    assert (status, [each["code"] for each in report["findings"]]) == (2, ["cannot-import", "stub-parameter"])


def test_what_an_import_leaves_behind_does_not_disturb_the_run(project):
    source = """
        import os, sys, threading, time
        threading.Thread(target=time.sleep, args=[600]).start()
        os.chdir(os.sep)
        sys.stdout.close()
        def f(a): ...
    """
    project.write({"lone.py": source, "lone.pyi": SOURCE})
    report = check_stubs("lone")
    assert (report.exit_code, report.summary["definitions"]) == (0, 1)


def test_the_given_folder_wins_over_a_stubs_package_which_wins_over_stubs_beside(project):
    project.write({"src/pkg/__init__.py": SOURCE})
    for folder, option in (("src/pkg", None), ("src/pkg-stubs", None), ("typings/pkg", "typings")):
        project.write({f"{folder}/__init__.pyi": "def f(b): ..."})
        assert [each.path for each in check_stubs("pkg", stubs=option).findings] == [f"{folder}/__init__.pyi"]


def test_a_complete_package_must_cover_its_submodules_and_a_partial_one_need_not(project):
    project.write({"pkg/__init__.py": "", "pkg/sub.py": "", "pkg-stubs/__init__.pyi": ""})
    project.write({"pkg-stubs/gone.pyi": SOURCE})
    assert found(check_stubs("pkg")) == {"pkg.sub": "stub-missing", "pkg.gone": "stub-extra"}
    project.write({"pkg-stubs/py.typed": b"partial\r\n"})
    assert found(check_stubs("pkg")) == {"pkg.gone": "stub-extra"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "absent"], "has no module `absent`"),
        (["check", "bare"], "found no stubs for `bare`"),
        (["check", "bare", "--stubs", "nowhere"], "nowhere: no such folder"),
        (["check", "pkg/sub.py"], "is not a module's name"),
        (["check", "broken"], "broken.pyi:1:"),
        (["check", "bare", "--python", "/bin/false"], "is not a working Python"),
        (["generate", "absent"], "No module named 'absent'"),
        (["generate", "bare.absent"], "`bare.absent` could not be imported"),
        (["generate", "bare", "--output", "bare.py"], "bare.py: is not a folder"),
    ],
)
def test_bad_input_is_exit_2_with_its_cause(project, arguments, message):
    project.write({"bare.py": SOURCE, "broken.py": SOURCE, "broken.pyi": "def ("})
    done = project.run("stubs", *arguments)
    assert done.returncode == 2
    assert message in done.stdout + done.stderr
