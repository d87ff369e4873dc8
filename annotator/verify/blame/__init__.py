"""From mypy's errors to the annotations that caused them, and to corrections."""
