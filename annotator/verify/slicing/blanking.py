"""Takes code out of a module's text, so that mypy need not read it. Every line keeps its number."""

from __future__ import annotations

from collections.abc import Collection, Container

from typewright.annotator.verify.drafts import Draft
from typewright.annotator.verify.slicing.pieces import span_of
from typewright.index.symbols import Class, Function, Module


def blanked(
    module: Module, draft: Draft, kept: Container[Function], spare: Collection[Class | Function]
) -> bytes:
    """The draft's text without the ``spare`` definitions, and with no function's body but the ``kept``."""
    rendered = draft.rendered.get(module)
    source = (rendered or module).source
    lines = list(source.lines)

    def fill(original: range, filler: str) -> None:
        span = rendered.new_span(original) if rendered else original
        first = lines[span.start - 1]
        indent = first[: len(first) - len(first.lstrip())]
        blank = [indent + filler, *[""] * (len(span) - 1)]
        lines[span.start - 1 : span.stop - 1] = (line + source.newline for line in blank)

    # The new keys of a TypedDict lie beyond its old lines.
    gone = set() if rendered and rendered.extended else set(filter(_can_go, spare))
    for definition in gone:
        fill(span_of(definition.node), "pass")
    for function in module.functions:
        if function in kept or function in gone or not function.code_lines:
            continue
        if not any(isinstance(outer, Function) or outer in gone for outer in function.enclosing()):
            # `pass` would make it abstract in a protocol, and a `yield` changes what an `async def` gives.
            filler = "yield" if function.is_async and function.body.yields else "assert False"
            fill(function.code_lines, filler)
    return "".join(lines).encode(source.encoding)


def _can_go(definition: Class | Function) -> bool:
    """Not where a decorator's ``@`` stands on an earlier line than its expression."""
    first = definition.module.source.lines[span_of(definition.node).start - 1]
    return not definition.node.decorator_list or first.lstrip().startswith("@")
