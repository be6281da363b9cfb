"""This builds a list or a comprehension only to hand its items straight on. Pass the items
directly.
"""

RUFF = ("C416", "C400", "C401", "C403", "C404", "C411", "C414", "C419", "C420")
