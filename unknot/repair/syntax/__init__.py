"""Syntax errors: first each line by itself, then how the lines fit together."""
