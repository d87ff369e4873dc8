"""Coverage in words and tables, with the most used first, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from typewright.checks.coverage.counting import Counts, Coverage, FunctionCoverage, Use
from typewright.checks.coverage.variables import variable_counts
from typewright.report.finding import display_path
from typewright.report.text import counted, escaped

_ROWS_SHOWN = 12
_COLUMNS = ("Annotated", "Slots", "Bare", "Any", "Hidden", "Calls")
_Row = tuple[str, Counts, Use]


def percent_text(counts: Counts) -> str:
    return "-" if counts.percent is None else f"{counts.annotated * 1000 // counts.slots / 10:.1f}%"


def headline(counts: Counts) -> str:
    if not counts.slots:
        return "There are no parameters or returns to annotate."
    share = (
        f"Coverage {percent_text(counts)}: {counts.annotated:,} of {counted(counts.slots, 'slot')} annotated"
    )
    apart = f", {counts.any:,} of them Any and {counts.hidden:,} hidden by untyped decorators"
    return f"{share}{apart if counts.any or counts.hidden else ''}."


def as_tables(coverage: Coverage) -> str:
    tables = {
        "Package": _distinct(coverage.packages),
        "Module": [(each.name, each.counts, each.use) for each in coverage.modules],
        "Function": _bare_functions(coverage),
    }
    lines = [line for title, rows in tables.items() for line in _table(title, rows)]
    variables = variable_counts(coverage.variables)
    apart = (
        "Variables and attributes, counted apart: {annotated:,} of {total:,} annotated, {inferred:,} left to "
        "inference, {bare:,} bare."
    )
    lines.append(headline(coverage.counts))
    if variables["total"]:
        lines.append(apart.format(**variables))
    if coverage.left_out:
        lines.append(
            f"Left out {counted(coverage.left_out, 'file')} of tests and examples. To count them, name them."
        )
    return "\n".join(lines)


def _bare_functions(coverage: Coverage) -> list[_Row]:
    return [
        (f"{module.name}.{each.function.qualname}", each.counts, each.use)
        for module in coverage.modules
        for each in module.functions
        if each.counts.bare
    ]


def _ranked(rows: Sequence[_Row]) -> list[_Row]:
    by_name = sorted((row for row in rows if row[1].slots), key=lambda row: row[0])
    return sorted(by_name, key=lambda row: row[2], reverse=True)


def _distinct(packages: dict[str, tuple[Counts, Use]]) -> list[_Row]:
    """Without the packages that only wrap another."""
    wrapped = {(name.rpartition(".")[0], counts) for name, (counts, _) in packages.items()}
    return [(name, counts, use) for name, (counts, use) in packages.items() if (name, counts) not in wrapped]


def _table(title: str, rows: Sequence[_Row]) -> Iterator[str]:
    if not (ranked := _ranked(rows)):
        return
    # The name goes last, so that a long one cannot push the figures off the screen.
    yield _row(_COLUMNS, title)
    for name, counts, use in ranked[:_ROWS_SHOWN]:
        figures = (f"{it:,}" for it in (counts.slots, counts.bare, counts.any, counts.hidden, use.calls))
        yield _row([percent_text(counts), *figures], escaped(name))
    if len(ranked) > _ROWS_SHOWN:
        yield _row([""] * len(_COLUMNS), f"and {len(ranked) - _ROWS_SHOWN:,} more (--html FILE shows all)")
    yield ""


def _row(cells: Sequence[str], name: str) -> str:
    return "".join(f"{cell:>9}" for cell in cells) + f"  {name}"


def as_json(coverage: Coverage) -> dict[str, object]:
    modules = [
        {
            "name": each.name,
            "path": display_path(each.module.path),
            **each.counts.as_json(),
            "functions": list(map(_function_json, each.functions)),
            "variables": variable_counts(each.variables),
            "bare_variables": [variable.qualname for variable in each.variables if variable.state == "bare"],
        }
        for each in coverage.modules
    ]
    packages = [{"name": name, **counts.as_json()} for name, (counts, _) in coverage.packages.items()]
    variables = variable_counts(coverage.variables)
    return {
        **coverage.counts.as_json(),
        "variables": variables,
        "left_out": coverage.left_out,
        "next": [name for name, _, _ in _ranked(_bare_functions(coverage))],
        "packages": packages,
        "modules": modules,
    }


def _function_json(each: FunctionCoverage) -> dict[str, object]:
    place = {
        "name": each.function.qualname,
        "line": each.function.node.lineno,
        "public": each.is_public,
        "calls": each.calls,
    }
    return {**place, **each.counts.as_json(), "bare_slots": each.bare, "hidden_by": list(each.hidden_by)}
