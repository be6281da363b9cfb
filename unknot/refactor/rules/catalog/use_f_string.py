"""An f-string puts each value right where it appears in the text. The reader no longer has to
match placeholders with arguments.
"""

RUFF = ("UP032",)
