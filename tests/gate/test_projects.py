"""Projects as people have them: their files, layouts, configurations and environments."""

import shutil

import pytest

from tests.checkers.helpers import make_environment
from tests.gate.helpers import BASELINE, entries, functions, git, places, scopes
from typewright import TypewrightError, run_gate

WRONG = "label: int = 'é'\n"
PLUGIN = """\
from mypy.plugin import Plugin

def refuse(context):
    context.api.fail("Refused by the plugin", context.context)
    return context.default_return_type

class Strict(Plugin):
    def get_function_hook(self, name):
        return refuse if name == "m.risky" else None

def plugin(version):
    return Strict
"""


def test_an_error_is_the_same_however_its_file_was_saved(project):
    text = "def f() -> int:\n\tname = 'é'; return 'ü'\n"
    saved = {
        "plain": text.encode(),
        "crlf": text.replace("\n", "\r\n").encode(),
        "bom": text.encode("utf-8-sig"),
        "latin": f"# coding: latin-1\n{text}".encode("latin-1"),
        "unended": text.rstrip().encode(),
        "größe 100%": text.encode(),
        "line\nbreak|::": text.encode(),
    }
    project.write({f"{name}.py": data for name, data in saved.items()})
    found = {(finding.path, finding.line, finding.column) for finding in run_gate().findings}
    assert found == {(f"{name}.py", 3 if name == "latin" else 2, 21) for name in saved}
    run_gate(update_baseline=True)
    assert len(entries(project)) == len(saved)
    assert len({line.split(" | ", 2)[2].rpartition(" ")[0] for line in entries(project)}) == 1
    assert run_gate().summary["known"] == len(saved)


def test_src_and_namespace_layouts_from_any_folder(project, monkeypatch):
    files = {
        "pyproject.toml": "",
        "src/space/one/util.py": "def size() -> int:\n    return 1\n",
        "src/space/two/util.py": "from space.one.util import size\nname: str = size()\n",
        "tests/a/conftest.py": WRONG,
        "tests/b/conftest.py": WRONG,
        "env/pyvenv.cfg": "",
        "env/lib/broken.py": "def (",
    }
    project.write(files)
    (project.root / "src/space/loop").symlink_to(project.root / "src")
    run_gate(update_baseline=True)
    assert [line.split(" | ")[1:4:2] for line in entries(project)] == [
        ["src/space/two/util.py", "assignment"],
        ["tests/a/conftest.py", "assignment"],
        ["tests/b/conftest.py", "assignment"],
    ]
    project.write({"src/space/two/more.py": WRONG})
    monkeypatch.chdir(project.root / "src/space/two")
    report = run_gate()
    assert (places(report), report.summary["known"], report.summary["fixed"]) == ([("more.py", 1)], 1, 0)


def test_the_projects_of_a_monorepo_can_share_a_baseline(project):
    git(project.root, "init")
    project.write(
        {"pyproject.toml": "[tool.typewright]\nbaseline = 'ci/known.txt'\ncache-dir = '.typewright_cache'\n"}
    )
    for name in "ab":
        project.write({f"{name}/pyproject.toml": "", f"{name}/m.py": functions(name)})
        run_gate(name, update_baseline=True)
    assert [line.split(" | ")[1] for line in entries(project, "ci/known.txt")] == ["a/m.py", "b/m.py"]


@pytest.mark.parametrize("checker", ["mypy", "ty"])
def test_a_member_answers_only_for_itself_under_a_shared_configuration(project, monkeypatch, checker):
    project.write(
        {"pyproject.toml": "[tool.mypy]\nfiles = 'a/m.py, b'\n[tool.ty.src]\ninclude = ['a/m.py', 'b']"}
    )
    project.write({"a/pyproject.toml": "", "a/m.py": WRONG, "a/unlisted.py": WRONG, "b/n.py": WRONG})
    monkeypatch.chdir("a")
    assert places(run_gate(checker=checker)) == [("m.py", 1)]


def test_mypys_configuration_chooses_the_files_and_imported_ones_count(project):
    files = {
        "mypy.ini": "[mypy]\nfiles = pkg\nexclude = /old/\n",
        "pyproject.toml": "[tool.typewright]\nexclude = ['vendored.py']\n",
        "pkg/__init__.py": "import helper, vendored\n",
        "pkg/m.py": WRONG,
        "pkg/old/m.py": WRONG,
        "helper.py": WRONG,
        "vendored.py": WRONG,
        "script.py": WRONG,
    }
    project.write(files)
    assert places(run_gate()) == [("helper.py", 1), ("pkg/m.py", 1)]
    assert places(run_gate("pkg")) == [("pkg/m.py", 1)]


def test_pyrights_configuration_chooses_the_files(project):
    config = '{"include": ["pkg"], /* why */ "exclude": ["**/old"], "reportReturnType": "warning",}'
    project.write({"pyrightconfig.json": config, "pyproject.toml": "[tool.typewright]\nchecker = 'pyright'"})
    project.write({"pkg/m.py": WRONG + functions("a"), "pkg/old/m.py": WRONG, "script.py": WRONG})
    assert places(run_gate()) == [("pkg/m.py", 1)]


def test_a_plugin_that_only_the_projects_environment_has(project):
    project.write(
        {"mypy.ini": "[mypy]\nplugins = strict_plugin\n", "m.py": "def risky() -> None: ...\nrisky()\n"}
    )
    with pytest.raises(TypewrightError, match="strict_plugin"):
        run_gate()
    make_environment(project.root / ".venv", {"strict_plugin.py": PLUGIN}, with_mypy=True)
    assert [(finding.line, finding.message) for finding in run_gate().findings] == [
        (2, "Refused by the plugin")
    ]


def test_a_damaged_cache_changes_nothing(project):
    project.write({"m.py": functions("a")})
    run_gate(update_baseline=True)
    project.write({"m.py": functions("ab")})
    cache = project.root / ".typewright_cache"
    for path in filter(lambda path: path.is_file() and path.name != "gate-mypy.stamps", cache.rglob("*")):
        path.write_bytes(path.read_bytes()[:100] + b"\xff damage")
    assert places(run_gate()) == [("m.py", 4)]
    shutil.rmtree(cache / "values")
    (cache / "values").write_text("")
    assert places(run_gate()) == [("m.py", 4)]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"broken.py": "def f(:\n"}, r"broken\.py:1: mypy cannot go on"),
        ({"mypy.ini": "[mypy]\nstrikt = True\n"}, r"mypy\.ini: mypy objects.*strikt"),
        ({"mypy.ini": "[mypy\n"}, r"mypy\.ini: is not a valid INI file"),
        ({"mypy.ini": "[mypy]\nfiles = lost\n"}, "names lost"),
        ({"mypy.ini": "[mypy]\nexclude = m\n"}, "mypy has nothing to check"),
        ({"mypy.ini": "[mypy]\nplugins = p.py\n", "p.py": "import os\nos.abort()\n"}, "mypy crashed"),
        (
            {"pyproject.toml": "[tool.typewright]\nchecker = 'pyright'", "b.py": "def f(:\n"},
            r"b\.py:1: cannot",
        ),
    ],
    ids=["blocked", "unknown-option", "bad-ini", "lost-files", "no-files", "crash", "pyright-syntax"],
)
def test_a_check_that_did_not_run_is_no_pass_and_writes_nothing(project, files, cause):
    entry = "mypy | m.py | a | misc | Old | 0123456789 0123456789"
    project.write({"m.py": functions("a"), BASELINE: f"# typewright baseline, format 1\n{entry}\n", **files})
    with pytest.raises(TypewrightError, match=cause):
        run_gate(update_baseline=True)
    assert entries(project) == [entry]


def test_a_configuration_that_hides_every_error_is_named(project):
    project.write({"mypy.ini": "[mypy]\nignore_errors = True\n", "m.py": WRONG})
    assert [(f.path, f.severity, f.code) for f in run_gate().findings] == [
        ("mypy.ini", "warning", "checker-config")
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"update_baseline": True, "prune": True}, "not both"),
        ({"baseline": "typo.txt"}, r"typo\.txt: no such baseline"),
        ({"baseline": "m.py", "update_baseline": True}, r"m\.py:1: is not a typewright baseline"),
        ({"ratchet": ["ignores"]}, "goes with --update-baseline"),
        ({"ratchet": ["ignores", "none"], "update_baseline": True}, "takes ignores, coverage"),
        ({"min_coverage": float("nan")}, "from 0 to 100"),
    ],
)
def test_options_that_make_no_sense_are_refused(project, options, cause):
    project.write({"m.py": WRONG})
    with pytest.raises(TypewrightError, match=cause):
        run_gate(**options)
    assert project.read("m.py") == WRONG


def test_skipped_bodies_are_counted_as_mypy_is_configured(project):
    bare = "def f(a):\n    def inner(): len(1)\n    len(1)\n"
    files = {f"pkg/{name}.py": bare for name in ("a", "on/__init__", "on/b", "on/off")}
    files["pkg/inline.py"] = f"# mypy: check-untyped-defs\n{bare}"
    files["pkg/__init__.py"] = "def f(a):\n    # type: (int) -> None\n    '''\ndef text(): ...\n'''\n"
    config = "[mypy]\n[mypy-pkg.on.off]\ncheck_untyped_defs = False\n[mypy-pkg.on.*]\ncheck_untyped_defs = 1"
    project.write({**files, "mypy.ini": config})
    report = run_gate()
    assert {path for path, _ in places(report)} == {"pkg/on/__init__.py", "pkg/on/b.py", "pkg/inline.py"}
    assert report.summary["skipped_bodies"] == 4
    assert "bodies of 4 untyped functions" in report.summary_text


def test_mypys_remedies_reach_the_user(project):
    project.write({"a.py": "import pytz\n", "b.py": "import pytz\n"})
    assert ["pip install types-pytz" in it.message for it in run_gate().findings] == [True, True]
    assert "pip install types-pytz" in run_gate(update_baseline=True).summary_text


def test_coverage_below_the_floor_fails_but_not_while_recording(project):
    project.write(
        {
            "m.py": functions("a") + "def b(x, y): ...\n",
            "pyproject.toml": "[tool.typewright]\nmin-coverage = 75",
        }
    )
    assert (run_gate(update_baseline=True).exit_code, scopes(project)) == (0, ["a"])
    report = run_gate()
    assert [finding.message for finding in report.findings] == [
        "coverage is 25%, below 75%; annotate 2 more slots"
    ]
    assert (report.exit_code, report.summary["coverage"]["percent"]) == (1, 25)
