"""The CI gate: only errors that the baseline does not know fail."""
