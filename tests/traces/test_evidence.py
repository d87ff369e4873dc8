"""What a trace adds to `annotate` and `stubs generate`."""

import typewright

LIBRARY = """
    import json

    class Shape: pass
    class Circle(Shape): pass
    class Square(Shape): pass

    class Store:
        def __init__(self):
            self.owner = None

        def describe(self):
            print(self.owner)

        def put(self, thing):
            raise NotImplementedError

    class Shelf(Store):
        def put(self, thing):
            pass

    def _public_names(a, b, c, d):
        pass

    def _local_class(a):
        pass

    def make():
        class Hidden(Circle): pass
        return Hidden()

    def _subclassed_in_tests(a):
        pass

    def _looped_over(a):
        for _ in a:
            pass

    def keep(value):
        pass

    def hold(obj):
        pass

    class Bag:
        def __init__(self, **fields):
            self.__dict__.update(fields)

    def options():
        return Bag(size=1)

    def convert(how):
        how("1")

    def load(a):
        return json.loads(a)

    def untested_path(a):
        if not a:
            return None
        return json.loads(a)

    def items(a):
        return list(json.loads(a))

    def lines(a):
        yield from json.loads(a)

    async def later(a):
        return json.loads(a)

    def _spread(*parts):
        pass

    def only_none(a=None):
        pass

    def _pair(a):
        return [a]

    def _single(a):
        return [a]

    def documented(a):
        ":param str a: What to show."
"""
DRIVER = """
    import asyncio, io, pathlib, re
    import m

    def call(name, *arguments):
        return getattr(m, name)(*arguments)

    class Special(m.Square): pass

    call("_public_names", pathlib.Path(), io.StringIO(), len, re.compile(""))
    call("_local_class", call("make")), call("_subclassed_in_tests", Special())
    call("_looped_over", [m.Circle()]), call("_looped_over", (m.Square(), m.Square()))
    class Anything: pass
    call("hold", 1), call("hold", Anything())
    call("options")
    call("keep", 1), call("keep", "")
    call("convert", int), call("convert", lambda text: text)
    call("load", "[1, 2]"), call("untested_path", "1.5"), call("items", '["a"]'), list(call("lines", "[1]"))
    asyncio.run(call("later", "true"))
    call("_spread", b"", b""), call("only_none"), call("_pair", (1, "")), call("_single", (1,))
    call("documented", len), call("documented", Anything())
    store = call("Shelf")
    setattr(store, "owner", m.Circle())
    getattr(store, "put")(1.5), store.describe()
"""
EXPECTED = """
    def put(self, thing)
    def _public_names(a: Path, b: TextIO, c: Callable[..., Any], d: Pattern[Any])
    def _local_class(a: Circle)
    def make() -> Circle
    def _subclassed_in_tests(a: Square)
    def _looped_over(a: Iterable[Shape])
    def keep(value)
    def hold(obj)
    def options():
    def convert(how: Callable[[str], Any])
    def load(a: str):
    def untested_path(a: str):
    def items(a: str) -> list[Any]
    def lines(a: str) -> Iterator[Any]
    async def later(a: str):
    def _spread(*parts: bytes)
    def only_none(a=None)
    def documented(a: str | Callable[..., Any])
    def _pair(a: tuple[int, str])
    def _single(a: tuple[int, ...])
"""


def test_types_from_a_trace(project):
    project.write({"m.py": LIBRARY, "tests/drive.py": DRIVER})
    assert typewright.trace(["-m", "tests.drive"]).exit_code == 0
    options = {"trace": "typewright-trace.json", "verify": False}

    assert "traces" not in typewright.annotate("m.py", diff=True, skip="traces", **options).summary_text
    typewright.generate_stubs("m", output="typings", **options)
    assert "def documented(a: str | Callable[..., Any])" in project.read("typings/m.pyi")

    typewright.annotate("m.py", **options)
    text = project.read("m.py")
    assert [line for line in map(str.strip, EXPECTED.splitlines()) if line not in text] == []

    again = typewright.annotate("m.py", check=True, **options)
    assert (again.exit_code, again.summary["trace"]["changed_functions"]) == (0, 0)


def test_a_trace_is_suggested_where_there_are_tests_and_many_bare_slots(project):
    def is_suggested():
        return "typewright trace" in typewright.annotate("m.py", diff=True, verify=False).summary_text

    project.write({"m.py": "".join(f"def f{number}(x): return x.y\n" for number in range(10))})
    assert not is_suggested()
    project.write({"tests/test_m.py": "import m\n\ndef test_nothing(): pass\n"})
    assert is_suggested()
    project.write({"m.py": "def f(x): return x.y\n"})
    assert not is_suggested()


def test_star_args_of_several_types_stay_bare_where_they_are_taken_apart(project):
    source = """
        def _pair(*parts):
            first, second = parts[:2]

        def _each(*parts):
            for one in parts:
                print(one)
    """
    project.write({"m.py": source, "run.py": "import m\nm._pair('a', b'b')\nm._each('a', b'b')\n"})
    typewright.trace(["run.py"])
    typewright.annotate("m.py", trace="typewright-trace.json", verify=False)
    assert "def _pair(*parts) ->" in project.read("m.py") and "def _each(*parts: " in project.read("m.py")


def test_a_trace_gives_type_variables_and_a_callbacks_arguments(project):
    source = """
        import pickle
        def clone(thing):
            return pickle.loads(pickle.dumps(thing))
        def either(thing):
            return pickle.loads(pickle.dumps(thing))
        def notify(listener, code):
            listener(code)
        """
    script = """
        import json, m
        for each in json.loads('[1, "a", 1.5]'):
            m.clone(each)
            m.either(each) if each != 1.5 else m.notify(print, each)
        """
    project.write({"m.py": source, "use.py": script})
    typewright.trace(["use.py"])
    typewright.annotate("m.py", trace=["typewright-trace.json"])
    written = project.read("m.py")
    assert "def clone(thing: _T) -> _T:" in written
    assert "def either(thing):" in written
    assert "def notify(listener: Callable[[float], Any], code: float) -> None:" in written
