"""Slots, evidence, decisions and the plan."""
