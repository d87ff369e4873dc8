"""What a command found, and the forms in which it is printed."""
