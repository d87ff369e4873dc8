"""Recording, pruning and merging the baseline."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gate.helpers import BASELINE, commit, entries, functions, git, places, scopes
from typewright import TypewrightError, run_gate


def test_prune_removes_what_was_fixed_and_never_adds(project):
    project.write({"m.py": functions("abc")})
    run_gate(update_baseline=True)
    before = entries(project)
    project.write({"m.py": functions("abcd", fixed="b").replace("def c", "def renamed")})
    assert (BASELINE, "stale-baseline") in [(it.path, it.code) for it in run_gate().findings]
    assert entries(project) == before

    report = run_gate(prune=True)
    assert (report.exit_code, places(report)) == (1, [("m.py", 8)])
    assert entries(project) == [before[0], before[2]]
    assert {key: report.summary[key] for key in ("new", "known", "moved", "fixed", "entries")} == {
        "new": 1,
        "known": 2,
        "moved": 1,
        "fixed": 1,
        "entries": 2,
    }
    project.write({"m.py": functions("ab")})
    assert places(run_gate()) == [("m.py", 4)]


def test_verbose_and_json_name_each_entry_that_changed(project):
    project.write({"m.py": functions("abc"), "pyproject.toml": "[tool.typewright]\nallow-fixed = true"})
    run_gate(update_baseline=True)
    project.write({"m.py": functions("abc", fixed="b").replace("def c", "def renamed")})
    about = {"code": "return-value", "path": "m.py"}
    message = 'Incompatible return value type (got "str", expected "int")'
    now = {"path": "m.py", "line": 6, "definition": "renamed", "message": message}
    assert run_gate().summary["changes"] == [
        {"change": "moved", **about, "definition": "c", "message": message, "now": now},
        {"change": "fixed", **about, "definition": "b", "message": message, "now": None},
    ]
    done = project.run("gate", "-v")
    assert done.returncode == 0
    assert done.stdout.splitlines()[:3] == [
        f"moved: m.py, c: {message} [return-value]",
        "    now m.py:6, renamed",
        f"fixed: m.py, b: {message} [return-value]",
    ]
    done = project.run("gate", "--no-allow-fixed")
    assert (done.returncode, "m.py" in done.stdout) == (1, False)


def test_an_update_after_lines_shift_changes_nothing(project):
    project.write({"m.py": functions("ab")})
    run_gate(update_baseline=True)
    before = project.read(BASELINE)
    project.write({"m.py": f"import os\n{functions('ba')}"})
    run_gate(update_baseline=True)
    assert project.read(BASELINE) == before


def test_prune_makes_no_baseline(project):
    project.write({"m.py": functions("a")})
    assert run_gate(prune=True).exit_code == 1
    assert not (project.root / BASELINE).exists()


@pytest.mark.parametrize(
    ("ours", "theirs", "style"), [("a", "e", None), ("b", "c", "merge"), ("c", "b", "diff3")], ids=str
)
def test_branches_that_fix_different_errors_merge(project, ours, theirs, style):
    def module(fixed):  # apart, so that the code itself always merges
        return functions("abcde", fixed).replace("def ", "\n\n\ndef ")

    git(project.root, "init", "--initial-branch", "ours")
    project.write({"m.py": module("")})
    run_gate(update_baseline=True)
    commit(project.root)
    git(project.root, "branch", "theirs")
    for branch, fixed in (("theirs", theirs), ("ours", ours)):
        git(project.root, "switch", branch)
        project.write({"m.py": module(fixed), f"{branch}.txt": ""})
        run_gate(prune=True)
        commit(project.root)
    merge = git(project.root, "-c", f"merge.conflictStyle={style or 'merge'}", "merge", "theirs", check=False)
    assert merge.returncode == (1 if style else 0)
    if style:
        for options in ({}, {"update_baseline": True}):
            with pytest.raises(
                TypewrightError, match=rf"{BASELINE}:\d+: has merge conflict markers.*--prune"
            ):
                run_gate(**options)
        assert "Resolved the merge conflict" in run_gate(prune=True).summary_text
    assert scopes(project) == sorted(set("abcde") - {ours, theirs})
    assert run_gate().exit_code == 0


def test_a_run_leaves_alone_the_entries_that_it_cannot_judge(project):
    project.write({f"pkg/{name}.py": functions(name) for name in "abc"} | {"pkg/__init__.py": ""})
    run_gate(update_baseline=True)
    foreign = entries(project)[0].replace("mypy", "pyright", 1)
    project.write({BASELINE: f"{project.read(BASELINE)}{foreign}\n"})
    project.write({"pkg/a.py": "", "pkg/b.py": ""})
    (project.root / "pkg/c.py").unlink()
    run_gate("pkg/a.py", prune=True)
    assert scopes(project) == ["b", "c", "a"]

    project.write({"pkg/d.py": functions("bc")})
    assert places(run_gate("pkg/d.py")) == [("pkg/d.py", 2)]  # b.py is still there, and c.py is gone
    (project.root / "pkg/d.py").unlink()
    run_gate(prune=True)
    assert entries(project) == [foreign]


def test_rewriting_keeps_the_line_ends_and_an_unchanged_baseline_is_not_written(project):
    project.write({"m.py": functions("ab")})
    run_gate(update_baseline=True)
    project.write({BASELINE: project.read(BASELINE).replace("\n", "\r\n").encode(), "m.py": functions("a")})
    run_gate(prune=True)
    assert project.read(BASELINE).count("\r\n") == project.read(BASELINE).count("\n") == 4
    written = (project.root / BASELINE).stat()
    run_gate(update_baseline=True)
    assert (project.root / BASELINE).stat().st_ino == written.st_ino


def test_two_updates_at_once_both_count(project):
    project.write({"a.py": functions("a"), "b.py": functions("b")})
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda name: project.run("gate", name, "--update-baseline"), ["a.py", "b.py"]))
    assert [run.returncode for run in runs] == [0, 0]
    assert scopes(project) == ["a", "b"]


def test_another_checker_version_is_named_beside_new_errors(project):
    project.write(
        {"m.py": functions("a"), "known.txt": "# typewright baseline, format 1\n# recorded with mypy 1.0"}
    )
    assert "recorded with mypy 1.0, and this is" in run_gate(baseline="known.txt").summary_text


def test_example_errors_share_the_baseline(project):
    module = '''
    def double(size: int) -> int:
        """
        >>> double("known")

        A block that does not parse:

        >>> double(
        """
        return size * 2
    '''
    guide = "```python\nfrom pkg import double\ndouble(b'old', 2)\n```\n"
    project.write({"pkg/__init__.py": module, "docs/guide.md": guide})
    run_gate(["pkg", "docs"], examples=True, update_baseline=True)
    recorded = entries(project)
    assert {tuple(line.split(" | ")[:3]) for line in recorded} == {
        ("mypy-examples", "docs/guide.md", "<module>"),
        ("mypy-examples", "pkg/__init__.py", "double"),
    }
    run_gate(prune=True)
    assert entries(project) == recorded

    reflowed = guide.replace("b'old', 2", '\n    b"old",\n    2,\n')
    added = module.replace('>>> double("known")', '>>> double("fresh")\n        >>> double("known")')
    project.write({"pkg/__init__.py": added, "docs/guide.md": f"# Title\n\n{reflowed}"})
    report = run_gate(examples=True)
    assert (report.exit_code, places(report)) == (1, [("pkg/__init__.py", 3)])

    example = "```python\nfrom pkg import double\n{0} = 'a'\ndouble({0})\n```\n"
    project.write({"notes/old.md": example.format("word")})
    run_gate("notes", examples=True, baseline="notes.txt", update_baseline=True)
    project.write({"notes/old.md": example.format("text")})
    assert run_gate("notes", examples=True, baseline="notes.txt").summary["moved"] == 1

    project.write({"docs/broken.md": b"\xff"})
    with pytest.raises(TypewrightError, match=r"docs/broken\.md.*not every example could be checked"):
        run_gate("docs", examples=True, update_baseline=True)
    assert entries(project) == recorded
