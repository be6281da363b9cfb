"""The language server. See docs/editors.md.

`server` answers the protocol and `editor` sends messages and edits. `folders` keeps each
project's index, which `duplicates` reads. `tips` needs only the text, and `tutoring` runs tests.
"""
