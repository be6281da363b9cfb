"""A change as people read it."""

import difflib

from unknot.core.source import lines


def diff(before: str, after: str, names: tuple[str, str] = ("before", "after")) -> str:
    old, new = ([line.removesuffix("\n") + "\n" for line in lines(c)] for c in (before, after))
    return "".join(difflib.unified_diff(old, new, *names))
