"""Changing a course's assignments: by a form or a zip, with a way back."""
