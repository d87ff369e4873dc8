"""mypy as a subprocess."""
