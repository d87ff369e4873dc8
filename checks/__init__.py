"""The commands that check a project: examples, gate, coverage and stubs."""
