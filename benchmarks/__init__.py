"""Agreement and speed, measured on libraries downloaded by pinned version."""
