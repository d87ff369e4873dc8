"""The totals of a run. One docstring or document is one unit, however many blocks it has."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from typewright.checks.examples.verdicts import Verdict
from typewright.project.workspace import Workspace

_UNDEFINED = re.compile(r'(?:Name )?"(\w+)" is not defined')
_MANY = 10


def summarise(
    workspace: Workspace, verdicts: Sequence[Verdict], errors: int, failures: int, added: int | None
) -> tuple[dict[str, object], str]:
    """The totals as JSON values, and as a sentence or two."""
    units: dict[object, list[Verdict]] = {}
    for verdict in verdicts:
        units.setdefault((verdict.example.path, verdict.example.module.subject), []).append(verdict)
    skipped = sum(all(each.is_skipped for each in unit) for unit in units.values())
    unparsable = sum(any(each.is_unparsable for each in unit) for unit in units.values())
    files = len({verdict.example.path for verdict in verdicts})
    used = sum(verdict.used_markers for verdict in verdicts)
    checker, checked = workspace.settings.checker, len(units) - skipped
    summary: dict[str, object] = {
        "checker": checker,
        "files": files,
        "checked": checked,
        "skipped": skipped,
        "unparsable": unparsable,
        "errors": errors,
        "markers_used": used,
        "markers_added": added or 0,
    }
    sentences = [
        f"{checker} checked {_counted(checked, 'example')} in {_counted(files, 'file')}: "
        f"{_counted(errors, 'error')}, {unparsable} unparsable, {skipped} skipped, "
        f"{_counted(used, 'marker')} used."
        if units
        else "No examples to check."
    ]
    if added is not None:
        sentences.append(f"Added {_counted(added, 'marker')}.")
    if failures:
        sentences.append(f"{_counted(failures, 'file')} could not be handled.")
    return summary, "\n".join([" ".join(sentences), *_advice(units.values())])


def _advice(units: Iterable[Sequence[Verdict]]) -> Iterator[str]:
    """A name that many examples take for granted is probably one that the project's test runner supplies."""
    undefined: Counter[str] = Counter()
    for unit in units:
        found = (_UNDEFINED.match(fault.message) for verdict in unit for fault in verdict.faults)
        undefined.update(sorted({match[1] for match in found if match}))
    if common := [f"{name} ({count})" for name, count in undefined.most_common(5) if count >= _MANY]:
        yield (
            f"Undefined in many examples: {', '.join(common)}. "
            "If readers are meant to know them, define them in the `prelude` setting."
        )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
