"""Keeps the outcome of a search of the whole project, for as long as nothing that it read has changed."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from typewright.annotator.safety.protections import Protection, Protections
from typewright.index.index import Index
from typewright.index.symbols import Module, Scope
from typewright.report.errors import TypewrightError
from typewright.workspace.cache import digest, own_version
from typewright.workspace.search_path import search_path
from typewright.workspace.workspace import Workspace

Places = Mapping[Scope, str]
_WORTH_KEEPING = 50  # modules; fewer are searched in less time than the installed files are compared


class Readers(NamedTuple):
    """As ``Protections``, with the line and byte offset of each untraced reader."""

    of: dict[Scope, Protection]
    roots: set[Scope]
    untraced: dict[str, tuple[Scope, int, int, set[Scope]]]

    @classmethod
    def in_(cls, found: Protections) -> Readers:
        places = found.untraced.items()
        untraced = {name: (scope, at.lineno, at.col_offset, kept) for name, (scope, at, kept) in places}
        return cls(found.of, found.roots, untraced)


def remembered_readers(index: Index, workspace: Workspace, search: Callable[[], Protections]) -> Readers:
    modules = [*index.modules, *index.context]
    if len(modules) < _WORTH_KEEPING:
        return Readers.in_(search())
    scopes, key = _scopes_and_key(modules, workspace)
    match workspace.cache.load("readers"):
        case [stored, list(packages), stamp, list(of), list(roots), list(untraced)] if stored == key:
            if stamp == digest(*_stamps(workspace, packages)):
                return Readers(
                    {scopes[number]: Protection(*why) for number, why in of},
                    {scopes[number] for number in roots},
                    {
                        name: (scopes[number], line, offset, {scopes[each] for each in kept})
                        for name, number, line, offset, kept in untraced
                    },
                )
    found, numbers = Readers.in_(search()), {scope: number for number, scope in enumerate(scopes)}
    imported = {each.origin for module in modules for each in module.imports} | index.sources_asked_for()
    packages = sorted({name.partition(".")[0] for name in imported} - index.packages)
    of = [(numbers[scope], why) for scope, why in found.of.items() if scope in numbers]
    roots = [numbers[scope] for scope in found.roots if scope in numbers]
    untraced = [
        (name, numbers[scope], line, offset, [numbers[each] for each in kept if each in numbers])
        for name, (scope, line, offset, kept) in found.untraced.items()
    ]
    with contextlib.suppress(TypewrightError):  # a read-only project is only searched again
        workspace.cache.store(
            "readers", [key, packages, digest(*_stamps(workspace, packages)), of, roots, untraced]
        )
    return found


def remembered_places(index: Index, workspace: Workspace, search: Callable[[], list[Places]]) -> list[Places]:
    """For a search that reads no installed package."""
    modules = [*index.modules, *index.context]
    if len(modules) < _WORTH_KEEPING:
        return search()
    scopes, key = _scopes_and_key(modules, workspace)
    match workspace.cache.load("inspections"):
        case [stored, list(tables)] if stored == key:
            return [{scopes[number]: place for number, place in table} for table in tables]
    found = search()
    numbered = [[(at, table[scope]) for at, scope in enumerate(scopes) if scope in table] for table in found]
    with contextlib.suppress(TypewrightError):
        workspace.cache.store("inspections", [key, numbered])
    return found


def _scopes_and_key(modules: Sequence[Module], workspace: Workspace) -> tuple[list[Scope], str]:
    """The cache has a scope's place in that list."""
    files = (part for m in modules for part in (str(m.path), m.name, m.role.name, m.source.data))
    scopes = [scope for module in modules for scope in module.scopes()]
    return scopes, digest(own_version(), repr(workspace.settings), *files)


def _stamps(workspace: Workspace, packages: Iterable[str]) -> Iterator[str]:
    """The path, size and time of change of each installed file of the packages."""
    names = set(packages)
    for root in search_path(workspace.python):
        for top in sorted(root.glob("*")):
            if top.name.partition(".")[0] in names:
                folders = (each for each in os.walk(top) if not each[0].endswith("__pycache__"))
                inside = (os.path.join(folder, name) for folder, _, files in folders for name in files)
                for path in sorted(inside) or [str(top)]:
                    with contextlib.suppress(OSError):
                        status = os.stat(path)
                        yield f"{path} {status.st_size} {status.st_ctime_ns}"
