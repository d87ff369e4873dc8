"""Checks a plan with mypy before anything is written."""
