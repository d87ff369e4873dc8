"""What a user's code meets in a completed package: decorators, and variables that hold proxies."""

import re

import pytest

from tests.render.helpers import run_module
from typewright import annotate

DECORATORS = """
    from functools import update_wrapper, wraps

    READY = []


    def pass_session(f):
        def inner(*args, **kwargs):
            return f(object(), *args, **kwargs)

        return update_wrapper(inner, f)


    def with_pair(func):
        @wraps(func)
        async def inner(*args, **kwargs):
            return await func(1, 2, *args, **kwargs)

        return inner


    def pass_named(name):
        def decorator(func):
            @wraps(func)
            def inner(*args, **kwargs):
                return func(name, *args, **kwargs)

            return inner

        return decorator


    def pass_last(f):
        def inner(*args, **kwargs):
            return f(*args, READY, **kwargs)

        return update_wrapper(inner, f)


    def sometimes(func):
        def inner(*args, **kwargs):
            return func(READY, *args, **kwargs)

        if READY:
            return func
        return inner


    class Registry:
        def __init__(self):
            self._loader = None

        def loader(self, callback):
            self._loader = callback
            return self.current

        @property
        def current(self):
            return self._loader

        def swap(self, callback):
            self._loader = callback
            return self.previous

        @property
        def previous(self):
            return READY.pop()


    @pass_session
    def first(session):
        return 1


    @pass_last
    def second(ready):
        return 2
"""
USER = """\
from pkg.m import Registry, pass_last, pass_named, pass_session, with_pair

@pass_session
def save(session: object, count: int) -> str:
    return ""

@with_pair
async def add(a: int, b: int, c: int) -> int:
    return a + b + c

@pass_named("a")
def greet(name: str, times: int) -> str:
    return name * times

@pass_last
def last(count: int, ready: list[int]) -> int:
    return count

@Registry().loader
def load(key: str) -> int:
    return 1

async def main() -> int:
    return len(save(count=1) + greet(2)) + await add(3) + load("a") + int(last(1))

save("wrong")
greet("wrong")
load(b"wrong")
"""


@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_decorators_that_supply_arguments_or_read_the_function_back(project, checker):
    project.write({"pkg/__init__.py": "", "pkg/m.py": DECORATORS})
    assert annotate("pkg", complete=True).exit_code == 0
    text = project.read("pkg/m.py")
    assert "def sometimes(func: Callable[..., Any])" in text and "def swap(self, callback: _F" not in text
    assert annotate("pkg", complete=True, check=True, verify=False).exit_code == 0

    project.write({"user.py": USER})
    printed = run_module(project.root, checker, "user.py").stdout
    refused = [USER.splitlines()[int(n) - 1] for n in re.findall(r"user.py:(\d+):.* error", printed)]
    assert refused == [line for line in USER.splitlines() if "wrong" in line]


def test_a_wrapper_does_not_take_the_types_of_one_decorated_function(project):
    source = """
        from functools import wraps


        def guarded(func):
            @wraps(func)
            def inner(*args, **kwargs):
                if not kwargs:
                    return "refused"
                return func(*args)

            inner("a")
            return inner
    """
    project.write({"pkg/__init__.py": "", "pkg/m.py": source})
    annotate("pkg", complete=True, verify=False)
    assert "def inner(*args: Any, **kwargs: Any) -> Any:" in project.read("pkg/m.py")


def test_a_proxy_is_any_only_where_mypy_cannot_see_through_it(project):
    source = """
        def _forward(self, name):
            return getattr(self.target, name)


        class Assigned:
            target = "a"
            __getattr__ = _forward


        class Derived(Assigned):
            pass


        class Defined:
            def __getattr__(self, name):
                return _forward(self, name)


        hidden = Derived()
        plain = Defined()
    """
    project.write({"pkg/__init__.py": "", "pkg/m.py": source})
    assert annotate("pkg", complete=True).exit_code == 0
    assert "hidden: Any = Derived()\nplain = Defined()" in project.read("pkg/m.py")
    assert annotate("pkg", complete=True, check=True, verify=False).exit_code == 0
    project.write({"user.py": "from pkg.m import hidden, plain\n\nhidden.title(), plain.title()\n"})
    assert run_module(project.root, "mypy", "user.py").stdout.startswith("Success")
