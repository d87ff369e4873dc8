"""Adds annotations to assignments.

An assignment with one target takes its annotation in place. One that cannot, or whose line would grow too
long, stays as it is below a declaration, which binds nothing::

    self.size: int | None = None        self.head: Link | None
                                        self.tail: Link | None
                                        self.head = self.tail = None

A public class declares its attributes under ``if TYPE_CHECKING:``. In its ``__annotations__``, they would be
fields of each pydantic model that a user derives from it.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping

import libcst

from typewright.annotator.model.plan import VariableSlot
from typewright.annotator.render import versions
from typewright.annotator.render.fragments import Fragment, annotation, code, spaced
from typewright.annotator.render.headers import end_of_colon
from typewright.annotator.render.ignores import TYPE_COMMENT
from typewright.annotator.render.splices import Splice, applied, indentation, insertion, last_line, line_end
from typewright.annotator.render.style import Style
from typewright.annotator.render.wrapping import wrap, wrap_or_parenthesize
from typewright.index.symbols import Class, Function, Variable, first_line
from typewright.workspace.source import Source


def takes_annotation(variable: VariableSlot, *, is_converted: bool = False) -> bool:
    """Whether Python and the checkers allow an annotation there, and nothing has declared the name yet."""
    scope, target, name = variable.scope, variable.target, variable.name
    if isinstance(target, ast.Attribute):
        receiver = scope.receiver if isinstance(scope, Function) and not scope.takes_class else None
        if receiver is None or not isinstance(target.value, ast.Name) or target.value.id != receiver.name:
            return False
    elif name in scope.body.shared or (isinstance(scope, Function) and name in scope.parameters):
        return False
    bound = variable.owner.bindings.get(name, ())
    if not all(isinstance(each, Variable) and each.annotation is None for each in bound):
        return False
    return is_converted or not TYPE_COMMENT.search(Fragment(scope.module.source, variable.statement).after)


def annotated_assignments(
    source: Source, annotations: Mapping[VariableSlot, str], style: Style
) -> tuple[Source, list[Splice]]:
    """The edits, and the source with those made that share a line with other code, such as a header.

    Those move no line, and no column to their left.
    """
    statements: dict[ast.stmt, dict[str, str]] = {}
    for variable in sorted(annotations, key=lambda each: (each.target.lineno, each.target.col_offset)):
        target = Fragment(source, variable.target).text
        target = ast.unparse(variable.target) if "\n" in target else target
        statements.setdefault(variable.statement, {})[target] = annotations[variable]
    in_classes = {each.statement for each in annotations if isinstance(each.scope, Class)}
    reading = {each.statement for each in annotations if isinstance(each.target.ctx, ast.Load)}
    splices: dict[int, Splice] = {}
    for statement, declared in reversed(statements.items()):
        old = Fragment(source, statement)
        first = None if statement in reading else _in_place(statement, old, declared, style)
        if first and (not old.is_alone or _is_tidy(first, old, style)):
            lines = [first]
        elif first and statement in in_classes and (wrapped := _wrapped(old, declared, style)):
            lines = wrapped
        elif old.is_alone:
            indent = indentation(old.before)
            above = (wrap(style, indent, f"{target}: ", text) for target, text in declared.items())
            lines = [*(line for each in above for line in each), old.lines[0].rstrip("\r\n")]
        else:
            declarations = "".join(f"{target}: {text}; " for target, text in declared.items())
            lines = [old.replaced(declarations + old.text).lines[0].rstrip("\r\n")]
        splice = Splice(old.start, old.start + 1, [line + line_end(old.lines[0]) for line in lines])
        splices[old.start] = splice
        if not old.is_alone:
            source = applied(source, splice)
    return source, list(splices.values())


def has_room_for_guard(cls: Class) -> bool:
    return all(map(cls.module.source.starts_line, cls.node.body[:2]))


def guarded_attributes(
    cls: Class, annotations: Mapping[VariableSlot, str], test: str, style: Style
) -> dict[VariableSlot, Splice]:
    """One block at the top of the class, where it parts no attribute from its comments."""
    source, first = cls.module.source, cls.node.body[0]
    has_docstring = ast.get_docstring(cls.node, clean=False) is not None
    inside = [*cls.node.bases, *(keyword.value for keyword in cls.node.keywords)]
    after = last_line(first) if has_docstring else end_of_colon(source, cls.node, inside)[0]
    indent = indentation(source.lines[first_line(first) - 1])
    slots = sorted(annotations, key=lambda each: (each.target.lineno, each.target.col_offset))
    groups = [wrap(style, indent + style.indent, f"{slot.name}: ", annotations[slot]) for slot in slots]
    groups[0][:0] = [*[""] * has_docstring, f"{indent}if {test}:"]
    groups[-1] += [""] * bool(source.lines[after].strip())
    return {slot: insertion(after, lines) for slot, lines in zip(slots, groups, strict=True)}


def _is_tidy(first: str, old: Fragment, style: Style) -> bool:
    """Whether a formatter would object to the new first line no more than to the old."""
    was_too_long = not style.fits_without_pragma(old.lines[0])
    return style.fits_without_pragma(first) or was_too_long or style.is_unformatted(old.start, old.stop)


def _wrapped(old: Fragment, declared: Mapping[str, str], style: Style) -> list[str] | None:
    """The statement as ruff would break it. In a class, linters take a declaration for a second field."""
    if len(old.lines) > 1 or old.after.strip():
        return None
    ((target, text),), indent = declared.items(), indentation(old.before)
    value = code(old.parsed(libcst.Assign).value)
    if style.fits(f"{indent}{target}: {text} = (") and value not in ("[]", "{}", "()"):
        return wrap_or_parenthesize(style, indent, f"{target}: {text} = ", value)
    return wrap(style, indent, f"{target}: ", text, f" = {value}")


def _in_place(statement: ast.stmt, old: Fragment, declared: Mapping[str, str], style: Style) -> str | None:
    """The statement's new first line, if it can take the annotation itself and no other line changes."""
    (target, text), *_ = declared.items()
    if not isinstance(statement, ast.Assign):
        return None
    if len(statement.targets) > 1 or isinstance(statement.targets[0], ast.Tuple | ast.List):
        return None
    is_bare = isinstance(statement.value, ast.Tuple | ast.Yield | ast.YieldFrom)
    is_too_new = is_bare and style.configuration.oldest_python < versions.BARE_ANNOTATED_VALUES
    if is_too_new or not old.text.startswith(target):
        return None
    node = old.parsed(libcst.Assign)
    (left,) = node.targets
    equal = libcst.AssignEqual(left.whitespace_before_equal, left.whitespace_after_equal)
    new = libcst.AnnAssign(left.target, annotation(text), node.value, spaced(equal))
    return old.replaced(code(new)).lines[0].rstrip("\r\n")
