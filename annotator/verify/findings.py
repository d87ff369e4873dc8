"""What verification has to say about its final draft: the errors that are left, and their causes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from typewright.annotator.model.plan import BODY_ERROR, RETURN, Slot
from typewright.annotator.model.verification import REJECTED, UNCHECKED
from typewright.annotator.verify.blame.plan_view import PlanView
from typewright.annotator.verify.blame.sources import Source, causes_of
from typewright.annotator.verify.blame.unreachable import skipped_block
from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.errors import Error
from typewright.annotator.verify.sites import site_of
from typewright.checkers.mypy.messages import Kind, has_unread_type
from typewright.report.finding import Finding, display_path
from typewright.types.printing import describe

_ERRORS_FOR_OWN_CAUSE = 3  # an annotation with fewer is not worth a line of the summary
_MAY_BE_NONE = "a value may be None"
_CAUSES = {
    Kind.ASSIGNMENT: "a name is rebound to another type",
    Kind.NEEDS_ANNOTATION: "a variable needs an annotation",
    Kind.ARGUMENT: "an argument has another type than its parameter",
    Kind.NO_ATTRIBUTE: "an attribute is not declared",
    Kind.RETURN_VALUE: "a returned value may have another type",
    **dict.fromkeys((Kind.BARE_RETURN, Kind.MISSING_RETURN), "None is returned implicitly"),
    **dict.fromkeys(
        (Kind.OVERRIDE_PARAMETER, Kind.OVERRIDE_RESULT, Kind.OVERRIDE_SIGNATURE, Kind.OVERRIDE_VARIABLE),
        "an override differs from its base",
    ),
}


def body_findings(errors: Sequence[Error], draft: Draft) -> Iterator[Finding]:
    """A class that mypy takes for a variable is one finding, however often it is named or used."""
    variables: dict[str, list[Error]] = {}
    for error in sorted(errors, key=Error.order):
        if error.parsed.kind is Kind.VARIABLE_AS_TYPE:
            variables.setdefault(error.parsed.name, []).append(error)
        elif is_listed(error):
            yield _finding(error, draft, BODY_ERROR, f"{error.message} ({error.code})")
    for name, uses in variables.items():
        message = (
            f"mypy takes `{name}` for a variable, so it cannot check the annotations that name it "
            f"({len(uses):,} in all); declare or import the class there under `if TYPE_CHECKING:`"
        )
        yield _finding(uses[0], draft, "variable-as-type", message)


def is_listed(error: Error) -> bool:
    return error.parsed.kind is not Kind.VARIABLE_AS_TYPE and not has_unread_type(error.message)


def rejected_findings(errors: Sequence[Error], draft: Draft) -> Iterator[Finding]:
    for error in filter(is_listed, errors):
        yield _finding(error, draft, REJECTED, f"mypy now rejects this: {error.message} ({error.code})")


def unchecked_findings(errors: Sequence[Error], draft: Draft) -> Iterator[Finding]:
    for error in errors:
        if (site := site_of(error)) and skipped_block(site):
            yield _finding(
                error,
                draft,
                UNCHECKED,
                "not verified: with these types, mypy takes this code for unreachable",
            )


def by_cause(view: PlanView, errors: Sequence[Error]) -> Counter[str]:
    """Each error under the annotation that it is about, if that has several, and else under its kind."""
    sites = {error: site_of(error) for error in errors if is_listed(error)}
    causes = {error: causes_of(view, site) if site else [] for error, site in sites.items()}
    counts = Counter(each for found in causes.values() for each in set(found))
    found: Counter[str] = Counter()
    for error, own in causes.items():
        main = max(own, key=counts.__getitem__, default=None)
        found[_described(view, main) if main and counts[main] >= _ERRORS_FOR_OWN_CAUSE else _kind(error)] += 1
    return found


def _described(view: PlanView, source: Source) -> str:
    decision = view.decision(source)
    assert decision is not None
    if isinstance(source, Slot):
        what = "the result" if source.name == RETURN else f"`{source.name}`"
        return f"{what} of `{source.function.qualname}` is `{describe(decision.type)}`"
    return f"`{source.owner.qualname or source.owner.name}.{source.name}` is `{describe(decision.type)}`"


def _kind(error: Error) -> str:
    said = error.parsed
    if "None" in said.got and said.kind is not Kind.ASSIGNMENT:
        return _MAY_BE_NONE
    return _CAUSES.get(said.kind, f"other errors with the code `{error.code}`")


def _finding(error: Error, draft: Draft, code: str, message: str) -> Finding:
    if error.shown_at:
        path, line = error.shown_at
        homes = (rendered for module, rendered in draft.rendered.items() if module.path == path)
        return Finding(
            display_path(path),
            next((each.new_line(line) for each in homes), line),
            1,
            "warning",
            code,
            message,
        )
    line = error.line_in(draft.rendered.get(error.module) if error.module else None)
    return Finding(display_path(error.path), line, error.said.column, "warning", code, message)
