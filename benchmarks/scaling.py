"""Does ten times the input cost about ten times the time and memory? Each command, on generated packages."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import TYPEWRIGHT, Timing, print_table, timed

_UNITS = (300, 3000)
_SHAPES = {"many files": 10, "one file": 1_000_000}
_UNIT = '''

def scale_{n}(values, factor=2.0, **options):
    """Scale the values.

    Args:
        values (list of float): The values.

    Examples:
        >>> scale_{n}([1.0], clip=True)
    """
    if options.get("clip", False):
        return Box{n}(len(values)).size()
    return _count_{n}(values) + int(factor)


def _count_{n}(values):
    return len(values)


class Box{n}:
    def __init__(self, count):
        self.count = count

    def size(self):
        return self.count


known_{n}: int = "an error"
'''
_SUBCLASS = """
class C{n}(C{base}):
    def __init__(self, size):
        super().__init__(size)
        self.size_{n} = size

    def get(self, key):
        return super().get(key)
"""
_COMMANDS = (
    ("coverage", "lib", "--html", "page.html"),
    ("annotate", "--check", "--no-verify", "lib"),
    ("annotate", "lib"),
    ("examples", "lib"),
    ("gate", "--update-baseline", "lib"),
    ("stubs", "generate", "lib", "--no-verify", "--output", "typings"),
    ("stubs", "check", "lib", "--stubs", "typings"),
)


def main() -> None:
    print_table(["Shape", "Command", "CPU s", "CPU s at 10x", "time ratio", "memory ratio"], _rows())
    print_table(["Structure", "CPU s at 100", "CPU s at 1,000", "time ratio"], _structure_rows())


def _chain(size: int) -> str:
    root = "class C0:\n    def __init__(self, size=1): ...\n    def get(self, key=1):\n        return 1\n"
    return root + "".join(_SUBCLASS.format(n=n, base=n - 1) for n in range(1, size))


def _factory(size: int) -> str:
    classes = "".join(f"class C{n}: ...\n" for n in range(size))
    branches = "".join(f"    if kind == {n}:\n        return C{n}()\n" for n in range(size))
    return f"{classes}def make(kind):\n{branches}    raise ValueError\n"


def _structure_rows() -> Iterator[list[str]]:
    for name, source in {
        "an inheritance chain": _chain,
        "classes that one function returns": _factory,
    }.items():
        seconds = []
        for size in (100, 1000):
            with tempfile.TemporaryDirectory() as scratch:
                Path(scratch, "lib.py").write_text(source(size))
                command = [*TYPEWRIGHT, "annotate", "--check", "--no-verify", "lib.py"]
                seconds.append(timed(command, Path(scratch), exits=[0, 1]).cpu_seconds)
        yield [name, *(f"{each:.1f}" for each in (*seconds, seconds[1] / seconds[0]))]


def _rows() -> Iterator[list[str]]:
    for shape, per_file in _SHAPES.items():
        small, large = (_runs(units, per_file) for units in _UNITS)
        for command, first, second in zip(_COMMANDS, small, large, strict=True):
            name = " ".join(command[: command.index("lib")])
            figures = (first.cpu_seconds, second.cpu_seconds, second.cpu_seconds / first.cpu_seconds)
            yield [
                shape,
                f"`{name}`",
                *(f"{each:.1f}" for each in (*figures, second.peak_mb / first.peak_mb)),
            ]


def _runs(units: int, per_file: int) -> list[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "lib")
        package.mkdir()
        (package / "__init__.py").touch()
        for start in range(0, units, per_file):
            numbers = range(start, min(start + per_file, units))
            (package / f"part_{start}.py").write_text("".join(_UNIT.format(n=n) for n in numbers))
        found = []
        for command in _COMMANDS:
            shutil.rmtree(Path(scratch, ".typewright_cache"), ignore_errors=True)
            found.append(timed([*TYPEWRIGHT, *command], Path(scratch), exits=[0, 1]))
        return found


if __name__ == "__main__":
    main()
