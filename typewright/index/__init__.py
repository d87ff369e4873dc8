"""Modules, symbols and scopes, and what each name or call refers to."""
