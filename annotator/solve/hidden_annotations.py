"""Warns of the decorators that keep planned annotations from callers."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from typewright.annotator.model.plan import RETURN, Plan, Slot
from typewright.decorators.applied import Decorator, Decorators, is_vague
from typewright.index.index import Index
from typewright.index.symbols import Function
from typewright.report.finding import Finding, display_path
from typewright.report.text import counted
from typewright.types.printing import describe


def hidden_annotations(index: Index, decorators: Decorators, plan: Plan) -> list[Finding]:
    """One warning for each decorator that keeps planned annotations from callers."""
    hidden: dict[object, list[tuple[Function, Decorator, list[Function]]]] = {}
    for function in dict.fromkeys(slot.function for slot in plan.decisions if not slot.function.is_local):
        for decorator, sources in _still_hiding(decorators, function, plan):
            head = decorator.node.func if isinstance(decorator.node, ast.Call) else decorator.node
            key = index.resolve(function.parent, head) or (decorator.name, *sources)
            hidden.setdefault(key, []).append((function, decorator, sources))
    return sorted(_finding(uses) for uses in hidden.values())


def _still_hiding(
    decorators: Decorators, function: Function, plan: Plan
) -> Iterator[tuple[Decorator, list[Function]]]:
    for decorator in decorators.hiding(function):
        sources = [f for f in decorator.untyped_sources if not _will_show_signature(f, plan)]
        if sources or decorator.effect.is_untyped:
            yield decorator, sources


def _will_show_signature(source: Function, plan: Plan) -> bool:
    if (result := plan.decisions.get(Slot(source, RETURN))) is None:
        return False
    return source in plan.overloads or not is_vague(ast.Constant(describe(result.type)))


def _finding(uses: list[tuple[Function, Decorator, list[Function]]]) -> Finding:
    function, decorator, sources = min(uses, key=lambda use: (use[0].module.path, use[1].node.lineno))
    count = counted(len(uses), "function")
    places = [f"`{f.qualname}` ({display_path(f.module.path)}:{f.node.lineno})" for f in sources]
    advice = f"give {' and '.join(places)} a result that names the parameters, as a `ParamSpec` does"
    remedy = advice if sources else "it comes from a package without types"
    node, module = decorator.node, function.module
    column = module.source.character_offset(node.lineno, node.col_offset) + 1
    message = f"`@{decorator.name}` hides the annotations of {count} from callers: {remedy}"
    return Finding(display_path(module.path), node.lineno, column, "warning", "untyped-decorator", message)
