"""Where an example's names come from: its module, Sphinx's setup and the package's exports."""

import pytest

from tests.examples.marks import expected
from tests.examples.test_documents import errors, notebook
from typewright import check_examples

FILES = {
    "pyproject.toml": "",
    "src/oven/__init__.py": """
        import os
        from pathlib import Path
        from oven import json
        from oven.core import *
        from oven.core import oven as oven
    """,
    "src/oven/json.py": "",
    "src/oven/core.py": """
        __all__ = ["Tray", "log", "request", "sum", "twice", "warm"]
        class Tray:
            size: int = 0
        log = Tray()
        def request(url: str) -> None: ...
        def sum(text: str) -> None: ...
        def twice(text: str) -> None: ...
        def warm(degrees: int) -> None: ...
        def hidden(text: str) -> None: ...
        def oven(degrees: int) -> None:
            '''
            >>> oven(1)
            >>> oven("a")  # E arg-type
            >>> sum([1])  # E arg-type
            '''
    """,
    "src/oven/star.py": """
        '''
        >>> oven("a")  # E arg-type
        '''
        from oven import *
    """,
    "src/oven/plain.py": """
        '''
        >>> oven.core.warm("a")  # E arg-type
        '''
        import oven.core
    """,
    "src/space/inner/__init__.py": "def twice(n: int) -> None: ...\ndef deep(n: int) -> None: ...\n",
    "README.md": """
        ```python
        warm(degres=1)  # E call-arg
        log.nothing  # E attr-defined
        deep("a")  # E arg-type
        oven("a")  # E arg-type
        tray = Tray()
        Big = Tray()
        Big.nothing  # E attr-defined
        request.headers, json.dumps(1), sum([1]), twice(None), hidden(1), Path(1), os.nothing
        ```
    """,
    "own.md": """
        ```python
        Tray(1), warm("a")  # E arg-type
        ```

        ```python
        from oven import warm
        class Tray: ...
        ```
    """,
    "both ways.md": """
        ```python
        oven(1)
        ```

        ```python
        import oven
        oven.warm("a")  # E arg-type
        oven("a")  # E arg-type
        ```
    """,
    "imported.md": "```python\nimport oven\noven(1)  # E operator\n```\n",
    "other star.md": "```python\nfrom os import *\nwarm('a')\n```\n",
    "libs/mill/pyproject.toml": "",
    "libs/mill/doc/source/conf.py": '''
        import textwrap
        IMPORTS = "\\n".join(["import math", "from mill.stones import *"])
        doctest_global_setup = IMPORTS + textwrap.dedent(f"""
            VERSION = {textwrap.__name__!r}
        """)
        doctest_global_setup += "size = math.floor(1.5)"
    ''',
    "libs/mill/conftest.py": "def add(doctest_namespace):\n    doctest_namespace['VERSION'] = 1\n",
    "libs/mill/mill/__init__.py": "",
    "libs/mill/mill/stones.py": "def grind(n: int) -> None: ...\ndef sift(n: int) -> None: ...\n",
    "libs/mill/mill/use.py": """
        '''
        >>> grind(size); sift("a"); dumps(1)
        >>> VERSION.upper()  # E attr-defined
        >>> grind("a")  # E arg-type
        >>> sift(1)  # E arg-type
        >>> nowhere  # E name-defined
        '''
        from json import *
        def sift(text: str) -> None: ...
    """,
    "src/oven/no_setup.py": '"""\n>>> math.pi  # E name-defined\n"""\n',
}


@pytest.mark.parametrize("checker", ["mypy", "ty"])
def test_names_as_the_reader_has_them(project, checker):
    report = check_examples(project.write(FILES).root, checker=checker)
    found = {(name, line) for name in FILES for line, _ in errors(report, name)}
    assert found == {(name, line) for name in FILES for line, _ in expected(name)}


def test_a_changed_export_is_not_hidden_by_the_cache(project):
    project.write({"pkg/__init__.py": "", "a.ipynb": notebook({"cell_type": "code", "source": "1\nf(1)"})})
    assert errors(check_examples(), "a.ipynb") == set()
    project.write({"pkg/__init__.py": "def f() -> None: ...\n"})
    assert [each.code for each in check_examples().findings] == ["call-arg"]


def test_ipython_takes_a_command_without_its_sign_only_on_a_line_alone(project):
    cells = ["pip install -U pkg[all]==1\n", "cd ..", "time len(1)", "pip = 1", "import os\npip install pkg"]
    session = (
        "```\nIn [1]: conda install pkg\n```\n```{code-cell}\nuv pip install pkg\n```\n>>> pip install a\n"
    )
    report = check_examples(project.write({"a.ipynb": notebook(*cells), "b.md": session}).root)
    found = [
        (each.message[:6] if each.path == "a.ipynb" else each.line, each.code) for each in report.findings
    ]
    assert found == [("cell 3", "arg-type"), ("cell 5", "syntax"), (7, "syntax")]
