"""pyright as a subprocess."""
