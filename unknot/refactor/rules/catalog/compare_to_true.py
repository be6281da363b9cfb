"""A condition is already true or false. Test it directly, or with `not`, without comparing it to
`True` or `False`.
"""

RUFF = ("E712",)
