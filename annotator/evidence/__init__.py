"""The sources of evidence for a slot's type, one to a file."""
