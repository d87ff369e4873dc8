"""Searches the text of installed packages, so that only the files that matter are parsed."""

from __future__ import annotations

import functools
import mmap
import os
import re
from collections.abc import Iterator
from pathlib import Path

from typewright.index.index import Index
from typewright.index.symbols import Module
from typewright.workspace.layout import location_under
from typewright.workspace.search_path import search_path

# A name that more files have is too common to say anything about one value.
_MAX_FILES = 12
_READING_WORDS = (
    b"__annotations__",
    b"__annotate__",
    b"annotationlib",
    b"get_type_hints",
    b"return_annotation",
)


class Packages:
    """``index`` is one whose imports lead to installed source."""

    def __init__(self, index: Index, python: Path) -> None:
        self._index = index
        self._roots = functools.cache(lambda: search_path(python))
        self._texts = functools.cache(lambda package: dict(self._read(package)))
        self.modules_with = functools.cache(self._modules_with)
        self.native_file = functools.cache(self._native_file)
        self.may_read = functools.cache(_has_reading_words)

    def _modules_with(self, package: str, text: str) -> list[Module] | None:
        """The modules in which the text ends a word; None if there are many."""
        needle, found = text.encode(), []
        whole = re.compile(re.escape(needle) + rb"\b")
        for name, data in self._texts(package).items():
            if needle in data and whole.search(data):
                found.append(name)
                if len(found) > _MAX_FILES:
                    return None
        return [module for name in found if (module := self._index.module(name))]

    def _read(self, package: str) -> Iterator[tuple[str, bytes]]:
        for root in self._roots():
            for path in (root / f"{package}.py", *_python_files(root / package)):
                if os.access(path, os.R_OK):
                    yield location_under(root, path).name, path.read_bytes()

    def _native_file(self, name: str) -> Path | None:
        """The extension module that a dotted name lies in."""
        parts = name.split(".")
        for root in self._roots():
            for depth in range(len(parts)):
                candidates = root.joinpath(*parts[:depth]).glob(f"{parts[depth]}.*")
                if found := next((path for path in candidates if path.suffix in (".so", ".pyd")), None):
                    return found
        return None


def _python_files(folder: Path) -> Iterator[Path]:
    for at, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in ("test", "tests", "__pycache__"))
        yield from (Path(at, name) for name in sorted(files) if name.endswith(".py"))


def _has_reading_words(extension: Path) -> bool:
    """Native code has to spell the attribute that it reads."""
    try:
        with extension.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return any(data.find(word) >= 0 for word in _READING_WORDS)
    except (OSError, ValueError):
        return True
