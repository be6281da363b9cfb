"""Stored answers as people get them: a student's view, the staff's review, and the class's."""
