"""Type variables for results that come from an argument."""

import ast

from typewright import annotate

SOURCE = '''
    import logging
    from typing import TypeVar

    T = TypeVar("T")


    def logged(thing):
        logging.debug("got %s", thing)
        return thing


    def last(things):
        return things[-1] if things else None


    def find(things, wanted, default=None):
        for each in things:
            if wanted(each):
                return each
        return default


    def number(text: str, default):
        try:
            return int(text)
        except ValueError:
            return default


    def used(thing):
        thing.close()
        return thing


    def documented(thing):
        """:param str thing: what"""
        return thing


    def top(table):
        return table[0]


    def caller() -> None:
        top({0: "a"})


    if logging.raiseExceptions:
        def prepared(thing):
            return thing
    else:
        def prepared(thing):
            return thing.copy()


    class Field:
        def clean(self, value):
            return value
'''


def test_results_follow_arguments_where_the_body_asks_nothing_of_them(project):
    project.write({"m.py": SOURCE})
    annotate("m.py")
    written = project.read("m.py")
    functions = {
        node.name: node for node in ast.walk(ast.parse(written)) if isinstance(node, ast.FunctionDef)
    }
    results = {name: ast.unparse(node.returns) if node.returns else "" for name, node in functions.items()}
    generic = {name: text for name, text in results.items() if {"T", "_S"} & {*text.split()}}
    assert generic == {"logged": "T", "last": "T | None", "find": "T | _S | None", "number": "T | int"}
    for text in ("things: Sequence[T]", "things: Iterable[T]", "default: _S | None = None", "thing: str"):
        assert text in written
    assert "default: _S\n) -> T | _S: ..." in written or "default: _S) -> T | _S: ..." in written
    assert "type: ignore" not in written and annotate("m.py", diff=True).diff == ""
