"""What is normal at a prompt but an error in a module, and is therefore not reported."""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterator
from typing import NamedTuple, TypeGuard

from typewright.index.symbols import last_name
from typewright.snippets.code.editing import Edits
from typewright.snippets.code.lines import ANYTHING
from typewright.snippets.modules.reads import global_names, local_names

# For each idiom, what mypy and pyright say about it, as "code: message".
_EXPECTED_ERRORS = {
    "empty container": r"var-annotated:",
    "shown None": r"func-returns-value:",
    "omitted arguments": r"call-overload:|call-arg: (?:Missing|Too )|reportCallIssue: (?!No parameter)",
    "omitted body": r"empty-body:|return: Missing|reportReturnType: Function with declared",
    "await": r"top-level-await:|await-not-async:|(?:syntax|reportGeneralTypeIssues):.*(?:async|await)",
    "star import": r"no-redef:|assignment:|reportAssignmentType:",
    "optional import": r"import[\w-]*:|attr-defined: Module|reportMissingImports:|.*unknown import symbol",
    "shown coroutine": r"unused-(?:coroutine|awaitable):|reportUnusedCoroutine:",
    "custom format": r"str-format: Un(?:supported format character|recognized format specification)",
    # For an older Python, mypy rejects `except*`, and then reads it as `except` too.
    "exception group": r'attr-defined: .* "(?:exceptions|subgroup|split)"',
    "computed base": r"valid-type: Variable|misc: (?:Invalid|Unsupported dynamic) base class",
    "base from a variable": r"name-defined: Name \"\w+\.",
    # For a dict of mixed values mypy infers `object`, which no parameter takes.
    "mixed keywords": r'arg-type: .* "\*\*dict\[str, object\]"',
    "registered method": r"no-redef:",
    "variable as a type": r"reportInvalidTypeForm: Variable",
    "shown to raise": r"",
}
# The same for pyrefly and ty, whose codes carry the checker's name.
_TAGGED_ERRORS = {
    "omitted arguments": r"missing-argument:|no-matching-overload:",
    "omitted body": r"invalid-implicit-return[\w-]*:|empty-body:|bad-return: Function declared",
    "await": r"(?:invalid-syntax|parse-error):.*(?:async|await)",
    "optional import": r"missing-import:|missing-module-attribute:|import-not-found:|.*has no member",
    "shown coroutine": r"unused-(?:coroutine|awaitable):",
}
_PATTERNS = {
    idiom: re.compile(pattern + (rf"|\w+:(?:{_TAGGED_ERRORS[idiom]})" if idiom in _TAGGED_ERRORS else ""))
    for idiom, pattern in _EXPECTED_ERRORS.items()
}
_EXPECTING = frozenset({"raises", "assert_raises", "assertRaises", "assertRaisesRegex"})
_CAUGHT = {
    "TypeError": "shown to raise",
    "AttributeError": "shown to raise",
    "NameError": "shown to raise",
    "ImportError": "optional import",
    "ModuleNotFoundError": "optional import",
}
_Spanned = ast.stmt | ast.expr


class Exemption(NamedTuple):
    """An idiom between two real lines."""

    idiom: str
    first: int
    last: int

    def covers(self, line: int, code: str, message: str) -> bool:
        return self.first <= line <= self.last and bool(_PATTERNS[self.idiom].match(f"{code}: {message}"))


def allow_idioms(tree: ast.Module, edits: Edits, shown: Container[ast.stmt]) -> list[Exemption]:
    """The exemptions that the code needs. Its ``...`` placeholders become values of any type."""
    exemptions = []
    for none in _unset_placeholders(tree, global_names(tree, edits.lines)):
        edits.replace(edits.start(none), "None", ANYTHING)
    variables = local_names(
        each for node in tree.body if isinstance(node, ast.Assign) for each in node.targets
    )
    meant: set[ast.AST] = set()
    for node in ast.walk(tree):  # parents come before their children
        if isinstance(node, ast.Name | ast.expr_context):
            continue  # half of all nodes
        if isinstance(node, ast.Subscript) and node.slice not in meant:
            meant.update(ast.walk(node.slice))
        elif _is_omitted_type(hint := getattr(node, "annotation", getattr(node, "returns", None))):
            edits.replace(edits.start(hint), "...", "_tw_Any")
            meant.add(hint)
        elif isinstance(node, ast.Expr):
            meant.add(node.value)
        elif isinstance(node, ast.Constant) and node.value is ... and node not in meant:
            edits.replace(edits.start(node), "...", ANYTHING)
        for idiom, first, last in _idioms(node, shown, variables):
            start, end = edits.lines[first.lineno - 1], edits.lines[(last.end_lineno or last.lineno) - 1]
            if start.anchors and end.anchors:
                exemptions.append(Exemption(idiom, start.first, end.last))
    return exemptions


def _unset_placeholders(tree: ast.Module, shared: Container[str]) -> Iterator[ast.expr]:
    """Each ``None`` that stands for a later value: one that is asserted, or that a function sets."""
    unset: dict[str, ast.expr] = {}
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(None) as none) if name in shared:
                yield none
            case ast.Assign([ast.Name(name)], ast.Constant(None) as none):
                unset[name] = none
            case ast.Assert(test) | ast.If(test, [*_, ast.Raise()]):
                yield from (
                    unset.pop(name) for node in ast.walk(test) if (name := getattr(node, "id", "")) in unset
                )
            case _ if unset:
                for name in local_names([statement]):
                    unset.pop(name, None)


def _idioms(
    node: ast.AST, shown: Container[ast.stmt], variables: Container[str]
) -> Iterator[tuple[str, _Spanned, _Spanned]]:
    match node:
        case ast.Assign(_, value) if _is_empty(value):
            yield "empty container", node, node
        case ast.Expr() if node in shown:
            yield "shown coroutine", node, node
        case ast.ClassDef(_, bases, _, body):
            yield from (("computed base", base, base) for base in bases)
            held = (
                base for base in bases if isinstance(base, ast.Attribute) and _name(base.value) in variables
            )
            yield from (("base from a variable", base, base) for base in held)
            for method in body:  # its decorator keeps it, so its name does not matter
                if isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef) and method.decorator_list:
                    yield "registered method", method.decorator_list[0], method.body[0]
        case ast.TryStar(_, handlers):
            yield "exception group", handlers[0].body[0], handlers[-1].body[-1]
        case ast.Call(callee, arguments, keywords):
            if last_name(callee) == "format" and not all(
                isinstance(item, ast.Constant) for item in arguments
            ):
                yield "custom format", node, node
            if last_name(callee) in ("print", "repr", "type", ANYTHING):
                yield from (("shown None", item, item) for item in arguments if isinstance(item, ast.Call))
            if any(map(_is_omitted, arguments)) or any(_is_omitted(k.value) for k in keywords if not k.arg):
                yield "omitted arguments", node, node
            if any(
                isinstance(k.value, ast.Dict) or _name(k.value) in variables for k in keywords if not k.arg
            ):
                yield "mixed keywords", node, node
        case ast.Compare(ast.Call() as call, _, [ast.Constant(None)]):
            yield "shown None", call, call
        case ast.FunctionDef() | ast.AsyncFunctionDef() if _lacks_body(node.body[-1]):
            yield "omitted body", node, node
        case ast.Await() | ast.AsyncFor() | ast.AsyncWith():
            yield "await", node, node  # the block compiles, so this is never in a plain function
        case ast.ListComp() | ast.SetComp() | ast.DictComp() if any(g.is_async for g in node.generators):
            yield "await", node, node
        case ast.ImportFrom(_, [ast.alias("*")]):
            yield "star import", node, node
        case ast.With(items, body) if any(last_name(item.context_expr) in _EXPECTING for item in items):
            yield "shown to raise", body[0], body[-1]
        case ast.Try(body, handlers):
            caught = (name for handler in handlers if handler.type for name in ast.walk(handler.type))
            idioms = {_CAUGHT.get(name.id) for name in caught if isinstance(name, ast.Name)}
            yield from ((idiom, body[0], body[-1]) for idiom in sorted(filter(None, idioms)))


def _name(node: ast.expr) -> str:
    return getattr(node, "id", "")


def _is_omitted_type(hint: ast.expr | None) -> TypeGuard[ast.Constant]:
    return isinstance(hint, ast.Constant) and hint.value is ...


def _is_omitted(node: ast.expr) -> bool:
    return (isinstance(node, ast.Constant) and node.value is ...) or _name(node) == ANYTHING


def _lacks_body(last: ast.stmt) -> bool:
    return isinstance(last, ast.Pass) or (isinstance(last, ast.Expr) and isinstance(last.value, ast.Constant))


def _is_empty(node: ast.expr) -> bool:
    """Whether it makes something, such as ``[]`` or ``defaultdict(list)``, with no item to show a type."""
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Dict(values=items):
            return not items or any(map(_is_empty, items))
        case ast.ListComp(item) | ast.DictComp(value=item) | ast.BinOp(item, ast.Mult()):
            return _is_empty(item)
        case ast.Call(_, arguments):
            return all(
                isinstance(item, ast.Constant | ast.Lambda)
                or last_name(item) in ("list", "dict", "set", "int", "float", "str")
                or _is_empty(item)
                for item in arguments
            )
    return False
