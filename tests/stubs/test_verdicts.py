"""``stubs generate`` keeps what changes a checker's verdict, and says what it left ``Incomplete``."""

import json
import re
import subprocess
import sys

import pytest

from tests.stubs.helpers import assert_checkers_agree
from typewright import TypewrightError, check_stubs, generate_stubs

BRANCHES = {
    "pkg/__init__.py": """
        import os, sys
        from .compat import WINDOWS

        __all__ = ["Port", "Backend", "Pipe"]
        if WINDOWS:
            from .windows import Backend, Handle as Pipe
            __all__.append("handle")

            def handle(number: int) -> int: ...
            scratch = 1
            del scratch
        else:
            from .posix import Backend
            from io import BytesIO as Pipe
        if os.name == "posix":
            from .posix import *
            __all__ += ["fork"]

        if sys.version_info[:2] >= (3, 99):
            def never(): ...
        if sys.version_info >= (3, 14):
            from typing import Self
            def since() -> str: ...
        else:
            from typing_extensions import Self
            def since() -> int: ...
            def until() -> None: ...

        class Port:
            def __init__(self) -> None:
                if sys.platform.startswith("win"):
                    self.overlapped = True

            def copy(self) -> Self: ...

            if sys.platform in ("darwin", "freebsd1"):
                def kqueue(self) -> int: ...
            elif sys.platform == "linux" and hasattr(os, "fork"):
                def epoll(self) -> int: ...

        if sys.platform == "win32":
            class Console:
                if sys.platform == "win32" and sys.version_info >= (3, 14):
                    def colour(self) -> None: ...
    """,
    "pkg/compat.py": "import platform\nWINDOWS = platform.system().lower() == 'windows'\n",
    "pkg/windows.py": "class Handle: ...\nclass Backend:\n    def iocp(self) -> None: ...\n",
    "pkg/posix.py": """
        __all__ = ["fork"]
        class Backend:
            def poll(self) -> None: ...
        def fork() -> int: ...
    """,
    "pkg/registry.py": "import sys\nassert sys.platform == 'win32'\ndef read() -> str: ...\n",
    "allow.txt": "pkg.registry",
}
# Each use, and the environments in which it works.
ENVIRONMENTS = {"L": ("linux", "3.10"), "W": ("win32", "3.14"), "D": ("darwin", "3.12")}
USES = {
    "pkg.Port().copy().copy()": "LWD",
    "pkg.handle(1)": "W",
    "handle(1)": "W",
    "pkg.scratch": "",
    "fork()": "LD",
    "pkg.Backend().iocp()": "W",
    "Backend().poll()": "LD",
    "pkg.Pipe().getvalue()": "LD",
    "pkg.Pipe()": "LWD",
    "pkg.since().upper()": "W",
    "pkg.until()": "LD",
    "pkg.Port().overlapped": "W",
    "pkg.Port().kqueue()": "D",
    "pkg.Port().epoll()": "L",
    "pkg.Console().colour()": "W",
    "pkg.registry.read()": "W",
}


def rejected(project, checker, platform, version):
    """The lines of the client that it rejects. An error in a stub is there as its whole message."""
    if checker == "mypy":
        project.write({"mypy.ini": "[mypy]\nmypy_path = typings\n"})
        arguments = ["--platform", platform, "--python-version", version, "--no-error-summary", "client.py"]
    else:
        system = {"linux": "Linux", "win32": "Windows", "darwin": "Darwin"}[platform]
        settings = {"pythonPlatform": system, "pythonVersion": version, "include": ["client.py", "typings"]}
        project.write({"pyrightconfig.json": json.dumps(settings)})
        arguments = ["--outputjson"]
    output = subprocess.run(
        [sys.executable, "-m", checker, *arguments], capture_output=True, text=True
    ).stdout
    if checker == "mypy":
        errors = re.findall(r"(?m)^(.+?):(\d+): error: (.*)", output)
    else:
        items = (each for each in json.loads(output)["generalDiagnostics"] if each["severity"] == "error")
        errors = [(each["file"], each["range"]["start"]["line"] + 1, each["message"]) for each in items]
    lines = project.read("client.py").splitlines()
    return {lines[int(line) - 1] if file.endswith("client.py") else text for file, line, text in errors}


def test_a_stub_is_right_on_other_platforms_and_versions(project):
    project.write(
        {**BRANCHES, "client.py": "\n".join(["import pkg, pkg.registry", "from pkg import *", *USES])}
    )
    report = generate_stubs("pkg", verify=False)
    assert (report.exit_code, report.summary["ignores"]) == (0, 0)
    assert check_stubs("pkg", allowlist="allow.txt").findings == ()
    for checker, letters in (("mypy", "LWD"), ("pyright", "LW")):
        for letter in letters:
            failing = {use for use, works in USES.items() if letter not in works}
            assert rejected(project, checker, *ENVIRONMENTS[letter]) == failing, (checker, letter)


def test_what_mypy_rejects_only_on_another_platform_is_ignored_too(project):
    code = """
        import sys
        class Base:
            def open(self) -> int: ...
        if sys.platform == "win32":
            class Port(Base):
                def open(self) -> str: ...
    """
    generate_stubs("pkg", verify=False, output=project.write({"pkg.py": code}).root)
    assert "def open(self) -> str: ...  # type: ignore[override]" in project.read("pkg.pyi")


DETAILS = '''
    import dataclasses
    from typing import Any, TypeVar, final, overload
    from typing_extensions import dataclass_transform, deprecated

    if False:
        from decimal import Decimal

    __all__ = ["Base", "Box", "Frozen", "Seat", "late", "old", "record", "scale", "split", "wrong"]
    T = TypeVar("T")
    SLOTS = False
    # type: a remark that is no type
    low, high = 0, None  # type: int, Optional[str]

    def _field(*, default: Any = None, init: bool = True) -> Any:
        return dataclasses.field(default=default, init=init)

    @overload
    def record(cls: type[T]) -> type[T]: ...
    @overload
    def record(cls: None = None) -> Any: ...
    @dataclass_transform(kw_only_default=True, field_specifiers=(_field,))
    def record(cls: Any = None) -> Any:
        return dataclasses.dataclass(cls, kw_only=True)

    def late(cls: type[T]) -> type[T]:
        return dataclasses.dataclass(cls, order=True)
    dataclass_transform(order_default=True)(late)

    @record
    class Seat:
        row: int
        taken: bool = _field(default=False, init=False)

    @dataclass_transform()
    class Base:
        def __init_subclass__(cls, frozen: bool = False) -> None:
            dataclasses.dataclass(cls)

    class Named(Base):
        name: str
        def rename(self) -> None:
            self.renamed = True

    @dataclasses.dataclass(frozen=True, slots=SLOTS)
    class Frozen:
        size: int
        count = 0  # type: int

    class Box(object):
        __slots__ = ["items", "_label"]
        __match_args__ = ("items",)
        __iter__ = None

        def __init__(self,
                     items,  # type: List[Decimal]
                     *more  # type: int
                     ):
            # type: (...) -> None
            self.items = list(items)  # type: Sequence[Decimal]

        def __getitem__(self, at):  # type: (int) -> Decimal
            """An item."""
            return self.items[at]

        def _get(self): return 1
        label = property(_get, None, _get)

    class Loose: ...
    Loose.__hash__ = None

    def scale(amount, *factors, **options):
        # type: (Decimal, *float, **str) -> "Decimal"  # a remark
        return amount

    def split(text):
        return scale(text)

    def wrong(a, b):
        # type: (int) -> int
        return a

    @deprecated("Use `scale`.", category=FutureWarning)
    def old() -> None: ...
'''


def test_type_comments_transforms_and_special_attributes_reach_the_stub(project):
    project.write({"pkg.py": DETAILS})
    report = generate_stubs("pkg")
    assert [(each.severity, each.message) for each in report.findings] == [
        ("warning", "the type comment of `wrong` was not used: it has 1 type for 2 parameters")
    ]
    assert check_stubs("pkg").findings == ()
    assert '@deprecated("Use `scale`.")\ndef old(' in project.read("typings/pkg.pyi")
    assert '__slots__ = ("items", "_label")' in project.read("typings/pkg.pyi")
    client = """
        from collections.abc import Hashable
        from decimal import Decimal
        import pkg

        @pkg.late
        class Late:
            size: int

        box = pkg.Box([Decimal(1)], 2)
        print(pkg.Seat(row=1).taken, Late(1) < Late(2), pkg.Named("a").renamed, pkg.split(box[0]).is_zero())
        del box.label
        match box:
            case pkg.Box(items):
                items[0].is_zero()
        pkg.Seat(1)  # E
        pkg.Seat(row=1, taken=True)  # E
        pkg.Named("a", True)  # E
        pkg.Frozen(1).size = 2  # E
        pkg.Frozen(1, 2)  # E
        pkg.Box([1])  # E
        pkg.Box([], "a")  # E
        box.items.append(1)  # E
        list(box.__iter__())  # E
        pkg.scale(box[0], unit=1)  # E
        pkg.high.upper()  # E
        key: Hashable = pkg.Loose()  # E
    """
    assert_checkers_agree(project, client, stubs="typings")


GAPS = '''
    class Firing:
        def __init__(self, a):
            self.a = a.b

    globals()["made"] = None
    exec("""def load(
        a: "ir::Map<int, ir::Op> const &", b: "list[ir::Map<char, char>]", c: "Op"
    ) -> "ir::Op": ...""")
'''


def test_incomplete_is_counted_by_cause_and_the_setting_removes_it(project):
    project.write({"pkg.py": GAPS})
    summary = generate_stubs("pkg", verify=False).summary
    assert summary["incomplete"] == project.read("typings/pkg.pyi").count("Incomplete") - 1 == 6
    assert summary["incomplete_causes"] == {"native_type": 4, "variable": 1, "attribute": 1}
    assert list(summary["native_types"]) == ["ir::Map<int, ir::Op>", "ir::Map<char, char>", "Op", "ir::Op"]
    settings = """
        [tool.typewright.native-types]
        "ir::Map" = "collections.abc.Mapping[str, Any]"
        "ir::Map<char,char>" = "bytes"
        "ir::Op" = "pkg.Firing"
        Op = "decimal.Decimal | None"
    """
    project.write({"pyproject.toml": settings})
    assert generate_stubs("pkg", verify=False).summary["native_types"] == {}
    line = "def load(a: Mapping[str, Any], b: list[bytes], c: Decimal | None) -> Firing: ..."
    assert line in project.read("typings/pkg.pyi")


@pytest.mark.parametrize("value", ["", "list[", "3", "Tensor", "os.getcwd", "dict[int]", "click.Nothing"])
def test_a_native_types_value_that_is_no_type_is_refused(project, value):
    project.write({"pkg.py": "", "pyproject.toml": f'[tool.typewright.native-types]\n"a::B" = "{value}"\n'})
    with pytest.raises(TypewrightError, match=r"`native-types`: .* for `a::B` is not a type") as raised:
        generate_stubs("pkg", verify=False)
    assert raised.value.path.name == "pyproject.toml"
    assert not (project.root / "typings").exists()
