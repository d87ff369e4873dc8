"""Real projects' environments: a uv workspace, an old mypy with pydantic's plugin, and django-stubs."""

import subprocess
import sys

from benchmarks.downloads import environment
from tests.checkers.helpers import make_environment, warm_up
from tests.gate.helpers import places
from typewright import annotate, check_examples, run_gate

MEMBER = "[project]\nname = '{}'\nversion = '0'\ndependencies = [{}]\n"
BUILD = "[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n"
SHOUT = 'def shout(word):\n    """:param str word: what to say"""\n    print(word.upper())\n'


def test_a_member_of_a_uv_workspace_is_checked_in_the_workspaces_environment(project, monkeypatch):
    top = "[tool.uv.workspace]\nmembers = ['packages/*']\n[tool.uv.sources]\nalpha = {workspace = true}\n"
    files = {
        "pyproject.toml": top,
        "packages/alpha/pyproject.toml": MEMBER.format("alpha", "") + BUILD,
        "packages/alpha/src/alpha/__init__.py": "def one(n: int) -> int:\n    return n\n",
        "packages/alpha/src/alpha/py.typed": "",
        "packages/beta/pyproject.toml": MEMBER.format("beta", "'alpha'") + BUILD,
        "packages/beta/src/beta/__init__.py": "import alpha\n\nalpha.one('bad')\n",
        "packages/beta/README.md": ">>> import alpha\n>>> alpha.one('bad')\n",
    }
    project.write(files)
    sync = [sys.executable, "-m", "uv", "sync", "--all-packages", "--offline", "--python", sys.executable]
    subprocess.run(sync, check=True, capture_output=True)
    monkeypatch.chdir("packages/beta")
    for checker in ("mypy", "pyrefly", "ty"):
        report = run_gate(checker=checker)
        assert places(report) == [("src/beta/__init__.py", 3)]
        assert report.summary["python"] == str(project.root / ".venv/bin/python")
        assert f"Used typewright's own {checker} {report.summary['checker_version']}" in report.summary_text
    assert places(check_examples(checker="ty")) == [("README.md", 2)]


def test_the_projects_own_mypy_1_10_runs_with_pydantics_plugin_and_its_options(project):
    python = environment("mypy==1.10.1", "pydantic==2.7.4")
    model = '''
    from pydantic import BaseModel

    class Crate(BaseModel):
        """
        >>> Crate(weight=3, colour=1)
        """
        weight: int

    print("é", Crate(weight="3"))
    '''
    settings = "[tool.mypy]\nplugins = ['pydantic.mypy']\n"
    settings += "[tool.pydantic-mypy]\ninit_typed = true\ninit_forbid_extra = true\n"
    project.write({"pyproject.toml": settings, "pkg/__init__.py": model, "pkg/words.py": SHOUT})
    report = run_gate(python=python)
    assert [(it.line, it.column, it.code) for it in report.findings] == [(9, 25, "arg-type")]
    assert (report.summary["checker_version"], "typewright's own" in report.summary_text) == ("1.10.1", False)
    assert [(it.line, it.code) for it in check_examples(python=python).findings] == [(5, "call-arg")]
    assert annotate("pkg/words.py", python=python).summary["checker_version"] == "1.10.1"
    assert "def shout(word: str) -> None:" in project.read("pkg/words.py")


def test_django_stubs_plugin_types_a_models_fields(project):
    model = "from django.db import models\n\nclass Book(models.Model):\n    pages = models.IntegerField()\n"
    files = {
        "setup.cfg": "[mypy]\nplugins = mypy_django_plugin.main\nlinecount_report = reports\n"
        "[mypy.plugins.django-stubs]\ndjango_settings_module = settings\n",
        "settings.py": "SECRET_KEY = 'x'\nINSTALLED_APPS = ['shop']\n",
        "shop/__init__.py": "",
        "shop/models.py": f"{model}\ndef f() -> None:\n    Book(colour=1)\n",
    }
    project.write(files)
    [error] = run_gate().findings
    assert (error.line, error.message) == (7, 'Unexpected attribute "colour" for model "Book"')
    assert not (project.root / "reports").exists()


def test_the_log_and_the_summary_say_whose_interpreter_and_checker_served(project):
    warm_up(project.write({"m.py": ""}).root, "gate-mypy")
    done = project.run("gate", "-v")
    assert f"Interpreter: {sys.executable} (typewright's own)" in done.stderr
    assert "Checker: mypy 2." in done.stderr
    assert "used typewright's own interpreter" in done.stdout
    ancient = {"mypy/__init__.py": "", "mypy/version.py": "__version__ = '0.910'\n"}
    make_environment(project.root / ".venv", ancient, with_mypy=False)
    text = run_gate().summary_text
    assert ("own interpreter" in text, "the project's mypy 0.910 is too old" in text) == (False, True)
