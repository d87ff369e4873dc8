"""A type that doubles at each of thirty steps is cut short, however it grows."""

import pytest

from typewright import annotate

STEPS = range(30)


def lines(first, step, last=""):
    return "\n".join([first, *(step.format(old=n, new=n + 1) for n in STEPS), last, ""])


@pytest.mark.parametrize(
    "source",
    [
        lines("def f(x0=1):", "    x{new} = (x{old}, x{old})", "    return x30"),
        lines("def f(x0=1):", "    x{new} = {{(x{old},): [x{old}, None]}}", "    return x30"),
        lines("def f(x=1):", "    x = (x, x)", "    return x"),
        lines("x0 = 1", "x{new} = x{old}, x{old}", "def f(): return x30"),
        lines("def f0(): return 1", "def f{new}(): return f{old}(), f{old}()"),
        lines("def _f0(x): print(x)", "def _f{new}(x): _f{old}((x, x))", "_f30(1)"),
        lines("def pair(x): return x, x\ndef f(x0=1):", "    x{new} = pair(x{old})", "    return x30"),
        lines(
            "class C:\n  def __init__(self, a=1):\n    self.a0 = a",
            "    self.a{new} = self.a{old}, self.a{old}",
        ),
        lines(
            "A0 = int", "A{new} = tuple[A{old}, A{old}]", "def g(x: A30): return [x]\ndef f(y): return g(y)"
        ),
        "def f(n=1):\n    x = 1\n    for _ in range(n):\n        x = (x, x)\n    return x\n",
        "def f(n=1):\n    return (f(n - 1), f(n - 1)) if n else 0\n",
    ],
    ids="tuple dict rebound module results arguments generic attributes aliases loop recursion".split(),
)
def test_it_ends_with_types_of_a_readable_size(project, source):
    report = annotate(project.write({"m.py": source}).root / "m.py", verify=False)
    assert report.exit_code == 0 and len(source) < len(project.read("m.py")) < 50_000
