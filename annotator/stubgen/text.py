"""The text of a stub: how its definitions are laid out, and how it spells names from elsewhere."""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence

from typewright.annotator.stubgen.incomplete import Cause, mark, unmarked

Block = list[str]
"""The lines of one definition."""
Origin = tuple[str, str | None]
"""A module, and a name in it or None for the module itself."""

_WIDTH = 100
_INDENT = "    "


class Names:
    """The imports of one stub. A name that the module or the current class has taken gets an alias."""

    def __init__(self, module: str, taken: Iterable[str], imported: Mapping[str, Origin] = {}) -> None:
        self.module = module
        self._taken = set(taken)
        self._imported = dict(imported)
        self._used: set[str] = set()
        self._exported: set[str] = set()
        self._aliases: dict[str, str] = {}
        self._helpers: dict[str, Block] = {}
        self._shadows: frozenset[str] = frozenset()

    @contextlib.contextmanager
    def inside_class(self, members: Iterable[str]) -> Iterator[None]:
        outer, self._shadows = self._shadows, frozenset(members)
        try:
            yield
        finally:
            self._shadows = outer

    def unknown(self, cause: Cause, native_type: str = "") -> str:
        return self.of("_typeshed", "Incomplete") + mark(cause, native_type)

    def builtin(self, name: str) -> str:
        return self.of("builtins", name)

    def of(self, module: str, qualname: str | None) -> str:
        """How to write a module's name here."""
        head, dot, rest = (qualname or "").partition(".")
        if module == self.module and head:
            return self.local(head) + dot + rest
        origin = module, head or None
        name = head or module.replace(".", "_")
        if {origin, self._imported.get(name)} == {("typing", name), ("typing_extensions", name)}:
            origin = self._imported[name] = "typing_extensions", name  # it does all that the other does
        while name in self._shadows or self._imported.get(name, name in self._taken or origin) != origin:
            name = f"_{name}"
        if ("builtins", name) != origin:
            self._imported[name] = origin
            self._used.add(name)
        return name + dot + rest

    def local(self, name: str) -> str:
        """How to write what the name means at the module's top level."""
        if name not in self._shadows:
            self._used.add(name)
            return name
        if name in self._imported or name not in self._taken:
            return self.of(*self._imported.get(name, ("builtins", name)))
        alias = f"_{name}"
        used = self._shadows | self._taken | self._imported.keys()
        while alias in self._shadows or self._aliases.get(alias, "" if alias in used else name) != name:
            alias = f"_{alias}"
        self._aliases[alias] = name
        self._taken.add(alias)
        return alias

    def helper(self, name: str, definition: Block) -> str:
        """Have a private definition added to the stub."""
        self._helpers.setdefault(name, definition)
        return name

    def export(self, name: str) -> None:
        self._used.add(name)
        self._exported.add(name)

    def release(self, name: str) -> str:
        """Free an imported name for a definition, and give another spelling for what it imported."""
        module, attribute = self._imported.pop(name)
        if attribute is None and "." in module:
            module, _, attribute = module.rpartition(".")
        return self.of(module, attribute)

    def reserve(self, name: str) -> str:
        """A private spelling of the name that nothing else in the stub has."""
        while name in self._taken or name in self._imported:
            name = f"_{name}"
        self._taken.add(name)
        return name

    def is_used(self, name: str) -> bool:
        return name in self._used

    def imports(self, statements: Iterable[str] = ()) -> Block:
        """The import block, with the given statements sorted into it."""
        lines = {line: [line] for line in statements}
        by_module: dict[str, list[str]] = {}
        for name in sorted(self._used & self._imported.keys()):
            module, attribute = self._imported[name]
            is_plain = name == (attribute or module) and name not in self._exported
            if attribute is not None:
                by_module.setdefault(module, []).append(name if is_plain else f"{attribute} as {name}")
            else:
                line = f"import {module}" if is_plain else f"import {module} as {name}"
                lines[line] = [line]
        for module, names in by_module.items():
            line = f"from {module} import {', '.join(names)}"
            lines[line] = [line] if len(line) <= _WIDTH else bracketed(f"from {module} import (", names, ")")
        block: Block = []
        section = None
        for line in sorted(lines, key=self._order):
            block += [""] * (section not in (None, section := self._order(line)[0])) + lines[line]
        return block

    def _order(self, statement: str) -> tuple[int, bool, str]:
        verb, module = statement.split()[:2]
        top = module.partition(".")[0]
        is_standard = top in sys.stdlib_module_names or top == "_typeshed"
        return 2 if top == self.module.partition(".")[0] else int(not is_standard), verb == "from", statement

    def additions(self) -> list[tuple[str, Block]]:
        """The helpers and aliases that the definitions came to need, each with the name that it rests on."""
        aliases = ((name, [f"{alias} = {name}"]) for alias, name in sorted(self._aliases.items()))
        return [*self._helpers.items(), *aliases]


def bracketed(opening: str, items: Sequence[str], closing: str, indent: int = 0) -> Block:
    line = f"{opening}{', '.join(items)}{closing}"
    if len(unmarked(line)) + len(_INDENT) * indent <= _WIDTH or not items:
        return [line]
    return [opening, *(f"{_INDENT}{item}," for item in items), closing]


def double_quoted(code: str) -> str:
    return code if '"' in code or "\\" in code else code.replace("'", '"')


def parameter(name: str, annotation: str, default: str) -> str:
    typed = f"{name}: {annotation}" if annotation else name
    return f"{typed}{' = ' if annotation else '='}{default}" if default else typed


def function(head: str, parameters: Sequence[str], returns: str, doc: str = "") -> Block:
    """``head`` is all before the parenthesis, such as ``async def read``."""
    closing = f"){' -> ' if returns else ''}{returns}:{'' if doc else ' ...'}"
    return [*bracketed(f"{head}(", parameters, closing, indent=1), *indented(docstring(doc))]


def class_block(head: str, bases: Sequence[str], members: Sequence[Block], doc: str = "") -> Block:
    body = joined([docstring(doc), *members])
    closing = ":" if body else ": ..."
    opening = bracketed(f"{head}(", bases, f"){closing}") if bases else [f"{head}{closing}"]
    return [*opening, *indented(body)]


def docstring(doc: str) -> Block:
    """The text as a literal, whatever it holds."""
    if not doc:
        return []
    text = inspect.cleandoc(doc).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    text = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)
    closing = '\n"""' if "\n" in text or text.endswith('"') else '"""'
    return [line.rstrip() for line in f'"""{text}{closing}'.split("\n")]


def indented(lines: Block) -> Block:
    return [line and _INDENT + line for line in lines]


def joined(blocks: Iterable[Block]) -> Block:
    """The blocks in order, with an empty line around each class or ``if``, and after each docstring."""
    lines: Block = []
    wants_room = False
    for block in filter(None, blocks):
        is_class = any(line.startswith(("class ", "if ")) for line in block)
        lines += [""] * (bool(lines) and (wants_room or is_class)) + block
        wants_room = is_class or block[-1].endswith('"""')
    return lines


def document(*sections: Block) -> str:
    return "\n".join("".join(f"{line}\n" for line in section) for section in sections if section)
