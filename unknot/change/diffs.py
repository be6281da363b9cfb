"""A change as people read it."""

import difflib

from unknot.core.source import lines


def diff(before: str, after: str) -> str:
    old, new = ([line.removesuffix("\n") + "\n" for line in lines(c)] for c in (before, after))
    return "".join(difflib.unified_diff(old, new, "before", "after"))
