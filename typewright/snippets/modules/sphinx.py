"""What a Sphinx ``conf.py`` gives to examples, read without running it."""

from __future__ import annotations

import ast
import os
import textwrap
from collections.abc import Mapping
from pathlib import Path

from typewright.index.symbols import last_name
from typewright.snippets.code.lines import ANYTHING

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_MAX_LENGTH = 100_000  # so that `a = a + a` cannot double without end
_SETTING = "doctest_global_setup"


def is_project(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _PROJECT_FILES)


def sphinx_folders(project: Path) -> list[Path]:
    """Those such as ``docs`` and ``doc/source``, but not a package's, nor those of a project inside."""
    folders = (file.parent for depth in (1, 2) for file in sorted(project.glob(f"{'[!.]*/' * depth}conf.py")))
    return [
        folder
        for folder in folders
        if not os.path.isfile(folder / "__init__.py")
        and (folder.parent == project or not is_project(folder.parent))
    ]


def global_setup(conf: ast.Module) -> str:
    texts: dict[str, str] = {}
    for statement in conf.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                texts[name] = _text(value, texts)
            case ast.AugAssign(ast.Name(name), ast.Add(), value):
                texts[name] = texts.get(name, "") + _text(value, texts)
    return textwrap.dedent(texts.get(_SETTING, ""))


def _text(node: ast.expr, texts: Mapping[str, str]) -> str:
    """A string's value. A part that only running would give stands for any value."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Name(name) if name in texts:
            return texts[name][:_MAX_LENGTH]
        case ast.JoinedStr(parts):
            return "".join(_text(part, texts) for part in parts)
        case ast.BinOp(left, ast.Add(), right):
            return _text(left, texts) + _text(right, texts)
        case ast.Call(ast.Attribute(glue, "join"), [ast.List(parts) | ast.Tuple(parts)]):
            return _text(glue, texts).join(_text(part, texts) for part in parts)
        case ast.Call(callee, [text]) if last_name(callee) in ("dedent", "cleandoc"):
            return textwrap.dedent(_text(text, texts))
        case ast.Call(ast.Attribute(text, "strip" | "lstrip" | "rstrip" | "format")) | ast.BinOp(
            text, ast.Mod()
        ):
            return _text(text, texts)
    return ANYTHING
