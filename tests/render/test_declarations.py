"""Generic classes, protocols and aliases: checkers read them, and old and new Pythons run them as before."""

import re
import subprocess
from dataclasses import replace

import pytest

from tests.conftest import interpreter
from tests.render.helpers import DECIMAL, bench, choices, formatting_faults, run_module
from typewright import generate_stubs, types
from typewright.annotator.model.plan import (
    Case,
    GenericClass,
    Key,
    Method,
    NewAlias,
    NewProtocol,
    NewTypeVariable,
    Overloads,
)
from typewright.annotator.render.equivalence import require_equivalent
from typewright.annotator.stubgen import annotating
from typewright.report.errors import TypewrightError
from typewright.types import BYTES, FLOAT, INT, NONE, STR, Alias, Named, TypeVariable
from typewright.workspace.source import Source

SOURCE = '''"""Containers."""

import abc
from collections.abc import MutableMapping


class Stack(object):
    __slots__ = ("items",)

    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()


# Kept with its class.
class Memo(MutableMapping):
    def __getitem__(self, key):
        return vars(self)[str(key)]

    def __setitem__(self, key, value): ...

    def __delitem__(self, key): ...

    def __iter__(self):
        return iter(())

    def __len__(self):
        return 0


class Recent(Memo):
    pass


class Lists(
    dict,  # by key
    metaclass=abc.ABCMeta,
):
    pass


class Tap:
    def __init__(self, encoding=None):
        self.encoding = encoding

    def take(self):
        raise NotImplementedError


def announce(sink, colour):
    sink.emit(colour, level=1)
'''
PROBE = """
import pickle, sys
sys.modules["typing_extensions"] = None
from pkg import m, other
for cls in (m.Stack, m.Memo, m.Recent, m.Lists, m.Tap):
    print([each.__name__ for each in cls.__mro__ if each.__name__ != "Generic"], type(cls))
    print(type(pickle.loads(pickle.dumps(cls(), 2))), hasattr(cls(), "__dict__"), isinstance({}, cls))
    if m.announce.__annotations__ and sys.version_info >= (3, 7):
        assert type((cls[str, int] if issubclass(cls, m.Memo) else cls[str])()) is cls
"""
CLIENT = """
from pkg.m import Lists, Memo, Recent, Stack, Tap, announce
from pkg.other import relay
class Sink:
    name = "a"
    def emit(self, what: object, level: int = 0) -> int: return 1
def use(numbers: Stack[int], ages: Recent[str, int], lists: Lists[int], tap: Tap) -> None:
    loose = Stack()
    loose.push(1)
    loose.push("a")
    Memo()[1] = tap.take()
    Tap().take().decode(), Tap("ascii").take().encode(), ages.pop("a") + lists["a"][0]
    announce(Sink(), "red"), relay(Sink(), (1.0, 2.0))
    numbers.push("a")  # E
    ages.pop("a").upper()  # E
    lists["a"][0].upper()  # E
    Tap().take().encode()  # E
    relay(1, None)  # E
    announce(Sink(), "blue")  # E
"""
T, K, V, S, OUT = (TypeVariable("pkg.m", name) for name in ("_T", "_K", "_V", "_S", "_T_co"))
COLOUR = types.union(
    [choices("red", "green"), DECIMAL, types.TUPLE.of(FLOAT, FLOAT), Named("pkg.m", "Tap"), NONE]
)


def written(project, floor):
    others = {
        "pyproject.toml": f'[project]\nname = "pkg"\nrequires-python = ">={floor}"\n',
        "pkg/other.py": "from pkg import m\n\n\ndef relay(sink, colour):\n    m.announce(sink, colour)\n",
    }
    made = bench(project, SOURCE, others)
    stack, memo, recent, lists, tap = made.index.module("pkg.m").classes
    sink, colour = Named("pkg.m", "_Sink", (INT,)), Alias("pkg.m", "_Colour", COLOUR)
    annotations = {
        "Stack.push:item": T,
        "Stack.pop:return": T,
        "Tap.take:return": S,
        "Tap.__init__:return": NONE,
        "Tap.__init__:encoding": types.union([STR, NONE]),
        "announce:sink": sink,
        "announce:colour": colour,
    }
    cases = (
        Case(NONE, NONE, True, Named("pkg.m", "Tap", (BYTES,))),
        Case(STR, NONE, False, Named("pkg.m", "Tap", (STR,))),
    )
    edits = {
        "declarations": [
            *(NewTypeVariable(each.name, is_for_class=True) for each in (T, K, V)),
            NewTypeVariable("_S", constraints=(STR, BYTES), is_for_class=True),
            NewTypeVariable("_T_co", is_covariant=True),
            NewAlias("_Colour", COLOUR),
            NewProtocol(
                "_Sink",
                (Key("name", STR),),
                (Method("emit", (colour,), (Key("level", INT, True),), OUT),),
                (OUT,),
            ),
        ],
        "generic_classes": [
            GenericClass(stack, (T,), ((),)),
            GenericClass(memo, (K, V), ((K, V),)),
            GenericClass(recent, (K, V), ((K, V),)),
            GenericClass(lists, (T,), ((STR, types.LIST.of(T)),)),
            GenericClass(tap, (S,), ()),
        ],
        "overloads": [Overloads(made.slot("Tap.__init__:encoding").parameter, cases, (), is_exhaustive=True)],
    }
    assert not any(made.renderer.generic_obstacle(each.cls) for each in edits["generic_classes"])
    rendered = made.render(annotations, **edits)
    return made, rendered, {"relay:sink": sink, "relay:colour": colour}


@pytest.mark.parametrize("floor", ["3.6", "3.7", "3.10", "3.13"])
def test_new_declarations_are_checked_and_run_as_before(project, floor):
    made, rendered, relayed = written(project, floor)

    def probed():
        commands = ([interpreter(each), "-SBc", PROBE] for each in {floor: 0, "3.13": 0})
        return [subprocess.run(each, check=True, stdout=subprocess.PIPE).stdout for each in commands]

    before = probed()
    rendered.source.path.write_bytes(rendered.source.data)
    made.write(relayed, "pkg.other")
    assert probed() == before
    assert not formatting_faults(project.root)
    project.write({"client.py": CLIENT})
    if floor != "3.7":
        assert_flags_the_marked_lines(project.root, "mypy")
    if floor != "3.10":
        assert_flags_the_marked_lines(
            project.root, "pyright", "--pythonversion", floor if floor == "3.13" else "3.9"
        )


@pytest.mark.parametrize("is_installed", [False, True])
def test_stubs_carry_them(project, monkeypatch, is_installed):
    """The runtime is the annotated library, or the original, of which a copy is annotated."""
    made, rendered, relayed = written(project, "3.6")
    sources = [rendered.source, made.render(relayed, "pkg.other").source]
    if is_installed:
        for source in sources:
            source.path.write_bytes(source.data)

    def annotated(workspace, **_):
        return {(path := workspace.root / "pkg" / s.path.name): replace(s, path=path) for s in sources}

    monkeypatch.setattr(annotating, "annotated_sources", annotated)
    generate_stubs("pkg", output="out", verify=False)
    stub = project.read("out/pkg/m.pyi")
    assert "class Recent(Memo[_K, _V], Generic[_K, _V])" in stub and "_Dict" not in stub, stub
    project.write({"out/client.py": CLIENT})
    assert_flags_the_marked_lines(project.root / "out", "mypy")


def assert_flags_the_marked_lines(root, *command):
    lines = enumerate((root / "client.py").read_text().splitlines(), 1)
    output = run_module(root, *command, "client.py", "pkg").stdout
    errors = re.findall(r"(\w+\.pyi?:\d+)\S* (?:- )?error", output)
    assert set(errors) == {f"client.py:{at}" for at, line in lines if "# E" in line}, output


def test_a_line_is_traced_to_its_declaration(project):
    made, rendered, _ = written(project, "3.7")

    def owner(text):
        return rendered.declaration_at(
            next(at for at, each in enumerate(rendered.source.lines, 1) if text in each)
        )

    lines = ("def emit", "_K = ", "class Recent", "metaclass=", "_Dict = {", "def push", "import abc")
    assert list(map(owner, lines)) == ["_Sink", "_K", "Recent", "Lists", "Lists", "", ""]
    slot = made.slot("announce:colour")
    assert rendered.slot_at(*rendered.position_of(slot)) == slot


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Recent(Memo[", "Recent(Stack["),
        ("Recent(Memo[_K, _V]", "Recent(Generic[_K, _V], Memo"),
        ("Recent(Memo[_K, _V]", "Recent(Memo[print()]"),
        ("): MutableMapping}", "): dict}"),
        ("{(_K, _V): Mut", "{(_V, _K): Mut"),
        ('_K = TypeVar("_K")', '_K = print("_K")'),
    ],
)
def test_no_other_change_to_a_class_is_equivalent(project, old, new):
    _, rendered, _ = written(project, "3.7")
    text = rendered.source.text.replace(old, new)
    with pytest.raises(TypewrightError, match="not the same program"):
        require_equivalent(rendered.original, Source(rendered.source.path, text.encode(), text, "utf-8"))


def test_a_class_that_might_run_otherwise_has_an_obstacle(project):
    source = """
        import abc, enum, functools, typing, unknown
        class Meta(type):
            def __new__(mcs, name, bases, ns): return super().__new__(mcs, name, bases, ns)
        class Made(metaclass=Meta): pass
        class Foreign(unknown.Base): pass
        class Colour(enum.Enum): pass
        class Pair(typing.NamedTuple): pass
        class Indexed:
            def __class_getitem__(cls, key): return key
        class Hooked:
            def __init_subclass__(cls): pass
        class Walked: pass
        class Walker(Walked):
            def ancestors(self): return type(self).__mro__
        class Mixed: pass
        class Mixer(typing.Generic[typing.AnyStr], Mixed): pass
        def remade(cls): return type(cls.__name__, (), {})
        @remade
        class Remade: pass
        def factory():
            class Local: pass
        def kept(cls): return cls
        @kept
        @functools.total_ordering
        class Free(abc.ABC):
            def __init_subclass__(cls): super().__init_subclass__()
            class Inner: pass
    """
    made = bench(project, source)
    free = [cls.name for cls in made.index.module("pkg.m").classes if not made.renderer.generic_obstacle(cls)]
    assert free == ["Meta", "Free", "Inner"]
