"""Docstrings that show each habit of the prompt, beside a real mistake that must still be found."""

HABITS = {
    "rebinding in a branch": """
        >>> x = 1
        >>> if len("a"):
        ...     x = 2
        >>> x.upper()  # E attr-defined
        >>> for x in ["a"]:
        ...     x.upper()
        >>> with open("f") as x:
        ...     x.read()
        >>> x = x.read().split()
        >>> x.append("a")
    """,
    "rebinding to another type in a branch": """
        >>> size = "12"
        >>> if size.isdigit():
        ...     size = int(size)
        ...     size.bit_length()
        >>> len(3)  # E arg-type
    """,
    "rebinding inside a function": """
        >>> def parse(text: str) -> int:
        ...     value = text.strip()
        ...     value = int(value)
        ...     return value
        >>> parse(3)  # E arg-type
    """,
    "rebinding an annotated name": """
        >>> n: int = "a"  # E assignment
        >>> n: str = "a"
        >>> n = [1]
        >>> n.append(2)
    """,
    "a function sees a later global": """
        >>> def scaled(n: int) -> int:
        ...     return n * factor
        >>> factor = 2
        >>> def count() -> None:
        ...     global factor
        ...     factor += 1
        >>> scaled("a")  # E arg-type
    """,
    "a name used before it is bound": """
        >>> early + 1  # E name-defined
        >>> early = 1
    """,
    "a deleted name is bound again": """
        >>> x = 1
        >>> del x
        >>> x = "a"
        >>> x.real  # E attr-defined
    """,
    "redefined type helpers": """
        >>> from typing import NamedTuple, TypeVar
        >>> T = TypeVar("T")
        >>> T = TypeVar("T", bound=int)
        >>> P = NamedTuple("P", [("a", int)])
        >>> P = NamedTuple("P", [("b", str)])
        >>> P("b").a  # E attr-defined
    """,
    "a redefined class names itself": """
        >>> class Node: pass
        >>> class Node:
        ...     def copy(self) -> "Node":
        ...         return Node()
        >>> Node().copy().copy().size  # E attr-defined
    """,
    "overloads stay together": """
        >>> from typing import overload
        >>> @overload
        ... def same(x: int) -> int: ...
        >>> @overload
        ... def same(x: str) -> str: ...
        >>> def same(x): return x
        >>> same(1).upper()  # E attr-defined
    """,
    "a rebound name in an f-string": """
        >>> x = 1
        >>> x = "a"
        >>> f"{x.upper()} {x!r:>{len(x)}}"
        >>> x.real  # E attr-defined
    """,
    "imports bound again": """
        >>> import os.path
        >>> import os
        >>> from os import path
        >>> from sys import path
        >>> path.append(os.path.sep)
        >>> path.join("a")  # E attr-defined
    """,
    "the last result keeps its type": """
        >>> 1 + 1
        2
        >>> "a"
        'a'
        >>> print(3)
        3
        >>> _.upper()
        'A'
        >>> _.real  # E attr-defined
    """,
    "a throwaway name": """
        >>> _ = len("a")
        >>> _, b = "a", 2
        >>> for _ in [b"x"]: pass
        >>> b.upper()  # E attr-defined
    """,
    "empty containers": """
        >>> import collections
        >>> groups = collections.defaultdict(list)
        >>> seen = set()
        >>> names = []
        >>> print(names.append("a"))
        None
        >>> len(1)  # E arg-type
    """,
    "placeholders": """
        >>> repeat(...)
        >>> repeat("a", times=...)
        >>> data = ...
        >>> data.anything
        >>> options = {"a": 1, ...}
        >>> dict(a=1, ...)
        >>> def size() -> int: ...
        >>> def area(...):
        ...     ...
        >>> repeat(..., count=2)  # E call-arg
    """,
    "a signature or a decorator shown alone": """
        >>> def hook(
        ...     x: int,
        ... ) -> int:
        >>> def other(x: str) -> str
        >>> hook(other("a"))  # E arg-type
        >>> @repeat("a", "b")  # E arg-type
    """,
    "a global statement at the prompt": """
        >>> x = 1
        >>> global x
        >>> x.upper()  # E attr-defined
    """,
    "a rejected call is one error": """
        >>> items = list(repeat)  # E call-overload
        >>> import collections
        >>> queue = collections.deque(maxlen=repeat)  # E call-overload
    """,
    "a body that is only a comment": """
        >>> for step in range(3):
        ...     # your code here
        >>> def hook(x: int) -> int:
        ...     # and here
        >>> hook("a")  # E arg-type
    """,
    "code after a raise": """
        >>> raise ValueError("no")
        Traceback (most recent call last):
        ValueError: no
        >>> len(1)  # E arg-type
        >>> import sys; sys.exit(1)
        >>> len(2)  # E arg-type
        >>> fail()
        >>> len(3)  # E arg-type
        >>> assert False
        >>> len(4)  # E arg-type
    """,
    "code after an assertion that cannot hold": """
        >>> x = repeat("a", 1)
        >>> assert x is None
        >>> len(1)  # E arg-type
    """,
    "an assertion narrows": """
        >>> import re
        >>> found = re.match("a", "a")
        >>> found.group()  # E union-attr
        >>> assert found is not None
        >>> found.group()
    """,
    "code after a result that never comes": """
        >>> result = fail()
        >>> len(1)  # E arg-type
    """,
    "errors that are caught": """
        >>> try:
        ...     repeat("a", "b")
        ... except TypeError as error:
        ...     print(error)
        >>> try:
        ...     import not_installed_anywhere
        ... except ImportError:
        ...     not_installed_anywhere = None
        >>> try:
        ...     repeat("a", "b")  # E arg-type
        ... except KeyError as error:
        ...     print(error)
    """,
    "an exception shown without a traceback": """
        >>> repeat("a", None)
        TypeError: can't multiply sequence
        >>> repeat("a", None)  # E arg-type
        'Error'
    """,
    "a main guard": """
        >>> if __name__ == "__main__":
        ...     repeat("a", "b")  # E arg-type
    """,
    "an unannotated function's body": """
        >>> def main():
        ...     repeat("a", "b")  # E arg-type
    """,
    "a relative import": """
        >>> from .lib import repeat as again
        >>> from . import lib
        >>> again(lib.repeat("a", 1), "b")  # E arg-type
    """,
    "a star import": """
        >>> from math import *
        >>> e = "letter"
        >>> e.upper()
        >>> floor("a")  # E call-overload
    """,
    "the package by its name and by its usual alias": """
        >>> pkg.lib.repeat("a", "b")  # E arg-type
        >>> pk.lib.repeat("a", "b")  # E arg-type
    """,
    "where the alias comes from": """
        >>> import pkg as pk
        >>> pk.nothing  # E attr-defined
    """,
    "docstrings share nothing": """
        >>> scaled(1)  # E name-defined
    """,
    "a missing module is one error": """
        >>> import not_installed_anywhere.sub  # E import-not-found
    """,
    "one wrong unpacking is one error": """
        >>> a, b = (1, 2, 3)  # E misc
        >>> print(a, b)
    """,
    "comments give the checker no orders": """
        >>> # mypy: ignore-errors
        >>> # mypy: disable-error-code="no-such-code"
        >>> # pyright: basic, reportArgumentType=false
        >>> x = 1  # type: the number of rows
        >>> len(x)  # E arg-type
    """,
    "a broken block lends its names": """
        >>> model = build(<your settings>)  # E syntax
        >>> len(1)

        Then:

        >>> model.fit()
        >>> len(2)  # E arg-type
    """,
    "IPython": """
        In [1]: %timeit repeat("a", 1)

        In [2]: for n in "ab":
           ...:     repeat("a", n)  # E arg-type
        Out[2]: 'aa'
    """,
    "a marker on the first line of a call": """
        >>> repeat(  # type: ignore[call-arg]
        ...     "a",
        ... )
        >>> repeat(
        ...     "a",
        ...     "b",  # type: ignore[arg-type]
        ... )
        >>> len("# type: ignore", 2)  # E call-arg
    """,
}

SOURCES = {
    "pkg/instance.py": '''
        class Box:
            def grow(self, by: int) -> None:
                """
                >>> self.grow(1)
                >>> self.grow("a")  # E arg-type
                """

        def free() -> None:
            ">>> self  # E name-defined"
    ''',
    "pkg/attached.py": r'''
        from pkg.lib import repeat

        def add_docstr(function: object, text: str) -> None: ...

        add_docstr(repeat, r"""
            >>> len(1)  # E arg-type
            """)
        add_docstr(repeat, """
            >>> len({value})
            >>> len({{}}, 2)  # E call-arg
            """.format(value=1))
        repeat.__doc__ = "Repeat.\n\n" ">>> len(3)  # E arg-type\n"
        _TEXT = """
            >>> len(4)  # E arg-type
            """
        add_docstr(repeat, _TEXT)
        add_docstr(len, _TEXT)

        class Box:
            __doc__ = f"""
            >>> len({_TEXT})
            >>> len(5)  # E arg-type
            """
            size = property(doc=">>> len(6)  # E arg-type")

        print(">>> len(7)")
    ''',
    "docs/guide.rst": """
        Guide
        =====

        >>> start.upper()
        >>> start.real  # E attr-defined

        .. testsetup:: *

           from pkg.lib import repeat
           start = "a"

        .. code-block:: python
           :caption: A long
              caption

           repeat(start, "b")  # E arg-type

        .. code:: pycon

           >>> len(1)  # E arg-type
           len(2)

        .. doctest::
           :hide:

           >>> len(3)  # E arg-type

        .. testcode::

           len(4)  # E arg-type

        .. testoutput::

           >>> len(5)

        .. testcode::

           len(6)

        .. testoutput::

           Traceback (most recent call last):
           TypeError: no len

        .. code-block:: text

           >>> len(7)

        .. typewright: skip

        .. code-block:: python

           len(8)

        .. note::

           * An item.

             .. sourcecode:: python3

                len(9)  # E arg-type

        A literal block::

            $ pip install pkg

        And a session::

            >>> math.floor("a")  # E call-overload
    """,
    "docs/conf.py": 'doctest_global_setup = "import math"\n',
    "docs/guide.md": """
        ```{code-block} python
        :linenos:

        len(1)  # E arg-type
        ```

        ````{note}
        ```python
        len(2)  # E arg-type
        ```
        ````

        !!! tip "Indented"

            ``` { .python .annotate }
            len(3)  # E arg-type
            ```

        ```
        >>> len(4)  # E arg-type
        ```

        An indented session:

            >>> len(5)  # E arg-type

        ```bash
        >>> len(6)
        ```

        <!-- typewright: skip -->

        ```python
        kept = len(7)
        ```

        <!--
        ```python
        len(8)
        ```
        -->

        ```Python
        kept.upper()  # E attr-defined
        ```

        ```python
            if kept:
                len(9)  # E arg-type
        ```
    """,
}
