"""Type-checks the examples in docstrings and documents."""
