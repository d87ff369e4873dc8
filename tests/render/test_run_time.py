"""What a module gains at run time: hints resolve, and nothing else that a program can see changes."""

import json
import subprocess
import sys

import pytest

from tests.conftest import interpreter
from tests.render.helpers import DECIMAL, Bench, bench, formatting_faults, run_module
from typewright import annotate, types
from typewright.annotator.model.plan import (
    Edits,
    GenericClass,
    Key,
    NewAlias,
    NewProtocol,
    NewTypedDict,
    NewTypeVariable,
)
from typewright.annotator.render import versions
from typewright.annotator.render.configuration import Configuration
from typewright.annotator.render.names.run_time import RunTimeImports
from typewright.index.index import Index
from typewright.types import INT, NONE, STR, Alias, Named, TypeVariable
from typewright.types.reading import Annotations

F = "def f(x): ...\n"
PIN, KINDS, MAYBE = Named("pkg.kinds", "Pin"), "class Pin: ...\n", types.union([INT, NONE])
LOADED = "import sys, {0}; print([name for name in sys.modules if name.startswith(('pkg', 'yaml'))])"


def output(*arguments, python=sys.executable):
    return subprocess.run([python, "-B", *arguments], check=True, text=True, stdout=subprocess.PIPE).stdout


def requires(version, more=""):
    return {"pyproject.toml": f'[project]\nname = "pkg"\nrequires-python = ">={version}"\n{more}'}


@pytest.mark.parametrize(
    ("own", "others", "runs"),
    [
        ("from pkg.kinds import __doc__ as about\n", {}, True),
        ("import pkg.kinds\n", {}, True),
        ("from pkg import a\n", {"a": "from . import kinds"}, True),
        ("", {"__init__": "from . import kinds, m"}, True),
        ("", {"__init__": "from . import a", "a": "import pkg.kinds\nimport pkg.m"}, True),
        ("import pkg.kinds\n", {"kinds": f"{KINDS}def later():\n    import pkg.m"}, True),
        (
            "import pkg.kinds\n",
            {"kinds": "try:\n    from no import Pin\nexcept ImportError:\n    class Pin: ..."},
            True,
        ),
        ("import pkg.kinds\n", {"kinds": f"__import__('json')\n{KINDS}"}, True),
        (
            "",
            {"__init__": "from . import a", "a": "from . import kinds, m", "kinds": f"import pkg.a\n{KINDS}"},
            True,
        ),
        # Not loaded, or only later, or not always.
        ("", {}, False),
        ("", {"__init__": "from . import m, kinds"}, False),
        (
            "from pkg.x import a\nfrom pkg.y import kinds\n",
            {"x": "a = 1", "y": "import pkg.kinds as kinds"},
            False,
        ),
        ("", {"__init__": "import os\nif os.name:\n    from . import kinds"}, False),
        ("from pkg import a\n", {"a": "def later():\n    from . import kinds"}, False),
        ("if __name__ == '__main__': ...\n", {"__init__": "from . import kinds"}, False),
        ("__lazy_modules__ = ['pkg.kinds']\nimport pkg.kinds\n", {}, False),
        # Perhaps half run.
        ("import pkg.kinds\n", {"kinds": f"import pkg.m\n{KINDS}"}, False),
        ("import pkg.kinds\n", {"kinds": f"def load():\n    import pkg.m\nload()\n{KINDS}"}, False),
        ("import pkg.kinds\n", {"kinds": f"__import__('pkg.' + 'm')\n{KINDS}"}, False),
        # Perhaps without the name.
        ("import pkg.kinds\n", {"kinds": f"import os\nif os.name == 'nt':\n    {KINDS}"}, False),
        ("import pkg.kinds\n", {"kinds": f"{KINDS}del Pin"}, False),
        # The new name would show.
        ("import pkg.kinds\n", {"a": "from pkg.m import *"}, False),
        ("import pkg.kinds\ndef __getattr__(name): raise AttributeError\n", {}, False),
    ],
)
def test_a_projects_class_is_imported_only_where_it_is_loaded_already(project, own, others, runs):
    files = {f"pkg/{name}.py": text for name, text in {"kinds": KINDS, **others}.items()}
    made = bench(project, own + F, files)
    entries = [["-Sc", LOADED.format(name)] for name in ("pkg.m", "pkg.kinds")]
    before = [output(*entry) for entry in entries]
    rendered = made.render({"f:x": PIN})
    rendered.source.path.write_bytes(rendered.source.data)
    assert ("TYPE_CHECKING" not in rendered.source.text) == runs == (not rendered.unresolved)
    assert [output(*entry) for entry in entries] == before
    if runs:
        output("-Sc", "import typing, pkg.m; typing.get_type_hints(pkg.m.f)")


@pytest.mark.parametrize(
    ("files", "type_", "runs"),
    [
        ({}, DECIMAL, True),
        (requires("3.7"), Named("re", "Pattern", (STR,)), True),
        (requires("3.6"), Named("re", "Pattern", (STR,)), False),
        ({}, Named("sqlite3", "Row"), False),
        ({}, Named("subprocess", "STARTUPINFO"), False),
        ({}, Named("_typeshed", "SupportsRead", (STR,)), False),
        (requires("3.9"), types.special("Never"), False),
        (requires("3.9", 'dependencies = ["typing-extensions>=4"]'), types.special("Never"), True),
        (
            requires("3.9", """dependencies = ["typing-extensions; os_name == 'nt'"]"""),
            types.special("Never"),
            False,
        ),
        (requires("3.9", "[tool.typewright]\nguard-imports = true"), DECIMAL, False),
        ({"pkg/a.py": "from yaml import Loader"}, Named("yaml", "Loader"), False),
        ({"pkg/__init__.py": "from yaml import Loader"}, Named("yaml", "Loader"), True),
        ({"pkg/__init__.py": "from yaml import Loader"}, Named("yaml", "Missing"), False),
    ],
)
def test_imports_from_outside_the_project(project, files, type_, runs):
    rendered = bench(project, F, files).render({"f:x": type_})
    assert not rendered.skipped and ("TYPE_CHECKING" not in rendered.source.text) == runs


@pytest.mark.parametrize("minor", [6, 7, 8, 9, 10, 13])
def test_each_standard_class_that_is_imported_at_run_time_is_there(minor):
    index = Index([])
    imports, reader = RunTimeImports(index, Configuration((3, minor))), Annotations(index)
    allowed = {}
    for module in map(index.module, versions.PORTABLE_MODULES):
        stars = filter(None, map(index.module, module.star_imports))
        for name in {name for each in (module, *stars) for name in each.bindings if name[0] != "_"}:
            is_its_own = reader.of_symbol(index.member(module, name)) == Named(module.name, name)
            if is_its_own and imports.allows(module, module.name, name, (0, 0), None):
                allowed.setdefault(module.name, []).append(name)
    program = (
        "import importlib, json, sys\n"
        "for module, names in json.loads(sys.argv[1]).items():\n"
        "    [print(module, name) for name in names if not hasattr(importlib.import_module(module), name)]"
    )
    assert (
        "Iterable" in allowed["collections.abc"]
        and "BytesIO" in allowed["io"]
        and "Path" in allowed["pathlib"]
    )
    assert not output("-Wignore", "-c", program, json.dumps(allowed), python=interpreter(f"3.{minor}"))


@pytest.mark.parametrize("floor", ["3.8", "3.10"])
def test_what_the_plan_adds_to_another_module_is_used_at_run_time(project, floor):
    files = {
        "pkg/base.py": "class Box: ...\n",
        "pkg/m.py": "from pkg.base import Box\n\n\nclass Crate(Box): ...\n\n\ndef f(x, y): ...\n",
    }
    made = Bench(project.write({"pkg/__init__.py": "", **files, **requires(floor)}).root)
    base, module = made.index.module("pkg.base"), made.index.module("pkg.m")
    size = types.union([INT, types.SEQUENCE.of(INT), DECIMAL, NONE])
    theirs, ours = TypeVariable("pkg.base", "_T"), TypeVariable("pkg.m", "_T")
    variable, row = NewTypeVariable("_T", is_for_class=True), NewTypedDict("_Row", (Key("a", DECIMAL),))
    plan = {
        base: Edits(
            declarations=[variable, NewAlias("_Size", size), row],
            generic_classes=[GenericClass(base.classes[0], (theirs,), ())],
        ),
        module: Edits(
            {made.slot("f:x"): Alias("pkg.base", "_Size", size), made.slot("f:y"): Named("pkg.m", "_More")},
            declarations=[variable, NewTypedDict("_More", (Key("b", INT),), (Named("pkg.base", "_Row"),))],
            generic_classes=[GenericClass(module.classes[0], (ours,), ((ours,),))],
        ),
    }
    alone = made.renderer.render(module, plan[module])
    assert not alone.requires and alone.unresolved and "Crate(_Box[_T]" in alone.source.text
    for each, edits in plan.items():
        rendered = made.renderer.render(each, edits, plan)
        each.path.write_bytes(rendered.source.data)
    assert (
        rendered.requires == {base} and not rendered.unresolved and "Crate(Box[_T])" in rendered.source.text
    )
    assert not formatting_faults(project.root)
    output("-Sc", "from pkg.m import *; Crate[int]()", python=interpreter(floor))
    if floor != "3.8":  # which cannot subscript `Sequence`, so that the alias has it in quotes
        output("-Sc", "import typing, pkg.m; typing.get_type_hints(pkg.m.f)", python=interpreter(floor))


@pytest.mark.parametrize(
    "above", ["", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import abc\nsys = 1\n"]
)
def test_a_name_that_the_oldest_python_lacks_resolves_on_those_that_have_it(project, above):
    made = bench(project, f"{above}class C:\n    def f(self): ...\n", requires("3.7"))
    variable, cls = TypeVariable("pkg.m", "_T"), made.index.module("pkg.m").classes[0]
    generic = {
        "declarations": [NewTypeVariable("_T", is_for_class=True)],
        "generic_classes": [GenericClass(cls, (variable,), ())],
    }
    for more in ({}, generic):
        rendered = made.render({"C.f:return": types.SELF}, **more)
        rendered.source.path.write_bytes(rendered.source.data)
        assert not rendered.unresolved
        output("-Sc", "import pkg.m", python=interpreter("3.7"))
        output(
            "-Sc", "import typing, pkg.m; assert typing.get_type_hints(pkg.m.C.f)['return'] is typing.Self"
        )


@pytest.mark.parametrize(
    "compat",
    [
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from typing import Protocol, TypedDict\n"
        "else:\n    Protocol, TypedDict = object, dict\n",
        "try:\n    from typing_extensions import Protocol, TypedDict\n"
        "except ImportError:\n    Protocol, TypedDict = object, dict\n",
    ],
)
def test_nothing_is_built_at_run_time_from_a_name_that_has_a_fallback(project, compat):
    source = f"from pkg.compat import Protocol, TypedDict\nclass Base(TypedDict):\n    a: int\n{F}"
    variable = TypeVariable("pkg.m", "_T")
    declarations = [
        NewTypeVariable("_T", bound=Named("builtins", "ExceptionGroup")),
        NewProtocol("_Source", (Key("item", variable),), (), (variable,)),
        NewTypedDict("_Fresh", (Key("b", INT),)),
        NewTypedDict("_More", (Key("b", INT),), (Named("pkg.m", "Base"),)),
    ]
    made = bench(project, source, {"pkg/compat.py": compat, **requires("3.9")})
    made.write({"f:x": Named("pkg.m", "_More")}, declarations=declarations)
    output("-Sc", "import pkg.m; pkg.m._T", python=interpreter("3.9"))


def test_the_summary_counts_the_public_signatures_that_do_not_resolve(project):
    body = '(pin):\n    """:param pkg.kinds.Pin pin: Which."""\n'
    source = f"def public{body}def _private{body}def plain(size=1): ...\n"
    project.write({"pkg/__init__.py": "", "pkg/kinds.py": KINDS, "pkg/m.py": source})
    report = annotate("pkg", verify=False)
    assert (
        report.summary["unresolved_signatures"] == 1 and "resolve 1 public signature," in report.summary_text
    )


def test_a_public_class_gains_no_annotations_at_run_time(project):
    source = '''
        class Auth:
            """Who it is."""

            #: For Sphinx.
            role = None
            seen = []


        class Bare:
            role = None


        class _Private:
            role = None
    '''
    made = bench(project, source)
    wanted = {
        "Auth=role": MAYBE,
        "Auth=seen": types.LIST.of(DECIMAL),
        "Bare=role": MAYBE,
        "_Private=role": MAYBE,
    }
    rendered = made.render(wanted)
    rendered.source.path.write_bytes(rendered.source.data)
    exec(rendered.source.text, scope := {})
    assert [[*scope[name].__annotations__] for name in ("Auth", "Bare", "_Private")] == [[], [], ["role"]]
    assert "    #: For Sphinx.\n    role = None" in rendered.source.text and not formatting_faults(
        project.root
    )
    for text in ("        seen: list[Decimal]\n", "    seen = []\n"):
        assert rendered.variables_at(rendered.source.lines.index(text) + 1) == [made.variable("Auth=seen")]
    project.write({"use.py": "from pkg.m import Auth\nAuth().role = 1\nAuth.role = 2\nAuth().role = ''\n"})
    assert run_module(project.root, "mypy", "use.py", "--no-error-summary").stdout.count("\n") == 1


def test_a_class_whose_entries_are_gone_through_gains_none(project):
    source = """
        import inspect
        def wrapped(cls):
            print(list(cls.__dict__))
            return cls
        class Meta(type):
            def __new__(mcs, name, bases, space):
                return super().__new__(mcs, name, bases, {key: value for key, value in space.items()})
        @wrapped
        class Decorated:
            a = None
        class Made(metaclass=Meta):
            a = None
        class Listing:
            a = None
            def names(self): return dir(self)
        class Own:
            a = None
            def state(self): return dict(vars(self)), type(self).__dict__["a"]
        class Public:
            a = None
            def names(self): return [name for name in dir(self) if not name.startswith("_")]
        class Methods:
            a = None
        inspect.getmembers(Methods, inspect.isfunction)
    """
    made = bench(project, source)
    classes = [cls for cls in made.index.module("pkg.m").classes if "a" in cls.bindings]
    free = [cls.name for cls in classes if made.renderer.can_annotate(made.variable(f"{cls.name}=a"), MAYBE)]
    assert free == [cls.name for cls in classes if not made.renderer.generic_obstacle(cls)]
    assert free == ["Own", "Public", "Methods"]


@pytest.mark.parametrize(
    "lister",
    [
        "from pkg import m\ndef names(module): return dir(module)\nnames(m)",
        "import importlib\ndef names(name): return list(vars(importlib.import_module(f'pkg.{name}')))",
        "import importlib, pkgutil, pkg\n"
        "for info in pkgutil.walk_packages(pkg.__path__, 'pkg.'): dir(importlib.import_module(info.name))",
    ],
)
def test_a_module_that_is_listed_through_a_variable_gains_no_overload(project, lister):
    made = bench(project, F, {"pkg/lister.py": lister})
    assert not made.renderer.can_overload(made.slot("f:x").function)


@pytest.mark.parametrize(
    ("example", "inherits"),
    [
        (">>> def g(a: int): ...", True),
        (">>> def g(\n...     a: int,\n... ): ...", True),
        (">>> def g() -> int: ...", True),
        (">>> def g(a): return {'a': 1}\n>>> if a: pass\n... else: a[1:]", False),
    ],
)
def test_a_doctest_with_annotations_inherits_no_future_import(project, example, inherits):
    others = {"pkg/__init__.py": f'"""\n{example}\n"""\nfrom pkg.m import *\n'}
    assert ("__future__" in bench(project, F, others).write({"f:x": MAYBE})) != inherits


def test_source_that_is_shipped_runs_alone(project):
    source = """
        from __future__ import annotations
        import inspect
        class Job:
            size = None
            def run(self, x):
                def inner(y): ...
        def f(x): ...
        def ship(thing): return inspect.getsource(thing)
        TEXT = ship(Job)
    """
    made = bench(project, source)
    written = made.write(
        {"Job=size": MAYBE, "Job.run:x": DECIMAL, "Job.run.inner:y": DECIMAL, "f:x": DECIMAL}
    )
    assert "def f(x: Decimal)" in written and not made.renderer.can_overload(made.slot("Job.run:x").function)
    output("-Sc", "import pkg.m; exec(pkg.m.TEXT); Job().run(1)")


def test_python_3_14_gets_no_future_import_and_quotes_where_a_signature_would_raise(project):
    source = "class Early: ...\n\n\ndef f(a, b, c, d): ...\n\n\nclass Late: ...\n"
    annotations = {
        "f:a": types.union([types.SEQUENCE.of(DECIMAL), NONE]),
        "f:b": Named("pkg.m", "Early"),
        "f:c": Named("pkg.m", "Late"),
        "f:d": PIN,
    }
    written = bench(project, source, {"pkg/kinds.py": KINDS, **requires("3.14")}).write(annotations)
    assert '(a: Sequence[Decimal] | None, b: Early, c: "Late", d: "Pin")' in written
    assert "__future__" not in written
    exec(written, {})
