"""Writes annotations: evidence, plan, rendering and verification."""
