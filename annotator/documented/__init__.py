"""From a docstring's words to types."""
