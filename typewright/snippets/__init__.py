"""Code examples with their real positions, and the checkable modules built from them."""
