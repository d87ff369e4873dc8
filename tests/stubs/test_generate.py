"""``stubs generate`` from source: what the stubs say, and which files it may touch."""

import re
import shutil

import pytest

from benchmarks.downloads import sources
from tests.stubs.helpers import assert_checkers_agree, found
from typewright import check_examples, check_stubs, generate_stubs

AWKWARD = {
    "pkg/__init__.py": """
        from __future__ import print_function
        from .core import *
        from .proxied import area

        __all__ = ["Colour", "Frozen", "Point", "area", "compat", "never_defined"]
    """,
    "pkg/compat.py": """
        import sys
        import xml.sax.saxutils
        from urllib.request import getproxies, proxy_bypass_environment

        try:
            text = unicode
            from StringIO import StringIO
        except (NameError, ImportError):
            text = str
            from io import StringIO
        try:
            from .windows import Registry
        except ImportError:
            Registry = None

        ModuleType = type(sys)
        version = sys.version_info
        _issubclass = issubclass

        def issubclass(child, parent):
            return _issubclass(child, parent)

        class Lazy(ModuleType):
            pass

        class Handler(xml.sax.handler.ContentHandler):
            def helper(argument):
                pass
    """,
    "pkg/windows.py": "import not_on_this_machine\nclass Registry:\n    def read(self, depth=1): ...\n",
    "pkg/core.py": '''
        import collections, contextlib, dataclasses, enum, functools
        from .compat import Registry, StringIO, getproxies, proxy_bypass_environment

        Pair = collections.namedtuple("Pair", "left right")

        class Colour(enum.Enum):
            RED = enum.auto()

        @dataclasses.dataclass
        class Point:
            x: int
            tags: list = dataclasses.field(default_factory=list)
            seen: list = dataclasses.field(default_factory=list, init=False)

        class Frozen(dict):
            def _refuse(self, *args, **kwargs):
                raise TypeError
            pop = clear = _refuse
            del _refuse

        def _logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            return wrapper

        class Shelf:
            def __init__(self, size=1):
                self.size = size

            def list(self):
                return [self.size]

            @property
            def empty(self):
                return self.size == 0

            @_logged
            def put(self, label, **options):
                """Args:
                    label (str): What it is.
                """
                print(label, options.get("twice", False))

            @contextlib.contextmanager
            def opened(self):
                yield 1

        for _name in ("first", "last"):
            setattr(Shelf, _name, lambda self, skip=0: None)
    ''',
    "pkg/proxied.py": '''
        import sys, types

        def area(side):
            """Args:
                side (float): Its length.
            """
            return side * side

        class _Proxy(types.ModuleType):
            def __getattr__(self, name, module=sys.modules[__name__]):
                return getattr(module, name)

        sys.modules[__name__] = _Proxy(__name__)
    ''',
    "pkg/__main__.py": "raise SystemExit('only for running')",
    "allow.txt": "pkg.windows",
}


def test_stubs_for_awkward_code_are_true_and_readable_by_both_checkers(project):
    project.write(AWKWARD)
    report = generate_stubs("pkg")
    assert (report.exit_code, found(report, "warning")) == (0, {"pkg.windows": "cannot-import"})
    assert check_stubs("pkg", stubs="typings", allowlist="allow.txt").findings == ()
    stubs = {path.stem: path.read_text() for path in (project.root / "typings/pkg").iterdir()}
    assert sorted(stubs) == ["__init__", "compat", "core", "proxied", "windows"]
    assert "def read(self, depth: int = 1)" in stubs["windows"]
    assert "type: ignore" not in "".join(stubs.values())
    client = """
        import pkg
        from pkg.core import Pair, Shelf

        shelf = Shelf(2)
        shelf.put("a", twice=True)
        shelf.first(skip=1)
        with shelf.opened() as number:
            print(number + shelf.size, Pair(1, 2).left, pkg.Point(1).tags, pkg.Colour.RED, pkg.area(2))
        word: pkg.compat.text = "a"
        shelf.put(1)  # E
        shelf.put("a", thrice=True)  # E
        shelf.empty = True  # E
        pkg.area("2")  # E
        pkg.Point("1")  # E
    """
    assert_checkers_agree(project, client, stubs="typings")


def test_an_untyped_library_gets_stubs_that_accept_its_examples(project):
    shutil.copy(sources("semver==2.13.0:semver") / "semver.py", project.root)
    original = project.read("semver.py")
    assert generate_stubs("semver", output=".").summary["ignores"] == 0
    assert project.read("semver.py") == original
    assert check_stubs("semver").findings == ()
    examples = check_examples("semver.py")
    assert (examples.findings, examples.summary["checked"]) == ((), 27)
    client = """
        import semver

        version = semver.VersionInfo.parse("1.2.3").bump_minor()
        semver.VersionInfo.isvalid("1.2.3")
        semver.compare("1.0.0", "2.0.0")
        semver.VersionInfo.isvalid([1, 2, 3])  # E
        version.bump_prerelease(token=1)  # E
        version.bump_minor().bump_nothing()  # E
    """
    assert_checkers_agree(project, client)

    # The examples are judged by the stub, and not by the source beside it.
    project.write({"semver.pyi": project.read("semver.pyi").replace("def bump_minor(", "def other(")})
    assert check_examples("semver.py").exit_code == 1


def generate(**options):
    report = generate_stubs("pkg", verify=False, **options)
    return report.exit_code, *(report.summary[key] for key in ("written", "unchanged", "removed"))


def test_only_our_own_untouched_output_is_replaced_or_removed(project):
    project.write({f"pkg/{name}.py": "def f(a=1): ...\n" for name in ("__init__", "edited", "gone")})
    assert generate(output=".") == (0, 3, 0, 0)
    project.write({"pkg/__init__.pyi": project.read("pkg/__init__.pyi").replace("\n", "\r\n").encode()})
    assert generate(output=".") == (0, 0, 3, 0)

    edited = project.read("pkg/edited.pyi").replace("int", "float")
    project.write({"pkg/edited.pyi": edited, "pkg/mine.pyi": "x: int\n", "pkg/__init__.py": "def g(): ..."})
    (project.root / "pkg/gone.py").unlink()
    assert generate(output=".") == (2, 1, 0, 0)
    assert project.read("pkg/edited.pyi") == edited

    assert generate(output=".", force=True) == (0, 1, 1, 1)
    assert sorted(path.stem for path in project.root.glob("pkg/*.pyi")) == ["__init__", "edited", "mine"]


@pytest.mark.parametrize("output", ["out", "out/pkg-stubs"])
def test_a_stubs_package_is_written_into(project, output):
    project.write({"pkg.py": "def f(a=1): ...\n", "out/pkg-stubs/py.typed": ""})
    assert generate(output=output) == (0, 1, 0, 0)
    assert "def f(a: int = 1)" in project.read("out/pkg-stubs/__init__.pyi")
    assert check_stubs("pkg", stubs=output).findings == ()


def test_stubs_for_a_part_of_a_package_come_with_a_note_unless_they_are_beside_it(project):
    project.write({"pkg/__init__.py": "", "pkg/sub.py": ""})
    for output, codes in (("typings", ["stub-partial"]), (".", [])):
        report = generate_stubs("pkg.sub", output=output, verify=False)
        assert (report.exit_code, [each.code for each in report.findings]) == (0, codes)


def test_a_file_that_cannot_be_parsed_is_named_and_the_others_get_stubs(project):
    project.write({"pkg/__init__.py": "", "pkg/old.py": "print 'a'\n"})
    report = generate_stubs("pkg", verify=False)
    errors = [(each.path, each.code) for each in report.findings if each.severity == "error"]
    assert (report.exit_code, errors, report.summary["written"]) == (2, [("pkg/old.py", "syntax")], 1)


def test_check_finds_the_stubs_where_generate_left_them(project):
    project.write({"pyproject.toml": "", "lone.py": "def f(x=1): ...\n"})
    generate_stubs("lone", verify=False)
    assert check_stubs("lone").exit_code == 0
    project.write({"lone.py": "def f(y=1): ...\n"})
    assert [finding.path for finding in check_stubs("lone").findings] == ["typings/lone.pyi"]


def test_scripts_are_not_run_and_what_the_library_imports_is_described(project):
    script = "open('ran.txt', 'w')\n"
    project.write(
        {"pyproject.toml": '[tool.typewright]\nexclude = ["old_*.py"]\n', "pkg/old_tool.py": script}
    )
    project.write(
        {"pkg/examples/__init__.py": "", "pkg/examples/demo.py": script, "pkg/samples/run.py": script}
    )
    project.write(
        {"pkg/__init__.py": "from .samples.iris import load", "pkg/samples/iris.py": "def load(): ..."}
    )
    assert generate() == (0, 2, 0, 0)
    assert "def load(" in project.read("typings/pkg/samples/iris.pyi")
    assert check_stubs("pkg").findings == ()
    assert not (project.root / "ran.txt").exists()


def test_what_only_the_running_class_shows_is_declared(project):
    code = """
        import abc

        def _abstract(cls):
            return abc.ABCMeta(cls.__name__, (), dict(vars(cls)))

        @_abstract
        class Shape:
            def __new__(cls, sides: int):
                made = super().__new__(cls)
                made.sides = sides
                cls.last = made
                return made

            @abc.abstractproperty
            def area(self): ...

            @abc.abstractclassmethod
            def unit(cls): ...

        Shape.__lt__ = lambda self, other: True

        class Fast:
            def add(self, item): ...

        Slow = Fast

        class Fast:
            def add(self, value): ...
    """
    project.write({"pkg.py": code})
    assert generate() == (0, 1, 0, 0)
    assert check_stubs("pkg").findings == ()
    stub = project.read("typings/pkg.pyi")
    assert "class Shape(metaclass=ABCMeta):\n    sides: int\n" in stub
    assert "last" not in stub


def test_a_module_that_lists_its_interface_keeps_the_rest_to_itself(project):
    code = "from .b import log\n__all__ = ['run']\n"
    code += "def _step(): ...\ndef _lent(): ...\ndef _go(): ...\nrun = _go\n"
    project.write({"pkg/__init__.py": "from .a import _lent", "pkg/a.py": code, "pkg/b.py": "def log(): ..."})
    summary = generate_stubs("pkg", verify=False).summary
    words = set(re.findall(r"\w+", project.read("typings/pkg/a.pyi")))
    assert (summary["ignores"], words & {"log", "_step", "_lent", "_go", "run"}) == (
        0,
        {"_lent", "_go", "run"},
    )
