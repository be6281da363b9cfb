"""Turning a course system's export into a course. `run.import_export` is the way in."""
