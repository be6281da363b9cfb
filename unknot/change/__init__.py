"""What lies between two versions of a program: alignment, edits, diffs and the student's text."""
