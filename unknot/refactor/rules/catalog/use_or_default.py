"""`a if a else b` gives the first value unless it is empty or zero. `a or b` is the usual way to
say that.
"""

RUFF = ("FURB110",)
