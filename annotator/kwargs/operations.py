"""What indexing and the methods of a dict do to the keywords."""

from __future__ import annotations

import ast
from dataclasses import replace

from typewright.annotator.kwargs.constants import KeyList
from typewright.annotator.kwargs.keysets import EVERY_KEY, KeySet, only
from typewright.annotator.kwargs.model import Entry, UseKind, View
from typewright.annotator.kwargs.tracker import Tracker
from typewright.index.bodies import parent

BY_VARIABLE = "looks up a key that is not a constant"
ITERATES = "goes through its values"


def look_up(
    tracker: Tracker, view: View, entry: Entry, node: ast.expr, default: ast.expr | None = None
) -> None:
    """The value of a key is taken, by ``node``."""
    if entry.key is not None:
        tracker.note(view, entry.key, UseKind.READ, node, default)
    elif not isinstance(parent(node), ast.Expr):
        tracker.keys_escape(entry.keys & view.may, node, ITERATES)


def index(tracker: Tracker, view: View, entry: Entry, node: ast.expr) -> None:
    """As ``look_up``, where a missing key raises."""
    look_up(tracker, view, entry, node)
    tracker.need(view, [] if entry.key is None else [entry.key])


def remove(tracker: Tracker, view: View, keys: KeySet) -> None:
    tracker.change(view, lambda held: held.without(keys))


def call_with_key(tracker: Tracker, view: View, method: str, entry: Entry, call: ast.Call) -> None:
    """``get``, ``pop`` and ``setdefault``."""
    default = call.args[1] if len(call.args) > 1 else None
    if method == "pop" and default is None:
        index(tracker, view, entry, call)
    else:
        look_up(tracker, view, entry, call, default)
    if method == "pop":
        remove(tracker, view, entry.keys)
    elif method == "setdefault":
        tracker.change(view, lambda held: held.filling(entry.keys))


def assign(tracker: Tracker, view: View, entry: Entry | None, node: ast.expr, value: ast.expr | None) -> None:
    if entry is None or entry.key is None:
        tracker.change(view, lambda held: held.filling(EVERY_KEY))
    else:
        tracker.note(view, entry.key, UseKind.ASSIGNED, node, value)
        tracker.change(view, lambda held: held.overwriting(entry.keys))


def merged(tracker: Tracker, layers: list[View | KeyList | None], node: ast.expr) -> View | None:
    """A new dict in which later layers win. None stands for a dict that we know nothing of."""
    views = [layer for layer in layers if isinstance(layer, View)]
    if not views:
        return None
    result = views[0]
    for other in views[1:]:
        result = replace(result.either(other), must=result.must | other.must)
    is_above = False
    for layer in layers:
        if isinstance(layer, View):
            is_above = True
        elif layer is None:
            result = result.filling(EVERY_KEY)
        elif is_above:
            result = result.filling(only(layer.keys)).overwriting(only(layer.sure))
        else:
            for key, default in layer.values:
                tracker.note(result, key, UseKind.LISTED, node, default)
            result = result.filling(only(layer.keys))
    return result.copied(node)


def narrowed(tracker: Tracker, view: View, key_list: KeyList, node: ast.expr, *, keep: bool) -> View:
    """The keys that are in a list (``keep``), or those that are not."""
    for key in key_list.keys:
        tracker.note(view, key, UseKind.LISTED, node)
    possible, sure = only(key_list.keys), only(key_list.sure)
    may, must = (possible, sure) if keep else (~sure, ~possible)
    return replace(view.copied(node), may=view.may & may, must=view.must & must)
