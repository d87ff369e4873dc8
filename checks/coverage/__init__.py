"""How much of a project is annotated."""
