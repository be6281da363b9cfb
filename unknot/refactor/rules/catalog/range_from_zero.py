"""`range` starts at zero unless told otherwise. `range(n)` is the usual way to write `range(0,
n)`.
"""

RUFF = ("PIE808",)
