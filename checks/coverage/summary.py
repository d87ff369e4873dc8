"""Coverage in words and tables, with the most work first, and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from typewright.checks.coverage.counting import Counts, Coverage, FunctionCoverage
from typewright.checks.coverage.variables import variable_counts
from typewright.report.finding import display_path
from typewright.report.text import counted, escaped

_ROWS_SHOWN = 12
_COLUMNS = ("Annotated", "Slots", "Bare", "Any", "Hidden")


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
        "Module": [(each.module.name, each.counts) for each in coverage.modules],
        "Function": [
            (each.function.full_name, each.counts) for each in coverage.functions if each.counts.bare
        ],
    }
    lines = [line for title, rows in tables.items() for line in _table(title, rows)]
    variables = variable_counts(coverage.variables)
    apart = (
        "Variables and attributes, counted apart: {annotated:,} of {total:,} annotated, {inferred:,} left to "
        "inference, {bare:,} bare."
    )
    return "\n".join(
        [*lines, headline(coverage.counts), *([apart.format(**variables)] if variables["total"] else ())]
    )


def _distinct(packages: dict[str, Counts]) -> list[tuple[str, Counts]]:
    """Without the packages that only wrap another."""
    wrapped = {(name.rpartition(".")[0], counts) for name, counts in packages.items()}
    return [row for row in packages.items() if row not in wrapped]


def _table(title: str, rows: Sequence[tuple[str, Counts]]) -> Iterator[str]:
    ranked = sorted((row for row in rows if row[1].slots), key=lambda row: (-row[1].bare, row[0]))
    if not ranked:
        return
    # The name goes last, so that a long one cannot push the figures off the screen.
    yield _row(_COLUMNS, title)
    for name, counts in ranked[:_ROWS_SHOWN]:
        figures = (f"{figure:,}" for figure in (counts.slots, counts.bare, counts.any, counts.hidden))
        yield _row([percent_text(counts), *figures], escaped(name))
    if len(ranked) > _ROWS_SHOWN:
        yield _row([""] * len(_COLUMNS), f"and {len(ranked) - _ROWS_SHOWN:,} more (--html FILE shows all)")
    yield ""


def _row(cells: Sequence[str], name: str) -> str:
    return "".join(f"{cell:>9}" for cell in cells) + f"  {name}"


def as_json(coverage: Coverage) -> dict[str, object]:
    modules = [
        {
            "name": each.module.name,
            "path": display_path(each.module.path),
            **each.counts.as_json(),
            "functions": list(map(_function_json, each.functions)),
            "variables": variable_counts(each.variables),
            "bare_variables": [variable.qualname for variable in each.variables if variable.state == "bare"],
        }
        for each in coverage.modules
    ]
    packages = [{"name": name, **counts.as_json()} for name, counts in coverage.packages.items()]
    variables = variable_counts(coverage.variables)
    return {**coverage.counts.as_json(), "variables": variables, "packages": packages, "modules": modules}


def _function_json(each: FunctionCoverage) -> dict[str, object]:
    place = {"name": each.function.qualname, "line": each.function.node.lineno}
    return {**place, **each.counts.as_json(), "bare_slots": each.bare, "hidden_by": list(each.hidden_by)}
