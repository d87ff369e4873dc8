"""``pytest --typewright-examples``. Every pytest run loads this module, so it imports nothing else."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("typewright").addoption(
        "--typewright-examples",
        action="store_true",
        help="type-check the examples in docstrings and documents, one test for each",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("typewright_examples"):
        from typewright.checks.examples.pytest_items import ExamplesPlugin

        config.addinivalue_line("markers", "typewright: type-checks the examples of a docstring or document")
        config.pluginmanager.register(ExamplesPlugin(config), "typewright-examples")
