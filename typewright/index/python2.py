"""The names that a project binds only when it runs on Python 2, such as ``text_type = unicode``."""

from __future__ import annotations

import ast
import re

from typewright.index.bodies import ancestors
from typewright.index.platforms import Platform
from typewright.index.symbols import Binding, Import, Scope, last_name

_FLAG = re.compile(r"_*(?:is_)?(?:py|python_?)([23])k?", re.IGNORECASE)
_MODULES = frozenset(
    "__builtin__ BaseHTTPServer ConfigParser Cookie HTMLParser Queue SocketServer StringIO cPickle cStringIO "
    "cookielib htmlentitydefs httplib urllib2 urlparse xmlrpclib".split()
)


def is_for_python_2(binding: Binding) -> bool:
    if isinstance(binding, Import) and binding.origin in _MODULES:
        return True
    scope = binding.parent if isinstance(binding, Scope) else binding.scope
    node: ast.AST = binding.node if isinstance(binding, Scope) else binding.statement
    # Reading the body links each node to its parent.
    for outer in ancestors(node) if not scope.module.is_stub and scope.body else ():
        if isinstance(outer, ast.If) and _holds_on_python_3(outer.test) is (node not in outer.body):
            return True
        node = outer
    return False


def _holds_on_python_3(test: ast.expr) -> bool | None:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return None if (inner := _holds_on_python_3(test.operand)) is None else not inner
    if flag := _FLAG.fullmatch(last_name(test)):
        return flag[1] == "3"
    outcomes = {Platform((3, minor)).decide(test) for minor in (0, 99)}
    return outcomes.pop() if len(outcomes) == 1 and last_name(test) != "TYPE_CHECKING" else None
