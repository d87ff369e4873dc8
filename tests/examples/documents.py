"""Documents in every markup. ``# E code`` marks each error, and no other line has one."""

SHOP = {
    "pyproject.toml": '[tool.typewright]\nexclude = ["old/"]\n[tool.mypy]\nstrict = true\n',
    "src/shop/__init__.py": "def price(n: int) -> int: ...\ndef find(name: str) -> str | None: ...\n",
    "src/shop/extra.py": "def tax(n: int) -> int: ...\n",
    "tests/__init__.py": "",
    "docs/conf.py": "",
    "old/gone.py": "len(1)\n",
    "mkdocs.yml": "x: !!python/name:a.b\nsnippets:\n  base_path:\n    - parts/base\n  check_paths: true\n",
}

DOCUMENTS = {
    "names.md": """
        ```python
        shop.price(amount)
        shop.extra.tax("a")  # E arg-type
        shop.nothing  # E attr-defined
        tests.append(1)
        assert isinstance(one, ValueError)
        other.anything()
        class Cart(Base):
            item: Item
            size: shop.Size  # E name-defined
        import myapp.models
        from shop.gone import thing  # E import-not-found
        import json.gone  # E import-not-found
        ```
    """,
    "unknown types.md": """
        ```python
        from orm import declarative_base
        T = TypeVar("T")
        Base = declarative_base()
        class Row(Base): ...
        @dataclass(frozen=True)
        class Point:
            x: int
        @define
        class Line(Point):
            end: Point
        def first(item: T, other: ...) -> ...:
            return item.anything(Line(1, 2), Point(1).x.upper())  # E attr-defined
        ```

        ```python
        class Broken(<base>): ...  # E syntax
        ```

        ```python
        class Point[T]: ...  # type: ignore
        Point[int]()
        def use(item: Broken) -> None:
            len(1)  # E arg-type
        ```
    """,
    "fields.md": """
        ```python
        from dataclasses import dataclass
        @dataclass
        class Header:
            SIZE: typing.ClassVar[int] = 8
            KIND: ClassVar[str] = "a"
            width: int
        Header(1, 2)  # E call-arg
        db = Database()
        class Post(db.Model): ...
        class Other(shop.Model): ...  # E name-defined
        class Rules:
            @register
            def _(self): ...
            @register
            def _(self): ...
        ```
    """,
    "fragments.md": """
        ```python
        name = shop.find("a")
        if name is None:
            return shop.price("a")  # E arg-type
        sent = yield name.upper()
        yield from await fetch(len(1))  # E arg-type
        nonlocal total
        return
        ```

        ```python
        def inner():
            nonlocal count
            count += shop.price(name)  # E arg-type
        routes = [
            ...
            shop.price("a"),  # E arg-type
            shop.price(1)
            ...
        ]
        ```

        ```python
        client = None
        def connect():
            global client
            client = make()
        client.send(len(1))  # E arg-type
        ```

        ```pycon
        >>> import asyncio
        >>> asyncio.sleep(1)
        <coroutine object sleep>
        >>> asyncio.sleep(2)  # E unused-coroutine
        >>> shop.price(1) == "1"
        False
        >>> "{:~P}".format(quantity)
        ```

        ```pycon
        >>> return 1  # E syntax
        ```
    """,
    "narrowing.md": """
        ```python
        import sys
        class Job:
            name: str | None = None
        job, found = Job(), shop.find("a")
        assert job.name and found
        size: int | None
        size = shop.price(1)
        TOKEN = None
        assert TOKEN
        shop.find(TOKEN)
        ```

        ```python
        assert isinstance(size, bool) and size is None
        len(1)  # E arg-type
        if sys.platform != "sunos5":
            sys.exit()
        ```

        ```python
        job.name.upper(), found.upper(), size + 1
        Job().name.upper()  # E union-attr
        ```
    """,
    "endless.md": "".join(f"```python\nwhile True: len({n})  # E arg-type\n```\n" for n in range(6)),
    "unlabelled.md": """
        ```
        cart = shop.price("a")  # E arg-type
        ```

        Indented:

            cart.upper()  # E attr-defined

        ```
        len(1)
        ```

        ```
        [plugins]
        first = shop.plugin
        ```

        ```
        shop = "^1.0"
        ```

        ```
        shop.limit = 3  # E attr-defined
        ```
    """,
    "html.md": """
        <details>
            <summary>More</summary>
            ```python
            x = 1

            len(x)  # E arg-type
            ```

            ```python
            len(2)  # E arg-type
            ```
        <!--
        ```python
        len(3)
        ```
        -->
        </details>

        <div>
        <!--
        ```python
        len(4)
        ```
        -->
        </div>

        Term
        :   Its meaning:

            ```{#id .python}
            len(5)  # E arg-type
            ```

        [^1]: A note.

            ```python
            len(6)  # E arg-type
            ```
    """,
    "myst.md": "::: shop.price\n\n" * 400
    + "::::{tab-set}\n:::{tab-item} One\n```python\nlen(1)  # E arg-type\n```\n:::\n::::\n"
    + "```{code-cell}\n---\ntags: [raises-exception]\n---\nlen(2)\n```\n"
    + "```{code-cell}\n%%bash\nls -l /\n```\n"
    + "```{code-cell}\nfiles = !ls\nlen?\n! pip list\n"
    + "%time n = len(files)\nn.upper()  # E attr-defined\n```\n"
    + "```{literalinclude} parts/myst.py\n:lines: 2-\n```\n```{include} .hidden/part.txt\n```\n",
    "page.mdx": """
        {/* typewright: skip */}
        ```python
        len(1)
        ```

        {/*
        ```python
        len(2)
        ```
        */}

        :::note
            ```py title="a.py"
            len(3)  # E arg-type
            ```
        :::
    """,
    "docs/guide.rst": """
        * An item::

              shop.price("a")  # E arg-type

          More of the item.

        ..
           >>> hidden = len(1)

        >>> hidden.upper()  # E attr-defined

        .. An old text::

              shop.price("b")

        ..

           >>> len(2)  # E arg-type

        .. ipython::

           @savefig a.png
           In [10]: for n in "ab":
              ....:     shop.price(n)  # E arg-type

        .. ipython:: python
           :okexcept:

           len(3)

        .. jupyter-execute::

           len(4)  # E arg-type

        .. tabs::

           .. code-tab:: py A title

              len(5)  # E arg-type

           .. code-tab:: c

              len(6);

        .. shop:example::

           shop.price("c")  # E arg-type

        +------+------------------------------+
        | 宽宽 | .. code:: python             |
        |      |                              |
        | 宽   |    len(1 | 7)  # E arg-type  |
        +------+------------------------------+

        ====  ========================
        One   .. code:: python

                 len(8)  # E arg-type
        ====  ========================

        .. literalinclude:: /../parts/object.py
           :pyobject: Box.grow

        .. literalinclude:: ../parts/between.py
           :start-after: # begin
           :end-before: # end

        .. plot:: ../parts/plot.py

           A caption, len(9).

        .. highlight:: python

        ::

            len(10)  # E arg-type

        ::

            $ ls

        .. highlight:: text

        ::

            shop.price("d")
    """,
    "docs/mkdocs.md": """
        ```python
        --8<-- "section.py:shown"
        --8<--
        parts/listed.py:2:2
        ; parts/never.py
        --8<--
        limit.upper()  # E attr-defined
        ```

        {* ../parts/variant.py ln[2:2] hl[2] *}

        ```python
        {!> ../parts/variant.py [ln:3] !}
        ```
    """,
    "src/shop/described.py": '''
        def fragment() -> None:
            """Use it so::

                shop.price(amount, 2)  # E call-arg

            >>> shop.price(amount)  # E name-defined
            """
    ''',
    "parts/myst.py": "x = len(1)\nx.upper()  # E attr-defined\n",
    ".hidden/part.txt": "```python\nlen(1)  # E arg-type\n```\n.. include:: part.txt\n",
    "parts/object.py": "len(1)\nclass Box:\n    def grow(self):\n        len(2)  # E arg-type\n",
    "parts/between.py": "not Python!\n# begin\nlen(2)  # E arg-type\n# end\nlen(3)\n",
    "parts/plot.py": "import sibling\nsibling.size.upper()  # E attr-defined\n",
    "parts/sibling.py": "size = len([len(1)])\n",
    "parts/base/section.py": "len(1)\n# --8<-- [start:shown]\nlen(2)  # E arg-type\n# --8<-- [end:shown]\n",
    "parts/listed.py": "limit = len(1)\nlen(2)  # E arg-type\nlen(3)\n",
    "parts/never.py": "len(1)\n",
    "parts/variant.py": "len(1)\nlen(2)  # E arg-type\nlen(3)  # E arg-type\n",
}
