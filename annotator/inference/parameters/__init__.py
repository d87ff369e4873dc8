"""What reaches a parameter, and what its function does with it."""
