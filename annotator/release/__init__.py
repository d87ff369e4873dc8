"""What ``annotate --complete`` adds beside annotations, and what it leaves to the maintainer."""
