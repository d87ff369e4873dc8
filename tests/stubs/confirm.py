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
