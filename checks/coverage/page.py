"""The coverage page: one file that holds its style, its script and its data, and loads nothing."""

from __future__ import annotations

import ast
import base64
import hashlib
import html
import json
import os
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from string import Template

from typewright.checks.coverage.counting import RETURN, Coverage, FunctionCoverage, ModuleCoverage
from typewright.index.symbols import Kind
from typewright.report.text import escaped
from typewright.workspace.source import Source

_SCRIPTS = ("treemap.js", "page.js")
_LONGEST_EXCERPT = 48


def render_page(coverage: Coverage, root: Path) -> str:
    folder = resources.files("typewright.checks.coverage")
    script = "".join(folder.joinpath(name).read_text("utf-8") for name in _SCRIPTS)
    data = {
        "modules": [_module(module, root) for module in coverage.modules if module.counts.slots],
        "failures": [escaped(str(failure)) for failure in coverage.failures],
    }
    packages = [name for name in coverage.packages if "." not in name]
    return Template(folder.joinpath("page.html").read_text("utf-8")).substitute(
        title=html.escape(escaped(packages[0] if len(packages) == 1 else root.name)),
        style=folder.joinpath("page.css").read_text("utf-8"),
        # Without a `<`, nothing in the data can close its element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _module(each: ModuleCoverage, root: Path) -> dict[str, object]:
    return {
        "name": each.name,
        "path": Path(os.path.relpath(each.module.path, root)).as_posix(),
        "packages": each.packages,
        "counts": each.counts,
        "functions": [_function(f) for f in each.functions if f.counts.typed < f.counts.slots],
    }


def _function(each: FunctionCoverage) -> list[object]:
    """A row, not an object: a large library has tens of thousands. ``readFunction`` in page.js reads it."""
    function = each.function
    returns = [each.states[RETURN], _excerpt(function.module.source, function.node.returns)]
    flags = [int(each.is_public), int(function.is_async), each.calls]
    return [function.qualname, function.node.lineno, *flags, list(_parameters(each)), returns, each.hidden_by]


def _parameters(each: FunctionCoverage) -> Iterator[list[str]]:
    """The state, name, annotation and default of each. What is no slot has no state."""
    source, previous = each.function.module.source, None
    for parameter in each.function.parameters.values():
        if previous is Kind.POSITIONAL_ONLY and parameter.kind is not previous:
            yield ["", "/"]
        if parameter.kind is Kind.KEYWORD_ONLY and previous not in (Kind.KEYWORD_ONLY, Kind.VAR_POSITIONAL):
            yield ["", "*"]
        excerpts = [_excerpt(source, node) for node in (parameter.node.annotation, parameter.default)]
        yield [
            each.states.get(parameter.name, ""),
            parameter.starred_name,
            *(excerpts if any(excerpts) else ()),
        ]
        previous = parameter.kind
    if previous is Kind.POSITIONAL_ONLY:
        yield ["", "/"]


def _excerpt(source: Source, node: ast.expr | None) -> str:
    if node is None:
        return ""
    is_one_line = node.end_lineno == node.lineno
    line = source.lines[node.lineno - 1].encode()
    text = line[node.col_offset : node.end_col_offset if is_one_line else None].decode().rstrip()
    return text if is_one_line and len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
