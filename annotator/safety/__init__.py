"""Finds the code whose behaviour a new annotation would change."""
