"""``stubs check`` on pure Python: each kind of drift, and spellings that are not drift."""

import pytest

from tests.stubs.helpers import found
from typewright import check_stubs

IMPORTS = """import abc, collections.abc, dataclasses, decimal, enum, functools, sys, types
from typing import Awaitable, ClassVar, Final, Literal, NamedTuple, Protocol, TypedDict, final, overload
from typing_extensions import Unpack, dataclass_transform
"""


def method(decorator, parameters="self"):
    return f"class C:\n    {decorator}\n    def m({parameters}): ..."


def overloads(*signatures):
    return "".join(f"@overload\ndef f({signature}): ...\n" for signature in signatures)


PLAIN = method("")
KEYS = "class _K(TypedDict, total=False):\n    {}: int\ndef f(**k: Unpack[_K]): ..."
DATA = "@dataclasses.dataclass\nclass C:\n    a: int\n    b: int"
ENUM = "class E(enum.Enum):\n    A = 1"
TWO = "class A: ...\nclass B(A): ...\n"
META = "class M(type): ...\n"
METHODS = "class A:\n    def a(self): ...\n    def b(self): ...\nclass B:\n    def c(self): ...\n"
ABSTRACT = "class C(abc.ABC):\n    @property\n    {}\n    def m(self): ..."
TRANSFORM = "@dataclass_transform({})\n"
FIELD = TRANSFORM.format("field_specifiers=(dataclasses.field,)")
# The source, the stub, and the one name that is wrong with its code.
DRIFTS = {
    "renamed": ("def f(a): ...", "def f(b): ...", "f stub-parameter"),
    "swapped": ("def f(a, b): ...", "def f(b, a): ...", "f stub-order"),
    "option added": ("def f(a, b=1): ...", "def f(a): ...", "f stub-parameter"),
    "keyword-only now": ("def f(*, a): ...", "def f(a): ...", "f stub-parameter"),
    "positional-only now": ("def f(a, /): ...", "def f(a): ...", "f stub-parameter"),
    "keyword-only no more": ("def f(a): ...", "def f(*, a): ...", "f stub-parameter"),
    "kwargs gone": ("def f(): ...", "def f(**k): ...", "f stub-parameter"),
    "args added": ("def f(*a): ...", "def f(): ...", "f stub-parameter"),
    "bool for int": ("def f(a=1): ...", "def f(a=True): ...", "f stub-default"),
    "async now": ("async def f(): ...", "def f(): ...", "f stub-kind"),
    "async no more": ("def f(): ...", "async def f(): ...", "f stub-kind"),
    "value for function": ("f = 1", "def f(): ...", "f stub-kind"),
    "function for class": ("def C(): ...", "class C: ...", "C stub-kind"),
    "property now": (method("@property"), PLAIN, "C.m stub-kind"),
    "property no more": (PLAIN, method("@property"), "C.m stub-kind"),
    "class method now": (method("@classmethod"), PLAIN, "C.m stub-kind"),
    "static no more": (PLAIN, method("@staticmethod", ""), "C.m stub-kind"),
    "setter gone": (method("@property"), "class C:\n    m: int", "C.m stub-writable"),
    "method added": (PLAIN, "class C: ...", "C.m stub-missing"),
    "operator added": ("class C:\n    def __len__(self): ...", "class C: ...", "C.__len__ stub-missing"),
    "constructor added": ("class C:\n    def __init__(s, a): ...", "class C: ...", "C.__init__ stub-missing"),
    "class variable gone": ("class C: ...", "class C:\n    a: ClassVar[int]", "C.a stub-extra"),
    "field's default": (f"{DATA} = 1", DATA, "C.__init__ stub-default"),
    "member added": (f"{ENUM}\n    B = 2", ENUM, "E.B stub-missing"),
    "member gone": (ENUM, f"{ENUM}\n    B = 2", "E.B stub-extra"),
    "member's value": (ENUM, f"{ENUM}0", "E.A stub-value"),
    "overload too long": ("def f(a): ...", overloads("a: int", "a: str, b: int"), "f stub-parameter"),
    "key renamed": ("def f(*, a=1): ...", KEYS.format("b"), "f stub-parameter"),
    "cached": ("@functools.cache\ndef f(a): ...", "def f(b): ...", "f stub-parameter"),
    "this version's branch": ("", "if sys.version_info >= (3, 8):\n    def f(): ...", "f stub-extra"),
    "listed in __all__": ("from os import getcwd\n__all__ = ['getcwd']", "", "getcwd stub-missing"),
    "__all__": ("def f(): ...\n__all__ = []", "def f(): ...\n__all__ = ['f']", "__all__ stub-value"),
    "constant": ("a = 1", "a: Final = 2", "a stub-value"),
    "implied type": ("a = 'x'", "a = 2", "a stub-type"),
    "None for a value": ("a = None", "a: int", "a stub-type"),
    "items of a value": ("a = (1, 'x')", "a: tuple[int, int]", "a stub-type"),
    "base for a subclass": (f"{TWO}a = A()", f"{TWO}a: B", "a stub-type"),
    "a standard class": ("a = decimal.Decimal(1)", "a: float", "a stub-type"),
    "a member of another enum": (f"{ENUM}\n{TWO}a = E.A", f"{ENUM}\n{TWO}a: A", "a stub-type"),
    "a class for its instance": (f"{TWO}a = A", f"{TWO}a: A", "a stub-kind"),
    "class attribute": ("class C:\n    a = 1", "class C:\n    a: ClassVar[str]", "C.a stub-type"),
    "default outside a Literal": ("def f(a='c'): ...", "def f(a: Literal['b'] = ...): ...", "f stub-default"),
    "default's class": (f"{TWO}def f(a=A()): ...", f"{TWO}def f(a: int = ...): ...", "f stub-default"),
    "default in no overload": ("def f(a=None): ...", overloads("a: int = ...", "a: str"), "f stub-default"),
    "keyword-only in all": ("def f(a): ...", overloads("*, a: int", "*, a: str"), "f stub-parameter"),
    "abstract property": (ABSTRACT.format("@abc.abstractmethod"), ABSTRACT.format(""), "C.m stub-abstract"),
    "final method": (method("@final"), PLAIN, "C.m stub-final"),
    "cannot be subclassed": (
        "C = type(iter(()))",
        "class C:\n    def __getattr__(s, n): ...",
        "C stub-final",
    ),
    "metaclass now": (
        f"{META}class C(metaclass=M): ...\nclass D(C): ...",
        f"{META}class C: ...\nclass D(C): ...",
        "C stub-metaclass",
    ),
    "metaclass no more": (f"{META}class C: ...", f"{META}class C(metaclass=M): ...", "C stub-metaclass"),
    "ABC now": ("class C(abc.ABC): ...", "class C: ...", "C stub-metaclass"),
    "slot added": (
        "class C:\n    __slots__ = ('_a', '_b')",
        "class C:\n    __slots__ = ('_a',)",
        "C.__slots__ stub-value",
    ),
    "slots gone": ("class C: ...", "class C:\n    __slots__ = ()", "C.__slots__ stub-value"),
    "comparison added": ("class C:\n    def __lt__(s, o): ...", "class C: ...", "C.__lt__ stub-missing"),
    "transform on a class": (
        f"{FIELD}class C: ...\nclass D(C): ...",
        "class C: ...\nclass D(C): ...",
        "C stub-transform",
    ),
    "transform's switch": (
        TRANSFORM.format("frozen_default=True") + "def f(): ...",
        TRANSFORM.format("eq_default=True") + "def f(): ...",
        "f stub-transform",
    ),
    "transform's specifier": (
        f"{FIELD}def f(): ...",
        TRANSFORM.format("") + "def f(): ...",
        "f stub-transform",
    ),
    "wrong base": (f"{METHODS}class C(A): ...", f"{METHODS}class C(B): ...", "C stub-base"),
    "base left out": (f"{METHODS}class C(A): ...", f"{METHODS}class C: ...", "C stub-base"),
    "private base": ("class _A:\n    a = b = 1\nclass C(_A): ...", "class C: ...", "C stub-missing"),
    "base gone": (f"{METHODS}class C: ...", f"{METHODS}class C(A): ...", "C stub-base"),
    "overridden twice": (
        f"{PLAIN}\nclass D(C):\n    def m(s, a): ...\nclass E(C):\n    def m(s, a): ...",
        f"{PLAIN}\nclass D(C): ...\nclass E(C): ...",
        "C.m stub-parameter",
    ),
    "narrower than a standard base": (
        "class C(list):\n    def pop(self): ...",
        "class C(list[int]): ...",
        "C.pop stub-parameter",
    ),
    "a metaclass's method on instances": (
        "class M(type):\n    def m(cls): ...\nclass C(metaclass=M): ...",
        "class M(type):\n    def m(cls): ...\nclass C(metaclass=M):\n    def m(self): ...",
        "C.m stub-extra",
    ),
    "second name for another method": (
        f"{PLAIN}\n    def n(self, a): ...",
        f"{PLAIN}\n    n = m",
        "C.n stub-parameter",
    ),
}
FAITHFUL = {
    "overloads add up": ("def f(a, b=None): ...", overloads("a: int", "a: str, b: int")),
    "keys for keywords": ("def f(*, a=1): ...", KEYS.format("a")),
    "methods for Python's machinery": (
        "class C:\n    __copy__ = __deepcopy__ = __missing__ = __set_name__ = __length_hint__ = lambda s: 0",
        "class C: ...",
    ),
    "transform on one overload": (
        f"{FIELD}def f(a): ...",
        f"{overloads('a: int')}{FIELD}{overloads('a: str')}",
    ),
    "transform only in the stub": ("def f(): ...", f"{FIELD}def f(): ..."),
    "constructor from a transform": (
        f"{FIELD}def f(c):\n    return dataclasses.dataclass(c)\n@f\nclass C:\n    a: int",
        f"{FIELD}def f(c): ...\n@f\nclass C:\n    a: int",
    ),
    "old positional-only": ("def f(a, /): ...", "def f(__a): ..."),
    "awaitable": ("async def f(): ...", "def f() -> Awaitable[None]: ..."),
    "private option": ("def f(a, _cache=None): ...", "def f(a): ..."),
    "instance attribute": ("class C:\n    def _m(self):\n        self.a = 1", "class C:\n    a: int"),
    "slots": ("class C:\n    __slots__ = ('a',)", "class C:\n    a: int"),
    "inherited": (f"{PLAIN}\nclass D(C): ...", f"{PLAIN}\nclass D(C): ..."),
    "dataclass": (f"{DATA} = dataclasses.field(default_factory=int)", f"{DATA} = ..."),
    "named tuple": ("class C(NamedTuple):\n    a: int = 1",) * 2,
    "another version's branch": ("", "if sys.version_info < (3, 0):\n    def f(): ..."),
    "lazy": ("def __getattr__(name):\n    return {'a': 1}.get(name) or sys.absent", "a: int"),
    "a marker for a default": ("_NO = object()\ndef f(a=_NO): ...", "def f(a: int = ...): ..."),
    "callables": (f"{TWO}a, b, c = A, len, sys", f"{TWO}a: type[A]\nb: object\nc: types.ModuleType"),
    "numbers widen": ("a, b, c = 1, 0, True", "a: float\nb: bool\nc: int"),
    "a subclass's instance": (f"{TWO}class _C(B): ...\na = _C()", f"{TWO}a: A | None"),
    "a protocol's instance": (f"{PLAIN}\na = C()", f"{PLAIN}\nclass _P(Protocol):\n    def m(s): ...\na: _P"),
    "a TypedDict's value": ("a = {'b': 1}", "class _K(TypedDict):\n    b: int\na: _K"),
    "a type that we cannot read": ("a = None", "from elsewhere import Thing\na: Thing"),
    "default in one overload": ("def f(a=None): ...", overloads("a: None = None", "a: str")),
    "abstract only in the stub": (ABSTRACT.format(""), ABSTRACT.format("@abc.abstractmethod")),
    "ordering from a decorator": ("@functools.total_ordering\nclass C:\n    def __lt__(s, o): ...",) * 2,
    "from a standard base": (
        "class C(dict):\n    def get(self, key, default=None): ...",
        "class C(collections.abc.Mapping[str, int]): ...",
    ),
    "starred from the standard library": ("from json import *\n__all__ = ['loads']", "from json import *"),
    "async generator": ("async def f():\n    yield", "def f() -> collections.abc.AsyncIterator[None]: ..."),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """One run for all the samples, each a module of one package."""
    root = tmp_path_factory.mktemp("samples")
    (root / "pkg").mkdir()
    (root / "pkg/__init__.py").touch()
    for number, (source, stub, *_) in enumerate([*DRIFTS.values(), *FAITHFUL.values()]):
        (root / f"pkg/m{number}.py").write_text(f"{IMPORTS}{source}\n")
        (root / f"pkg/m{number}.pyi").write_text(f"{IMPORTS}{stub}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        report = check_stubs("pkg")
    assert report.summary["modules"] == len(DRIFTS) + len(FAITHFUL)
    return report


@pytest.mark.parametrize(("number", "kind"), [*enumerate(DRIFTS)], ids=list(DRIFTS))
def test_drift(report, number, kind):
    module = f"pkg.m{number}."
    errors = [f"{name} {code}" for name, code in found(report).items() if name.startswith(module)]
    assert errors == [module + DRIFTS[kind][2]]


@pytest.mark.parametrize(("number", "kind"), [*enumerate(FAITHFUL, len(DRIFTS))], ids=list(FAITHFUL))
def test_not_drift(report, number, kind):
    assert [finding for finding in report.findings if finding.path == f"pkg/m{number}.pyi"] == []


def test_what_has_no_signature_is_counted_and_not_passed_in_silence(project):
    project.write({"lone.py": "def f(*args, **kwargs): ...", "lone.pyi": "def f(a: int) -> None: ..."})
    report = check_stubs("lone")
    assert report.summary["not_compared"] == {"no_signature": ["lone.f"]}
    assert report.summary_text.splitlines() == [
        "Checked 1 definition in 1 module: 0 errors, 0 warnings.",
        "1 of them could be checked by name only:",
        "  1 with no signature at run time: lone.f",
    ]


def test_inherited_methods_that_cannot_be_compared_are_among_the_definitions(project):
    source = "class C(list):\n" + "".join(f"    def {m}(*a, **k): ...\n" for m in ("pop", "sort", "insert"))
    project.write({"lone.py": source, "lone.pyi": "class C(list[int]): ..."})
    summary = check_stubs("lone").summary
    assert (summary["definitions"], summary["not_verifiable"]) == (4, 3)


def test_a_wrong_base_is_one_finding_that_names_what_it_affects(project):
    methods = "".join(f"    def m{number}(self): ...\n" for number in range(44))
    bases = f"class A:\n{methods}class B: ...\n"
    project.write({"lone.py": f"{bases}class C(A): ...", "lone.pyi": f"{bases}class C(B): ..."})
    (finding,) = check_stubs("lone").findings
    assert finding.message.startswith("`lone.C` derives from `B` in the stub, but from `A` at run time")
    assert finding.message.endswith("C.m7 and 36 more")


def test_a_c_class_is_read_by_its_own_signature(project):
    stub = """
        def __getattr__(name): ...

        class accumulate:
            def __new__(cls, items, func=None, *, initial=None): ...
            def __iter__(self): ...
    """
    project.write({"typings/itertools.pyi": stub})
    errors = found(check_stubs("itertools", stubs="typings"))
    assert errors == {
        "itertools.accumulate.__new__": "stub-parameter",
        "itertools.accumulate.__next__": "stub-missing",
    }
