"""Tests of ``sys.version_info`` and ``sys.platform``, decided as a type checker decides them."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


@dataclass(frozen=True)
class Platform:
    """An interpreter. Without a ``name``, tests of ``sys.platform`` stay undecided."""

    version: tuple[int, ...]
    name: str | None = None

    def decide(self, test: ast.expr) -> bool | None:
        """Whether the condition holds; None where a type checker cannot tell."""
        match test:
            case ast.Name("TYPE_CHECKING") | ast.Attribute(_, "TYPE_CHECKING"):
                return True
            case ast.UnaryOp(ast.Not(), operand):
                return None if (inner := self.decide(operand)) is None else not inner
            case ast.BoolOp(op, values):
                answers, settles = {self.decide(value) for value in values}, isinstance(op, ast.Or)
                return settles if settles in answers else None if None in answers else not settles
            case ast.Call(ast.Attribute(owner, "startswith"), [ast.Constant(str(start))]) if self.name:
                return self.name.startswith(start) if ast.unparse(owner) == "sys.platform" else None
            case ast.Compare(left, [op], [right]) if type(op) in COMPARISONS and (ours := self._fact(left)):
                try:
                    return COMPARISONS[type(op)](ours, ast.literal_eval(right))
                except (TypeError, ValueError):
                    return None
        return None

    def certain(self, body: list[ast.stmt]) -> Iterator[ast.stmt]:
        """The statements that apply whatever the undecided conditions come to."""
        for node in body:
            if isinstance(node, ast.If) and (holds := self.decide(node.test)) is not None:
                yield from self.certain(node.body if holds else node.orelse)
            else:
                yield node

    def _fact(self, node: ast.expr) -> object:
        text, major = ast.unparse(node), self.version[0]
        facts = {"": self.version, "[:2]": self.version[:2], "[0]": major, ".major": major}
        return self.name if text == "sys.platform" else facts.get(text.removeprefix("sys.version_info"))
