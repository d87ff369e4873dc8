"""The parameter that an argument was meant for, where mypy knows the callee and we may not."""

from __future__ import annotations

import ast
import re

from typewright.annotator.verify.blame.inquiry import Inquiry
from typewright.annotator.verify.sites import Site
from typewright.index.calls import Callee, bind, constructor, method_of
from typewright.index.symbols import Class, Parameter

_CALLEE = re.compile(r'(?:to|for|in call to) "(?P<name>\w+)"(?: of "(?P<owner>[\w.]+)")?')


def callee_at(inquiry: Inquiry, site: Site, call: ast.Call) -> Callee | None:
    """What the call reaches, as long as that agrees with the name in mypy's message."""
    named = _CALLEE.search(site.error.message)
    found = inquiry.knowledge.callee(site.scope, call)
    if named is None:
        return found
    name, owner = named["name"], named["owner"]
    if found and name in (found.function.name, found.creates and found.creates.name):
        holder = found.function.owner
        if not owner or (holder and holder.name == owner):
            return found
    index = inquiry.knowledge.index
    if cls := class_called(inquiry, site, owner or name):
        return method_of(index, cls, name) if owner else constructor(index, cls)
    return None


def class_called(inquiry: Inquiry, site: Site, name: str) -> Class | None:
    cls = inquiry.knowledge.annotations.class_of(inquiry.read(name, site))
    return cls if cls and not cls.module.is_stdlib else None


def parameter_taking(callee: Callee, call: ast.Call, argument: ast.AST) -> Parameter | None:
    return next((parameter for parameter, given in bind(callee, call) if given is argument), None)
