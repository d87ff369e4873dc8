"""The project under work: its settings, files, source text and symbols."""
