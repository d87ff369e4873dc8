"""Weighs the evidence, and makes the plan."""
