"""Traces: recording the types that a run passes around, storing them, and reading them as evidence."""
