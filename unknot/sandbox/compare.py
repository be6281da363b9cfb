"""Whether output or a value matches what is expected. This runs on the host."""

import math
from typing import Any

from unknot.course.assignment import AssignmentSettings
from unknot.course.literals import read_literal


def same_output(expected: str, got: str, settings: AssignmentSettings) -> bool:
    if expected == got:
        return True
    tolerance = settings.float_tolerance
    if tolerance is not None or settings.compare == "tokens":
        ours, theirs = expected.split(), got.split()
        return len(ours) == len(theirs) and all(
            a == b or _close(a, b, tolerance) for a, b in zip(ours, theirs, strict=True)
        )
    return settings.compare == "lines" and _lines(expected) == _lines(got)


def same_value(expected: str, got: str, settings: AssignmentSettings) -> bool:
    """Two literals, by Python's `==`. With `compare = "exact"`, 1, 1.0 and True differ."""
    if got == expected.strip():
        return True
    if len(got) > 10 * len(expected) + 1000:  # not worth parsing
        return False
    try:
        ours, theirs = read_literal(expected), read_literal(got)
    except ValueError:
        return False
    return _equal(ours, theirs, settings.float_tolerance, settings.compare == "exact")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def _equal(a: Any, b: Any, tolerance: float | None, exact: bool) -> bool:
    if type(a) is not type(b) and exact:
        return False
    if isinstance(a, list | tuple) and type(a) is type(b):
        pairs = zip(a, b, strict=False)
        return len(a) == len(b) and all(_equal(x, y, tolerance, exact) for x, y in pairs)
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_equal(a[k], b[k], tolerance, exact) for k in a)
    numbers = isinstance(a, int | float) and isinstance(b, int | float)
    return bool(a == b or (a != a and b != b) or (numbers and _close(a, b, tolerance)))


def _close(expected: str | float, got: str | float, tolerance: float | None) -> bool:
    if tolerance is None:
        return False
    try:
        a, b = float(expected), float(got)
    except (ValueError, OverflowError):
        return False
    # The slack keeps a difference of exactly the tolerance from failing by rounding.
    return math.isfinite(a) and abs(a - b) <= tolerance * max(1, abs(a)) * (1 + 1e-9)
