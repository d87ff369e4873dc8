"""``stubs check`` on pure Python: each kind of drift, and spellings that are not drift."""

import pytest

from tests.stubs.helpers import found
from typewright import check_stubs

IMPORTS = """import dataclasses, enum, functools, sys
from typing import Awaitable, ClassVar, Final, NamedTuple, TypedDict, overload
from typing_extensions import Unpack
"""


def method(decorator, parameters="self"):
    return f"class C:\n    {decorator}\n    def m({parameters}): ..."


def overloads(*signatures):
    return "".join(f"@overload\ndef f({signature}): ...\n" for signature in signatures)


PLAIN = method("")
KEYS = "class _K(TypedDict, total=False):\n    {}: int\ndef f(**k: Unpack[_K]): ..."
DATA = "@dataclasses.dataclass\nclass C:\n    a: int\n    b: int"
ENUM = "class E(enum.Enum):\n    A = 1"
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
}
FAITHFUL = {
    "overloads add up": ("def f(a, b=None): ...", overloads("a: int", "a: str, b: int")),
    "keys for keywords": ("def f(*, a=1): ...", KEYS.format("a")),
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
    assert check_stubs("lone").summary_text.endswith("0 errors, 0 warnings, 1 not verifiable.")
