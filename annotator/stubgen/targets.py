"""The modules to write stubs for, found on disk without running them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from typewright.report.errors import TypewrightError
from typewright.runtime.probe import Interpreter
from typewright.runtime.selection import holds_scripts, is_left_out, may_have_stub
from typewright.workspace.workspace import Workspace


@dataclass(frozen=True)
class Target:
    """``file`` is the module's source or its compiled library; None where only importing can find it."""

    name: str
    file: Path | None = None

    @property
    def has_source(self) -> bool:
        return self.file is not None and self.file.suffix == ".py"

    @property
    def is_package(self) -> bool:
        return self.file is not None and self.file.name.startswith("__init__.")


def find_targets(
    workspace: Workspace, name: str, interpreter: Interpreter, imported: Collection[str] = ()
) -> list[Target]:
    """The module and those below it. In a folder of scripts, only what the library ``imported`` counts."""

    def is_wanted(module: str, place: Path) -> bool:
        folders = (place, *place.parents)[: module.count(".") - name.count(".")]
        return not is_left_out(workspace, place) and (
            module in imported or not any(map(holds_scripts, folders))
        )

    top, *rest = name.split(".")
    suffixes = (*interpreter.native_suffixes, ".py")
    found: dict[str, Target] = {}
    for home in interpreter.locations[top]:
        place = (home if home.is_dir() else home.with_name(top)).joinpath(*rest)
        for target in _walk(name, place, suffixes, is_wanted, set()):
            found.setdefault(target.name, target)
    return list(found.values()) or [Target(name)]


def _walk(
    name: str, place: Path, suffixes: tuple[str, ...], is_wanted: Callable[[str, Path], bool], seen: set[str]
) -> Iterator[Target]:
    package, module = _file(place / "__init__", suffixes), _file(place, suffixes)
    if package or module:
        yield Target(name, package or module)
    if (package or not module) and os.path.isdir(place) and os.path.realpath(place) not in seen:
        seen.add(os.path.realpath(place))
        try:
            children = {entry.partition(".")[0] for entry in os.listdir(place)} - {"__init__", "__pycache__"}
        except OSError as error:
            raise TypewrightError(f"cannot be read: {error.strerror}", place, code="unreadable") from None
        for child in sorted(filter(may_have_stub, children), key=lambda c: ((place / c).is_symlink(), c)):
            if os.path.realpath(place / child) not in seen and is_wanted(f"{name}.{child}", place / child):
                yield from _walk(f"{name}.{child}", place / child, suffixes, is_wanted, seen)


def _file(place: Path, suffixes: tuple[str, ...]) -> Path | None:
    """Source wins over a compiled copy of it. A bare ``.so`` may be no module; importing tells."""
    paths = (place.with_name(place.name + suffix) for suffix in reversed(suffixes))
    return next((path for path in paths if os.path.isfile(path)), None)
