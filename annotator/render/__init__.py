"""Turns a plan and a file's original bytes into its new bytes."""
