"""Building a checkable module from blocks, and mapping its errors back to the real file."""
