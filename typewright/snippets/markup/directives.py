"""What a fence's language or a directive's name says about its body. Both markups share them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from typewright.snippets.code.blocks import Block, Include, IncludeSyntax, Reason, dedented
from typewright.snippets.code.lines import HOLE, Line
from typewright.snippets.code.parsing import parse, parse_block
from typewright.snippets.markup.includes import mkdocs_includes, unescaped
from typewright.snippets.markup.prompts import code_block, is_prompt, sessions, with_magic_sign
from typewright.workspace.files import PYTHON_SUFFIXES

PYTHON = frozenset(
    "python python3 py py3 pycon pycon3 python-console python-repl doctest ipython ipython3".split()
)
_UNLABELLED = ("", "default")
_LANGUAGE_DIRECTIVES = frozenset({"code-block", "code", "sourcecode", "code-cell", "code-tab"})
_PYTHON_DIRECTIVES = frozenset(
    "doctest testcode testsetup testcleanup ipython plot jupyter-execute jupyter-input".split()
)
_CELL_DIRECTIVES = frozenset({"code-cell", "jupyter-execute", "jupyter-input"})
_INCLUDE_DIRECTIVES = frozenset({"literalinclude", "include"})
_OUTPUT_DIRECTIVES = frozenset("testoutput jupyter-output math raw graphviz mermaid productionlist".split())
CODE_DIRECTIVES = _LANGUAGE_DIRECTIVES | _PYTHON_DIRECTIVES | _INCLUDE_DIRECTIVES | _OUTPUT_DIRECTIVES

_LANGUAGE = re.compile(r"\s*(?:\{[^}]*?(?<![^\s{])\.(?=[a-z])|[\s{.]*)([\w+#-]*)")
_OPTION = re.compile(r"\s*:([\w-]+):(?:\s+(.*)|$)")
_YAML_OPTION = re.compile(r"\s*([\w-]+):(.*)")
_MARKUP = re.compile(r"\s*(?:\.\.\s+[\w:-]+::|```|~~~+\s*[\w{]|:::+\s*\{)")
_TEMPLATE_FIELD = re.compile(r"\{[{%]|" + HOLE)
_IPYTHON_DECORATOR = re.compile(r"\s*@(?:savefig|suppress|verbatim|doctest|okexcept|okwarning)\b")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_PYTHON_CELL_MAGICS = frozenset({"time", "timeit", "capture", "prun", "debug", "python", "python3"})


def passed_over(body: Sequence[Line], reason: Reason) -> list[Block]:
    return [] if all(line.is_blank for line in body) else [Block(tuple(body), passed_over=reason)]


def language_blocks(info: str, body: Sequence[Line]) -> list[Block]:
    """The code in a block labelled ``info``."""
    language = match[1].lower() if (match := _LANGUAGE.match(info)) else ""
    if language in PYTHON:
        return list(python_blocks(list(map(with_magic_sign, body)) if "ipython" in language else body))
    if language not in _UNLABELLED:
        return passed_over(body, Reason.OTHER_LANGUAGE)
    if shows_markup(body):
        return unlabelled_code(body) or passed_over(body, Reason.NOT_PYTHON)
    includes = mkdocs_includes(body, in_python=False).values()
    return (
        list(sessions(body))
        or [block for block in includes if block and block.include and block.include.is_code]
        or unlabelled_code(body)
        or passed_over(body, Reason.NOT_PYTHON)
    )


def shows_markup(body: Sequence[Line]) -> bool:
    """Whether a literal block shows how to write a directive or a fence. A session's output is not asked."""
    return any(_MARKUP.match(line.text) for line in takewhile(lambda line: not is_prompt(line), body))


def unlabelled_code(body: Sequence[Line]) -> list[Block]:
    """The body as a block, if it reads as Python."""
    if not any(line.is_code for line in body):
        return []
    block = Block(dedented(body), is_unlabelled=True, is_fragment=True)
    parsed = parse_block(block)
    return [block] if not parsed.broken and _is_code(parse(parsed.lines).body) else []


def _is_code(statements: list[ast.stmt]) -> bool:
    """Output, shell commands and settings often parse too, as ``pkg -v``, ``a: b`` and ``[section]`` do."""
    match statements:
        case [ast.Expr(ast.List([ast.Name() | ast.Attribute()])), *_]:
            return False
    return any(
        not isinstance(statement, ast.Expr | ast.AnnAssign)
        or any(isinstance(node, ast.Call) for node in ast.walk(statement))
        for statement in statements
    )


def python_blocks(body: Sequence[Line]) -> Iterator[Block]:
    magic = _CELL_MAGIC.match(next((line.text for line in body if not line.is_blank), ""))
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        yield from passed_over(body, Reason.OTHER_LANGUAGE)
        return
    includes = mkdocs_includes(body, in_python=True)
    yield from filter(None, includes.values())
    # A comment, since an included file may be the whole body of a statement.
    code = [
        Line(" " * line.indent + "#", line.anchors) if at in includes else line
        for at, line in enumerate(body)
    ]
    yield from code_block(code)


def cell_code(body: Sequence[Line]) -> list[Line]:
    """IPython takes a command without its ``%`` only in a cell of one line."""
    is_one_line = sum(not line.is_blank for line in body) == 1
    return list(map(with_magic_sign, body) if is_one_line else body)


def shown_to_raise(blocks: Iterable[Block]) -> Iterator[Block]:
    """For a cell that fails as a whole, with nothing to say which statement does."""
    return (replace(block, raising=frozenset(range(len(block.lines)))) for block in blocks)


def directive_blocks(
    name: str, argument: str, head: Line, body: Sequence[Line], *, is_myst: bool = False
) -> Iterable[Block]:
    """The code of one of the ``CODE_DIRECTIVES``, whose own line is ``head``."""
    if name in _INCLUDE_DIRECTIVES and not argument and body:  # the path is on the next line
        argument, body = body[0].text.strip(), body[1:]
    options, content = split_options(body, is_myst=is_myst)
    first_word = next(iter(argument.split()), "")
    if name in _INCLUDE_DIRECTIVES:
        return _included(name, argument, head, options)
    if name in _CELL_DIRECTIVES:
        content = cell_code(content)
    if name in _LANGUAGE_DIRECTIVES:
        blocks = language_blocks(first_word or ("python" if name == "code-cell" else ""), content)
    elif name not in _PYTHON_DIRECTIVES:
        return []
    elif first_word.endswith(PYTHON_SUFFIXES):  # the body is then a caption
        return [Block((head,), include=Include(first_word))]
    else:
        # Only doctest's directives run alone; the others may rely on code in Sphinx's configuration.
        is_fragment = "test" not in name
        blocks = [
            replace(block, is_setup=name == "testsetup", is_fragment=is_fragment)
            for block in python_blocks(
                list(map(with_magic_sign, filter(_is_not_decorator, content)))
                if name == "ipython"
                else content
            )
        ]
    may_raise = (
        not options.keys().isdisjoint({"okexcept", "raises"})
        or "raises-exception" in options.get("tags", "")
        or any(line.text.strip() == "@okexcept" for line in content)
    )
    return shown_to_raise(blocks) if may_raise else blocks


def _is_not_decorator(line: Line) -> bool:
    return not _IPYTHON_DECORATOR.match(line.text)


def _included(name: str, path: str, head: Line, options: Mapping[str, str]) -> list[Block]:
    if not path or path.startswith("<") or _TEMPLATE_FIELD.search(path):  # `<isonum.txt>` is docutils' own
        return []
    is_literal = name == "literalinclude" or not options.keys().isdisjoint({"code", "literal"})
    language = (options.get("language") or options.get("code") or "").lower()
    is_python = path.endswith(PYTHON_SUFFIXES) if language in _UNLABELLED else language in PYTHON
    if is_literal and (not is_python or "diff" in options):
        return passed_over([head], Reason.OTHER_LANGUAGE)
    syntax: IncludeSyntax = "include" if name == "include" else "literalinclude"
    return [Block((head,), include=Include(path, syntax, options, is_literal))]


def split_options(body: Sequence[Line], *, is_myst: bool = False) -> tuple[dict[str, str], Sequence[Line]]:
    """A directive's options, as ``:name: value`` lines or in MyST's YAML, and its content."""
    rules = [index for index, line in enumerate(body) if line.text.strip() == "---"]
    if len(rules) > 1 and rules[0] == 0:
        pairs = (_YAML_OPTION.match(line.text) for line in body[1 : rules[1]])
        return {pair[1]: _unquoted(pair[2].strip()) for pair in pairs if pair}, body[rules[1] + 1 :]
    options = {}
    name, option_indent = "", None
    for index, line in enumerate(body):
        if option := _OPTION.match(line.text):
            name, option_indent, value = option[1], line.indent, (option[2] or "").strip()
            options[name] = _unquoted(value) if is_myst else value
        elif line.is_blank:
            option_indent = None
        elif option_indent is None or line.indent <= option_indent:
            return options, body[index:]
        else:
            options[name] = f"{options[name]}\n{line.text.strip()}".lstrip()
    return options, ()


def _unquoted(value: str) -> str:
    """MyST reads a value as YAML does, in both forms of options."""
    if found := re.match(r"'((?:''|[^'])*)'", value):
        return found[1].replace("''", "'")
    found = re.match(r'"((?:\\.|[^"\\])*)"', value)
    return unescaped(found[1]) if found else value
