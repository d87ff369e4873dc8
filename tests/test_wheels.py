"""The benchmark of wheels fails for each promise that is broken."""

from dataclasses import replace

import pytest

from benchmarks.wheels import Installed, broken_promises

SOUND = Installed(True, 0.5, {"a": "passed", "b": "failure"}, 0, {"mypy": [], "pyright": []}, ["socket"])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"has_marker": False}, "py.typed"),
        ({"outcomes": {"a": "skipped", "b": "failure"}}, "a went from passed to skipped"),
        ({"outcomes": {"a": "passed"}}, "b went from failure to absent"),
        ({"untyped": 2}, "no-untyped-def"),
        ({"readme_errors": {"pyright": ["README.md:3: no"]}}, "pyright: README.md:3"),
        ({"undefined": ["shelf"]}, "without the package's types"),
    ],
)
def test_each_promise(change, said):
    assert not list(broken_promises("shelf", SOUND, SOUND))
    [broken] = broken_promises("shelf", SOUND, replace(SOUND, **change))
    assert said in broken
