"""The program never uses this import. Without it, the reader sees at a glance what the program
depends on.
"""

RUFF = ("F401",)
