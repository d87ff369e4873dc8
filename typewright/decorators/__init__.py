"""What a decorator does to a function."""
