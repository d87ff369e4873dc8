"""Checking only the code that a change of annotations can affect."""
