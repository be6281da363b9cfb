"""`unknot eval --repair`: every failing program of a course through `repair`."""
