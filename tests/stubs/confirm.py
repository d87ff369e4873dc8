"""Confirms errors by other means than the check's own. Runs in the library's interpreter.

Reads ``[name, code, message]`` rows on standard input, and prints those that it cannot confirm.
"""

import json
import pkgutil
import re
import sys


def refusal(function, *receiver):
    """What pybind11 says that a function takes, when it is called wrongly: one line for each overload."""
    try:
        function(*receiver, no_such_keyword=0)
    except TypeError as error:
        return re.findall(r"(?m)^ +\d+\. (.*)", str(error))
    return []


def holds(clause, overloads):
    def has(name, default=""):
        return any(re.search(rf"\b{name}: (?:(?!, \w+: ).)*{default}", line) for line in overloads)

    if found := re.fullmatch(r"has the parameter `(\w+)`, which the runtime calls `(\w+)`", clause):
        return any(f"{found[2]}: " in line and not re.search(rf"\b{found[1]}: ", line) for line in overloads)
    if found := re.match(r"requires `(\w+)`", clause):
        return has(found[1], " = ")
    if found := re.fullmatch(r"(?:returns|types `(\w+)` as) `(.+)`, but the runtime says `(.+)`", clause):
        place = rf"\b(?:{found[1]}|arg0): " if found[1] else "-> "
        ours, theirs = (re.compile(place + re.escape(text)) for text in found.group(2, 3))
        return any(theirs.search(line) and not ours.search(line) for line in overloads)
    if found := re.match(r"has the overload `(.*)`", clause):
        names = re.findall(r"(\w+): ", found[1])
        return bool(overloads) and not any(
            all(re.search(rf"\b{n}: ", line) for n in names) for line in overloads
        )
    found = re.match(r"lacks the runtime's parameter `(\w+)", clause)
    return bool(found) and has(found[1])


def is_confirmed(name, code, message):
    parent, _, last = name.rpartition(".")
    owner = pkgutil.resolve_name(parent)
    if code in ("stub-extra", "stub-missing"):
        return hasattr(owner, last) == (code == "stub-missing")
    if code == "stub-writable":
        return getattr(owner, last).fset is None
    overloads = refusal(owner if last == "__init__" else getattr(owner, last))
    return all(holds(clause, overloads) for clause in message.split("; "))


if __name__ == "__main__":
    print(json.dumps([row for row in json.load(sys.stdin) if not is_confirmed(*row)]))
