"""Writes stubs from source, with the annotator's types."""
