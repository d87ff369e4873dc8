"""Reading docstrings: their sections, entries and type phrases."""
