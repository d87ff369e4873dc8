"""Which keys a ``**kwargs`` has, and which line keeps one open."""

import re
from pathlib import Path

import pytest

from tests.planned import Planned

_PARTS = re.split(r"^=== (.+): (.+)\n", Path(__file__).with_name("samples.txt").read_text(), flags=re.M)
SAMPLES = [pytest.param(*_PARTS[at + 1 : at + 3], id=_PARTS[at]) for at in range(1, len(_PARTS), 3)]


@pytest.mark.parametrize(("expected", "code"), SAMPLES)
def test_sample(project, expected, code):
    planned = Planned(project, code)
    if expected == "open":
        [line] = [number for number, text in enumerate(code.splitlines(), 1) if text.endswith("# here")]
        assert f"pkg/m.py:{line} " in planned.why_open()
    else:
        assert planned.outline() == expected

    planned.write()
    again = Planned(project, {})
    assert not again.drift()
    assert not [decision for decision in again.plan.decisions.values() if decision.evidence == "kwargs"]


def test_a_chain_too_long_to_follow_stays_open(project):
    links = [f"def f{n}(**kw):\n    return f{n + 1}(**kw)\n" for n in range(80)]
    last = "def f80(x=1):\n    return x\n"
    planned = Planned(project, "".join([*links, last]))
    assert "too many calls away" in planned.why_open("f0")


def test_code_that_is_nested_too_deeply_stays_open(project):
    branches = "".join(f"    elif n == {n}:\n        kw.get('k{n}')\n" for n in range(600))
    planned = Planned(project, f"def f(n, **kw):\n    if n is None:\n        pass\n{branches}")
    assert "too deeply" in planned.why_open()


@pytest.mark.parametrize("step", [1, -1], ids=["callers first", "callees first"])
def test_the_limit_on_a_chain_does_not_depend_on_order(project, step):
    links = [f"def f{n}(**kw):\n    return f{n + 1}(**kw)\n" for n in range(50)]
    ring = [f"def g{n}(**kw):\n    return kw.get('a') or g{(n + 1) % 20}(**kw)\n" for n in range(20)]
    rest = ["def f50(x=1):\n    return x\n", "def into_ring(**kw):\n    return g7(**kw)\n"]
    planned = Planned(project, "".join([*links, *ring, *rest][::step]))
    closed = {
        slot.function.name for slot, each in planned.plan.decisions.items() if each.evidence == "kwargs"
    }
    assert closed == {"into_ring", *(f"f{n}" for n in range(20, 50)), *(f"g{n}" for n in range(20))}
