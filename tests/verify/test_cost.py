"""What a run costs, counted in checker runs and questions, which no clock or machine changes."""

import shutil

from benchmarks.downloads import sources
from typewright import annotate
from typewright.annotator.safety import inspections
from typewright.annotator.safety.readers import OffLimits
from typewright.annotator.solve.planner import Planner
from typewright.checkers.mypy import run


def counting(monkeypatch, owner, name):
    """Gives the first argument of each call."""
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda first, *rest: calls.append(first) or real(first, *rest))
    return calls


def test_a_real_library_takes_few_runs_and_questions_and_a_second_run_adds_nothing(project, monkeypatch):
    shutil.copytree(sources("h2==4.1.0:h2") / "h2", project.root / "h2")
    runs, planners = counting(monkeypatch, run, "start_mypy"), counting(monkeypatch, Planner, "plan")
    assert annotate("h2").summary["annotations"] > 300
    assert len(runs) <= 4
    assert planners[0].solver.questions <= 16 * len(planners[0].knowledge.slots.open)
    runs.clear()
    assert annotate("h2", check=True).exit_code == 0
    assert len(runs) <= 2


READER = "def reads(function):\n    return function.__annotations__\n"
HARMLESS = "def reads(function):\n    return function.__qualname__\n"


def test_the_search_for_readers_is_repeated_only_when_what_it_read_has_changed(
    project, monkeypatch, tmp_path
):
    library = "import helper\ndef shout(loud=False):\n    print(loud)\nhelper.reads(shout)\n"
    project.write({"pkg/m.py": library, **{f"pkg/other{n}.py": "" for n in range(50)}})
    (site := tmp_path / "site").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(site))
    searches = counting(monkeypatch, OffLimits, "_search")

    def outcome():
        searches.clear()
        return "loud: bool" in annotate("pkg/m.py", diff=True, verify=False).diff, len(searches)

    (site / "helper.py").write_text("from inner import reads\n")
    (site / "inner.py").write_text(HARMLESS)
    assert [outcome(), outcome()] == [(True, 1), (True, 0)]
    (site / "inner.py").write_text(READER)
    assert [outcome(), outcome()] == [(False, 1), (False, 0)]
    (project.root / ".typewright_cache/values/readers").write_text("damaged")
    assert outcome() == (False, 1)
    project.write({"pkg/m.py": library.replace("reads(shout)", "reads(print)")})
    assert outcome() == (True, 1)


def test_the_search_for_listed_modules_is_repeated_only_when_the_project_has_changed(project, monkeypatch):
    library = "limit = None\ndef allow(size=1):\n    global limit\n    limit = size\n"
    project.write({"pkg/m.py": library, **{f"pkg/other{n}.py": "" for n in range(50)}})
    searches = counting(monkeypatch, inspections._Search, "everything")

    def outcome():
        searches.clear()
        return "limit: int" in annotate("pkg/m.py", diff=True, verify=False).diff, len(searches)

    assert [outcome(), outcome()] == [(True, 1), (True, 0)]
    project.write({"pkg/other0.py": "from pkg import m\nprint(dir(m))\n"})
    assert [outcome(), outcome()] == [(False, 1), (False, 0)]
    (project.root / ".typewright_cache/values/inspections").write_text("damaged")
    assert outcome() == (False, 1)
