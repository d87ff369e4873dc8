"""What a function returns if one parameter has a known value.

With ``counts`` true, only the first ``return`` here can run, and the function cannot run off its end::

    if counts:
        return values, totals
    return values
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from typewright.index.bodies import parent
from typewright.index.endings import falls_through
from typewright.index.symbols import Function, Parameter, dotted_name

OTHER = object()
"""A value that is none of the constants that the parameter is compared with."""

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCKS, _CLAUSES = ("body", "orelse", "finalbody"), ("handlers", "cases")


def compared_constants(parameter: Parameter) -> list[object]:
    found: list[object] = []
    for read in parameter.function.body.loads.get(parameter.name, ()):
        if isinstance(test := parent(read), ast.Compare) and test.left is read:
            found += _constants(test) or ()
    return found


def _constants(test: ast.Compare) -> list[object] | None:
    match test:
        case ast.Compare(_, [ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot()], [ast.Constant(value)]):
            return [value]
        case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Tuple(items) | ast.List(items) | ast.Set(items)]):
            values: list[object] = [each.value for each in items if isinstance(each, ast.Constant)]
            return values if len(values) == len(items) else None
    return None


@dataclass(frozen=True)
class Assumption:
    """The parameter or attribute ``subject`` holds ``value``. ``excluded`` are what ``OTHER`` is not.

    ``is_instance`` says whether such a value is of the classes that an expression names, if that is known.
    """

    function: Function
    subject: str
    value: object
    excluded: Sequence[object]
    is_instance: Callable[[ast.expr], bool | None]

    def results(self) -> tuple[list[ast.expr | None], bool]:
        """The expressions that can be returned, and whether the end of the body can be reached."""
        return self.values_of(self.function.body.returns), falls_through(self._block)

    def values_of(self, statements: Iterable[ast.Return | ast.Assign]) -> list[ast.expr | None]:
        """The expressions that can be returned or assigned by those of the statements that can run."""
        live = {node for statement in self._block for node in ast.walk(statement)}
        values = (each.value for each in statements if each in live)
        return [each for value in values for each in self._values(self.function, value, self._block, live)]

    @cached_property
    def _block(self) -> list[ast.stmt]:
        return self._pruned(self.function.node.body)

    def truth(self, test: ast.expr) -> bool | None:
        """None where the assumption does not decide the test."""
        match test:
            case ast.Name() | ast.Attribute() if (
                dotted_name(test) == self.subject and self.value is not OTHER
            ):
                return bool(self.value)
            case ast.Call(ast.Name("isinstance"), [given, classes]) if dotted_name(given) == self.subject:
                return self.is_instance(classes)
            case ast.UnaryOp(ast.Not(), operand):
                return None if (inner := self.truth(operand)) is None else not inner
            case ast.BoolOp(operator, operands):
                outcomes, decisive = set(map(self.truth, operands)), isinstance(operator, ast.Or)
                return decisive if decisive in outcomes else None if None in outcomes else not decisive
            case ast.Compare(given, [operator]) if dotted_name(given) == self.subject and (
                constants := _constants(test)
            ):
                if self.value is OTHER and any(each not in (None, *self.excluded) for each in constants):
                    return None
                return (self.value in constants) != isinstance(operator, ast.NotEq | ast.IsNot | ast.NotIn)
        return None

    def _pruned(self, block: Sequence[ast.stmt]) -> list[ast.stmt]:
        """The block without what cannot run. Simple statements are the original nodes."""
        kept: list[ast.stmt] = []
        for statement in block:
            if isinstance(statement, ast.If) and (outcome := self.truth(statement.test)) is not None:
                kept += self._pruned(statement.body if outcome else statement.orelse)
            elif isinstance(statement, ast.Assert) and self.truth(statement.test) is False:
                kept.append(ast.Raise())
            else:
                kept.append(statement if isinstance(statement, _DEFINITIONS) else self._copy(statement))
            if not falls_through(kept[-1:]):
                break
        return kept

    def _copy(self, node: ast.stmt) -> ast.stmt:
        inner = {name: self._pruned(getattr(node, name)) for name in _BLOCKS if hasattr(node, name)}
        inner |= {
            name: list(map(self._copy, getattr(node, name))) for name in _CLAUSES if hasattr(node, name)
        }
        if inner:
            node = copy.copy(node)
            vars(node).update(inner)
        return node

    def _values(
        self, function: Function, node: ast.expr | None, block: list[ast.stmt], live: set[ast.AST]
    ) -> Iterator[ast.expr | None]:
        if isinstance(node, ast.IfExp):
            outcome = self.truth(node.test)
            for branch in (
                [node.body, node.orelse] if outcome is None else [node.body if outcome else node.orelse]
            ):
                yield from self._values(function, branch, block, live)
        elif isinstance(node, ast.Name) and (assignments := _assignments(function, node, block, live)):
            for each in assignments:
                is_choice = isinstance(each.value, ast.IfExp)
                yield from self._values(function, each.value, block, live) if is_choice else [each.value]
        else:
            yield node


def _assignments(
    function: Function, read: ast.Name, block: list[ast.stmt], live: set[ast.AST]
) -> list[ast.Assign]:
    """The assignments that can give a local its value, if it has several, all plain and above the read."""
    holders = [parent(store) for store in function.body.stores.get(read.id, ())]
    plain = [
        each for each in holders if isinstance(each, ast.Assign) and (each.end_lineno or 0) < read.lineno
    ]
    if plain != holders or read.id in function.parameters:
        return []
    if len(plain) == 1 and not isinstance(plain[0].value, ast.IfExp):
        return []
    last_certain = max((at for at, each in enumerate(plain) if each in block), default=0)
    return [each for each in plain[last_certain:] if each in live]
