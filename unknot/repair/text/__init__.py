"""Programs as tokens and lines. Nothing here needs a program to compile."""
