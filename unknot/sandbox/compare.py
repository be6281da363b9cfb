"""Whether output or a value matches what is expected. This runs on the host."""

import math
import re
from typing import Any

from unknot.core.errors import InputError
from unknot.core.source import plain_text
from unknot.course.comparison import Comparison
from unknot.course.literals import read_literal

Tolerances = tuple[float, float] | None
_REGEX_SECONDS = 2


def same_output(expected: str, got: str, settings: Comparison) -> bool:
    how = settings.compare
    if how == "regex":
        return _found(expected.removesuffix("\n"), got, settings.ignore_case)
    if expected == got:
        return True
    if settings.ignore_case:
        expected, got = expected.lower(), got.lower()
    if how == "included":
        return _trimmed(expected) in _trimmed(got)
    tolerances = settings.tolerances
    if tolerances or how == "tokens":
        spaced = how == "exact" and settings.float_tolerance is None
        ours, theirs = (re.split(r"(\s+)", t) if spaced else t.split() for t in (expected, got))
        return len(ours) == len(theirs) and all(
            a == b or _close(a, b, tolerances) for a, b in zip(ours, theirs, strict=True)
        )
    if how == "trimmed":
        return _trimmed(expected) == _trimmed(got)
    return _lines(expected) == _lines(got) if how == "lines" else expected == got


def same_file(expected: bytes, got: bytes, settings: Comparison) -> bool:
    """Text is compared as output is, whatever its line ends."""
    try:
        ours, theirs = (plain_text(data.decode()) for data in (expected, got))
    except UnicodeDecodeError:
        return expected == got
    return same_output(ours, theirs, settings)


def _trimmed(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _found(pattern: str, got: str, ignore_case: bool) -> bool:
    # Unlike `re`, it can be stopped: an output must not be able to hang the host.
    import regex  # type: ignore[import-untyped]

    try:
        flags = regex.IGNORECASE if ignore_case else 0
        texts = dict.fromkeys((_trimmed(got), got))
        return any(regex.search(pattern, text, flags, timeout=_REGEX_SECONDS) for text in texts)
    except TimeoutError:
        return False
    except regex.error as error:
        raise InputError(f"an expected output is no regular expression: {error.msg}") from error


def same_value(expected: str, got: str, settings: Comparison) -> bool:
    """Two literals, by Python's `==`. With `compare = "exact"`, 1, 1.0 and True differ."""
    if got == expected.strip():
        return True
    if len(got) > 10 * len(expected) + 1000:  # not worth parsing
        return False
    try:
        ours, theirs = read_literal(expected), read_literal(got)
    except ValueError:
        return False
    return _equal(ours, theirs, settings.tolerances, settings.compare == "exact")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def _equal(a: Any, b: Any, tolerance: Tolerances, exact: bool) -> bool:
    if type(a) is not type(b) and exact:
        return False
    if isinstance(a, list | tuple) and type(a) is type(b):
        pairs = zip(a, b, strict=False)
        return len(a) == len(b) and all(_equal(x, y, tolerance, exact) for x, y in pairs)
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_equal(a[k], b[k], tolerance, exact) for k in a)
    numbers = isinstance(a, int | float) and isinstance(b, int | float)
    return bool(a == b or (a != a and b != b) or (numbers and _close(a, b, tolerance)))


def _close(expected: str | float, got: str | float, tolerance: Tolerances) -> bool:
    if tolerance is None:
        return False
    try:
        a, b = float(expected), float(got)
    except (ValueError, OverflowError):
        return False
    # The slack keeps a difference of exactly the tolerance from failing by rounding.
    return math.isfinite(a) and abs(a - b) <= max(tolerance[0], tolerance[1] * abs(a)) * (1 + 1e-9)
