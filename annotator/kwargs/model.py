"""What following a ``**kwargs`` finds, and what is known at one point on the way."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

from typewright.annotator.kwargs.keysets import EVERY_KEY, NO_KEY, KeySet
from typewright.index.symbols import Function, Scope
from typewright.report.finding import display_path
from typewright.types import Type

Located = ast.expr | ast.stmt | ast.arg


def place(scope: Scope, node: Located) -> str:
    if scope.module.is_dependency:
        return f"`{scope.full_name}`"
    return f"{display_path(scope.module.path)}:{node.lineno}"


class UseKind(enum.Enum):
    """How a key shows itself, most telling first. The values are for messages."""

    READ = "read"
    PARAMETER = "taken as a parameter"
    TESTED = "looked for"
    LISTED = "listed"
    DECLARED = "declared"
    DOCUMENTED = "documented"
    ASSIGNED = "assigned"
    PASSED = "passed"


@dataclass(frozen=True, slots=True)
class Use:
    """One sign that a key is accepted.

    Attributes:
        node: Of a ``READ``, the expression that yields the key's value.
        default: What stands in when the key is missing; of ``ASSIGNED`` and ``PASSED``, the value.
        type: What a TypedDict or a field declares.
        matters: False where the caller's value can have no effect, as when it has been overwritten.
    """

    key: str
    kind: UseKind
    scope: Scope
    node: Located
    default: ast.expr | None = None
    type: Type | None = None
    matters: bool = True


@dataclass(frozen=True, slots=True)
class Escape:
    """Where we lose track of ``keys``. ``via`` is the call that leads there from another function."""

    keys: KeySet
    scope: Scope
    node: Located
    what: str
    via: ast.Call | None = None


class Form(enum.Enum):
    DICT = enum.auto()
    KEYS = enum.auto()
    ITEMS = enum.auto()


@dataclass(frozen=True, slots=True)
class View:
    """The dict of keywords, a copy of it, or its keys or items.

    Attributes:
        origins: Where the object may have been made. Names with the same origins are one object.
        may: The keys that can still be in it, if the caller gave them.
        must: Those that are certain to be.
        filled: The keys that can be in it although the caller did not give them.
        overwritten: Those whose value is certain not to be the caller's.
    """

    origins: frozenset[ast.AST]
    form: Form = Form.DICT
    may: KeySet = EVERY_KEY
    must: KeySet = EVERY_KEY
    filled: KeySet = NO_KEY
    overwritten: KeySet = NO_KEY

    def without(self, keys: KeySet) -> View:
        return replace(self, may=self.may - keys, must=self.must - keys)

    def filling(self, keys: KeySet) -> View:
        return replace(self, filled=self.filled | keys)

    def overwriting(self, keys: KeySet) -> View:
        return replace(self, filled=self.filled | keys, overwritten=self.overwritten | keys)

    def copied(self, origin: ast.AST, form: Form | None = None) -> View:
        return replace(self, origins=frozenset({origin}), form=form or self.form)

    def uncertain(self) -> View:
        """After code that we cannot see may have changed it."""
        return replace(self, must=NO_KEY, filled=EVERY_KEY)

    def then(self, change: View) -> View:
        """After a function that turns a full dict into ``change``."""
        return replace(
            self,
            form=change.form,
            may=self.may & change.may,
            must=self.must & change.must,
            filled=self.filled | change.filled,
            overwritten=self.overwritten | change.overwritten,
        )

    def either(self, other: View) -> View:
        return View(
            self.origins | other.origins,
            self.form,
            self.may | other.may,
            self.must & other.must,
            self.filled | other.filled,
            self.overwritten & other.overwritten,
        )


def either(views: Iterable[View | None]) -> View | None:
    """A value that is one of these; None stands for anything that is not the keywords."""
    options = list(views)
    found = [view for view in options if view]
    if not found:
        return None
    merged = reduce(View.either, found)
    return merged if len(found) == len(options) else merged.uncertain()


@dataclass(frozen=True, slots=True)
class Entry:
    """A loop variable: one of ``keys`` itself or, with ``is_value``, what the caller gave for it."""

    keys: KeySet
    is_value: bool = False

    @property
    def key(self) -> str | None:
        """The key, where there is only one."""
        return None if self.keys.is_infinite or len(self.keys.names) != 1 else min(self.keys.names)


@dataclass(frozen=True, slots=True)
class Path:
    """One point of a function. A call gets here with the ``needed`` keys, and only ``allowed`` ones."""

    names: Mapping[str, View | Entry]
    allowed: KeySet = EVERY_KEY
    needed: frozenset[str] = frozenset()
    alive: bool = True

    @property
    def ended(self) -> Path:
        return replace(self, alive=False)

    def view(self, name: str) -> View | None:
        value = self.names.get(name)
        return value if isinstance(value, View) else None


def joined(paths: Iterable[Path]) -> Path:
    """Where branches meet again."""
    branches = list(paths)
    alive = [path for path in branches if path.alive]
    return reduce(_join, alive) if alive else branches[-1]


def _join(one: Path, other: Path) -> Path:
    if one is other:
        return one
    names: dict[str, View | Entry] = {}
    for name, value in {**one.names, **other.names}.items():
        if one.names.get(name) == other.names.get(name):
            names[name] = value
        elif merged := either([one.view(name), other.view(name)]):
            names[name] = merged
    return Path(names, one.allowed | other.allowed, one.needed & other.needed)


@dataclass(frozen=True, slots=True)
class Summary:
    """What a function does with one dict of keywords.

    Attributes:
        allowed: With any other key, it raises on every path.
        needed: Without any of these, it raises on every path.
        left: The dict as the function leaves it.
        returned: What it returns, if that is the dict or a copy; ``returned_at`` is where.
        reached: The functions whose own ``**kwargs`` the keywords go into.
    """

    uses: tuple[Use, ...] = ()
    escapes: tuple[Escape, ...] = ()
    allowed: KeySet = EVERY_KEY
    needed: frozenset[str] = frozenset()
    left: View | None = None
    returned: View | None = None
    returned_at: ast.Return | None = None
    reached: frozenset[Function] = field(default_factory=frozenset)

    @property
    def open_escape(self) -> Escape | None:
        """The first place where keys that are listed nowhere can matter."""
        return next((escape for escape in self.escapes if (escape.keys & self.allowed).is_infinite), None)

    def accepted(self) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {}
        for use in self.uses:
            if use.key in self.allowed:
                found.setdefault(use.key, []).append(use)
        return found

    def sources(self) -> dict[str, Scope]:
        """For each key that has an effect, the function or class where it ends up."""
        in_code = (use for use in self.uses if use.matters and use.kind is not UseKind.DOCUMENTED)
        return {use.key: use.scope for use in in_code if use.key in self.allowed}
