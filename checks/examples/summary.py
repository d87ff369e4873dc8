"""The totals of a run. One docstring or document is one unit, however many blocks it has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from typewright.checks.examples.advice import advice
from typewright.checks.examples.block_counts import BlockCounts
from typewright.checks.examples.results import ExampleResult
from typewright.report.text import counted
from typewright.snippets.code.blocks import Reason
from typewright.workspace.workspace import Workspace

_NOT_ON_PURPOSE = (Reason.NEWER_SYNTAX, Reason.INCLUDE_MISSING, Reason.INCLUDE_OUTSIDE)


def summarise(
    workspace: Workspace,
    results: Sequence[ExampleResult],
    blocks: BlockCounts,
    errors: int,
    failures: int,
    added: int | None,
) -> tuple[dict[str, object], str]:
    """The totals as JSON values, and as a sentence or two."""
    units: dict[object, list[ExampleResult]] = {}
    for result in results:
        units.setdefault((result.example.path, result.example.module.subject), []).append(result)
    skipped = sum(all(each.is_skipped for each in unit) for unit in units.values())
    unparsable = sum(any(each.is_unparsable for each in unit) for unit in units.values())
    files = len({result.example.path for result in results})
    used = sum(result.used_markers for result in results)
    checker, checked = workspace.settings.checker, len(units) - skipped
    reasons = Counter(each.reason for each in blocks.passed_over).most_common()
    summary: dict[str, object] = {
        "checker": checker,
        "files": files,
        "checked": checked,
        "skipped": skipped,
        "unparsable": unparsable,
        "errors": errors,
        "markers_used": used,
        "markers_added": added or 0,
        "blocks_checked": blocks.checked,
        "blocks_passed_over": {reason.name.lower(): count for reason, count in reasons},
    }
    sentences = [
        f"{checker} checked {counted(checked, 'example')} in {counted(files, 'file')}: "
        f"{counted(errors, 'error')}, {unparsable} unparsable, {skipped} skipped, "
        f"{counted(used, 'marker')} used."
        if units
        else "No examples to check."
    ]
    if added is not None:
        sentences.append(f"Added {counted(added, 'marker')}.")
    if failures:
        sentences.append(f"{counted(failures, 'file')} could not be handled.")
    if unread := sum(count for reason, count in reasons if reason in _NOT_ON_PURPOSE):
        sentences.append(f"{counted(unread, 'block')} could not be checked.")
    lines = [" ".join(sentences)]
    if reasons:
        listed = ", ".join(f"{count:,} {reason}" for reason, count in reasons)
        lines.append(
            f"{counted(blocks.checked, 'block')} checked, {len(blocks.passed_over):,} passed over "
            f"(-v lists them): {listed}."
        )
    elif units:
        lines.append(f"{counted(blocks.checked, 'block')} checked, none passed over.")
    return summary, "\n".join([*lines, *advice(list(units.values()))])
