"""Judges third parties by their installed source."""
