"""The tracer, run for real: with a profile function up to Python 3.11, and `sys.monitoring` after."""

import json
import subprocess

import pytest

from benchmarks.downloads import environment
from tests.conftest import interpreter
from tests.traces.helpers import seen_at, traced

VERSIONS = ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]
MECHANISMS = ["3.11", "3.12"]
LIBRARY = """
    import asyncio, functools

    def same(value): return value
    def in_thread(value): return value
    def in_child(value): return value
    def in_fork(value): return value
    def after_overflow(value): return value
    def for_ever(depth): return for_ever(depth + 1)

    def half(number):
        return number / 2

    @functools.lru_cache(None)
    def spread(first, /, *rest, flag=False, **options):
        first = "rebound"
        return lambda: first

    def count(limit):
        for number in range(limit):
            limit = "rebound"
            yield number
        return b""

    def gaps():
        yield
        yield from ["a"]

    async def fetch(name):
        await asyncio.sleep(0)
        return [name]

    async def stream():
        await asyncio.sleep(0)
        yield 1.5

    def own_locals(a, b):
        found = locals()
        return sorted(found)

    class Box:
        def __init__(self, size):
            self.size, self.__key, self.label = size, b"", None

        def show(self):
            return str(self.label)

        @property
        def area(self): return 1.0

        @area.setter
        def area(self, value): pass

    class Slim:
        __slots__ = ("size", "unset")

        def __init__(self, size):
            self.size = size
            if not size:
                self.unset = 0
"""
DRIVER = """
    import asyncio, collections, gc, io, os, subprocess, sys, threading, weakref
    from unittest import mock
    from pkg import m

    class Fake(m.Box): pass

    for value in (None, True, "secret", {"secret": [1, 2.5]}, (1, "a"), (), m.Box, io.StringIO(),
                  collections.OrderedDict(a=1), mock.Mock(spec=m.Box), Fake.__new__(Fake)):
        m.same(value)
    for value in ("text", 1, b"bytes"):
        try:
            m.half(value)
        except TypeError:
            pass
    m.spread(1, 2.5, flag=True, secret="")
    list(m.count(2)), next(m.count(2)), list(m.gaps())

    async def main():
        await m.fetch("a")
        return [each async for each in m.stream()]
    asyncio.run(main())

    box = m.Box(1)
    box.label, box.area = "a", box.area
    box.show(), m.Slim(2.5)

    thread = threading.Thread(target=m.in_thread, args=[1])
    thread.start(), thread.join()
    subprocess.run([sys.executable, "-c", "import pkg.m; pkg.m.in_child(1)"], check=True)
    if not os.fork():
        m.in_fork(1)
        os._exit(0)
    os.wait()
    try:
        m.for_ever(0)
    except RecursionError:
        gc.collect()
        m.after_overflow(1)

    print(sys.argv, __name__, sys.path, m.own_locals(1, 2))
"""


@pytest.mark.parametrize("version", VERSIONS)
def test_what_is_seen(project, capfd, version):
    python = interpreter(version)
    project.write({"pkg/__init__.py": "", "pkg/m.py": LIBRARY, "drive.py": DRIVER})
    plain = subprocess.run([python, "drive.py", "x"], capture_output=True, text=True, check=True)
    report, seen = traced(project, "drive.py", "x", python=python, source="pkg")

    assert tuple(capfd.readouterr()) == (plain.stdout, plain.stderr)
    assert (report.exit_code, report.summary["processes"]) == (0, 2)
    assert "secret" not in project.read("typewright-trace.json")
    assert seen_at(seen["same"], "value") == [
        *["<mock>", "<test>(pkg.m:Box)", "None", "True", "collections:OrderedDict", "io:StringIO", "str"],
        ["dict", ["str"], [["list", ["float", "int"]]]],
        ["tuple", ["int"], ["str"]],
        ["tuple...", []],
        ["type", ["pkg.m:Box"]],
    ]
    assert all(row["types"]["value"] == row["types"]["return"] for row in seen["same"])
    assert seen["half"] == [{"types": {"number": "int", "return": "float"}, "by": "drive.py"}]
    assert [row["types"] for row in seen["spread"]] == [
        {
            "first": "int",
            "flag": "True",
            "rest": ["tuple", ["float"]],
            "options": ["dict", ["str"], ["str"]],
            "return": "function",
        }
    ]
    assert [row["types"] for row in seen["count"]] == [
        {"limit": "int", "return": "bytes"},
        {"limit": "int", "yield": "int"},
    ]
    assert seen_at(seen["gaps"], "yield") == ["None", "str"]
    assert [row["types"] for row in seen["fetch"]] == [{"name": "str", "return": ["list", ["str"]]}]
    assert seen_at(seen["stream"], "yield") == ["float"]
    attributes = [seen_at(seen["Box.__init__"], f"self.{name}") for name in ("size", "__key", "label")]
    assert attributes == [["int"], ["bytes"], ["None"]]
    assert seen_at(seen["Box.show"], "self.label") == ["str"]
    assert (seen_at(seen["Box.area"], "value"), seen_at(seen["Box.area"], "return")) == (
        ["float"],
        ["None", "float"],
    )
    assert [seen_at(seen["Slim.__init__"], f"self.{name}") for name in ("size", "unset")] == [["float"], []]
    assert {"in_thread", "in_child", "in_fork", "after_overflow"} <= seen.keys() and "for_ever" not in seen


WATCHFUL = """
    touched = []

    def note(name, result=None):
        return lambda *_: touched.append(name) or result

    class Meta(type):
        __hash__, __eq__ = note("hash of class", 1), note("== of class")
        __subclasscheck__ = __instancecheck__ = note("check")
        def __getattribute__(cls, name):
            touched.append(name)
            return super().__getattribute__(name)

    class Touchy(dict, metaclass=Meta):
        __iter__, __len__, __repr__ = note("iter"), note("len", 0), note("repr", "")
        __eq__, __hash__, __getattr__ = note("=="), note("hash", 1), note("getattr")
        __class__, __dict__ = property(note("class")), property(note("dict"))
        size = property(note("size"), lambda self, value: None)
        def resize(self, size):
            self.size = size

    def keep(*values):
        return values
"""
WATCHFUL_DRIVER = """
    import gc, weakref
    from pkg import m

    touchy, numbers = m.Touchy(), iter([1, 2])
    inside = [[touchy], {touchy: touchy}, {touchy}]
    m.touched.clear()
    m.keep(touchy, m.Touchy, inside, numbers)
    touchy.resize(1)
    assert (m.touched, list(numbers)) == ([], [1, 2]), m.touched

    passing = type("Passing", (), {})
    instance = passing()
    m.keep(instance, passing)
    references = weakref.ref(instance), weakref.ref(passing)
    del instance, passing
    assert references[0]() is None
    gc.collect()
    assert references[1]() is None
"""


@pytest.mark.parametrize("version", VERSIONS)
def test_none_of_the_programs_code_runs_and_nothing_is_kept_alive(project, version):
    project.write({"pkg/__init__.py": "", "pkg/m.py": WATCHFUL, "drive.py": WATCHFUL_DRIVER})
    report, seen = traced(project, "drive.py", python=interpreter(version))
    assert report.exit_code == 0
    assert seen_at(seen["Touchy.resize"], "self") == ["pkg.m:Touchy"] and len(seen["keep"]) == 2


SENSITIVE = """
    import sys, threading

    def count_together(threads, each):
        total, lock = 0, threading.Lock()

        def add(amount):
            nonlocal total
            with lock:
                total += amount

        class Worker(threading.Thread):
            def run(self):
                self.first = total
                for _ in range(each):
                    add(1)

        workers = [Worker() for _ in range(threads)]
        for step in (Worker.start, Worker.join):
            for worker in workers:
                step(worker)
        return total

    def consume(big, reference):
        del big
        return reference() is None

    def callers_variables():
        return sys._getframe(1).f_locals

    class Form:
        def fill(self, size):
            self.size, given = size, locals()
            del given["size"]
            later = len(given)
            return given

        def peek(self, size):
            self.size, given = size, callers_variables()
            later = len(given)
            return given

        def fail(self, big):
            self.size = len(locals())
            raise ValueError

    def same(value): return value
    def after_profilers(value): return value
    def busy(value): return value
    def for_ever(value): return for_ever(same(value))
"""
SENSITIVE_DRIVER = """
    import builtins, cProfile, gc, marshal, os, signal, sys, time, weakref
    from pkg import m

    class Big: pass

    sys.setswitchinterval(1e-5)
    print(m.count_together(4, 5000))

    held = [Big(), Big()]
    references = [weakref.ref(each) for each in held]
    print(m.consume(held.pop(), references[1]), sorted(m.Form().fill(1)), sorted(m.Form().peek(1)))
    try:
        m.Form().fail(held.pop())
    except ValueError:
        pass
    print(references[0]() is None)

    calls = []
    def noting(name, real):
        return lambda *given, **named: calls.append(name) or real(*given, **named)
    fresh = compile("def test_new(): return m.same([Big(), {1: 2}])", "new.py", "exec")
    exec(fresh)
    spaces = [(space, dict(space)) for space in map(vars, (builtins, os, os.path, marshal, gc))]
    patches = [{key: noting(key, real) for key, real in old.items() if callable(real)} for _, old in spaces]
    for number in (0, 1, 2, 3, 4):
        spaces[number][0].update(patches[number])
    test_new()
    for space, old in spaces:
        space.update(old)
    print(calls)

    def spin(values, deadline):
        while time.monotonic() < deadline:
            m.busy(values)
    def give_up(*_):
        raise TimeoutError
    signal.signal(signal.SIGALRM, give_up)
    timeouts, values = 0, [[[1, ""]] * 9] * 9
    for _ in range(20):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.001)
            deadline = time.monotonic() + 5
            spin(values, deadline)
        except TimeoutError:
            timeouts += 1
    print(timeouts)

    try:
        m.for_ever([[[1]]])
    except RecursionError:
        assert not gc.callbacks

    cProfile.Profile().runcall(m.same, 1)
    gc.collect()
    saved = sys.getprofile()
    sys.setprofile(None)
    sys.setprofile(saved)
    print(m.count_together(2, 2000), m.after_profilers(1))
"""


@pytest.mark.parametrize("version", VERSIONS)
def test_threads_locals_lifetimes_patches_and_signals_are_as_without_it(project, capfd, version):
    python = interpreter(version)
    project.write({"pkg/__init__.py": "", "pkg/m.py": SENSITIVE, "drive.py": SENSITIVE_DRIVER})
    plain = subprocess.run([python, "drive.py"], capture_output=True, text=True, check=True)
    _, seen = traced(project, "drive.py", python=python, source="pkg")

    assert tuple(capfd.readouterr()) == (plain.stdout, "")
    assert plain.stdout.startswith("20000\n") and plain.stdout.endswith("True\n[]\n20\n4000 1\n")
    assert {name.rpartition(".")[2] for name in seen} >= {"add", "run", "same", "after_profilers"}
    assert seen_at(seen["Form.fill"], "self.size") == ["int"]


BUSY = """
    import itertools, sys
    from m import *

    for number in range(999):
        rare(number)
    rare(None)
    for number in range(5000):
        late(number), lone(number), in_test(number)
    for number in range(300):
        late("")
    lone(0)

    def test_next():
        in_test(None)
    test_next()

    values = [1, "", b"", 1.5, None, True, 1j, [], (), {}]
    for arguments in itertools.product(values, repeat=4):
        many(*arguments)
    for number in range(3000):
        made(type(f"Made{number}", (), {"__module__": "elsewhere"})())
"""


@pytest.mark.parametrize("version", MECHANISMS)
def test_busy_functions_keep_rare_values_and_a_bounded_size(project, version):
    library = "".join(f"def {name}(x): return 1\n" for name in ("rare", "late", "in_test", "made"))
    library += (
        "calls = iter(range(5000))\ndef lone(x): return next(calls, None)\ndef many(a, b, c, d): pass\n"
    )
    project.write({"m.py": library, "drive.py": BUSY})
    _, seen = traced(project, "drive.py", python=interpreter(version), source="m.py")
    assert seen_at(seen["rare"], "x") == seen_at(seen["in_test"], "x") == ["None", "int"]
    assert seen_at(seen["late"], "x") == ["int", "str"]
    assert seen_at(seen["lone"], "return") == ["None", "int"]
    assert len(seen["many"]) < 150 and len(seen_at(seen["many"], "c")) == 10
    assert len(seen["made"]) <= 1000


@pytest.mark.parametrize("version", MECHANISMS)
def test_under_xdist_and_beside_coverage(project, version):
    python = environment(
        "pytest==8.3.5", "pytest-xdist==3.6.1", "coverage==7.6.1", python=interpreter(version)
    )
    tests = """
        import pytest
        from pkg.m import double

        @pytest.mark.parametrize("value", [1, "secret"])
        def test_double(value):
            double(value)

        def test_refusal():
            with pytest.raises(ValueError):
                float(str(double([])))
    """
    library = "def double(x):\n    return x * 2\n\n\ndef unused():\n    return 1\n"
    project.write({"pkg/__init__.py": "", "pkg/m.py": library, "tests/test_m.py": tests})
    report, seen = traced(project, "-m", "pytest", "-q", "-n", "2", python=python)
    assert (report.exit_code, report.summary["processes"]) == (0, 3)
    assert [(row["types"]["x"], row["by"], "expected_to_fail" in row) for row in seen["double"]] == [
        ("int", "tests/test_m.py::test_double", False),
        ("str", "tests/test_m.py::test_double", False),
        (["list", []], "tests/test_m.py::test_refusal", True),
    ]

    first = project.read("typewright-trace.json")
    traced(project, "-m", "coverage", "run", "--source=pkg", "-m", "pytest", "-q", python=python)
    assert project.read("typewright-trace.json") == first
    subprocess.run([python, "-m", "coverage", "json", "-q"], check=True)
    assert json.loads(project.read("coverage.json"))["files"]["pkg/m.py"]["missing_lines"] == [6]
