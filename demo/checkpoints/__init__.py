"""A small checkpoint library without types, for typewright to annotate."""

from checkpoints.store import load, save

__all__ = ["load", "save"]
