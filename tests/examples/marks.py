"""Test files say what they expect: a line that ends in ``# E code`` has that error, and no other has any."""

import re
from pathlib import Path

LIBRARY = """
from typing import NoReturn

def repeat(text: str, times: int) -> str:
    return text * times

def fail() -> NoReturn:
    raise RuntimeError
"""


def expected(path):
    lines = Path(path).read_text("utf-8").split("\n")
    return {
        (number, code)
        for number, line in enumerate(lines, 1)
        for codes in re.findall(r"# E ([\w -]+)", line)
        for code in codes.split()
    }


def reported(report, name):
    return {(each.line, each.code) for each in report.findings if each.path == name}


def places(report):
    return [(each.path, each.line, each.code) for each in report.findings]
