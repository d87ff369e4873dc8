"""The files that pyright's configuration selects. pyright itself gives only their number."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from typewright.checkers.pyright.config import PyrightConfig
from typewright.workspace.files import PYTHON_SUFFIXES, walk

_GLOB_PARTS = {"/**": "(?:/[^/]+)*", "*": "[^/]*", "?": "[^/]"}


def selected_files(config: PyrightConfig, paths: Sequence[Path], root: Path) -> list[Path]:
    """A file that ``paths`` names is always among them."""
    patterns = (pattern.replace("[", "[[]") for pattern in config.options.get("include", []))
    included = [Path(name) for pattern in patterns for name in glob.glob(pattern, recursive=True)]
    is_left_out = left_out(config, root)
    places = paths or (included if config.options.get("include") else [root])
    found = {file for place in places for file in walk(place, PYTHON_SUFFIXES)}
    return sorted(file for file in found if file in paths or not is_left_out(file))


def left_out(config: PyrightConfig, root: Path) -> Callable[[Path], bool]:
    """Whether pyright says nothing about a file, even when given its name."""
    texts = [*config.options.get("exclude", [f"{root}/**/.*"]), *config.options.get("ignore", [])]
    patterns = list(map(_glob_pattern, texts))
    return lambda file: any(pattern.match(file.as_posix()) for pattern in patterns)


def _glob_pattern(text: str) -> re.Pattern[str]:
    parts = re.split(r"(/\*\*(?=/|$)|\*|\?)", text.replace(os.sep, "/"))
    return re.compile("".join(_GLOB_PARTS.get(part) or re.escape(part) for part in parts) + "(?:/|$)")
