"""Text in, n samples out."""
