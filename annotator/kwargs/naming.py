"""Names for new TypedDicts: after their one function, or after what their functions have in common."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Mapping, Sequence

from typewright.annotator.kwargs.declared import keywords_of
from typewright.annotator.kwargs.shapes import Shape
from typewright.annotator.model.plan import Key
from typewright.index.index import Index
from typewright.index.symbols import Function, Module, Scope

_NAMED_FOR_CLASS = frozenset({"__init__", "__new__", "__call__"})
_MAX_KEYS_IN_NAME = 2


def names_for(
    members: Sequence[Function],
    users: Sequence[Function],
    own_keys: Sequence[Key],
    shapes: Mapping[Function, Shape],
) -> list[str]:
    """Best first. ``members`` unpack the TypedDict; ``users`` goes on with those that unpack a subclass."""
    sources = {shapes[user].main_source(own_keys) for user in users}
    source = sources.pop() if len(sources) == 1 else None
    # The other members forward to this one, or override it.
    leader = next((f for f in members if all(f is g or f in shapes[g].relatives for g in members)), None)
    origin = _words(source) if source else _split(users[0].module.name.rpartition(".")[2])
    shared = _common_words(members or users)
    added = [word for key in own_keys for word in _split(key.name)]
    options = [
        origin if source and len(users) > 1 and not _is_private_helper(source) else [],
        _words(leader) if leader else [],
        shared,
        origin,
        [] if members else ["Base", *(shared or origin)],
        [*origin, "With", *added] if len(own_keys) <= _MAX_KEYS_IN_NAME else [],
        _words(users[0]),
    ]
    reserved = [_words(user) for user in users[len(members) :]]
    keywords = keywords_of(users[0])
    suffix = "Kwargs" if keywords and keywords.name.lstrip("_").startswith("k") else "Options"
    stems = ["".join(words) for words in options if words and words not in reserved] or [""]
    return [f"_{stem.removesuffix(suffix)}{suffix}" for stem in stems]


def _is_private_helper(scope: Scope) -> bool:
    return scope.name.startswith("_") and not scope.name.endswith("__")


def _words(scope: Scope) -> list[str]:
    if not isinstance(scope, Function) or scope.owner is None:
        return _split(scope.name)
    return _split(scope.owner.name) + ([] if scope.name in _NAMED_FOR_CLASS else _split(scope.name))


def _split(name: str) -> list[str]:
    """``HTTP``, ``Client`` and ``Get`` for ``HTTPClient_get``."""
    spaced = re.sub(r"(?<=[^\W_A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return [word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", spaced)]


def _common_words(functions: Sequence[Function]) -> list[str]:
    first, *others = map(_words, functions)
    return [word for word in first if all(word in other for other in others)]


def free_name(index: Index, module: Module, wanted: Sequence[str], taken: Collection[str]) -> str:
    """The first that the module does not have in any sense, not even in a string or through a star import."""
    folded = {name.lower() for name in taken}
    numbered = (f"{wanted[0]}{number}" for number in itertools.count(2))
    return next(
        name
        for name in itertools.chain(wanted, numbered)
        if name.lower() not in folded
        # A pattern that starts with the word is found many times faster.
        and not re.search(rf"{name}(?<!\w{name})\b", module.source.text)
        and not (index.lookup(module, name) or index.module(f"{module.name}.{name}"))
    )
