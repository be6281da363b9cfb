"""The checks that a candidate must pass before a student sees it."""
