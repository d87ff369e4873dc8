"""A small checkpoint library without types, for typewright to annotate."""

from checkpoints.store import History, load, save

__all__ = ["History", "load", "save"]
