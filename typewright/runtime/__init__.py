"""What runs in the project's interpreter, and the signatures that it reports."""
