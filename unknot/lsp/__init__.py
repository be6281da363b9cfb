"""The language server. See docs/editors.md.

`server` answers the protocol and `editor` speaks to the user. `folders` keeps each project's
index, which `duplicates` reads. `tips` needs only the text, and `tutoring` runs the tests.
"""
