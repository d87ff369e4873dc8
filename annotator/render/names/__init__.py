"""Finds the text that names a type in a scope, and the imports that it needs."""
