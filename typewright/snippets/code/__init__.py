"""Example code as text: lines that keep their real positions, blocks, ignore comments and parsing."""
