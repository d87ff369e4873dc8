"""The cells of a Jupyter notebook.

They are read as one text with a line for each line of a cell, since the JSON may have a whole cell on one
line, where a marker would cover all of it. ``Notebook.locate`` leads from that text back to the file.
"""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from typewright.report.errors import TypewrightError
from typewright.snippets.code.blocks import Block, Reason, Subject, Unit
from typewright.snippets.code.lines import Line, Position, file_lines
from typewright.snippets.markup.directives import cell_code, passed_over, python_blocks, shown_to_raise
from typewright.snippets.markup.literals import JSON, Literal, string_lines
from typewright.snippets.markup.markdown import markdown_blocks
from typewright.workspace.source import Source


@dataclass(frozen=True)
class Notebook:
    """``lines`` has each line of the cells, with the number of its cell and its number in the cell."""

    unit: Unit
    lines: tuple[tuple[Line, int, int], ...]

    def locate(self, at: Position) -> tuple[Position, str]:
        """The place in the file, and the words that name it to a reader of the notebook."""
        line, cell, number = self.lines[at.line - 1]
        return line.position(at.column - 1), f"cell {cell}, line {number}"


def read_notebook(source: Source) -> Notebook:
    try:
        return _notebook(source, json.loads(source.text) if source.text.strip() else {"cells": []})
    except json.JSONDecodeError as error:
        cause = f"is not a notebook: {error.msg}"
        raise TypewrightError(cause, source.path, error.lineno, error.colno, "unreadable") from None
    except (LookupError, TypeError, AttributeError):
        cause = "is not a notebook of format 4; save it again with Jupyter"
        raise TypewrightError(cause, source.path, code="unreadable") from None


def _notebook(source: Source, content: Any) -> Notebook:
    metadata = content.get("metadata", {})
    language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
    is_python = (language or "python").lower().startswith("python")
    lines: list[tuple[Line, int, int]] = []
    blocks: list[Block] = []
    for number, (cell, real) in enumerate(zip(content["cells"], _cell_lines(source), strict=False), 1):
        body = file_lines((line.text for line in real), start=len(lines) + 1)
        lines += ((line, number, row) for row, line in enumerate(real, 1))
        if cell["cell_type"] == "markdown":
            blocks += markdown_blocks(body)
        elif cell["cell_type"] == "code" and not is_python:
            blocks += passed_over(body, Reason.OTHER_LANGUAGE)
        elif cell["cell_type"] == "code":
            code = python_blocks(cell_code(body))
            blocks += shown_to_raise(code) if "raises-exception" in _tags(cell) else _with_output(code, cell)
        elif cell["cell_type"] != "raw":
            raise TypewrightError(f"cell {number} has an unknown `cell_type`", source.path, code="unreadable")
    subject = Subject("", 1, ((1, sys.maxsize),))
    return Notebook(Unit(subject, tuple(replace(block, is_fragment=True) for block in blocks)), tuple(lines))


def _tags(cell: Any) -> Any:
    return cell.get("metadata", {}).get("tags", ())


def _with_output(code: Iterator[Block], cell: Any) -> Iterator[Block]:
    kinds = {output["output_type"] for output in cell.get("outputs", ())}
    if "error" in kinds:
        return shown_to_raise(code)
    if "execute_result" in kinds:
        return (replace(block, printing=frozenset({len(block.lines) - 1})) for block in code)
    return code


def _cell_lines(source: Source) -> Iterator[list[Line]]:
    """``json`` keeps no positions. JSON is also a Python expression, and ``ast`` does keep them."""
    root: Any = source.parse().body[0]
    for cell in _member(root.value, "cells").elts:
        text = _member(cell, "source")
        parts = text.elts if isinstance(text, ast.List) else [text]
        yield string_lines(source, [Literal(part, JSON) for part in parts])


def _member(node: ast.Dict, name: str) -> Any:
    return {getattr(key, "value", None): value for key, value in zip(node.keys, node.values, strict=True)}[
        name
    ]
