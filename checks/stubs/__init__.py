"""Compares stubs with the modules that they describe."""
