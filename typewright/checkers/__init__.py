"""mypy and pyright as subprocesses."""
