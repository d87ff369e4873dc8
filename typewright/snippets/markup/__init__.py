"""Finding the code blocks in docstrings, Markdown and reStructuredText."""
