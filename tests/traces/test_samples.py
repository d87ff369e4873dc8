"""Tests are a sample of the callers: types learnt from them must not refuse the next caller."""

import subprocess
import sys

import typewright

LIBRARY = """
    import threading

    _local = threading.local()

    class Base: pass
    class Special(Base): pass

    def make(cls=None):
        if cls is None:
            cls = Base
        return cls()

    def progress(iterable):
        for number, each in enumerate(iterable):
            print(number)
            yield each

    def run(words):
        words.insert(0, "run")

    def option(kind=None):
        _local.kind = kind

    def log(form, *args):
        print(form % args)

    def current(silent=False):
        try:
            return _local.stack[-1]
        except AttributeError:
            if not silent:
                raise
            return None

    def invoke(callback):
        return callback()

    def dispatch(handler):
        return invoke(handler)

    def forward(*args):
        target = args[0]
        return target()

    def declare(names, kinds):
        _local.declared = sorted(names), list(kinds)
        _local.names = names
        vars(_local).setdefault("all", names)

    class Proxy:
        def __getattr__(self, name):
            return getattr(_local, name)
"""
TESTS = """
    import m
    m.make(m.Special), m.make()
    list(m.progress([1, 2]))
    m.run(["-n", 3]), m.run(["a"])
    m.option(bool), m.option(float), m.option((str, int))
    m.log("%d", 1)
    m.current(True)
    m._local.stack = [m.Base()]
    m.current()
    m.dispatch(lambda: 1), m.dispatch(lambda: None)
    m.Proxy().stack
    m.forward(lambda: 1)
    m.declare(tuple("ab"), [int, str]), m.declare(tuple("abc"), [int])
"""
USER = """
    import m
    class Mine(m.Base): pass
    m.make(Mine)
    for word in m.progress(["a"]):
        word.upper()
    words: list[str] = []
    m.run(words)
    m.option(str), m.option((int, int, int))
    m.log("%s", "a")
    base: m.Base = m.current()
    m.dispatch(str).upper(), m.invoke(str).upper(), m.Proxy().kind.upper()
    m.forward(lambda: "a").upper()
    m.declare(["a"], [float])
    m.declare([1], [float])  # refused
    m.make(int)  # refused
    m.run("a")  # refused
"""


def test_a_caller_with_other_values_is_accepted(project):
    project.write({"m.py": LIBRARY, "tests/use.py": TESTS, "tests/conftest.py": ""})
    typewright.trace(["-m", "tests.use"])
    typewright.annotate("m.py", trace="typewright-trace.json")
    assert "type: ignore" not in project.read("m.py")
    project.write({"user.py": USER})
    said = subprocess.run([sys.executable, "-m", "mypy", "user.py"], capture_output=True, text=True).stdout
    flagged = {int(line.split(":")[1]) for line in said.splitlines() if ": error:" in line}
    lines = enumerate(project.read("user.py").splitlines(), 1)
    assert flagged == {number for number, line in lines if "# refused" in line}, said


def test_the_tests_data_stays_out_of_inner_functions_and_no_type_is_refuted_by_its_own_trace(project):
    library = """
        import functools

        def pairs(node):
            try:
                return iter(node.items())
            except AttributeError:
                return zip(range(len(node)), node)

        def each(obj, keep):
            def step(count, row):
                return count + bool(keep(row))
            return functools.reduce(step, obj, 0)

        def _show(segments):
            print(*segments[1:])

        def walk():
            _show([1, 2])
    """
    script = """
        import m
        m.pairs({"a": 1}), m.pairs([1]), m.each([{"a": {"b": 1}}], len), m.walk()
        getattr(m, "_sh" + "ow")([b"a"])
    """
    project.write({"m.py": library, "tests/use.py": script, "tests/conftest.py": ""})
    typewright.trace(["-m", "tests.use"])
    typewright.annotate("m.py", trace="typewright-trace.json", verify=False)
    assert "def pairs(node) -> Iterator[Any]:" in project.read("m.py")
    assert "dict[str, int]" not in project.read("m.py") and "def _show(segments: " in project.read("m.py")
    again = typewright.annotate("m.py", trace="typewright-trace.json", verify=False, check=True)
    assert again.summary["trace"]["refuted_annotations"] == 0
