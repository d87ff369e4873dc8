"""Reports whose paths and messages look like the syntax of each format."""

from hypothesis import strategies as st

from typewright import Finding, Report

AWKWARD = [
    '<b a="1">&amp;</b>]]>',
    "100% of %0A",
    "::error file=x.py::forged",
    "first\n::warning::second\r\nthird",
    "a,b=c:d #1?",
    "##[error]forged",
    "[text](target) and list[int]",
    "größe 😀",
]
TEXTS = st.text(min_size=1) | st.lists(
    st.sampled_from([*AWKWARD, "\0", "\x1b[2J", "\udcff"]), min_size=1
).map("".join)


def report_of(text, **more):
    finding = Finding(f"pkg/{text}.py", 3, 7, "error", "arg-type", text)
    return Report(command="gate", findings=(finding,), summary={"new": 1}, summary_text=text, **more)
